package weakerror

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/observe"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/theory"
	"github.com/tdsde/tdsde/runner/tables"
)

// A Comparison is the weak error of one model on one test at one stepsize.
type Comparison struct {
	Alpha     float64
	Unstable  bool // α is above a stability limit, where errors follow no power of it
	BelowGrid bool // α is not one of the experiment's, and has no paths

	Peak     *estimators.Peak // the simulated error, or nil; its Index is a recorded step
	NoPeak   reason.Reason
	Time     float64       // of the peak
	Paths    int           // of the process that has fewer
	Sources  []NoiseSource // of the peak's variance
	Rounding float64       // bounds that of the peak
	Note     string        // warns that the recorded steps miss the exact peak

	Exact       exact.WeakError // its Max is NaN if it is not known
	NoExact     reason.Reason
	Predicted   float64 // the leading term, or NaN
	NoPredicted reason.Reason
}

// A NoiseSource is the paths of one of the two processes behind a simulated weak error.
type NoiseSource struct {
	Job   *plan.Job
	Paths int
	Share float64 // of the error's variance
}

const (
	// unknownSchemeBias is the share of a weak error that the integrator's step is chosen to stay under.
	unknownSchemeBias = 0.05
	// missedShare is by how much the recorded steps must fall short of the exact peak for a note to say so.
	missedShare = 0.05
)

// A pair is the recursion and one model in a cell.
type pair struct {
	variant    *theory.Variant
	theory     *theory.Cell
	td, other  observe.Observation
	transients map[int][][]float64 // remembers meanTransient, for all the models of the cell
}

// Compare returns the comparisons in one cell, given its observations with the recursion first.
func (v *Variant) Compare(cell int, observed []observe.Observation) map[Key]Comparison {
	comparisons := map[Key]Comparison{}
	p := pair{variant: v.Variant, theory: v.Cells[cell], td: observed[0], transients: map[int][][]float64{}}
	for _, p.other = range observed[1:] {
		for test := range v.Tests {
			key := Key{p.other.Process, test}
			c := v.exactComparison(p.theory, key)
			p.addSimulated(&c, test)
			comparisons[key] = c
		}
	}
	return comparisons
}

// exactComparison returns a comparison without its simulated part.
func (v *Variant) exactComparison(cell *theory.Cell, key Key) Comparison {
	c := Comparison{Alpha: cell.Alpha, Unstable: v.Unstable(key.Model, cell.Alpha)}
	c.Exact, c.NoExact = cell.WeakError(key.Model, key.Test)
	gaps, why := cell.PredictedGaps(key.Model, key.Test)
	c.Predicted, c.NoPredicted = vec.Largest(gaps), why
	return c
}

func (p *pair) addSimulated(c *Comparison, test int) {
	c.Paths = p.td.Paths()
	onePathIsAll := !p.other.Process.Random() && p.other.Sums != nil
	if !onePathIsAll {
		c.Paths = min(c.Paths, p.other.Paths())
	}
	if p.td.Tests[test].Kind == observable.Law {
		c.Peak, c.NoPeak = p.largestDistance(test)
	} else {
		c.Rounding = observe.Rounding(p.td, p.other, test)
		c.Peak, c.NoPeak = p.largestGap(test, c.Paths, c.Rounding)
	}
	if c.Peak != nil {
		c.Time = p.td.Time(c.Peak.Index)
		c.Sources = p.noiseSources(test)
		c.Note = p.missedPeak(test, c.Exact)
	}
}

// largestGap returns the simulated weak error of a test that has a curve.
func (p *pair) largestGap(test, paths int, rounding float64) (*estimators.Peak, reason.Reason) {
	first := p.td.FirstCompared(test)
	ofTD, whyTD := withErrorBars(p.td.Curves[test][first:])
	ofModel, whyModel := withErrorBars(p.other.Curves[test][first:])
	if why := whyTD.Or(whyModel); why.Given() {
		return nil, why
	}
	if p.td.Tests[test].Kind == observable.Probability && changesAbruptly(p.td.Steps[first:], ofTD) {
		return nil, reason.New(tables.ReasonNoErrorBar,
			"the probability leaps between two recorded steps, where the gap may peak; use a shorter horizon")
	}

	gaps := estimators.Curve{Samples: paths, Bias: rounding}
	schemeBias, _ := p.theory.SchemeBias(p.other.Process, test)
	largest := 0.0
	for i := range ofTD {
		gap := estimators.Difference(ofTD[i], ofModel[i])
		gaps.Points = append(gaps.Points, gap)
		gaps.Shift = append(gaps.Shift, -schemeBias[first+i])
		largest = max(largest, math.Abs(gap.Mean))
	}
	if floats.HasNaN(gaps.Shift) {
		gaps.Shift = nil
		gaps.Bias += unknownSchemeBias * largest
	}
	gaps.Rise = p.rises(test, first, gaps.Points)

	peak := gaps.Peak()
	peak.Index += first
	return &peak, reason.None
}

// withErrorBars returns a curve's estimates, or why one has no error bar. A measurement that is doubted only because
// its outcomes are still rare takes the standard error of the next that is not, which has seen more of them.
func withErrorBars(curve []observe.Measurement) ([]estimators.Estimate, reason.Reason) {
	points := make([]estimators.Estimate, len(curve))
	trusted := math.NaN()
	for i, m := range slices.Backward(curve) {
		if !m.Doubt.Given() {
			trusted = m.Stderr
		} else if m.Doubt.Code != tables.ReasonRareOutcome {
			return nil, m.Doubt
		}
		points[i] = estimators.Estimate{Mean: m.Mean, Stderr: max(m.Stderr, trusted)}
		if !points[i].Known() {
			return nil, m.Doubt
		}
	}
	return points, reason.None
}

// largestDistance returns the simulated weak error of a law.
func (p *pair) largestDistance(test int) (*estimators.Peak, reason.Reason) {
	first := p.td.FirstCompared(test)
	steps := slices.DeleteFunc(p.td.LawSteps(), func(step int) bool { return step < first })
	var distances []estimators.Distance
	for _, step := range steps {
		distance, why := observe.Distance(p.td.Sample, p.other.Sample, step, test)
		if why.Given() {
			return nil, why
		}
		distances = append(distances, distance)
	}
	peak := estimators.LargestDistance(distances)
	peak.Index = steps[peak.Index]
	return &peak, reason.None
}

// noiseSources shares the variance of a weak error out between the two processes.
func (p *pair) noiseSources(test int) (sources []NoiseSource) {
	total := 0.0
	for _, o := range []observe.Observation{p.td, p.other} {
		variance := 0.0
		for _, m := range o.Curves[test] {
			if m.Known() {
				variance += m.Stderr * m.Stderr
			}
		}
		if o.Tests[test].Kind == observable.Law {
			variance = 1 / float64(o.Paths())
		}
		if o.Process.Random() && variance > 0 {
			sources = append(sources, NoiseSource{o.Job, o.Paths(), variance})
			total += variance
		}
	}
	for i := range sources {
		sources[i].Share /= total
	}
	return sources
}

// missedPeak says so where the exact gap is clearly largest between the recorded steps.
func (p *pair) missedPeak(test int, peak exact.WeakError) string {
	ofTD, _ := p.theory.Means(model.TD, test)
	ofModel, _ := p.theory.Means(p.other.Process, test)
	recorded := 0.0
	for step := p.td.FirstCompared(test); step < len(ofTD); step++ {
		recorded = max(recorded, math.Abs(ofTD[step]-ofModel[step]))
	}
	if shortfall := 1 - recorded/peak.Max; shortfall > missedShare && !slices.Contains(p.td.Steps, peak.Step) {
		return fmt.Sprintf(
			"the exact gap peaks at step %d, which is not recorded, so the simulated error is %.0f%% lower",
			peak.Step, 100*shortfall)
	}
	return ""
}
