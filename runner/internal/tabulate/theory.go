package tabulate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// theory holds what is calculated for a cell. Each of its tasks fills in a part of its own.
type theory struct {
	solutions   []*exact.Solution                         // by test; nil if there is none
	bias        map[model.Process][][]float64             // of the integrator: by simulated model, test and step
	stationary  map[model.Process][]exact.StationaryValue // by process, then floor test
	gaps        [][]float64                               // predicted, over α: by test, then step
	covariances [][]float64                               // predicted, over α: by step, then recorded entry
	predicted   bool
	surveys     sync.Map // of the jobs that have one, once it is done
	// forStopping has the moments that a precision needs where the tables are to have none.
	forStopping *exact.Solution
	mutex       sync.Mutex // guards the maps while the tasks run
}

// Tasks returns the exact work, the longest first. The tasks may run in any order, and at the same time.
func (r *Results) Tasks() (tasks []pool.Task) {
	for _, c := range r.cells {
		c.theory.solutions = make([]*exact.Solution, len(r.Tests))
		c.theory.bias, c.theory.stationary = map[model.Process][][]float64{}, map[model.Process][]exact.StationaryValue{}
		add := func(price float64, run func(context.Context) error) {
			tasks = append(tasks, pool.Task{Run: run, Cost: price})
		}
		add(c.plan.Covariance.Cost(), c.predict)
		for _, work := range c.plan.Moments {
			add(work.Cost(), func(ctx context.Context) error { return c.solve(ctx, work) })
		}
		if r.Precision > 0 && r.Exact == experiment.Off && r.Radius == 0 {
			add(0, func(ctx context.Context) (err error) {
				c.theory.forStopping, err = exact.Solve(ctx, c.plan.ExactRequest(0, r.StoppingBudget()))
				return err
			})
		}
		for _, work := range c.plan.Biases {
			add(work.Cost(), func(ctx context.Context) error { return c.findBias(ctx, work) })
		}
		for _, process := range r.Processes {
			if work, planned := c.plan.StationaryOf(process); planned {
				add(work.Cost(), func(ctx context.Context) error { return c.solveStationary(ctx, process, work.Allowance) })
			}
		}
	}
	tasks = append(tasks, r.surveyTasks()...)
	slices.SortStableFunc(tasks, func(a, b pool.Task) int { return cmp.Compare(b.Cost, a.Cost) })
	if len(r.Jobs()) > 0 { // what the doubts will ask for
		tasks = slices.Insert(tasks, 0, pool.Do(func() { r.jumps() }))
	}
	return tasks
}

// solve finds the moments of one degree. Each of its tests gets a solution in which it is the only one.
func (c *cell) solve(ctx context.Context, work *plan.Calculation) error {
	solution, err := exact.Solve(ctx, c.plan.ExactRequest(work.Degree, work.Allowance))
	if err != nil {
		return err
	}
	for i, test := range exact.OfDegree(c.Tests, work.Degree) {
		c.theory.solutions[test] = solution.Of(i)
	}
	return nil
}

func (c *cell) findBias(ctx context.Context, work *plan.Calculation) error {
	mesh := c.plan.Job(work.Process, false).Spec.Mesh
	bias, err := exact.SchemeBias(ctx, c.plan.ExactRequest(work.Degree, work.Allowance), work.Process, mesh)
	if err != nil {
		return err
	}
	c.theory.mutex.Lock()
	defer c.theory.mutex.Unlock()
	if c.theory.bias[work.Process] == nil {
		c.theory.bias[work.Process] = make([][]float64, len(c.Tests))
	}
	for i, test := range exact.OfDegree(c.Tests, work.Degree) {
		c.theory.bias[work.Process][test] = bias[i]
	}
	return nil
}

func (c *cell) predict(ctx context.Context) (err error) {
	if !c.cannotPredict().none() {
		return nil
	}
	request := c.plan.ExactRequest(0, c.plan.Covariance.Allowance)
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

func (c *cell) solveStationary(ctx context.Context, process model.Process, budget float64) error {
	// The floor is the last iterate's, whatever the tests are applied to.
	values, err := exact.Stationary(ctx, c.System.Base, process, c.alpha, c.FloorTests, budget)
	if err == nil && c.System.Iterate != model.Last {
		var averaged []exact.StationaryValue
		averaged, err = exact.Stationary(ctx, c.System, process, c.alpha, c.Tests, budget)
		copy(values, averaged)
	}
	c.theory.mutex.Lock()
	defer c.theory.mutex.Unlock()
	c.theory.stationary[process] = values
	return err
}

// solution returns the exact solution of one test, or nil and the reason.
func (c *cell) solution(test int) (*exact.Solution, reason) {
	switch {
	case c.theory.solutions != nil && c.theory.solutions[test] != nil:
		return c.theory.solutions[test], reason{}
	case c.SolvesExactly() && !c.Tests[test].Polynomial:
		return nil, fromExact(exact.Reason{Kind: exact.NotPolynomial})
	}
	return nil, c.noExact()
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

// noLongRun says why a process has no stationary moments, if it has none at any stepsize.
func (r *Results) noLongRun(process model.Process) reason {
	if why := r.NoFloorOf(process); why.Absent() {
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
	solution, why := c.solution(test)
	if solution == nil {
		return c.unknownCurve(), why
	}
	curve := solution.Means[process][0]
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
	job := c.plan.Job(process, false)
	switch {
	case process.Discrete(), job != nil && !process.Random() && c.System.DriftsCommute(process):
		return make([]float64, len(c.steps)), reason{}
	case job == nil:
		return c.unknownCurve(), reason{}
	}
	why := notComputed("the integrator's bias is not computed for this test")
	if bias := c.theory.bias[process]; bias != nil && bias[test] != nil {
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
