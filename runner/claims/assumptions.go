package claims

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
)

// An assumption is one of the paper's, in §2.
type assumption struct {
	brokenBy func(*model.System) bool
	how      string
}

var (
	// A chain is irreducible on the states that it keeps to, so A1 asks only that it be aperiodic.
	a1 = assumption{func(s *model.System) bool { return s.Mixing().Period > 1 }, "its chain is periodic (A1)"}
	a2 = assumption{hasUnboundedRewards, "its rewards are unbounded (A2)"}
	// On policy, A is positive stable if the features are independent.
	a3 = assumption{func(s *model.System) bool { return s.Rank < s.D }, "its features are dependent (A3)"}

	a1AndA2 = []assumption{a1, a2}
	a1ToA3  = []assumption{a1, a2, a3}
)

func hasUnboundedRewards(s *model.System) bool {
	noisy := func(o model.Outcome) bool { return o.RewardStd > 0 }
	return s.Source.Problem.Noise == model.Normal && slices.ContainsFunc(s.Source.Outcomes, noisy)
}

// broken says how a problem breaks some assumptions, if it does.
func broken(assumptions []assumption, s *model.System) (how []string) {
	for _, a := range assumptions {
		if a.brokenBy(s) {
			how = append(how, a.how)
		}
	}
	return how
}

// The errors of a problem on which a claim has nothing to measure.
const (
	errNoNoise = finding.Undecidable("The problem has no noise, so there is nothing to measure.")
	errNoGamma = finding.Undecidable("Γ is 0 on this problem, so the SDE has no noise to measure.")
)

// proofConstants returns τ_corr and the other constants of Proposition 3.1 and Theorem 3.4, if they are finite.
func proofConstants(s *measure.Study) (tau float64, b model.Bounds, err error) {
	mixing := s.MixingOf(s.System)
	switch {
	case mixing.Period > 1:
		return 0, b, finding.Undecidable("The chain is periodic, against A1, so τ_corr and the bound are infinite.")
	case mixing.TooSlow:
		return 0, b, finding.Undecidable("The chain mixes too slowly for τ_corr to be found.")
	case !mixing.Known:
		return 0, b, finding.Undecidable("τ_corr is too costly to find for this many states.")
	}
	b = s.BoundsOf(s.System)
	switch {
	case math.IsInf(b.C0, 1):
		return 0, b, finding.Undecidable("The rewards are unbounded, against A2, so c₀ and the bound are infinite.")
	case math.IsNaN(b.C1):
		return 0, b, finding.Undecidable("c₁ is too costly to find for this many transitions.")
	}
	return mixing.TauCorr, b, nil
}
