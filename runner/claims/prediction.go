package claims

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
)

// predictionRule is the rule of the claims that give a limit as α tends to 0.
const predictionRule = "The miss is the largest relative difference from the prediction. Holds if the exact miss falls with an order " +
	"of at least 0.75 in α, so that it tends to 0. Where exact values are too costly, the simulated miss must do so, or be under 5% " +
	"with its whole interval. Fails if the order is under 0.25, so that a miss remains. Simulated and exact values must agree."

// A direction is a unit vector along which a variance is measured.
type direction struct {
	name   string
	vector []float64
}

// directions returns the longest and the shortest axis of the stationary cloud, and
// their diagonal. In two dimensions the three variances determine the covariance.
func (s *study) directions() ([]direction, error) {
	if silent(s.System, model.SDE, s.origin()) {
		return nil, noFloor
	}
	vectors, variances, err := axes(s.Sigma())
	if err != nil {
		return nil, err
	}
	directions := []direction{{"long axis", vectors[0]}}
	if short := len(where(variances, func(v float64) bool { return v > flattestAxis*variances[0] })) - 1; short > 0 {
		diagonal := s.origin()
		for i := range diagonal {
			diagonal[i] = (vectors[0][i] + vectors[short][i]) / math.Sqrt2
		}
		directions = append(directions, direction{"short axis", vectors[short]}, direction{"diagonal", diagonal})
	}
	return directions, nil
}

// varianceTests spells each direction's variance as a test.
func varianceTests(directions []direction) (tests []string) {
	for _, d := range directions {
		tests = append(tests, "var("+projection(d.vector)+")")
	}
	return tests
}

// stationaryCovariance returns the Σ with AΣ + ΣAᵀ = Γ(θ*) for a model's noise.
func (s *study) stationaryCovariance(name model.Process) *mat.SymDense {
	return s.Lyapunov(s.Noise(name).Covariance(s.origin()))
}

// A reading is one predicted value, with TD's own. Those not known are none.
type reading struct {
	predicted, exact float64
	simulated        estimators.Estimate
	size             float64 // what a miss is relative to
}

// A comparison gathers readings by falling stepsize.
type comparison struct {
	misses    decay
	agreement estimators.Agreement
	// The miss at the smallest stepsize that has one.
	exact     float64
	simulated *estimators.Peak
}

func (c *comparison) add(alpha float64, readings []reading, paths int) {
	const rounding, burnInBias = 1e-9, 1e-3
	var simulated []estimators.Estimate
	var exacts []float64
	exact := 0.0
	for _, r := range readings {
		exacts = append(exacts, (r.exact-r.predicted)/r.size)
		exact = max(exact, math.Abs(last(exacts)))
		simulated = append(simulated, estimators.Estimate{Mean: (r.simulated.Mean - r.predicted) / r.size, Stderr: r.simulated.Stderr / r.size})
	}
	c.agreement.Compare(func(int) string { return powerText(alpha) }, simulated, exacts, paths, burnInBias)
	if !math.IsNaN(exact) {
		c.exact = exact
	}
	c.misses.vanishing = c.misses.vanishing || exact <= rounding
	if exact > rounding {
		c.misses.exact = append(c.misses.exact, estimators.Point{Alpha: alpha, Error: exact})
	}
	if slices.ContainsFunc(simulated, func(e estimators.Estimate) bool { return math.IsNaN(e.Mean + e.Stderr) }) {
		return
	}
	c.simulated = new(estimators.FindPeak(simulated, paths, rounding))
	if c.simulated.Resolved() {
		c.misses.simulated = append(c.misses.simulated, c.simulated.At(alpha))
	}
}

func (c *comparison) judge(f *finding, refutableFrom float64) {
	c.misses.refutableFrom = refutableFrom
	isExact := len(c.misses.exact) >= estimators.MinPoints || c.misses.vanishing
	switch {
	case isExact:
		f.state("The exact miss is %.2g%% at the smallest stepsize (order in α: %s; it needs %s).",
			100*c.exact, c.misses, needed(1))
	case c.simulated != nil:
		f.state("The simulated miss at the smallest stepsize is between %.2g%% and %.2g%%. Order in α: %s.",
			100*c.simulated.Low, 100*c.simulated.High, c.misses)
	}
	worst := c.agreement.Worst()
	if c.agreement.Count > 0 {
		f.state("Simulation is within %.1f standard errors of the exact values (limit %.1f).", worst.Size, worst.Limit)
	}
	switch {
	case worst.Size > worst.Limit:
		f.conclude(unresolved, "Simulated and exact values disagree at α = %s.", worst.Where)
	case agrees(c.misses.verdict(1)):
		f.outcome = holds
	case c.misses.verdict(2*estimators.Slack) == estimators.Inconsistent:
		f.conclude(fails, "The miss does not shrink with α at an order of %g or more.", estimators.Slack)
	case !isExact && c.simulated != nil && c.simulated.High < 0.05:
		f.conclude(holds, "Exact values are too costly, so this is known to 5%% only.")
	default:
		f.conclude(unresolved, "The stepsizes and paths that are affordable do not show whether the miss tends to 0.")
	}
}

// stateRival says how the one-step covariance fares in place of Γ(θ*).
func (s *study) stateRival(f *finding, directions []direction) {
	own, rival, apart := s.Sigma(), s.stationaryCovariance(diffusion.IID), 0.0
	for _, d := range directions {
		apart = max(apart, math.Abs(along(rival, d.vector)/along(own, d.vector)-1))
	}
	if apart < 1e-6 {
		f.note("Γ(θ*) is the one-step covariance on this problem, so that rival would pass too.")
		return
	}
	f.state("The one-step covariance would be off by up to %.3g%% in the long run.", 100*apart)
}

func perAlpha(mean, stderr *float64, alpha float64) estimators.Estimate {
	return estimators.Estimate{Mean: orNone(mean) / alpha, Stderr: orNone(stderr) / alpha}
}

// plotReading draws the simulated value, or else the exact one.
func (f *finding) plotReading(series string, x float64, r reading) {
	if math.IsNaN(r.simulated.Mean) {
		f.plot(series, x, r.exact, r.predicted)
	} else {
		f.plotEstimate(series, x, r.simulated, r.predicted)
	}
}
