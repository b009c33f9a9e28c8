package tabulate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/tables"
)

func (t *tabulation) addProblem() {
	in, s := t.Inspection, t.System
	row := tables.Problem{
		Variant: t.Name, Swept: t.Swept, Group: ranking.Group(t.Swept), Setting: ranking.Setting(t.Swept),
		OffPolicy: s.Source.Problem.OffPolicy, Unstable: !s.Stable,
		States: int64(in.States), Dimension: int64(in.Dimension), FeatureRank: int64(in.FeatureRank),
		NoiseRank: in.NoiseRank, DEff: in.DEff, TauCorr: in.TauCorr, TMix: in.TMix,
		FloorPerAlpha: in.FloorPerAlpha, PaperAlpha0: in.PaperAlpha0, DecayRate: in.DecayRate,
		ApproximationError: in.ApproximationError, ValueFloorPerAlpha: in.ValueFloorPerAlpha,
		TDStabilityLimit: in.TDStabilityLimit, SDEStabilityLimit: in.SDEStabilityLimit,
		AsymptoticStepsize: known(in.AsymptoticStepsize), AverageVariance: in.AverageVariance,
		StartsAtFixedPoint: vec.Largest(s.Base.Initial) == 0,
		ExactFeatures:      s.Base.ExactFeatures(), Uncorrelated: in.Uncorrelated, AdditiveNoise: in.AdditiveNoise,
		Horizon: in.Horizon, Steps: in.Steps, Episodes: in.Episodes,
		Note: strings.Join(slices.Concat(in.Warnings, in.Notes), "\n"),
	}
	if t.Radius > 0 {
		row.Radius = new(t.Radius)
	}
	if s.NoNoise != nil {
		row.NoNoise = s.NoNoise.Error()
	}
	describeAlgorithm(&row, s.Algorithm)
	describeSetup(&row, s)
	t.check.report(&row)
	t.set.Problems = append(t.set.Problems, row)
}

func describeAlgorithm(row *tables.Problem, a model.Algorithm) {
	row.Algorithm = a.String()
	if rule, ok := a.(algorithm.Rule); ok {
		row.SetAlgorithm(rule.Settings())
	}
}

func describeSetup(row *tables.Problem, s *model.System) {
	row.Sampling, row.Iterate = s.Sampling.String(), s.Iterate.String()
	if s.Sampling.Stay > 0 {
		row.Sampling, row.Stay = "stay", new(s.Sampling.Stay)
	}
	if s.Iterate != model.Last {
		row.AverageFrom = new(s.AverageFrom)
	}
	switch schedule := s.Schedule; {
	case schedule.Constant():
	case schedule.Time > 0:
		row.SchedulePower, row.ScheduleTime = &schedule.Power, &schedule.Time
	default:
		row.SchedulePower, row.ScheduleSteps = &schedule.Power, &schedule.Steps
	}
}

// addDefinition adds the problem as resolved.
func (t *tabulation) addDefinition() {
	source := t.System.Source
	p := source.Problem
	labels := slices.Clone(p.Labels)
	for state := len(labels); state < p.States; state++ {
		labels = append(labels, strconv.Itoa(state))
	}
	t.set.Outcomes, t.set.Features = make([]tables.Outcome, 0, len(p.Outcomes)), []tables.Feature{}
	for _, o := range p.Outcomes {
		row := tables.Outcome{
			Variant: t.Name, From: int64(o.From), To: int64(o.To), FromLabel: labels[o.From], ToLabel: labels[o.To],
			Probability: o.Probability, Reward: o.Reward, RewardStd: o.RewardStd, Discount: o.Discount, Ratio: 1,
		}
		if p.OffPolicy {
			row.Ratio = o.Ratio
		}
		t.set.Outcomes = append(t.set.Outcomes, row)
	}
	if source.UserFeatures == nil {
		return
	}
	for state, label := range labels {
		for i, value := range source.UserFeatures.RawRowView(state) {
			if value != 0 {
				row := tables.Feature{Variant: t.Name, State: int64(state), Label: label, I: int64(i + 1), Value: value}
				t.set.Features = append(t.set.Features, row)
			}
		}
	}
}
