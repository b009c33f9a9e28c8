package measure

import (
	"context"
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
)

// A Simulation says which paths of a trial to run.
type Simulation struct {
	Processes []model.Process
	Stepsizes []float64
	Paths     float64 // as many as are wanted, of each process at each stepsize and radius
	Share     float64 // of what is left of the allowance
	Floor     bool    // the paths are those of the stationary values
}

// Simulate runs as many of the wanted paths as it can pay for, and returns their number. That is 0 if too few.
func (t *Trial) Simulate(ctx context.Context, sim Simulation) (paths int, err error) {
	price := 0.0
	for _, alpha := range sim.Stepsizes {
		for _, process := range sim.Processes {
			price += plan.PathCost(t.variant(t.Radii[0]), process, alpha, sim.Floor)
		}
	}
	radii := float64(len(t.Radii))
	paths = t.study.Budget.BuySamples(price*radii, sim.Paths, sim.Share)
	if paths == 0 {
		return 0, nil
	}
	e := t.experiment(sim.Processes, t.study.Budget.ForChecks()/radii)
	for _, v := range e.Variants {
		v.Stepsizes = sim.Stepsizes
		v.Paths = map[model.Process]int{model.TD: 0}
		for _, process := range sim.Processes {
			v.Paths[process] = paths
		}
		if sim.Floor {
			v.Floor, v.FloorPaths = experiment.On, paths
		}
	}
	t.simulated, err = runner.Run(ctx, e, t.study.options)
	return paths, err
}

// SimulateOrders hands what is left of the allowance to a run, which puts its paths where its verdicts need them.
// It is for tests that have no exact values. The claim turns on the orders of the decisive ones.
func (t *Trial) SimulateOrders(ctx context.Context, decisive ...*observable.Test) (err error) {
	if t.TooLong() {
		return ErrTooCostly
	}
	s := t.study
	processes := []model.Process{model.TD, s.Model, diffusion.ODE, OneStep}
	slices.Sort(processes)
	processes = slices.Compact(processes)
	if t.simulated, err = runner.Run(ctx, t.experiment(processes, s.Budget.Left()), s.options); err != nil {
		return err
	}

	for _, alpha := range t.Stepsizes {
		for _, process := range processes {
			pathPrice := plan.PathCost(t.variant(t.Radii[0]), process, alpha, false)
			s.Budget.Spent += float64(t.Paths(process, alpha)) * pathPrice
		}
	}
	needed := 0.0
	for _, test := range decisive {
		if rate := t.rate(s.Model, test); rate != nil && rate.BudgetNeeded != nil {
			needed = max(needed, *rate.BudgetNeeded*cost.Second)
		}
	}
	if needed > 0 {
		s.Budget.Lacking += max(1, needed-s.Budget.Spent)
		s.Budget.Guessed = true
	}
	if t.Paths(s.Model, t.Stepsizes[0]) == 0 {
		return ErrTooCostly
	}
	return nil
}

// experiment returns the trial with a variant for each radius, named by its index. Each has the given budget.
func (t *Trial) experiment(processes []model.Process, budget float64) *experiment.Experiment {
	e := &experiment.Experiment{Swept: len(t.Radii) > 1}
	for i, radius := range t.Radii {
		v := t.variant(radius)
		v.Name = strconv.Itoa(i)
		v.Models = slices.DeleteFunc(slices.Clone(processes), model.Process.Discrete)
		v.Budget = cost.Duration(budget)
		e.Variants = append(e.Variants, v)
	}
	return e
}

// Paths returns how many paths of a process were run at a stepsize.
func (t *Trial) Paths(process model.Process, alpha float64) int {
	for _, row := range t.simulated.Moments {
		if row.Process == process.String() && row.Alpha == alpha {
			return int(row.Paths)
		}
	}
	for _, row := range t.simulated.Distributions {
		if row.Process == process.String() && row.Alpha == alpha {
			return int(row.Paths)
		}
	}
	return 0
}

// Stopped returns how many paths of a process had left the ball of the i-th radius by the horizon.
func (t *Trial) Stopped(i int, process model.Process, alpha float64) (count int) {
	for _, row := range t.simulated.Moments {
		matches := row.Variant == strconv.Itoa(i) && row.Process == process.String() && row.Alpha == alpha
		if matches && row.Stopped != nil {
			count = max(count, int(*row.Stopped))
		}
	}
	return count
}

// SimulatedStationary returns a test's stationary mean, from a Simulation of the Floor of TD alone.
func (t *Trial) SimulatedStationary(test *observable.Test, alpha float64) estimators.Estimate {
	for _, row := range t.simulated.Stationary {
		if row.Test == test.Name && row.Alpha == alpha {
			return estimate(row.Mean, row.Stderr)
		}
	}
	return estimate(nil, nil)
}
