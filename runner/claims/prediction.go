package claims

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

// predictionRule is the rule of the claims that give a limit as α tends to 0.
const predictionRule = `The miss is the largest relative difference from the prediction. Holds if the exact miss falls
	with an order of at least 0.75 in α, so that it tends to 0. Where exact values are too costly, the simulated miss
	must do so, or be under 5% with its whole interval. Fails if the order is under 0.25, so that a miss remains.
	Simulated and exact values must agree.`

// A prediction is what a claim gives for one of TD's values.
type prediction struct {
	td        measure.Value
	predicted float64
	scale     float64 // what a miss is relative to
}

// plot draws the simulated value, or else the exact one.
func (p prediction) plot(f *finding.Finding, series string, x float64) {
	if math.IsNaN(p.td.Simulated.Mean) {
		f.PlotAgainst(series, x, p.td.Exact, p.predicted)
	} else {
		f.PlotEstimate(series, x, p.td.Simulated, p.predicted)
	}
}

// misses gathers the largest relative miss of some predictions, by falling stepsize.
type misses struct {
	errors    []verdict.Error
	exact     []float64            // at the stepsizes that have one
	simulated *estimators.Peak     // at the smallest stepsize that has one
	agreement estimators.Agreement // of the simulated values with the exact ones
}

// add takes the predictions at one stepsize, whose simulated values come from so many paths.
func (m *misses) add(alpha float64, predictions []prediction, paths int) {
	const burnInBias = 1e-3 // of a simulated stationary value
	var exact []float64
	var simulated []estimators.Estimate
	largest := 0.0
	allSimulated := true
	for _, p := range predictions {
		p.td.Exact -= p.predicted
		p.td.Simulated.Mean -= p.predicted
		miss := p.td.Over(p.scale)
		exact = append(exact, miss.Exact)
		simulated = append(simulated, miss.Simulated)
		largest = max(largest, math.Abs(miss.Exact))
		allSimulated = allSimulated && !math.IsNaN(miss.Simulated.Mean+miss.Simulated.Stderr)
	}
	m.agreement.Compare(func(int) string { return measure.PowerText(alpha) }, simulated, exact, paths, burnInBias)

	e := verdict.Error{Alpha: alpha, Vanishing: largest <= rounding}
	if !e.Vanishing {
		e.Exact = largest
	}
	if !math.IsNaN(largest) {
		m.exact = append(m.exact, largest)
	}
	if allSimulated {
		m.simulated = new(estimators.FindPeak(simulated, paths, rounding))
		if m.simulated.Resolved() {
			e.Simulated = m.simulated.At(alpha)
		}
	}
	m.errors = append(m.errors, e)
}

// judge applies predictionRule.
func (m *misses) judge(f *finding.Finding, s *measure.Study) {
	const remains = 0.25 // the order under which a miss does not tend to 0
	order := s.OrderOf(m.errors, leastOrder)
	vanishes := len(m.exact) > 0 && slices.Min(m.exact) <= rounding
	byExact := vanishes || len(m.exact) >= estimators.MinPoints
	bySimulation := !byExact && m.simulated != nil
	if byExact {
		f.State("The exact miss is %.2g%% at the smallest stepsize (order in α: %s; it needs %g).",
			100*last(m.exact), order, leastOrder)
	} else if bySimulation {
		f.State("The simulated miss at the smallest stepsize is between %.2g%% and %.2g%%. Order in α: %s.",
			100*m.simulated.Low, 100*m.simulated.High, order)
	}
	worst := m.agreement.Worst()
	if m.agreement.Count > 0 {
		f.State("Simulation is within %.1f standard errors of the exact values (limit %.1f).", worst.Size, worst.Limit)
	}

	switch {
	case worst.Size > worst.Limit:
		f.Unresolved("Simulated and exact values disagree at α = %s.", worst.Where)
	case order.Confirmed():
		f.Holds()
	case s.OrderOf(m.errors, remains).Refuted():
		f.Fails("The miss does not shrink with α at an order of %g or more.", remains)
	case bySimulation && m.simulated.High < 0.05:
		f.Holds()
		f.Note("Exact values are too costly, so this is known to 5%% only.")
	default:
		f.Unresolved("The stepsizes and paths that are affordable do not show whether the miss tends to 0.")
	}
}

// stateRival says how the one-step covariance fares in place of Γ(θ*).
func stateRival(f *finding.Finding, s *measure.Study, directions []measure.Direction) {
	sigma, rival := s.Sigma(), s.StationaryCovariance(measure.OneStep)
	largest := 0.0
	for _, d := range directions {
		ratio := measure.Along(rival, d.Vector) / measure.Along(sigma, d.Vector)
		largest = max(largest, math.Abs(ratio-1))
	}
	if largest < 1e-6 {
		f.Note("Γ(θ*) is the one-step covariance on this problem, so the model iid would pass too.")
	} else {
		f.State("The one-step covariance would be off by up to %.3g%% in the long run.", 100*largest)
	}
}

// isPowerOfTwo picks the steps that a figure with a logarithmic axis shows.
func isPowerOfTwo(step int) bool { return bits.OnesCount(uint(step)) == 1 }
