package inspect

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/runner/internal/gist"
	"github.com/tdsde/tdsde/runner/internal/plan"
)

// WriteWarnings writes each warning of one variant, or each kind of warning of a sweep.
func (all Inspections) WriteWarnings(w io.Writer) {
	for _, warning := range all.eachOnce(func(in *Inspection) []string { return in.Warnings }) {
		fmt.Fprintf(w, "warning: %s\n", warning)
	}
}

// eachOnce returns the texts of one variant, or each kind of text of a sweep with the variants that have it.
func (all Inspections) eachOnce(texts func(*Inspection) []string) []string {
	if !all.isSweep() {
		return texts(all[0])
	}
	var tally gist.Tally
	for _, in := range all {
		tally.Add(in.Variant, texts(in))
	}
	return tally.Lines(len(all))
}

// checkAssumptions returns which of the paper's assumptions hold, and a warning for each failure.
func checkAssumptions(s *model.System) (map[string]bool, []string) {
	holds := map[string]bool{"A1": true, "A2": true, "A3": true}
	var warnings []string
	fail := func(assumption, format string, args ...any) {
		holds[assumption] = false
		warnings = append(warnings, "the paper's assumption "+assumption+" fails: "+fmt.Sprintf(format, args...))
	}
	if transient := transientStates(s.Source); len(transient) > 0 {
		count := english.Plural(len(transient), "state is", "states are")
		if len(transient) > 5 {
			transient = append(transient[:5], "…")
		}
		fail("A1", "the chain is not irreducible, since %s transient or never reached (%s). "+
			"The theory is that of the other %d", count, strings.Join(transient, ", "), s.RecurrentStates())
	}
	if period := s.Mixing().Period; period > 1 {
		fail("A1", "the chain is periodic, with period %d. So it has no mixing time. "+
			"Γ still exists, and the results are valid", period)
	}
	if s.Update.RewardNoise == model.Normal && s.Update.Noisy() {
		fail("A2", "normal reward noise is not bounded. It has all its moments, so the results are valid")
	}
	if s.TraceIsUnbounded() {
		fail("A2", "the trace is not bounded, since a cycle of transitions does not shrink it. "+
			"So the algorithm has no floor and no stability limit. "+
			"Rare paths may come to carry a mean, which then has no exact value and no error bar")
	}
	if !s.Stable {
		fail("A3", "A is not stable, since an eigenvalue has the real part %.4g. "+
			"So the mean does not converge, and there is no floor. "+
			"The weak order is still defined on a finite horizon", s.DecayRate)
	} else if s.Rank < s.D {
		fail("A3", "%s, so A is singular. θ* is then the limit from θ₀, and the theory is taken on their span",
			describeRank(s))
	}
	return holds, warnings
}

func describeRank(s *model.System) string {
	if s.Source.Features == nil || s.Source.Problem.OffPolicy || s.D != s.Width {
		return fmt.Sprintf("the updates of the %d coordinates have rank %d", s.D, s.Rank)
	}
	return fmt.Sprintf("the %d features have rank %d", s.D, s.Rank)
}

// missingNoise says why there is no Γ or no model, unless the experiment's own choice of episodes is why.
// A cost is worth a warning only if it takes models away from the run.
func missingNoise(v *plan.Variant) (warnings, notes []string) {
	var texts []string
	switch s := v.System; {
	case s.NoNoise != nil:
		texts = []string{fmt.Sprintf("%v. So there are no models, and what depends on Γ is null", s.NoNoise)}
	case !s.ByEpisode && s.NoModels() != nil:
		texts = []string{fmt.Sprintf("%v, so there are no models", s.NoModels())}
	}
	if v.LostModels || errors.Is(v.System.NoNoise, model.ErrNoCovariance) {
		return texts, nil
	}
	return nil, texts
}

func budgetWarnings(v *plan.Variant) []string {
	if v.LeftOut() == "" {
		return nil
	}
	return []string{v.LeftOut()}
}

// transientStates names the states that are neither terminal nor recurrent.
func transientStates(s *model.RewardProcess) []string {
	transient := make([]bool, s.Problem.States)
	for _, o := range s.Problem.Outcomes {
		transient[o.From] = true
	}
	for state, user := range s.UserState {
		transient[user] = s.Stationary[state] == 0
	}
	var names []string
	for state, is := range transient {
		if is {
			names = append(names, s.Problem.StateName(state))
		}
	}
	return names
}

// findExceededLimits notes the mean-square stability limits that the grid reaches. Where
// A is unstable every process grows alike, whatever the stepsize, and none stands out.
func (in *Inspection) findExceededLimits(v *plan.Variant) {
	in.exceededLimits = map[model.Process]float64{}
	s, fastest := v.System.Base, v.System.Iterate.Fastest()
	if !s.Stable {
		return
	}
	largest := fastest * slices.Max(v.Stepsizes)
	for _, process := range v.Processes {
		limit, found := map[model.Process]float64{model.TD: in.tdLimit, model.SDE: in.sdeLimit}[process]
		if !found {
			limit = v.ExceededLimit(process)
		}
		if largest >= limit {
			in.exceededLimits[process] = limit / fastest
		}
	}
}

// Unstable reports whether a stepsize of the grid is at or above a process's mean-square stability limit.
func (in *Inspection) Unstable(process model.Process, alpha float64) bool {
	limit, exceeded := in.exceededLimits[process]
	return exceeded && alpha >= limit
}

// radiusWarnings says when no path can take a step.
func radiusWarnings(v *plan.Variant) []string {
	s := v.System
	theta0 := floats.AddTo(make([]float64, s.Width), s.ThetaStar[:s.Width], s.Initial[:s.Width]) // Initial is θ₀ − θ*
	start := floats.Norm(theta0, 2)
	if v.Radius == 0 || start <= v.Radius {
		return nil
	}
	const format = "‖θ₀‖ = %.4g is outside the radius of %g, so every path stops at once; raise the radius"
	return []string{fmt.Sprintf(format, start, v.Radius)}
}

func (in *Inspection) stepsizeWarnings(v *plan.Variant) []string {
	var warnings []string
	for _, process := range v.Processes {
		limit, exceeded := in.exceededLimits[process]
		if !exceeded {
			continue
		}
		var above []string
		for _, alpha := range v.Stepsizes {
			if alpha >= limit {
				above = append(above, fmt.Sprintf("%.4g", alpha))
			}
		}
		effect := "its mean squared error may grow without bound"
		if !v.System.Schedule.Constant() {
			effect = "its mean squared error may grow until the schedule has lowered the stepsize"
		}
		if v.Horizon > 0 {
			effect += ", and no order is fitted"
		}
		name := process.String()
		if process == model.TD {
			name = algorithm.DisplayName(v.System.Algorithm)
		}
		if v.System.Iterate == model.Extrapolated {
			name += ", with its copy at 2α,"
		}
		const format = "the stability limit of %s is α = %.4g. Above it, at α = %s, %s"
		warnings = append(warnings, fmt.Sprintf(format, name, limit, strings.Join(above, ", "), effect))
	}
	return warnings
}

// missingValues says why values of the inspection are null, where no assumption does.
func (in *Inspection) missingValues(s *model.System) []string {
	var costly, infinite []string
	classify := func(name string, value float64) {
		if math.IsNaN(value) {
			costly = append(costly, name)
		} else if math.IsInf(value, 1) {
			infinite = append(infinite, name)
		}
	}
	mixing := s.Mixing()
	hasBounds := s.Stable && s.Update.Trace == nil
	var notes []string
	switch {
	case mixing.TooSlow:
		notes = append(notes, "the chain mixes too slowly for its steps to be counted, "+
			"so tau_corr, t_mix and paper_alpha0 are null")
	case !mixing.Known:
		costly = append(costly, "tau_corr", "t_mix", "paper_alpha0")
	case mixing.Period == 1 && hasBounds && in.PaperAlpha0 == nil:
		classify("paper_alpha0", s.Bounds().Alpha0)
	}
	if s.Update.Trace != nil {
		notes = append(notes, "Theorem 3.4 does not cover a trace, so paper_alpha0 is null")
	}
	if s.NoNoise == nil && in.NoiseRank == nil {
		costly = append(costly, "noise_rank")
	}
	if !s.TraceIsUnbounded() {
		classify("td_stability_limit", in.tdLimit)
	}
	if s.NoNoise == nil {
		classify("sde_stability_limit", in.sdeLimit)
	}
	if len(costly) > 0 {
		note := "too costly or too ill-conditioned to compute, and left null: " + strings.Join(costly, ", ")
		if strings.HasSuffix(note, "stability_limit") {
			note += ". A far larger budget may give a stability limit"
		}
		notes = append(notes, note)
	}
	if len(infinite) > 0 {
		notes = append(notes, "infinite for this problem, and left null: "+strings.Join(infinite, ", "))
	}
	return notes
}
