package figures

import (
	"fmt"
	"math"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// theoryLine returns what the theory gives for an error late in a run of steps.
// It has no points where the theory is silent.
func theoryLine(v *view.Variant, alpha float64, test string) (none chart.Series) {
	rows := v.MomentsOf(alpha, view.TD, test)
	hasTheory := !v.Unstable && v.Radius == nil && !v.ByEpisode()
	if !hasTheory || len(rows) == 0 {
		return none
	}
	last := lists.Last(rows)
	steps := lists.Map(rows, func(m tables.Moment) float64 { return float64(m.Step) })

	// The stepsize is αₖ = α(1 + k/k₀)^−power.
	power := lists.ValueOr(v.SchedulePower, 0)
	k0 := lists.ValueOr(v.ScheduleSteps, lists.ValueOr(v.ScheduleTime, alpha)/alpha)
	stepsize := func(k float64) float64 { return alpha * math.Pow(1+k/k0, -power) }
	symbol := "α"
	if power > 0 {
		symbol = "αₖ"
	}

	test = strings.TrimSpace(test)
	ofTheta, ofValues := test == "sqerr", test == "msve"
	hasValueFloor := v.ValueFloorPerAlpha != nil && v.ApproximationError != nil
	canAnchorSlope := v.DecayRate != nil && view.Value(&last) != nil
	switch {
	case v.Averaged():
		if !ofTheta || power >= 1 || v.AverageVariance == nil {
			return none
		}
		start := float64(v.AverageStart(last.Step))
		label := "tr(A⁻¹ΓA⁻ᵀ)/k"
		if start > 0 {
			label = "tr(A⁻¹ΓA⁻ᵀ)/(steps averaged)"
		}
		return guide(label, chart.Dotted, steps, func(k float64) float64 { return *v.AverageVariance / (k - start) })

	case ofTheta && power < 1 && v.FloorPerAlpha != nil:
		// The stepsize falls so slowly that the error keeps to the floor of the current one.
		floor := func(k float64) float64 { return stepsize(k) * *v.FloorPerAlpha }
		return guide(symbol+" tr Σ", chart.Dashed, steps, floor)

	case ofValues && power < 1 && hasValueFloor:
		floor := func(k float64) float64 { return *v.ErrorAtFixedPoint() + stepsize(k)*(*v.ValueFloorPerAlpha) }
		return guide("MSVE(θ*) + "+symbol+" tr(ΦᵀDΦΣ)", chart.DashDotted, steps, floor)

	case ofTheta && power == 1 && canAnchorSlope:
		// Now αₖ ≈ g/k with g = αk₀. If the mean decays at the rate r, the error falls as k^−min(1, 2gr).
		exponent := min(1, 2*alpha*k0*(*v.DecayRate))
		decay := func(k float64) float64 { return *view.Value(&last) * math.Pow(k/float64(last.Step), -exponent) }
		return guide("slope −"+strings.TrimSuffix(words.Digits(exponent, 2), ".0"), chart.Dashed, steps, decay)
	}
	return none
}

// predictedVariance returns the linear theory's line if the test is the variance of a coordinate.
func predictedVariance(v *view.Variant, alpha float64, test string) chart.Series {
	line := guide("predicted variance", chart.DashDotted, nil, nil)
	var i int64
	if _, err := fmt.Sscanf(strings.ReplaceAll(test, " ", ""), "var(theta%d)", &i); err != nil {
		return line
	}
	for _, r := range variances(v.Covariances, view.TD, alpha, i) {
		line.Points = append(line.Points, point(float64(r.Step), r.Predicted))
	}
	line.Points = lists.SortedBy(line.Points, xOf)
	return line
}
