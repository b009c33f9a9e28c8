package tabulate

import (
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/tables"
)

func (c *cell) unknownCurve() []float64 { return slices.Repeat([]float64{math.NaN()}, len(c.steps)) }

// exactCurve returns a test's exact means, less its offset, and why any are NaN.
func (c *cell) exactCurve(process model.Process, test int) ([]float64, string) {
	if c.theory.solution == nil {
		return c.unknownCurve(), c.noExact()
	}
	curve := c.theory.solution.Means[process][test]
	if curve.Values == nil {
		return c.unknownCurve(), curve.Note
	}
	return curve.Values, curve.Note
}

// schemeBias returns what the integrator adds to a process's means, or NaN.
func (c *cell) schemeBias(process model.Process, test int) []float64 {
	if process == model.TD {
		return make([]float64, len(c.steps))
	}
	if bias := c.plan.Schemes[process].Bias; bias != nil && bias[test] != nil {
		return bias[test]
	}
	return c.unknownCurve()
}

// noteIfUnknown returns the note where v is null.
func noteIfUnknown(v *float64, note string) string {
	if v != nil {
		return ""
	}
	return note
}

// columns returns the mean and the standard error as they are stored.
func columns(e estimators.Estimate, offset float64) (mean, stderr *float64) {
	if mean = known(e.Mean + offset); mean != nil {
		stderr = known(e.Stderr)
	}
	return mean, stderr
}

// zeroIfCancelled sets to 0 a value that is only what rounding left of φ(θ*), as θ₁⁸ is near θ = 0.
func zeroIfCancelled(value *float64, test *observable.Test) (note string) {
	bound := expansionRounding(test, math.Abs(test.Offset))
	if value == nil || *value == 0 || math.Abs(*value) > bound {
		return ""
	}
	*value = 0
	return fmt.Sprintf("0 to within a rounding error of %.1g", bound)
}

func (t *tabulation) addMoments(c *cell, o observation, test int) {
	exact, exactNote := c.exactCurve(o.process, test)
	caution := t.check.addCurve(c, o, test, exact)
	offset := t.Tests[test].Offset
	for step, e := range o.curves[test] {
		row := tables.Moment{
			Variant: t.Name, Alpha: c.alpha, Process: o.process.String(), Test: t.Tests[test].Name,
			Step: int64(c.steps[step]), Time: c.time(step), Paths: int64(o.paths()), Exact: known(exact[step] + offset),
		}
		row.Mean, row.Stderr = columns(e, offset)
		cancelled := joinNotes(zeroIfCancelled(row.Mean, t.Tests[test]), zeroIfCancelled(row.Exact, t.Tests[test]))
		if o.sums != nil {
			row.Stopped, row.Diverged = new(int64(o.sums.Stopped(step))), new(int64(o.sums.Diverged(step)))
		}
		row.Note = joinNotes(o.explain(step, e), caution, cancelled, noteIfUnknown(row.Exact, exactNote))
		t.set.Moments = append(t.set.Moments, row)
	}
}

func (t *tabulation) addCovariances(c *cell, o observation) {
	for step, k := range c.steps {
		for i, j := range sim.CovariancePairs(t.System.D) {
			row := tables.Covariance{Variant: t.Name, Alpha: c.alpha, Process: o.process.String(), Step: int64(k), I: int64(i + 1), J: int64(j + 1), Time: c.time(step)}
			e := unknown
			if o.usable(step) {
				e = o.sums.Covariance(step, i, j)
			}
			row.Value, row.Stderr = columns(e, 0)
			if c.theory.covariances != nil {
				row.Predicted = known(c.alpha * c.theory.covariances[step].At(i, j))
			}
			row.Note = joinNotes(o.explain(step, e), noteIfUnknown(row.Predicted, c.noPrediction()))
			t.set.Covariances = append(t.set.Covariances, row)
		}
	}
}

func (t *tabulation) addTrajectories(c *cell, o observation) {
	if o.sums == nil {
		return
	}
	for path := range o.sums.KeptPaths() {
		for step, k := range c.steps {
			e := o.sums.Kept(path, step)
			for i, star := range t.System.ThetaStar {
				row := tables.Trajectory{Variant: t.Name, Alpha: c.alpha, Process: o.process.String(), Path: int64(path), Step: int64(k), I: int64(i + 1), Time: c.time(step)}
				if e != nil {
					row.Value = known(star + e[i])
				}
				row.Note = noteIfUnknown(row.Value, "the path has diverged")
				t.set.Trajectories = append(t.set.Trajectories, row)
			}
		}
	}
}
