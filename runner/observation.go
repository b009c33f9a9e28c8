package runner

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// unknown is an estimate that becomes null in a table.
var unknown = estimators.Estimate{Mean: math.NaN(), Stderr: math.NaN()}

// An observation is what the finished paths of one process in a cell show.
type observation struct {
	process string
	sums    *sim.Sums               // nil if there are none
	absent  string                  // why there are none
	curves  [][]estimators.Estimate // by test, then recorded step; less the test's offset
}

func (c *cell) observe(process string) observation {
	o := observation{process: process, sums: c.sums(process, false), absent: c.whyNoPaths(process)}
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

func (c *cell) whyNoPaths(process string) string {
	if c.Paths[process] == 0 {
		return process + " is not simulated (0 paths)"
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
		return "the test overflows, or is not a number, on some paths of " + o.process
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

// rounding bounds the rounding error of a test's means, which grows with the steps taken.
func (c *cell) rounding(test int, observations ...observation) float64 {
	const epsilon = 0x1p-52
	t, start := c.Tests[test], c.System.Initial
	size := floats.Norm(t.Gradient(start), 2) * floats.Norm(start, 2)
	largest := 0.0
	for _, o := range observations {
		for _, e := range o.curves[test] {
			if isKnown(e) {
				largest = max(largest, math.Abs(e.Mean))
			}
		}
	}
	steps := float64(64 + c.steps[len(c.steps)-1])
	if t.Variance { // centred, so the start enters only through the square of its rounding
		return epsilon * (steps*largest + epsilon*steps*steps*size*size)
	}
	return epsilon * steps * (largest + size)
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
