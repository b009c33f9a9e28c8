package tabulate

import (
	"fmt"
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/tables"
)

// unknown is an estimate that becomes null in a table.
var unknown = estimators.Estimate{Mean: math.NaN(), Stderr: math.NaN()}

func isKnown(e estimators.Estimate) bool {
	return !math.IsNaN(e.Mean*0 + e.Stderr*0) // ±Inf·0 is NaN
}

// A reading is an estimate, less its test's offset.
type reading struct {
	estimators.Interval
	// doubt says why the estimate is unknown, or why its error bar is not to be trusted.
	doubt reason
}

// shown returns the reading without an error bar that is doubted.
func (r reading) shown() estimators.Interval {
	if r.doubt.none() {
		return r.Interval
	}
	return estimators.Estimate{Mean: r.Mean, Stderr: math.NaN()}.Within(0)
}

// A sample is the finished paths of one job.
type sample struct {
	*cell
	process model.Process
	job     *plan.Job // nil if the process has none
	sums    *sim.Sums // nil if there are none
	absent  reason    // why there are none
	errors  float64   // the standard errors in a 95% interval
}

func (c *cell) sample(process model.Process, floor bool, sums Sums) sample {
	s := sample{cell: c, process: process, job: c.plan.Job(process, floor)}
	if s.job != nil {
		s.sums = sums(s.job)
	}
	switch {
	case s.sums != nil:
		s.errors = estimators.Critical95(s.sums.Paths)
	case c.plan.LacksPaths(process):
		s.absent = notComputed(fmt.Sprintf("the budget covers no paths of %s at α = %.4g", process, c.alpha))
	case c.plan.Job(process, false) == nil:
		s.absent = notComputed(process.String() + " is not simulated (0 paths)")
	default:
		s.absent = notComputed(fmt.Sprintf("no path of %s has finished yet at α = %.4g", process, c.alpha))
	}
	return s
}

func (s sample) paths() int {
	if s.sums == nil {
		return 0
	}
	return s.sums.Paths
}

// unusable says why nothing can be read at a step. Once any path has diverged, an average over the survivors would be wrong.
func (s sample) unusable(step int) reason {
	if s.sums != nil && s.sums.Diverged(step) > 0 {
		return because(tables.ReasonNoErrorBar, "%d of %d paths of %s diverged", s.sums.Diverged(step), s.sums.Paths, s.process)
	}
	return s.absent
}

// read returns an estimate at a step, if the paths give one.
func (s sample) read(step int, estimate func() estimators.Estimate) reading {
	if why := s.unusable(step); !why.none() {
		return reading{unknown.Within(0), why}
	}
	r := reading{Interval: estimate().Within(s.errors)}
	switch {
	case isKnown(r.Estimate):
	case s.sums.Paths == 1:
		r.doubt = reason{tables.ReasonNoErrorBar, "one path gives no standard error"}
	default:
		r.doubt = because(tables.ReasonNoErrorBar, "the test overflows, or is not a number, on some paths of %s", s.process)
	}
	return r
}

// An observation is what the paths of one process show over a run.
type observation struct {
	sample
	spread float64             // the largest standard deviation of a coordinate
	curves [][]reading         // by test, then recorded step; nil for a law
	pulls  map[int][][]float64 // remembers pullAt
}

func (c *cell) observe(process model.Process, sums Sums) observation {
	o := observation{sample: c.sample(process, false, sums), curves: make([][]reading, len(c.Tests)), pulls: map[int][][]float64{}}
	for step := 0; step < len(c.steps) && o.unusable(step).none(); step++ {
		for i := range c.System.Base.D {
			if variance := o.sums.Covariance(step, i, i).Mean; variance > o.spread*o.spread {
				o.spread = math.Sqrt(variance)
			}
		}
	}
	for i, test := range c.Tests {
		switch test.Kind {
		case observable.Law:
		case observable.Probability:
			o.curves[i] = o.probabilities(i)
		default:
			o.curves[i] = o.means(i)
		}
	}
	return o
}

// means returns the curve of a mean, a variance or a skewness.
func (o observation) means(i int) []reading {
	test, curve := o.Tests[i], make([]reading, len(o.steps))
	doubts, controlDoubts := o.doubts(test), o.controlDoubts(test)
	for step := range curve {
		curve[step] = o.mean(step, i, doubts[step], controlDoubts[step])
	}
	return curve
}

// mean returns one reading of that curve, given what the problem says against its error bar and its control variate.
func (o observation) mean(step, i int, doubt, controlDoubt reason) reading {
	if why := o.unusable(step); !why.none() {
		return reading{unknown.Within(0), why}
	}
	test, plain := o.Tests[i], o.sums.PlainTest(step, i)
	kurtosis, differ := o.kurtosisOf(test, step)
	r := o.read(step, func() estimators.Estimate {
		if doubt.none() && !controlDoubt.none() {
			return plain
		}
		e := o.sums.Test(step, i)
		if o.tooFewForControl(kurtosis) {
			e.Stderr = max(e.Stderr, plain.Stderr)
		}
		return e
	})
	if test.Kind == observable.Skewness && (math.IsNaN(r.Mean) || !differ) {
		why := notComputed("the paths of " + o.process.String() + " do not differ here, and so show no skewness")
		return reading{unknown.Within(0), why}
	}
	if r.doubt = r.doubt.or(doubt); r.doubt.none() && step > 0 {
		r.doubt = o.unevenSample(test, plain, kurtosis, differ)
	}
	return r
}

// probabilities returns the curve of a probability, whose interval holds for any law, however few the events.
func (o observation) probabilities(i int) []reading {
	curve := make([]reading, len(o.steps))
	for step := range curve {
		curve[step] = o.read(step, func() estimators.Estimate { return o.sums.Test(step, i) })
		if curve[step].doubt.none() && step > 0 && o.process.Random() {
			curve[step].Interval = estimators.Proportion(o.sums.Count(step, i), o.paths())
		}
	}
	return curve
}

// lawSteps returns the places among the recorded steps at which laws are kept.
func (c *cell) lawSteps() []int {
	var places []int
	quarters := model.Quarters(c.last())
	for step, next := 0, 0; step < len(c.steps); step++ {
		before := next
		for next < len(quarters) && c.steps[step] >= quarters[next] {
			next++
		}
		if next > before {
			places = append(places, step)
		}
	}
	return places
}

// law returns the histogram of a law at a step, or why there is none.
func (o observation) law(step, test int) (estimators.Histogram, reason) {
	if why := o.unusable(step); !why.none() {
		return estimators.Histogram{}, why
	}
	histogram, ok := o.sums.Law(step, test)
	if !ok {
		return histogram, because(tables.ReasonNoErrorBar, "the test is not a number on some paths of %s", o.process)
	}
	return histogram, reason{}
}
