package claims

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

func TestTheOneStepCovarianceCannotStandForGamma(t *testing.T) {
	t.Parallel()
	s := studyOf(t, threeState)
	s.Model = diffusion.IID
	expect(t, s, affineFactor, fails, "not Γ")
	expect(t, s, mixingBound, unresolved, "does not grow")
	skipIfShort(t)
	expect(t, s, longRunCovariance, fails, "")
	expect(t, s, weakOrder, unresolved, "at least 1.75 on var(theta1)")
	expect(t, s, covarianceFlow, fails, "")
	expect(t, s, errorFloor, fails, "")
	expect(t, s, robbinsMonro, fails, "does not shrink")
	expect(t, s, averaging, fails, "does not shrink")
	expect(t, s, law, fails, "does not shrink")
	s.Budget.Limit = 40 * cost.Second // a run gives a rival only a small share of its budget
	expect(t, s, weakOrderStopped, fails, "")
}

func TestAMixingTimeThatIsOffIsNoticed(t *testing.T) {
	t.Parallel()
	for _, factor := range []float64{0.25, 4} {
		s := studyOf(t, threeState)
		s.MixingOf = func(system *model.System) model.Mixing {
			m := system.Mixing()
			m.TauCorr *= factor
			return m
		}
		expect(t, s, mixingTime, fails, "break an inequality")
		if factor < 1 {
			expect(t, s, mixingBound, fails, "exceeded")
		}
	}
}

func TestWrongConstantsAreNoticed(t *testing.T) {
	t.Parallel()
	changed := func(change func(*model.Bounds)) *measure.Study {
		s := studyOf(t, threeState)
		s.BoundsOf = func(system *model.System) model.Bounds {
			b := system.Bounds()
			change(&b)
			return b
		}
		return s
	}
	expect(t, changed(func(b *model.Bounds) { b.C0, b.C1 = b.C0/100, b.C1/100 }), stabilityBound, fails, "exceeds")
	expect(
		t,
		changed(func(b *model.Bounds) { b.PMin, b.PMax = b.PMin/10, b.PMax/10 }),
		stabilityBound,
		fails,
		"exceeds",
	)
	expect(t, changed(func(b *model.Bounds) { b.Alpha0 *= 100 }), stepsizeRange, fails, "unstable")
}

// The lags add a share of 4e-4 to Γ here. That gives the one-step covariance an error of order 1 on the variance,
// which stays under the term of order 2 at all five stepsizes. A run knows this from the theory, and so must a claim.
func TestAWrongNoiseThatPassesOnlyOnTheGridConfirmsNothing(t *testing.T) {
	t.Parallel()
	const nearlyIndependent = "problem: {preset: two-state, flip: 0.4999, discount: 0}"
	s := studyOf(t, nearlyIndependent)
	s.Model = diffusion.IID
	var f finding.Finding
	if err := ordersUnderSchedule(t.Context(), s, &f); err != nil || f.Outcome != unresolved {
		t.Errorf("under a schedule the one-step covariance gives %v: %s %v", f.Outcome, f.Evidence, err)
	}
	expect(t, s, weakOrder, unresolved, "at least 1.75 on var(theta1)")
	expect(t, studyOf(t, nearlyIndependent), weakOrder, holds, "do not rule out iid")
}

// exactLaw returns exact errors of the given order.
func exactLaw(order float64) (errors []verdict.Error) {
	for _, alpha := range measure.Geometric(1.0/16, 0.5, 5) {
		errors = append(errors, verdict.Error{Alpha: alpha, Exact: math.Pow(alpha, order)})
	}
	return errors
}

// simulatedLaw returns simulated errors of the given order, each known to 1%.
func simulatedLaw(order float64) (errors []verdict.Error) {
	for _, e := range exactLaw(order) {
		point := estimators.Point{Alpha: e.Alpha, Error: e.Exact, Stderr: e.Exact / 100}
		errors = append(errors, verdict.Error{Alpha: e.Alpha, Simulated: point})
	}
	return errors
}

func TestEachRuleReachesEachOfItsOutcomes(t *testing.T) {
	t.Parallel()
	s := studyOf(t, threeState)
	first, half := s.OrderOf(simulatedLaw(1), leastOrder), s.OrderOf(simulatedLaw(0.5), leastOrder)
	unknown := s.OrderOf(nil, leastOrder)
	check := func(name string, want finding.Outcome, judge func(*finding.Finding)) {
		t.Helper()
		var f finding.Finding
		if judge(&f); f.Outcome != want {
			t.Errorf("%s: got %s, want %s", name, f.Outcome, want)
		}
	}

	continuous := func(rough, smooth measure.Order) func(*finding.Finding) {
		return func(f *finding.Finding) { judgeContinuous(f, rough, smooth) }
	}
	check("a rough test of order 1", holds, continuous(first, first))
	check("a failing control", unresolved, continuous(half, half))
	check("nothing resolved", unresolved, continuous(unknown, first))
	atOdds := simulatedLaw(0.5)
	for i, e := range exactLaw(1) {
		atOdds[i].Exact = e.Exact
	}
	check(
		"sources at odds, which a run counts as a refutation",
		fails,
		continuous(s.OrderOf(atOdds, leastOrder), first),
	)

	stopped := func(shares []float64, norm measure.Order) func(*finding.Finding) {
		return func(f *finding.Finding) { judgeStopped(f, shares, first, norm) }
	}
	check("stopped, order ½", fails, stopped([]float64{0.6, 0.5}, half))
	check("stopped, share unsettled", unresolved, stopped([]float64{0.99, 0.9}, half))
	check("none stopped", unresolved, stopped([]float64{0.5, 0.01}, first))

	check("a law of order ½", holds, func(f *finding.Finding) { judgeLaw(f, s.OrderOf(half.Errors, 0.25)) })
	check("a law that is not resolved", unresolved, func(f *finding.Finding) { judgeLaw(f, unknown) })
	check("an average without bias", holds, func(f *finding.Finding) { judgeAverage(f, 1, 0.9, 1) })
	check("a miss that is not the bias", unresolved, func(f *finding.Finding) { judgeAverage(f, 1, 0.1, 0.1) })

	distances := func(near, fixed float64) func(*finding.Finding) {
		return func(f *finding.Finding) { judgeDistances(f, s, exactLaw(near), exactLaw(fixed)) }
	}
	check("close from both starts", holds, distances(0.5, 0.5))
	check("close from neither", fails, distances(0, 0))
	check("in between", unresolved, distances(0.5, 0.35))

	limits := stepsizeLimits{[]float64{3, 30, 300}, []float64{0.1, 0.1, 0.1}, []float64{2, 2, 2}, []float64{1, 1, 1}}
	check("limits free of mixing", holds, limits.judge)
	limits.sde[0] = 3
	check("an SDE that outlasts TD", qualified, limits.judge)

	exits := func(exits ...exit) func(*finding.Finding) {
		return func(f *finding.Finding) { judgeExits(f, exits) }
	}
	check("exits above the bound", fails, exits(exit{700, 1000, 1}, exit{150, 1000, 0.1}, exit{0, 1000, 0.01}))
	check("exits at the bound", holds, exits(exit{700, 1000, 1}, exit{110, 1000, 0.1}, exit{0, 1000, 0.01}))
	check("no exits", unresolved, exits(exit{0, 1000, 1}, exit{0, 1000, 0.01}))

	check("a polynomial of order ½", fails, func(f *finding.Finding) {
		mean, err := observable.New("theta1", s.System)
		if err != nil {
			t.Fatal(err)
		}
		order := s.OrderOf(exactLaw(0.5), leastOrder)
		judgePolynomials(f, &measure.Trial{Stepsizes: s.Stepsizes(), Tests: []*observable.Test{mean}}, order)
	})

	// Each simulated value is off by the same amount, and known to 1%.
	compare := func(exactMiss, simulatedMiss float64) func(*finding.Finding) {
		return func(f *finding.Finding) {
			var m misses
			for _, alpha := range s.Stepsizes() {
				simulated := estimators.Estimate{Mean: 1 + simulatedMiss, Stderr: 0.01}
				td := measure.Value{Exact: 1 + exactMiss*alpha, Simulated: simulated}
				m.add(alpha, []prediction{{td: td, predicted: 1, scale: 1}}, 10_000)
			}
			m.judge(f, s)
		}
	}
	check("simulation off the exact values", unresolved, compare(0.1, 0.2))
	check("simulation alone, close", holds, compare(math.NaN(), 0))
	check("simulation alone, far", fails, compare(math.NaN(), 0.3))
}
