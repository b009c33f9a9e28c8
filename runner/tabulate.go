package runner

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model"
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
	p.reserveRows(set)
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

// reserveRows sizes the long tables once, since growing them would double the peak memory.
func (p *plan) reserveRows(set *tables.Set) {
	var moments, gaps, covariances, trajectories int
	for c := range p.cells() {
		gaps += len(c.steps) * len(c.Tests) * len(c.Models)
		for _, process := range c.processes {
			moments += len(c.steps) * len(c.Tests)
			covariances += len(c.steps) * len(covariancePairs(c.System.D))
			trajectories += len(c.steps) * c.System.D * min(c.KeepPaths, c.Paths[process])
		}
	}
	set.Moments = make([]tables.Moment, 0, moments)
	set.Gaps = make([]tables.Gap, 0, gaps)
	set.Covariances = make([]tables.Covariance, 0, covariances)
	set.Trajectories = make([]tables.Trajectory, 0, trajectories)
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
