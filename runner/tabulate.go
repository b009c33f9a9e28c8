package runner

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/tables"
)

// A tabulation adds the rows of one study to a set of tables.
type tabulation struct {
	*study
	set    *tables.Set
	series map[seriesKey]errorSeries
	check  selfCheck
}

// tables returns what the plan's finished work shows. The plan must have been inspected.
func (p *plan) tables(partial bool) *tables.Set {
	set := &tables.Set{
		Metadata:   tables.Metadata{Program: Version(), Experiment: p.experiment.Resolved(), Partial: partial},
		WeakErrors: []tables.WeakError{}, Rates: []tables.Rate{},
	}
	rows := p.countRows() // growing these tables would double the peak of memory
	set.Moments, set.Gaps = make([]tables.Moment, 0, rows.moments), make([]tables.Gap, 0, rows.gaps)
	set.Covariances, set.Trajectories = make([]tables.Covariance, 0, rows.covariances), make([]tables.Trajectory, 0, rows.trajectories)
	for _, st := range p.studies {
		t := &tabulation{study: st, set: set, series: map[seriesKey]errorSeries{}}
		for _, c := range st.cells {
			t.addCell(c)
		}
		if st.Steps == 0 { // with a fixed number of steps, the horizon moves with α
			t.addRates()
		}
		t.addProblem()
		t.addDefinition()
	}
	return set
}

// maxRows bounds the long tables, which are built in memory at about 200 bytes a row.
const maxRows = 40_000_000

// rowCounts holds the lengths of the long tables.
type rowCounts struct{ moments, gaps, covariances, trajectories int }

func (p *plan) countRows() (rows rowCounts) {
	for _, st := range p.studies {
		pairs := sim.CovarianceEntries(st.System.D)
		for _, c := range st.cells {
			rows.gaps += len(c.steps) * len(c.Tests) * len(c.Models)
			for _, process := range c.processes {
				rows.moments += len(c.steps) * len(c.Tests)
				rows.covariances += len(c.steps) * pairs
				rows.trajectories += len(c.steps) * c.System.D * min(c.KeepPaths, c.Paths[process])
			}
		}
	}
	return rows
}

// checkRows refuses now what would otherwise run out of memory once all its paths were done.
func (p *plan) checkRows() error {
	rows := p.countRows()
	total := rows.moments + rows.gaps + rows.covariances + rows.trajectories
	if total <= maxRows {
		return nil
	}
	remedy := "split the sweep, or use fewer stepsizes, models or tests"
	if total-rows.trajectories <= maxRows {
		remedy = "lower keep_paths"
	}
	return badInput("the tables would have %s rows, and the limit is %s; %s", humanize.Comma(int64(total)), humanize.Comma(maxRows), remedy)
}

func (t *tabulation) addCell(c *cell) {
	td := c.observe(model.TD)
	for _, process := range t.processes {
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
		ExactFeatures:      t.System.ExactFeatures(), Uncorrelated: in.uncorrelated, AdditiveNoise: in.additiveNoise,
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
