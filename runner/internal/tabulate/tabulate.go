// Package tabulate turns a variant's sums and exact values into rows. Exact values
// stand beside the estimates, and never enter one.
package tabulate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model"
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
}

// A cell is the results at one stepsize.
type cell struct {
	*Results
	plan    *plan.Cell
	alpha   float64
	steps   []int // the recorded ones
	theory  *theory
	totalOf Sums
}

// New returns a variant's results before any of its Tasks has run.
func New(v *plan.Variant, inspection *inspect.Inspection) *Results {
	r := &Results{Variant: v, inspection: inspection}
	for _, c := range v.Cells {
		r.cells = append(r.cells, &cell{Results: r, plan: c, alpha: c.Alpha, steps: c.Steps, theory: new(theory)})
	}
	return r
}

// with returns the cell with paths to look at.
func (c cell) with(sums Sums) *cell {
	c.totalOf = sums
	return &c
}

// sums returns the total of a process's paths, or nil if there are none.
func (c *cell) sums(process model.Process, floor bool) *sim.Sums {
	if j := c.plan.Job(process, floor); j != nil {
		return c.totalOf(j)
	}
	return nil
}

func (c *cell) time(step int) float64 { return float64(c.steps[step]) * c.alpha }

// A tabulation adds the rows of one variant to a set of tables.
type tabulation struct {
	*Results
	set    *tables.Set
	series map[seriesKey]errorSeries
	check  selfCheck
}

// Rows returns what the paths and the finished Tasks show.
func (r *Results) Rows(sums Sums) *tables.Set {
	set := &tables.Set{
		Moments: []tables.Moment{}, Gaps: []tables.Gap{}, WeakErrors: []tables.WeakError{}, Rates: []tables.Rate{},
		Covariances: []tables.Covariance{}, Trajectories: []tables.Trajectory{},
	}
	t := &tabulation{Results: r, set: set, series: map[seriesKey]errorSeries{}}
	for _, c := range r.cells {
		t.addCell(c.with(sums))
	}
	if r.Steps == 0 { // with a fixed number of steps, the horizon moves with α
		t.addRates()
	}
	t.addProblem()
	t.addDefinition()
	return set
}

// known returns a pointer to v, or nil if v is NaN or infinite.
func known(v float64) *float64 { return inspect.Known(v) }

func (t *tabulation) addCell(c *cell) {
	td := c.observe(model.TD)
	for _, process := range t.Processes {
		o := td
		if process != model.TD {
			o = c.observe(process)
		}
		for test := range t.Tests {
			t.addMoments(c, o, test)
			if process != model.TD {
				t.addGaps(c, td, o, test)
				t.addWeakError(c, td, o, test)
			}
		}
		t.addCovariances(c, o)
		t.addTrajectories(c, o)
		t.addStationary(c, process)
	}
}

func (t *tabulation) addProblem() {
	in := t.inspection
	row := tables.Problem{
		Variant: t.Name, Swept: t.Swept,
		States: int64(in.States), Dimension: int64(in.Dimension), FeatureRank: int64(in.FeatureRank),
		NoiseRank: in.NoiseRank, DEff: in.DEff, TauCorr: in.TauCorr, TMix: in.TMix,
		FloorPerAlpha: in.FloorPerAlpha, PaperAlpha0: in.PaperAlpha0, DecayRate: in.DecayRate,
		ApproximationError: in.ApproximationError, ValueFloorPerAlpha: in.ValueFloorPerAlpha,
		TDStabilityLimit: in.TDStabilityLimit, SDEStabilityLimit: in.SDEStabilityLimit,
		StartsAtFixedPoint: !slices.ContainsFunc(t.System.Initial, func(e float64) bool { return e != 0 }),
		ExactFeatures:      t.System.ExactFeatures(), Uncorrelated: in.Uncorrelated, AdditiveNoise: in.AdditiveNoise,
		Horizon: in.Horizon, Steps: in.Steps, Note: strings.Join(in.Warnings, "\n"),
	}
	if t.Radius > 0 {
		row.Radius = new(t.Radius)
	}
	if t.check.Count > 0 {
		worst := t.check.Worst()
		row.CheckCount, row.CheckWhere, row.CheckWorst, row.CheckLimit = int64(t.check.Count), worst.Where, &worst.Size, &worst.Limit
	}
	t.set.Problems = append(t.set.Problems, row)
}

// addDefinition adds the problem as resolved.
func (t *tabulation) addDefinition() {
	p := t.System.Problem
	labels := p.Labels
	for state := len(labels); state < p.States; state++ {
		labels = append(labels, strconv.Itoa(state))
	}
	t.set.Outcomes = slices.Grow(t.set.Outcomes, len(p.Outcomes))
	for _, o := range p.Outcomes {
		t.set.Outcomes = append(t.set.Outcomes, tables.Outcome{
			Variant: t.Name, From: int64(o.From), To: int64(o.To), FromLabel: labels[o.From], ToLabel: labels[o.To],
			Probability: o.Probability, Reward: o.Reward, RewardStd: o.RewardStd, Discount: o.Discount,
		})
	}
	for state, label := range labels {
		for i, value := range t.System.UserFeatures.RawRowView(state) {
			if value != 0 {
				t.set.Features = append(t.set.Features, tables.Feature{Variant: t.Name, State: int64(state), Label: label, I: int64(i + 1), Value: value})
			}
		}
	}
}
