package tabulate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/tables"
)

// An errorSeries holds the weak errors of one model and test, by falling stepsize. It
// leaves out stepsizes above a stability limit, where errors grow at no power of α.
type errorSeries []errorPoint

// expectedOrder is that of Theorem 3.3, or 2 where the first-order terms cancel.
func (st *Results) expectedOrder(name model.Process, test int) int {
	t := st.Tests[test]
	if st.Radius == 0 && (t.Variance || t.Polynomial && name == model.Corrected && st.System.StationaryStart) {
		return 2
	}
	return 1
}

func (t *tabulation) addRates() {
	for _, name := range t.Models {
		for test := range t.Tests {
			series, expected := t.series[seriesKey{name, test}], t.expectedOrder(name, test)
			row := tables.Rate{Variant: t.Name, Model: name.String(), Test: t.Tests[test].Name, Expected: float64(expected)}
			for _, source := range []string{tables.Simulated, tables.Exact} {
				row.Source = source
				t.set.Rates = append(t.set.Rates, series.judge(row, t.inspection.AsymptoticStepsize))
			}
		}
	}
}

// resolved returns the points of a source that may enter a fit.
func (series errorSeries) resolved(source string) []estimators.Point {
	var points []estimators.Point
	for _, p := range series {
		switch {
		case p.vanishing:
		case source == tables.Exact && p.exact > 0:
			points = append(points, estimators.Point{Alpha: p.alpha, Error: p.exact})
		case source == tables.Simulated && p.peak != nil && p.peak.Resolved():
			points = append(points, estimators.Point{Alpha: p.alpha, Error: p.peak.Value, Stderr: p.peak.Stderr})
		}
	}
	return points
}

// vanishes reports whether the exact error is 0 at every stepsize where it is known.
func (series errorSeries) vanishes() bool {
	return slices.ContainsFunc(series, func(p errorPoint) bool { return p.vanishing }) && len(series.resolved(tables.Exact)) == 0
}

// judge completes a row with the order and the verdict.
func (series errorSeries) judge(row tables.Rate, asymptotic float64) tables.Rate {
	expected := int(row.Expected)
	if series.vanishes() {
		row.Verdict, row.Note = string(estimators.Vanishing), "the exact error is 0 to rounding, so it has no order"
		return row
	}
	fit, ok := estimators.FitOrder(series.resolved(row.Source))
	if !ok {
		row.Verdict, row.Note = string(estimators.Unresolved), series.whyNoFit(row.Source)
		return row
	}
	verdict := fit.Verdict(expected, asymptotic)
	row.Order, row.Low, row.High, row.Constant = known(fit.Order), known(fit.Low), known(fit.High), known(fit.Constant(expected))
	row.AlphaMin, row.AlphaMax, row.Verdict = new(fit.Points[0].Alpha), new(fit.Points[len(fit.Points)-1].Alpha), string(verdict)
	if verdict == estimators.Unresolved {
		row.Note = series.whyUndecided(fit, row, asymptotic)
	}
	underPrediction := func(p errorPoint) bool { return p.alpha == fit.Points[0].Alpha && fit.Points[0].Error < p.predicted }
	if verdict == estimators.Inconsistent && slices.ContainsFunc(series, underPrediction) {
		row.Note = "the error is still under its predicted first-order term, which higher orders partly cancel; try smaller stepsizes"
	}
	return row
}

// whyNoFit says what would give enough resolved stepsizes.
func (series errorSeries) whyNoFit(source string) string {
	var needs []float64
	reason := "the other errors are within rounding"
	for _, p := range series {
		switch {
		case p.vanishing:
		case source == tables.Exact && math.IsNaN(p.exact):
			reason = p.exactNote
		case source == tables.Simulated && p.peak == nil:
			reason = p.note
		case source == tables.Simulated:
			needs = append(needs, p.pathsToResolve())
		}
	}
	resolved := len(series.resolved(source))
	have := fmt.Sprintf("%d of the %d stepsizes needed are resolved", resolved, estimators.MinPoints)
	slices.Sort(needs)
	switch {
	case len(series) == 0:
		return "every stepsize is above a stability limit; use smaller ones"
	case len(needs) >= estimators.MinPoints:
		return fmt.Sprintf("%s; %s", have, series.pathsAdvice(needs[estimators.MinPoints-1]))
	case len(series) < estimators.MinPoints && max(resolved, len(needs)) > 0:
		return fmt.Sprintf("an order needs %d stable stepsizes; add %s and below", estimators.MinPoints, stepsizeText(series[len(series)-1].alpha/2))
	case max(resolved, len(needs)) > 0:
		return have + "; " + reason
	}
	return reason
}

// pathsToResolve goes by the exact error where that is known. An unresolved
// estimate overstates the error, so it gives only a lower bound.
func (p errorPoint) pathsToResolve() float64 {
	if p.peak.Resolved() {
		return float64(p.paths)
	}
	size := p.peak.Value
	if p.exact > 0 {
		size = p.exact
	}
	if size == 0 {
		return math.Inf(1)
	}
	return float64(p.paths) * p.peak.SamplesToResolve(size)
}

func (series errorSeries) pathsAdvice(paths float64) string {
	if math.IsInf(paths, 1) {
		return "the errors are within rounding"
	}
	unit := 1.0
	for paths > 10*unit {
		unit *= 10
	}
	text := humanize.Commaf(math.Ceil(paths/unit) * unit)
	if paths > 1e9 {
		text = strconv.FormatFloat(paths, 'e', 0, 64)
	}
	if slices.ContainsFunc(series, func(p errorPoint) bool { return math.IsNaN(p.exact) }) {
		return "it would take at least " + text + " paths"
	}
	return "about " + text + " paths would settle it"
}

// whyUndecided says what would turn a fitted order into a verdict.
func (series errorSeries) whyUndecided(fit estimators.Fit, row tables.Rate, asymptotic float64) string {
	least := row.Expected - estimators.Slack
	if fit.High >= least {
		ratio := 2 * (fit.High - fit.Order) / max(math.Abs(fit.Order-least), 0.02)
		paths := slices.MaxFunc(series, func(a, b errorPoint) int { return cmp.Compare(a.paths, b.paths) }).paths
		return fmt.Sprintf("the interval contains %g; %s", least, series.pathsAdvice(float64(paths)*ratio*ratio))
	}
	reason, wanted := "the grid is too coarse to refute the order", asymptotic
	if fit.Points[0].Alpha <= asymptotic {
		reason, wanted = "the slope is still steepening", fit.Points[0].Alpha/4
	}
	i := slices.IndexFunc(series, func(p errorPoint) bool { return p.alpha <= wanted })
	if i < 0 {
		return fmt.Sprintf("%s; stepsizes down to %s would settle it", reason, stepsizeText(wanted))
	}
	p, obstacle := series[i], series[i].exactNoteIfAny()
	if row.Source == tables.Simulated && !p.vanishing {
		if obstacle = p.note; p.peak != nil {
			obstacle = series.pathsAdvice(p.pathsToResolve())
		}
	}
	return fmt.Sprintf("it needs α = %.3g, which is not resolved; %s", p.alpha, obstacle)
}

// stepsizeText writes the largest power of two that is at most alpha.
func stepsizeText(alpha float64) string {
	_, exponent := math.Frexp(alpha)
	return "2^" + strconv.Itoa(exponent-1)
}
