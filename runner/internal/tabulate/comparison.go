package tabulate

import (
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/tables"
)

// A comparison is the weak error of one model on one test at one stepsize.
type comparison struct {
	alpha float64
	cell  *cell  // nil below the grid
	paths int    // of the process that has fewer
	sides []side // those of the two processes that have noise

	peak     *estimators.Peak // simulated; its Index is among the recorded steps
	noPeak   reason
	rounding float64 // bounds that of the peak

	exact     exact.WeakError // its Max is NaN if it is not known
	noExact   reason
	predicted float64 // the leading term, or NaN
	noneSaid  reason  // why there is no predicted term
	unstable  bool    // α is above a stability limit, where errors follow no power of it
	note      string
}

// exactComparison returns a comparison without its simulated part.
func (c *cell) exactComparison(process model.Process, test int) comparison {
	solution, why := c.solution(test)
	p := comparison{alpha: c.alpha, cell: c, exact: exact.WeakError{Max: math.NaN()}, noExact: why}
	p.unstable = c.unstable(process, c.alpha)
	if solution != nil {
		p.exact = solution.Errors[process][0]
		p.noExact = fromExact(p.exact.Reason)
	}
	predicted, why := c.predictedGaps(process, test)
	p.predicted, p.noneSaid = largest(predicted), why
	return p
}

// unstable reports whether a stepsize is past the mean-square limit of the recursion or a model.
func (r *Results) unstable(process model.Process, alpha float64) bool {
	return r.Inspection.Unstable(model.TD, alpha) || r.Inspection.Unstable(process, alpha)
}

// compare sets a model beside the recursion.
func compare(td, other observation, test int) comparison {
	c := td.cell
	p := c.exactComparison(other.process, test)
	p.paths = td.paths()
	if other.process.Random() || other.sums == nil {
		p.paths = min(p.paths, other.paths())
	}
	if c.Tests[test].Kind == observable.Law {
		p.peak, p.noPeak = largestDistance(td, other, test)
	} else {
		p.rounding = c.rounding(test, td, other)
		p.peak, p.noPeak = largestGap(td, other, test, p.paths, p.rounding)
	}
	if p.peak != nil {
		p.note, p.sides = c.missedPeak(other.process, test, p.exact), sidesOf(test, td, other)
	}
	return p
}

// sidesOf shares the variance of a weak error out between the processes.
func sidesOf(test int, observations ...observation) (sides []side) {
	total := 0.0
	for _, o := range observations {
		variance := 0.0
		for _, r := range o.curves[test] {
			if isKnown(r.Estimate) {
				variance += r.Stderr * r.Stderr
			}
		}
		if o.curves[test] == nil { // a law
			variance = 1 / float64(o.paths())
		}
		if o.process.Random() && variance > 0 {
			sides, total = append(sides, side{o.plan.Job(o.process, false), o.paths(), variance}), total+variance
		}
	}
	for i := range sides {
		sides[i].share /= total
	}
	return sides
}

// firstCompared returns the place of the first recorded step that counts for a test's weak error.
func (c *cell) firstCompared(test int) int {
	first, _ := slices.BinarySearch(c.steps, c.Tests[test].FirstStep(c.last()))
	return first
}

// largestGap returns the simulated weak error of a test that has a curve.
func largestGap(td, other observation, test, paths int, rounding float64) (*estimators.Peak, reason) {
	c, first := td.cell, td.firstCompared(test)
	ours, whyOurs := forBand(td.curves[test][first:])
	theirs, whyTheirs := forBand(other.curves[test][first:])
	if why := whyOurs.or(whyTheirs); !why.none() {
		return nil, why
	}
	if c.Tests[test].Kind == observable.Probability && leaps(c.steps[first:], ours) {
		return nil, reason{tables.ReasonNoErrorBar,
			"the probability leaps between two recorded steps, where the gap may peak; use a shorter horizon"}
	}
	curve := estimators.Curve{Points: ours, Samples: paths, Bias: rounding, Shift: make([]float64, len(ours))}
	bias, _ := c.schemeBias(other.process, test)
	size := 0.0
	for i := range ours {
		curve.Points[i], curve.Shift[i] = estimators.Difference(ours[i], theirs[i]), -bias[first+i]
		size = max(size, math.Abs(curve.Points[i].Mean))
	}
	if math.IsNaN(largest(curve.Shift)) {
		curve.Shift, curve.Bias = nil, rounding+unknownSchemeBias*size
	}
	curve.Rise = td.rises(test, first, curve.Points)
	peak := curve.Peak()
	peak.Index += first
	return &peak, reason{}
}

// forBand returns a curve's estimates, or why it cannot have a band. A reading that is doubted
// because its sample is still small takes the error of the next that is not, which has seen more.
func forBand(curve []reading) ([]estimators.Estimate, reason) {
	points, later := make([]estimators.Estimate, len(curve)), math.NaN()
	for i, r := range slices.Backward(curve) {
		points[i] = r.Estimate
		if r.doubt.none() {
			later = r.Stderr
		}
		points[i].Stderr = max(r.Stderr, later)
		if !isKnown(points[i]) || !r.doubt.none() && r.doubt.code != tables.ReasonRareOutcome {
			return nil, r.doubt
		}
	}
	return points, reason{}
}

// distance returns the Kolmogorov distance between two processes' laws at a recorded step.
func distance(td, other observation, step, test int) (estimators.Distance, reason) {
	var laws []estimators.Law
	for _, o := range []observation{td, other} {
		histogram, why := o.law(step, test)
		if !why.none() {
			return estimators.Distance{Estimate: unknown}, why
		}
		law := estimators.Law{CDF: histogram.CDF()}
		if o.process.Random() {
			law.Samples = o.paths()
		}
		laws = append(laws, law)
	}
	return estimators.Kolmogorov(laws[0], laws[1]), reason{}
}

// largestDistance returns the simulated weak error of a law.
func largestDistance(td, other observation, test int) (*estimators.Peak, reason) {
	var distances []estimators.Distance
	steps := slices.DeleteFunc(td.lawSteps(), func(step int) bool { return step < td.firstCompared(test) })
	for _, step := range steps {
		d, why := distance(td, other, step, test)
		if !why.none() {
			return nil, why
		}
		distances = append(distances, d)
	}
	peak := estimators.LargestDistance(distances)
	peak.Index = steps[peak.Index]
	return &peak, reason{}
}

// missedPeak says so where the exact gap is clearly largest between the recorded steps.
func (c *cell) missedPeak(process model.Process, test int, peak exact.WeakError) string {
	td, _ := c.exactCurve(model.TD, test)
	other, _ := c.exactCurve(process, test)
	recorded := 0.0
	for step := c.firstCompared(test); step < len(c.steps); step++ {
		recorded = max(recorded, math.Abs(td[step]-other[step]))
	}
	if shortfall := 1 - recorded/peak.Max; shortfall > missedShare && !slices.Contains(c.steps, peak.Step) {
		return fmt.Sprintf("the exact gap peaks at step %d, which is not recorded, so the simulated error is %.0f%% lower",
			peak.Step, 100*shortfall)
	}
	return ""
}
