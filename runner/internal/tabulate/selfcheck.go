package tabulate

import (
	"fmt"
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/tables"
)

// A selfCheck compares a variant's simulated values with its exact ones. It leaves out
// those whose error bar is doubted, which is decided without a look at the exact value.
type selfCheck struct {
	estimators.Agreement
	td, sde, leftOut int64
}

// addCurve compares a process's means with the exact means of its integrator, from the first step on.
// The recursion's paths set the scale of rounding, since a model's may not move at all.
func (c *selfCheck) addCurve(o, td observation, test int) {
	if o.paths() < 2 {
		return
	}
	exact, _ := o.exactCurve(o.process, test)
	bias, _ := o.schemeBias(o.process, test)
	first := max(1, o.firstCompared(test))
	expected := make([]float64, len(exact)-first)
	for i := range expected {
		expected[i] = exact[first+i] + bias[first+i]
	}
	t := o.Tests[test]
	name := func(i int) string {
		return fmt.Sprintf("%s of %s at α = %.4g, step %d", t.Name, o.process, o.alpha, o.steps[first+i])
	}
	slack := o.rounding(test, o, td) + o.varianceRounding(t, exact)
	c.add(o.process, name, o.curves[test][first:], expected, effectiveSamples(o.paths(), t), slack)
}

// addStationary compares the time average of a floor test with its exact value.
func (c *selfCheck) addStationary(s sample, test int, r reading, exact float64) {
	if s.paths() < 2 {
		return
	}
	t := s.FloorTests[test]
	name := func(int) string { return fmt.Sprintf("stationary %s of %s at α = %.4g", t.Name, s.process, s.alpha) }
	c.add(s.process, name, []reading{r}, []float64{exact}, effectiveSamples(s.paths(), t), 0)
}

// effectiveSamples discounts the paths for a test whose values are more skewed than an Agreement allows for.
func effectiveSamples(paths int, test *observable.Test) int {
	excess := max(1, powerSkewness(test)/estimators.Skewness)
	return max(2, int(float64(paths)/(excess*excess)))
}

func (c *selfCheck) add(process model.Process, name func(int) string, curve []reading, exact []float64, samples int, slack float64) {
	points := make([]estimators.Estimate, len(curve))
	for i, r := range curve {
		points[i] = r.shown().Estimate
		if !r.doubt.none() && !math.IsNaN(r.Mean+exact[i]) {
			c.leftOut++
		}
	}
	before := c.Count
	c.Compare(name, points, exact, samples, slack)
	switch process {
	case model.TD:
		c.td += int64(c.Count - before)
	case model.SDE:
		c.sde += int64(c.Count - before)
	}
}

// report fills in the problem's columns.
func (c *selfCheck) report(row *tables.Problem) {
	row.CheckCount, row.CheckTD, row.CheckSDE, row.CheckLeftOut = int64(c.Count), new(c.td), new(c.sde), new(c.leftOut)
	if c.Count > 0 {
		worst := c.Worst()
		row.CheckWhere, row.CheckWorst, row.CheckLimit = worst.Where, &worst.Size, &worst.Limit
	}
}
