package inspect

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/plan"
)

// WriteWarnings writes each warning once, with the first variant that has it.
func (all Inspections) WriteWarnings(w io.Writer) {
	seen := map[string]bool{}
	for _, in := range all {
		for _, warning := range in.Warnings {
			if !seen[warning] {
				seen[warning] = true
				_, _ = fmt.Fprintf(w, "warning: %s%s\n", plan.Prefix(in.Variant), warning)
			}
		}
	}
}

// checkAssumptions returns which of the paper's assumptions hold, and a warning for each failure.
func checkAssumptions(s *model.System) (map[string]bool, []string) {
	holds := map[string]bool{"A1": true, "A2": true, "A3": true}
	var warnings []string
	fail := func(assumption, format string, args ...any) {
		holds[assumption] = false
		warnings = append(warnings, assumption+" fails: "+fmt.Sprintf(format, args...))
	}
	if transient := transientStates(s); len(transient) > 0 {
		count := english.Plural(len(transient), "state is", "states are")
		if len(transient) > 5 {
			transient = append(transient[:5], "…")
		}
		fail("A1", "the chain is not irreducible, since %s transient or never reached (%s); the theory is that of the other %d",
			count, strings.Join(transient, ", "), s.RecurrentStates())
	}
	if period := s.Mixing().Period; period > 1 {
		fail("A1", "the chain is periodic, with period %d, so tau_corr, t_mix and paper_alpha0 do not exist; Γ does, and the experiment applies", period)
	}
	if s.Problem.Noise == model.Normal && slices.ContainsFunc(s.Outcomes, func(o model.Outcome) bool { return o.RewardStd > 0 }) {
		fail("A2", "normal reward noise is not bounded; it has all its moments, and the experiment applies")
	}
	if s.Rank < s.D {
		fail("A3", "the %d features have rank %d, so A is singular; θ* is the limit from θ₀, and the theory is taken on their span", s.D, s.Rank)
	}
	return holds, warnings
}

// transientStates names the states that are neither terminal nor recurrent.
func transientStates(s *model.System) []string {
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

// findExceededLimits notes the mean-square stability limits that the grid reaches.
func (in *Inspection) findExceededLimits(v *plan.Variant) {
	in.exceededLimits = map[model.Process]float64{}
	largest := slices.Max(v.Stepsizes)
	for _, process := range v.Processes {
		limit := map[model.Process]*float64{model.TD: in.TDStabilityLimit, model.SDE: in.SDEStabilityLimit}[process]
		if process == model.IID || process == model.Corrected {
			if stable, decided := exact.Stable(v.System, process, largest, 2); decided && !stable {
				if value, ok := exact.StabilityLimit(v.System, process, 2); ok {
					limit = &value
				}
			}
		}
		if limit != nil && largest >= *limit {
			in.exceededLimits[process] = *limit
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
	start := floats.Norm(floats.AddTo(make([]float64, v.System.D), v.System.ThetaStar, v.System.Initial), 2)
	if v.Radius == 0 || start <= v.Radius {
		return nil
	}
	return []string{fmt.Sprintf("‖θ₀‖ = %.4g is outside the radius of %g, so every path stops at once; raise the radius", start, v.Radius)}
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
		warnings = append(warnings, fmt.Sprintf("the mean-square stability limit of %s is α = %.4g; above it, at α = %s, its second moments may grow without bound, and no order is fitted",
			process, limit, strings.Join(above, ", ")))
	}
	return warnings
}

// missingValues says why values of the inspection are null, where no assumption does.
func (in *Inspection) missingValues(s *model.System) []string {
	var costly, infinite []string
	if mixing := s.Mixing(); !mixing.Known {
		costly = append(costly, "tau_corr", "t_mix", "paper_alpha0")
	} else if mixing.Period == 1 && in.PaperAlpha0 == nil {
		if s.Bounds().C1 == 0 {
			infinite = append(infinite, "paper_alpha0")
		} else {
			costly = append(costly, "paper_alpha0")
		}
	}
	if in.NoiseRank == nil {
		costly = append(costly, "noise_rank")
	}
	for i, limit := range []*float64{in.TDStabilityLimit, in.SDEStabilityLimit} {
		if name := []string{"td_stability_limit", "sde_stability_limit"}[i]; limit == nil {
			costly = append(costly, name)
		} else if math.IsInf(*limit, 1) {
			infinite = append(infinite, name)
		}
	}
	var warnings []string
	if len(costly) > 0 {
		warnings = append(warnings, "too costly or too ill-conditioned to compute for this problem, and left null: "+strings.Join(costly, ", "))
	}
	if len(infinite) > 0 {
		warnings = append(warnings, "infinite for this problem, and left null: "+strings.Join(infinite, ", "))
	}
	return warnings
}
