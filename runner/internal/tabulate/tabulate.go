package tabulate

import (
	"math"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/inspect"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/tables"
)

// Sums returns the total of a job's paths that count, or nil if there are none.
type Sums func(*plan.Job) *sim.Sums

// Results holds what is calculated for a variant, and sets its paths beside that.
type Results struct {
	*plan.Variant
	inspection *inspect.Inspection
	cells      []*cell
	// deeper holds the exact weak errors below the grid, by falling stepsize.
	deeper map[seriesKey][]comparison

	// These are worked out when first needed.
	jumps         func() map[*observable.Test]jumpRanking
	startPull     func() [][]float64
	startSwing    []func() []float64 // by test
	refutableFrom []func() float64   // by test
	unstableFrom  map[momentKey]func() float64
}

// A cell is the results at one stepsize.
type cell struct {
	*Results
	plan   *plan.Cell
	alpha  float64
	steps  []int // the recorded ones
	theory theory
	// occupancy gives the share of its time that a path has spent in each state, by recorded step.
	occupancy func() [][]float64
	rarities  sync.Map // remembers rareOutcomes
}

// New returns a variant's results before any of its Tasks has run.
func New(v *plan.Variant, inspection *inspect.Inspection) *Results {
	r := &Results{Variant: v, inspection: inspection, deeper: map[seriesKey][]comparison{}}
	r.jumps, r.startPull = sync.OnceValue(r.rankJumps), sync.OnceValue(v.System.StartPull)
	for _, planned := range v.Cells {
		c := &cell{Results: r, plan: planned, alpha: planned.Alpha, steps: planned.Steps}
		c.occupancy = sync.OnceValue(c.findOccupancy)
		r.cells = append(r.cells, c)
	}
	for _, test := range v.Tests {
		r.startSwing = append(r.startSwing, sync.OnceValue(func() []float64 {
			return v.System.StartSwing(test.Gradient(v.System.Base.Initial))
		}))
		r.refutableFrom = append(r.refutableFrom, sync.OnceValue(func() float64 { return v.RefutableFrom(test) }))
	}
	r.unstableFrom = r.momentLimits()
	return r
}

// sqerr returns ‖θ − θ*‖², the floor's own test.
func (r *Results) sqerr() *observable.Test { return r.FloorTests[len(r.FloorTests)-1] }

func (c *cell) last() int { return c.steps[len(c.steps)-1] }

func (c *cell) time(step int) float64 { return c.System.Schedule.Elapsed(c.alpha, c.steps[step]) }

func (c *cell) unknownCurve() []float64 { return slices.Repeat([]float64{math.NaN()}, len(c.steps)) }

// A tabulation gathers the rows of one variant.
type tabulation struct {
	*Results
	set   *tables.Set
	check selfCheck
	notes noteJoiner
}

// Rows returns what the paths and the finished Tasks show.
func (r *Results) Rows(sums Sums) *tables.Set {
	t := &tabulation{Results: r, set: r.emptySet()}
	comparisons := map[seriesKey][]comparison{}
	for _, c := range r.cells {
		td := c.observe(model.TD, sums)
		t.addProcess(td, td, sums)
		for _, process := range r.Models {
			other := c.observe(process, sums)
			t.addProcess(other, td, sums)
			for test := range r.Tests {
				key := seriesKey{process, test}
				comparisons[key] = append(comparisons[key], compare(td, other, test))
				t.addGaps(td, other, test)
			}
		}
	}
	for _, key := range r.seriesKeys() {
		all := slices.Concat(comparisons[key], r.deeper[key])
		t.addWeakErrors(key, all)
		if r.fitsOrders() {
			t.addRates(r.newSeries(key, all))
		}
	}
	t.addProblem()
	t.addDefinition()
	return t.set
}

// emptySet returns tables with room for the variant's rows.
func (r *Results) emptySet() *tables.Set {
	steps, dimension := 0, r.System.Base.D
	for _, c := range r.cells {
		steps += len(c.steps)
	}
	return &tables.Set{
		Moments:      make([]tables.Moment, 0, steps*len(r.Tests)*len(r.Processes)),
		Gaps:         make([]tables.Gap, 0, steps*len(r.Tests)*len(r.Models)),
		Covariances:  make([]tables.Covariance, 0, steps*sim.CovarianceEntries(dimension)*len(r.Processes)),
		Trajectories: []tables.Trajectory{},
		WeakErrors:   []tables.WeakError{}, Rates: []tables.Rate{},
	}
}

// fitsOrders is false with a fixed number of steps or episodes, when the horizon moves with α.
func (r *Results) fitsOrders() bool { return r.Horizon > 0 }

// addProcess adds the rows that are about one process alone. td is the recursion in the same cell.
func (t *tabulation) addProcess(o, td observation, sums Sums) {
	for i, test := range t.Tests {
		if test.Kind == observable.Law {
			t.addDistribution(o, i)
		} else {
			t.addMoments(o, i)
			t.check.addCurve(o, td, i)
		}
	}
	t.addCovariances(o)
	t.addStationary(o.cell, o.process, sums)
}
