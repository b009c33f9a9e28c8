package inspect

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
)

// parts returns independent functions that fill in the theory of a system, which is its own Base.
// The search for each mean-square stability limit may spend the budget.
func (in *Inspection) parts(ctx context.Context, s *model.System, budget float64) []func() {
	findTDLimit := func() { in.tdLimit, in.tdLimitCost = exact.StabilityLimitWithin(ctx, s, model.TD, 2, budget) }
	findSDELimit := func() { in.sdeLimit, in.sdeLimitCost = exact.StabilityLimitWithin(ctx, s, model.SDE, 2, budget) }
	parts := []func(){findTDLimit} // the longest first
	in.sdeLimit = math.NaN()
	if s.NoNoise == nil {
		parts = append(parts, findSDELimit, func() { in.describeNoise(s) })
	}
	if s.NoNoise == nil && s.Stable {
		parts = append(parts, func() { in.BiasPerAlpha = exact.StationaryBias(s) }, func() { in.describeLongRun(s) })
	}
	return append(parts, func() { in.describeMixing(s) }, func() { in.describeMeans(s) })
}

// LimitsCost returns what the searches for an inspection's stability limits have cost.
func LimitsCost(in *Inspection) float64 { return in.tdLimitCost + in.sdeLimitCost }

func (in *Inspection) describeMixing(s *model.System) {
	if m := s.Mixing(); m.Known && m.Period == 1 {
		in.TauCorr, in.PaperAlpha0 = Known(m.TauCorr), Known(s.Bounds().Alpha0)
		in.TMix = new(int64(m.TMix))
	}
}

func (in *Inspection) describeMeans(s *model.System) {
	source := s.Source
	in.Algorithm = s.Algorithm.String()
	in.Sampling = s.Sampling.String()
	in.OffPolicy = source.Problem.OffPolicy
	in.States = s.RecurrentStates()
	in.Labels = source.Problem.Labels
	in.Dimension = s.Width
	in.FeatureRank = (s.Rank + s.Update.Blocks - 1) / s.Update.Blocks // of one block, rounded up
	in.Stationary = make([]float64, source.Problem.States)
	for state, user := range source.UserState {
		in.Stationary[user] = source.Stationary[state]
	}
	in.Values, in.TrueValues = allKnown(s.Values()), allKnown(source.TrueValues())
	in.A, in.B = rowsOf(s.A), s.Forcing
	in.ThetaStar = s.ThetaStar
	in.NormA = s.NormA
	in.DecayRate = Known(s.DecayRate)
	in.Stable = s.Stable
	in.ApproximationError = Known(s.ApproximationError())
}

func (in *Inspection) describeNoise(s *model.System) {
	noise := s.Noise(model.SDE)
	gamma := noise.Covariance(make([]float64, s.D))
	in.GammaStar, in.DEff = rowsOf(gamma), Known(model.EffectiveDimension(gamma))
	if modes, ok := noise.Modes(); ok {
		in.NoiseRank = new(int64(len(modes)))
	}
	in.Uncorrelated = s.SameNoise(model.SDE, diffusion.IID)
	in.AdditiveNoise = s.SameNoise(model.SDE, diffusion.OU)
}

func (in *Inspection) describeLongRun(s *model.System) {
	overTheta := func(m *mat.SymDense) *float64 { return Known(mat.Trace(m.SliceSym(0, s.Width))) }
	sigma, average := s.Sigma(), s.AverageCovariance()
	in.Sigma, in.FloorPerAlpha = rowsOf(sigma), overTheta(sigma)
	in.ValueFloorPerAlpha = Known(s.ValueVariance(sigma))
	in.AverageCovariance, in.AverageVariance = rowsOf(average), overTheta(average)
}

// describeVariant adds to the theory of a system what depends on the rest of the experiment.
func (in *Inspection) describeVariant(v *plan.Variant) {
	in.TDStabilityLimit, in.SDEStabilityLimit = Known(in.tdLimit), Known(in.sdeLimit)
	in.AsymptoticStepsize = min(plan.Question(v.Variant).RefutableFrom(), math.MaxFloat64)
	in.describeSettings(v)
	in.describeCost(v)
	in.findExceededLimits(v)
	base := v.System.Base
	assumptions, failures := checkAssumptions(base)
	in.Assumptions = assumptions
	noiseWarnings, noiseNotes := missingNoise(v)
	warnings := slices.Concat(v.Warnings, failures, noiseWarnings, budgetWarnings(v),
		in.stepsizeWarnings(v), radiusWarnings(v))
	in.Inputs = append([]experiment.Input{}, v.Inputs...)
	in.Warnings = append([]string{}, warnings...) // a list in JSON, even if it is empty
	in.Notes = append([]string{}, slices.Concat(noiseNotes, in.missingValues(base))...)
}

func (in *Inspection) describeSettings(v *plan.Variant) {
	s := v.System
	in.Variant = v.Name
	in.Stepsizes = v.Stepsizes
	in.Models = diffusion.Names(v.Models)
	in.Iterate = s.Iterate.String()
	switch {
	case s.ByEpisode:
		in.Episodes = new(int64(v.Steps))
	case v.Steps > 0:
		in.Steps = new(int64(v.Steps))
	default:
		in.Horizon = new(v.Horizon)
	}
	if s.Iterate != model.Last {
		in.AverageFrom = new(s.AverageFrom)
	}
	if !s.Schedule.Constant() {
		in.Schedule = new(Schedule(s.Schedule))
	}
	for _, test := range v.Tests {
		in.Tests = append(in.Tests, test.Name)
	}
}

func (in *Inspection) describeCost(v *plan.Variant) {
	in.Plan = []PlannedJob{}
	in.ExactSeconds = v.ExactCost() / cost.Second
	in.Seconds = in.ExactSeconds + (v.LimitsCost()+v.WritingCost())/cost.Second
	in.Budget = v.Budget.Seconds()
	if v.AddsPaths() {
		in.SecondsLeft = v.Left() / cost.Second
	}
	for _, j := range v.Jobs() {
		key := j.Key()
		planned := PlannedJob{Alpha: key.Alpha, Process: key.Process, Floor: key.Floor, Paths: j.Paths}
		planned.Seconds = (j.Cost() + j.SetUpCost) / cost.Second
		if !key.Floor {
			planned.Steps = new(int64(j.Spec.Mesh.Length()))
		}
		in.Plan = append(in.Plan, planned)
		in.Seconds += planned.Seconds
	}
}
