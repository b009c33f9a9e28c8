package tabulate

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// theory holds what is calculated for a cell.
type theory struct {
	solution    *exact.Solution
	stationary  map[model.Process][]exact.StationaryValue // by process, then floor test
	gaps        [][]float64                               // predicted, over α: by test, then step
	covariances [][]float64                               // predicted, over α: by step, then recorded entry
	predicted   bool
	bias        map[model.Process][][]float64
	forStopping *exact.Solution
}

// Tasks returns the exact work that comes before the first stage of paths, and that
// which comes after it. The tasks may run in any order, and at the same time.
func (r *Results) Tasks() (early, late []pool.Task) {
	spent := 0.0
	for _, c := range r.cells {
		cost := c.plan.ExactCost()
		tasks := []pool.Task{{Run: c.solve, Cost: cost}, {Run: c.predict}, {Run: c.findBias}, {Run: c.solveStationary, Cost: c.plan.StationaryCost()}}
		spent += cost
		if spent <= quickTheory && c.System.D <= quickDimension {
			early = append(early, tasks...)
		} else {
			late = append(late, tasks...)
		}
	}
	slices.Reverse(late) // the smallest stepsize takes longest, so it goes first
	return early, append(late, r.tailTasks()...)
}

func (c *cell) solve(ctx context.Context) (err error) {
	if c.SolvesExactly() {
		c.theory.solution, err = exact.Solve(ctx, c.plan.ExactRequest(c.plan.ExactBudget()))
	}
	return err
}

func (c *cell) findBias(ctx context.Context) (err error) {
	bias := map[model.Process][][]float64{}
	for _, process := range c.Models {
		if j := c.plan.Job(process, false); j != nil && c.Radius == 0 {
			bias[process], err = exact.SchemeBias(ctx, c.plan.ExactRequest(5e8), process, j.Spec.Mesh)
		}
	}
	c.theory.bias = bias
	return err
}

func (c *cell) predict(ctx context.Context) (err error) {
	if !c.cannotPredict().none() {
		return nil
	}
	request := c.plan.ExactRequest(max(plan.SmallBudget, c.plan.ExactBudget()/8))
	if slices.Contains(c.Models, model.SDE) {
		c.theory.gaps, err = exact.PredictGaps(ctx, request)
		if err != nil {
			return err
		}
	}
	var pairs [][2]int
	for i, j := range sim.CovariancePairs(c.System.Base.D) {
		pairs = append(pairs, [2]int{i, j})
	}
	c.theory.covariances, err = exact.PredictCovariance(ctx, request, pairs)
	c.theory.predicted = err == nil
	return err
}

func (c *cell) solveStationary(ctx context.Context) (err error) {
	if c.Exact == experiment.Off || !c.noLongRun().none() {
		return nil
	}
	values, budget := map[model.Process][]exact.StationaryValue{}, c.plan.StationaryBudget()
	for _, process := range c.Processes {
		values[process], err = exact.Stationary(ctx, c.System, process, c.alpha, c.FloorTests, budget)
		if err != nil {
			return err
		}
	}
	c.theory.stationary = values
	return nil
}

// noExact says why a cell has no exact solution.
func (r *Results) noExact() reason {
	switch {
	case r.Exact == experiment.Off:
		return exactIsOff
	case r.Radius > 0:
		return notWithRadius
	default:
		return exactIsPending
	}
}

// noLongRun says why there is no stationary law, if there is none at any stepsize.
func (r *Results) noLongRun() reason {
	if why := r.NoFloor(); why.Absent() {
		return notComputed(why.String())
	}
	return reason{}
}

// cannotPredict says why the first-order theory does not apply, if it does not.
func (r *Results) cannotPredict() reason {
	switch s := r.System; {
	case r.Radius > 0:
		return notWithRadius
	case s.NoNoise != nil:
		return notComputed("there is no prediction without Γ")
	case s.ByEpisode:
		return notComputed("there is no prediction by episode")
	}
	return reason{}
}

// noPrediction says why a cell lacks a predicted value.
func (c *cell) noPrediction() reason {
	if c.theory.predicted {
		return notComputed("the prediction is too costly")
	}
	return c.cannotPredict().or(notComputed("no prediction yet: the run is not finished"))
}

// exactCurve returns a test's exact means, less its offset, and why any are NaN.
func (c *cell) exactCurve(process model.Process, test int) ([]float64, reason) {
	if c.theory.solution == nil {
		return c.unknownCurve(), c.noExact()
	}
	curve := c.theory.solution.Means[process][test]
	if curve.Values == nil {
		return c.unknownCurve(), fromExact(curve.Reason)
	}
	return curve.Values, fromExact(curve.Reason)
}

// predictedGaps returns the leading term of the gaps, and why any are NaN.
func (c *cell) predictedGaps(process model.Process, test int) ([]float64, reason) {
	gaps := c.unknownCurve()
	switch {
	case process != model.SDE:
		return gaps, notComputed("only sde has a predicted gap")
	case c.theory.gaps == nil:
		return gaps, c.noPrediction()
	case !c.Tests[test].Kind.Distributional():
		for step := range gaps {
			gaps[step] = c.alpha * c.theory.gaps[test][step]
		}
	}
	return gaps, notComputed("only the mean or variance of a polynomial has a predicted gap")
}

// schemeBias returns what the integrator adds to a process's means, and why any are NaN.
func (c *cell) schemeBias(process model.Process, test int) ([]float64, reason) {
	switch {
	case process.Discrete():
		return make([]float64, len(c.steps)), reason{}
	case c.plan.Job(process, false) == nil:
		return c.unknownCurve(), reason{}
	}
	why := notComputed("the integrator's bias is not computed for this test")
	if bias := c.theory.bias[process]; bias != nil {
		return bias[test], why
	}
	return c.unknownCurve(), why
}

// largest returns the largest absolute value, which is NaN if any is.
func largest(values []float64) (size float64) {
	for _, v := range values {
		size = max(size, math.Abs(v))
	}
	return size
}
