package tabulate

import (
	"math"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/inspect"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/tables"
)

// Sums returns the total of a job's paths that count, or nil if there are none.
type Sums func(*plan.Job) *sim.Sums

// Results holds what is calculated for a variant, and sets its paths beside that.
type Results struct {
	*plan.Variant
	// Inspection must be set before anything but Tasks is called. Those do not need it, so it can be worked out beside them.
	Inspection *inspect.Inspection
	// Unfinished says that the run has not spent its budget yet, so that no verdict asks for a larger one.
	Unfinished bool
	cells      []*cell
	// deeper holds the exact weak errors below the grid, by falling stepsize.
	deeper map[seriesKey][]comparison
	// What those have cost, and the paths that were added for minor verdicts.
	deepeningSpent, minorSpent float64

	// These are worked out when first needed.
	jumps         func() map[*observable.Test]jumpRanking
	startPull     func() [][]float64                   // at θ₀
	startSwing    []func() []float64                   // by test
	refutableFrom []func() float64                     // by test
	variances     map[model.Process]func() [][]float64 // as predicted for the SDE and its rivals
}

// A cell is the results at one stepsize.
type cell struct {
	*Results
	plan   *plan.Cell
	alpha  float64
	steps  []int // the recorded ones
	theory theory
	// occupancy gives the share of its time that a path has spent in each state, by recorded step.
	occupancy   func() [][]float64
	knownDoubts sync.Map // remembers doubts
}

// New returns a variant's results before any of its Tasks has run.
func New(v *plan.Variant) *Results {
	r := &Results{Variant: v, deeper: map[seriesKey][]comparison{}}
	r.jumps = sync.OnceValue(r.rankJumps)
	r.startPull = sync.OnceValue(func() [][]float64 { return v.System.StartPull(v.System.Base.Initial) })
	for _, planned := range v.Cells {
		c := &cell{Results: r, plan: planned, alpha: planned.Alpha, steps: planned.Steps}
		c.occupancy = sync.OnceValue(c.findOccupancy)
		r.cells = append(r.cells, c)
	}
	r.variances = map[model.Process]func() [][]float64{}
	for _, process := range diffusion.Models() {
		r.variances[process] = sync.OnceValue(func() [][]float64 { return r.predictVariances(process) })
	}
	for _, test := range v.Tests {
		r.startSwing = append(r.startSwing, sync.OnceValue(func() []float64 {
			return v.System.StartSwing(test.Gradient(v.System.Base.Initial))
		}))
		r.refutableFrom = append(r.refutableFrom, sync.OnceValue(func() float64 { return v.RefutableFrom(test) }))
	}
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

	stage  plan.Stage // the paths that are done
	series []series
	// unlimitedWishes gives what would settle the open verdicts, whatever it costs.
	unlimitedWishes func() []wish
}

// Rows returns what the paths and the finished Tasks show.
func (r *Results) Rows(sums Sums) *tables.Set {
	t := &tabulation{Results: r, set: r.emptySet(), stage: plan.Stage{}}
	comparisons := r.compareAll(sums, func(td, o observation) {
		if o.sums != nil {
			t.stage[o.plan.Job(o.process, false)] = o.paths()
		}
		t.addProcess(o, td, sums)
		for test := 0; test < len(r.Tests) && !o.process.Discrete(); test++ {
			t.addGaps(td, o, test)
		}
	})
	for _, key := range r.seriesKeys() {
		t.addWeakErrors(key, comparisons[key])
		if r.fitsOrders() {
			t.series = append(t.series, r.newSeries(key, comparisons[key]))
		}
	}
	t.unlimitedWishes = sync.OnceValue(func() []wish { return r.wishes(t.series, t.stage, math.Inf(1)) })
	for _, s := range t.series {
		t.addRates(s)
	}
	verdict.FillJoined(t.set.Rates)
	t.addProblem()
	t.addDefinition()
	return t.set
}

// compareAll returns the weak errors of each series, by falling stepsize. It shows visit each process in each cell, beside the recursion.
func (r *Results) compareAll(sums Sums, visit func(td, o observation)) map[seriesKey][]comparison {
	comparisons := map[seriesKey][]comparison{}
	for _, observations := range r.observeAll(sums) {
		td := observations[0]
		visit(td, td)
		for _, other := range observations[1:] {
			visit(td, other)
			for test := range r.Tests {
				key := seriesKey{other.process, test}
				comparisons[key] = append(comparisons[key], compare(td, other, test))
			}
		}
	}
	for key, deeper := range r.deeper {
		comparisons[key] = append(comparisons[key], deeper...)
	}
	return comparisons
}

// observeAll returns what the paths show, by cell and process. Each cell has a goroutine, since on a large chain that takes time.
func (r *Results) observeAll(sums Sums) [][]observation {
	all := make([][]observation, len(r.cells))
	var cells sync.WaitGroup
	for i, c := range r.cells {
		cells.Go(func() {
			for _, process := range r.Processes {
				all[i] = append(all[i], c.observe(process, sums))
			}
		})
	}
	cells.Wait()
	return all
}

func (r *Results) allSeries(sums Sums) (all []series) {
	comparisons := r.compareAll(sums, func(_, _ observation) {})
	for _, key := range r.seriesKeys() {
		all = append(all, r.newSeries(key, comparisons[key]))
	}
	return all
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
