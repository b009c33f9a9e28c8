package tabulate

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/observe"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/theory"
	"github.com/tdsde/tdsde/runner/tables"
)

// A selfCheck compares a variant's simulated values with its exact ones. It leaves out
// those whose error bar is doubted, which is decided without a look at the exact value.
type selfCheck struct {
	estimators.Agreement
	ofTD, ofSDE, leftOut int64
}

// checkCurve compares a process's means with the exact means of its integrator, from the first step on.
// The recursion's paths set the scale of rounding, since a model's may not move at all.
func (t *tabulation) checkCurve(o, td observe.Observation, calculated *theory.Cell, i int) {
	if o.Paths() < 2 {
		return
	}
	test, first := t.Tests[i], max(1, o.FirstCompared(i))
	exact, _ := calculated.Means(o.Process, i)
	bias, _ := calculated.SchemeBias(o.Process, i)
	expected := floats.AddTo(make([]float64, len(exact)), exact, bias)

	rounding := observe.Rounding(o, td, i)
	if test.Kind == observable.Variance {
		rounding += o.VarianceRounding(test, exact, t.theory.MeanTransient())
	}
	name := func(point int) string {
		return fmt.Sprintf("%s of %s at α = %.4g, step %d", test.Name, o.Process, o.Alpha, o.Steps[first+point])
	}
	t.check.compare(o.Sample, test, name, o.Curves[i][first:], expected[first:], rounding)
}

func (c *selfCheck) compare(
	s observe.Sample, test *observable.Test, name func(point int) string,
	curve []observe.Measurement, exact []float64, rounding float64,
) {
	if s.Paths() < 2 {
		return
	}
	points := make([]estimators.Estimate, len(curve))
	for i, m := range curve {
		points[i] = m.Shown().Estimate
		if m.Doubt.Given() && !math.IsNaN(m.Mean+exact[i]) {
			c.leftOut++
		}
	}
	before := c.Count
	c.Compare(name, points, exact, s.EffectivePaths(test), rounding)
	switch compared := int64(c.Count - before); s.Process {
	case model.TD:
		c.ofTD += compared
	case model.SDE:
		c.ofSDE += compared
	}
}

// report fills in the problem's columns.
func (c *selfCheck) report(row *tables.Problem) {
	row.CheckCount, row.CheckLeftOut = int64(c.Count), new(c.leftOut)
	row.CheckTD, row.CheckSDE = new(c.ofTD), new(c.ofSDE)
	if c.Count > 0 {
		worst := c.Worst()
		row.CheckWhere = worst.Where
		row.CheckWorst, row.CheckLimit = &worst.Size, &worst.Limit
	}
}
