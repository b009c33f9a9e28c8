package tabulate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// unknown is an estimate that becomes null in a table.
var unknown = estimators.Estimate{Mean: math.NaN(), Stderr: math.NaN()}

// An observation is what the finished paths of one process in a cell show.
type observation struct {
	process model.Process
	sums    *sim.Sums               // nil if there are none
	spread  float64                 // the largest standard deviation of a coordinate
	absent  string                  // why there are none
	curves  [][]estimators.Estimate // by test, then recorded step; less the test's offset
}

func (c *cell) observe(process model.Process) observation {
	o := observation{process: process, sums: c.sums(process, false), absent: c.whyNoPaths(process)}
	for step := 0; step < len(c.steps) && o.usable(step); step++ {
		for i := range c.System.D {
			if variance := o.sums.Covariance(step, i, i).Mean; variance > o.spread*o.spread {
				o.spread = math.Sqrt(variance)
			}
		}
	}
	for test := range c.Tests {
		curve := slices.Repeat([]estimators.Estimate{unknown}, len(c.steps))
		for step := range curve {
			if o.usable(step) {
				curve[step] = o.sums.Test(step, test)
			}
		}
		o.curves = append(o.curves, curve)
	}
	return o
}

func (c *cell) whyNoPaths(process model.Process) string {
	if c.Paths[process] == 0 {
		return process.String() + " is not simulated (0 paths)"
	}
	return fmt.Sprintf("no path of %s has finished yet at α = %.4g", process, c.alpha)
}

// usable is false once any path has diverged: an average over the survivors would be wrong.
func (o observation) usable(step int) bool { return o.sums != nil && o.sums.Diverged(step) == 0 }

func (o observation) paths() int {
	if o.sums == nil {
		return 0
	}
	return o.sums.Paths
}

// explain says why an estimate at a step, or its standard error, is unknown.
func (o observation) explain(step int, e estimators.Estimate) string {
	switch {
	case o.sums == nil:
		return o.absent
	case o.sums.Diverged(step) > 0:
		return fmt.Sprintf("%d of %d paths of %s diverged", o.sums.Diverged(step), o.sums.Paths, o.process)
	case isKnown(e):
		return ""
	case o.sums.Paths == 1:
		return "one path gives no standard error"
	default:
		return "the test overflows, or is not a number, on some paths of " + o.process.String()
	}
}

func isKnown(e estimators.Estimate) bool {
	return !math.IsNaN(e.Mean*0 + e.Stderr*0) // ±Inf·0 is NaN
}

func gapCurve(td, other observation, test int) []estimators.Estimate {
	gaps := make([]estimators.Estimate, len(td.curves[test]))
	for step := range gaps {
		gaps[step] = estimators.Difference(td.curves[test][step], other.curves[test][step])
	}
	return gaps
}

// peak returns the simulated weak error, and reports false unless every gap is known.
func (c *cell) peak(td, other observation, test int) (estimators.Peak, bool) {
	gaps := gapCurve(td, other, test)
	if slices.ContainsFunc(gaps, func(e estimators.Estimate) bool { return !isKnown(e) }) {
		return estimators.Peak{}, false
	}
	samples := td.paths()
	if slices.ContainsFunc(other.curves[test], func(e estimators.Estimate) bool { return e.Stderr > 0 }) {
		samples = min(samples, other.paths())
	}
	return estimators.FindPeak(gaps, samples, c.rounding(test, td, other)), true
}

const epsilon = 0x1p-52

// rounding bounds the rounding error of a test's means, which grows with the steps taken.
func (c *cell) rounding(test int, observations ...observation) float64 {
	largest, spread := 0.0, 0.0
	for _, o := range observations {
		spread = max(spread, o.spread)
		for _, e := range o.curves[test] {
			if isKnown(e) {
				largest = max(largest, math.Abs(e.Mean))
			}
		}
	}
	t, steps := c.Tests[test], float64(64+c.steps[len(c.steps)-1])
	return epsilon*steps*largest + expansionRounding(t, largest) + roundingOf(t, c.System.Initial, spread, epsilon*steps)
}

// expansionRounding bounds what is lost by expanding a test about θ*, given the
// largest size of the result: the binomial terms of degree p add up to 2ᵖ times that.
func expansionRounding(t *observable.Test, largest float64) float64 {
	return math.Ldexp(16*epsilon*largest, t.Degree)
}

// roundingOf returns how far a test's value may move when paths that lie within
// spread of the point e are off by the given share.
func roundingOf(t *observable.Test, e []float64, spread, share float64) float64 {
	outer := slices.Clone(e)
	for i, v := range outer {
		outer[i] += math.Copysign(spread, v)
	}
	slope := floats.Norm(t.Gradient(outer), 2)
	shift := share * slope * floats.Norm(outer, 2)
	if t.Variance {
		return shift*shift + share*slope*slope*spread*spread
	}
	return shift
}

// joinNotes joins the distinct notes that are not empty.
func joinNotes(notes ...string) string {
	var kept []string
	for _, note := range notes {
		if note != "" && !slices.Contains(kept, note) {
			kept = append(kept, note)
		}
	}
	return strings.Join(kept, "; ")
}
