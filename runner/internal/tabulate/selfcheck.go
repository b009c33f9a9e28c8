package tabulate

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
)

const (
	// floorSlack is added to a stationary value's standard error, relative to the
	// value, for the 0.5% by which burn-in and integrator may bias it.
	floorSlack = 0.001
	// suspectMiss is the miss, in standard errors, at which a curve's tails are looked into.
	suspectMiss = 4
	// fewestSamples is the least effective number for which a skewed mean is near normal.
	fewestSamples = 100
)

// A selfCheck compares a variant's simulated values with its exact ones.
type selfCheck struct{ estimators.Agreement }

// addCurve compares a process's means with the exact means of its integrator.
// Where moments of twice the test's degree grow without bound, paths too rare to
// sample carry the variance. Such a curve can miss by any amount without a fault,
// so it is then left out, and addCurve returns a caution for its rows.
func (s *selfCheck) addCurve(c *cell, o observation, test int, means []float64) (caution string) {
	if o.paths() < 2 {
		return ""
	}
	t := c.Tests[test]
	expected := floats.AddTo(make([]float64, len(means)), means, c.schemeBias(o.process, test))
	rounding := c.rounding(test, o)

	name := func(step int) string {
		return fmt.Sprintf("%s of %s at α = %.4g, step %d", t.Name, o.process, c.alpha, c.steps[step])
	}

	samples := effectiveSamples(o.paths(), t.Degree)
	var alone estimators.Agreement
	if alone.Compare(name, o.curves[test], expected, o.paths(), rounding); alone.Worst().Size > suspectMiss {
		if samples < min(o.paths(), fewestSamples) {
			return fmt.Sprintf("trust the exact value, not the error bar: a test of degree %d has too heavy a tail for so few paths", t.Degree)
		}
		if stable, known := exact.Stable(c.System, o.process, c.alpha, 2*t.Degree); known && !stable {
			return fmt.Sprintf("trust the exact value, not the error bar: moments of degree %d are unstable at this stepsize", 2*t.Degree)
		}
	}
	s.Compare(name, o.curves[test], expected, samples, rounding)
	return ""
}

// effectiveSamples discounts the paths for a test whose values are more skewed than
// an Agreement allows for. It goes by zᵖ for a normal z, whose skewness is about
// E z³ᵖ/(E z²ᵖ)^1.5 with p rounded up to even.
func effectiveSamples(paths, degree int) int {
	if degree <= 4 {
		return paths
	}
	p := degree + degree%2
	square := model.Normal.Moment(2 * p)
	excess := model.Normal.Moment(3*p) / (square * math.Sqrt(square)) / estimators.Skewness
	return max(2, int(float64(paths)/(excess*excess)))
}

// addStationary compares the time average of a floor test with its exact value.
func (s *selfCheck) addStationary(c *cell, o observation, test int, e estimators.Estimate, value float64) {
	if o.paths() < 2 {
		return
	}
	t := c.FloorTests[test]
	name := func(int) string { return fmt.Sprintf("stationary %s of %s at α = %.4g", t.Name, o.process, c.alpha) }
	// What is left of the burn-in is measured against the size of θ − θ*, since the value itself may be 0.
	size := math.Sqrt(o.sums.Test(0, len(c.Tests)).Mean)
	slack := floorSlack*math.Abs(value) + roundingOf(t, make([]float64, c.System.D), size, floorSlack/10)
	s.Compare(name, []estimators.Estimate{e}, []float64{value}, effectiveSamples(o.paths(), t.Degree), slack)
}
