package report

import (
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

// These tests are of readings that the words and the figures must not invite.

// sweptOver returns a sweep with a variant for each value of a key, named as the runner would.
func sweptOver(key string, tests []string, values ...any) *tables.Set {
	set := new(tables.Set)
	for _, value := range values {
		one, name := invented(tests...), key+"="+view.SweptText(value)
		one.Problems[0].Variant, one.Problems[0].Swept = name, map[string]any{key: value}
		set.Append(&tables.Set{
			Problems:   one.Problems,
			Moments:    each(one.Moments, func(r *tables.Moment) { r.Variant = name }),
			WeakErrors: each(one.WeakErrors, func(r *tables.WeakError) { r.Variant = name }),
			Rates:      each(one.Rates, func(r *tables.Rate) { r.Variant = name }),
			Floors:     each(one.Floors, func(r *tables.Floor) { r.Variant = name }),
		})
	}
	return set
}

func setOrder(set *tables.Set, model, test, source string, order, halfWidth float64, verdict string) {
	each(set.Rates, func(r *tables.Rate) {
		if r.Model == model && r.Test == test && r.Source == source {
			r.Order, r.Low, r.High, r.Verdict = &order, new(order-halfWidth), new(order+halfWidth), verdict
		}
	})
}

func titles(f chart.Figure) string {
	return strings.Join(
		lists.Map(f.Panels, func(p chart.Panel) string { return p.Y.Label + ": " + p.Title + ";" }),
		" ",
	)
}

func TestHeadlineGivesTheBoundTestedAndTheOrdersMeasured(t *testing.T) {
	set := changed(invented(), withoutPaths, withLaws)
	setOrder(set, sde, "theta1", tables.Exact, 0.75, 0, consistent)
	setOrder(set, sde, "sqerr", tables.Exact, 0.79, 0, consistent)
	setOrder(set, sde, "law(theta1)", tables.Simulated, 4.16, 0.5, consistent)
	says(t, summary(t, set),
		"weak order is at least 0.75 on sqerr and theta1 (expected 1, measured 0.75 to 0.79 by exact calculation).",
		"at least 0.25 on law(theta1) (expected ½, measured 4.16 by simulation).", "!has order", "!has weak order")
}

func TestARivalThatPassesIsNotRuledOutOnItsOwnStepsizes(t *testing.T) {
	set := invented()
	each(set.Rates, func(r *tables.Rate) { r.AlphaMax, r.AlphaMin = new(1.0/8), new(1.0/64) })
	setOrder(set, ou, "var(theta1)", tables.Simulated, 1.97, 0.1, consistent)
	setRates(set, ou, "var(theta1)", tables.Exact, unresolved, "its first-order term is not 0")
	says(t, summary(t, set), "ou Not ruled out at α = 2^-3 to 2^-6. Its order is at least 1.75 on var(theta1) "+
		"(expected 2, measured 1.97 by simulation). By exact calculation var(theta1) is unresolved. "+
		"Its first-order term")
}

func TestAnOrderComesWithTheStepsizesOfItsFit(t *testing.T) {
	set := invented()
	each(set.Rates, func(r *tables.Rate) {
		r.AlphaMax, r.AlphaMin = new(1.0/8), new(1.0/32)
		if r.Source == tables.Exact {
			r.AlphaMax, r.AlphaMin = new(1.0/64), new(1.0/1024)
		}
	})
	says(t, summary(t, set), "theta1 0.75 1.01 (0.98 to 1.04) 2^-3…2^-5 consistent 1.00 2^-6…2^-10 consistent")
}

func TestSweepShowsTheOrderThatDecided(t *testing.T) {
	set := sweptOver("sampling", nil, "iid", "markov")
	setOrder(set, sde, "sqerr", tables.Simulated, 0.54, 0.09, unresolved)
	says(t, summary(t, set), "markov 1.00 exact consistent consistent 2/2", "!0.54")
	setOrder(set, sde, "sqerr", tables.Exact, 0.15, 0, unresolved)
	says(t, summary(t, set), "markov 0.54 (0.45 to 0.63) unresolved consistent 2/2")
	for _, s := range chartOf(t, set, "sweep-sampling").Panels[0].Series {
		for _, at := range lists.Filter(s.Points, isKnown) {
			if s.Label == "SDE" && (at.Y != 0.54 || !at.Hollow) {
				t.Errorf("an unresolved order is drawn as %+v", at)
			}
		}
	}
}

func TestSweepTakesFloorsAtOneStepsizeIfItCan(t *testing.T) {
	set := sweptOver("sampling", nil, "iid", "markov")
	keep := func(iidFrom, markovUpTo float64) {
		has := func(variant string, alpha float64) bool {
			return variant == "sampling=iid" && alpha >= iidFrom || variant == "sampling=markov" && alpha <= markovUpTo
		}
		set.Floors = lists.Filter(set.Floors, func(r tables.Floor) bool { return has(r.Variant, r.Alpha) })
		set.WeakErrors = lists.Filter(set.WeakErrors, func(r tables.WeakError) bool { return has(r.Variant, r.Alpha) })
	}
	keep(1.0/16, 1.0/16)
	if text := summary(t, set); strings.Count(text, "2^-4  4.258 ± 0.042") != 2 {
		t.Errorf("want both floors at 2^-4:\n%s", text)
	}
	says(t, titles(chartOf(t, set, "sweep-sampling")), "‖² / α: at α = 2⁻⁴;",
		"weak error / α on ‖θ − θ*‖²: at α = 2⁻⁴;")
	keep(1.0/16, 1.0/32)
	says(t, summary(t, set), "2^-4 4.258 ± 0.042", "2^-6 4.071 ± 0.040")
	says(t, titles(chartOf(t, set, "sweep-sampling")), "‖² / α: at unlike α, 2⁻⁴ to 2⁻⁶;")
}

// lambdaSweep has λ = 0 nine times nearer to its own θ*, and λ = 1 nearer to the true values.
func lambdaSweep(tests ...string) *tables.Set {
	set := changed(sweptOver("algorithm.lambda", tests, 0.0, 1.0), withSteps, withOnlyTD)
	set.Problems[1].Lambda = new(1.0)
	each(set.Moments, func(m *tables.Moment) {
		if m.Variant == "algorithm.lambda=1" {
			m.Exact = new(*m.Exact * map[string]float64{"sqerr": 9, "msve": 0.8}[m.Test])
		}
	})
	return set
}

func TestErrorsAboutDifferentFixedPointsAreNotRanked(t *testing.T) {
	set := lambdaSweep("sqerr")
	says(t, summary(t, set), "Each setting has its own θ*, so sqerr does not say which learns the values best",
		"Set rank_by: msve")
	says(t, titles(chartOf(t, set, "sweep-curves"))+titles(chartOf(t, set, "sweep-stepsize")),
		"‖²: each for its own θ*;", "steps, each for its own θ*;")

	set = lambdaSweep("sqerr", "msve")
	says(t, summary(t, set), "the best by msve is algorithm.lambda=1 at α = 2^-4, with 0.09997 exact",
		"Those of msve compare")
	for _, name := range []string{"sweep-curves", "sweep-stepsize", "sweep-algorithm-lambda"} {
		says(t, titles(chartOf(t, set, name)), "MSVE", "!θ*")
	}
	each(set.Problems, func(p *tables.Problem) { p.ExactFeatures = true })
	says(t, summary(t, set), "the best by sqerr is", "!compare")
}

func TestErrorsOfDifferentProblemsAreNotRanked(t *testing.T) {
	set := changed(sweptOver("problem.discount", []string{"msve"}, 0.5, 0.9), withSteps)
	says(t, summary(t, set), "since each variant has its own problem. Compare the variants of one problem.",
		"2 groups, each ranked apart")
}

func TestNoStepsizeStandsForAVariantUnlessItIsTheBest(t *testing.T) {
	set := changed(sweptOver("algorithm", []string{"sqrt(mspbe)"}, "td", "gtd2"), withSteps, withOnlyTD, withoutExact)
	says(t, summary(t, set), "the best by sqrt(mspbe) is algorithm=gtd2 at α = 2^-4", "gtd2 2^-4 0.1250 ± 0.0020",
		"Tied with it: algorithm=td at α = 2^-4.", "!2^-3")

	set = changed(sweptOver("algorithm", []string{"theta1"}, "td", "gtd2"), withSteps, withOnlyTD)
	says(t, summary(t, set), "nothing is named best", "gtd2 2^-3 theta1", "gtd2 2^-6 theta1")
	says(t, titles(chartOf(t, set, "sweep-curves")), "α = 2⁻⁶;", "α = 2⁻³;")
}

func TestAMeanWithoutAnErrorBarIsNeverTheBest(t *testing.T) {
	set := changed(invented("sqerr"), withSteps, withOnlyTD, withoutExact)
	each(set.Moments, func(m *tables.Moment) {
		if m.Alpha == 1.0/16 {
			m.Stderr = nil
		}
	})
	says(t, summary(t, set), "is α = 2^-5, with 0.1562 ± 0.0020. Tied with it: α = 2^-3 and 2^-4.",
		"The mean is lower for α = 2^-4, but that has no error bar")
	f := chartOf(t, set, "best-stepsize")
	says(t, strings.Join(lists.Map(f.Key, func(s chart.Series) string { return s.Label }), ";"), "no error bar")
	hasMarkers := func(s chart.Series) bool { return s.Marker != chart.NoMarker }
	for _, s := range lists.Filter(f.Panels[0].Series, hasMarkers) {
		hollow := lists.Filter(s.Points, func(at chart.Point) bool { return at.Hollow })
		if len(hollow) != 1 || hollow[0].X != 1.0/16 {
			t.Errorf("the hollow markers are %v, want the one at 2^-4", hollow)
		}
	}
	each(set.Moments, func(m *tables.Moment) { m.Stderr = nil })
	says(t, summary(t, set), "nothing is named best", "!the best by")
}

func TestAFloorWithoutAnErrorBarSaysWhyAndDoesNotLead(t *testing.T) {
	set := invented()
	each(set.Floors, func(r *tables.Floor) {
		if r.Alpha < 1.0/32 || r.Process == ou {
			r.Stderr, r.Exact, r.Note = nil, nil, "its variance is infinite"
		}
	})
	says(t, summary(t, set), "‖² at α = 2^-5, predicted", "± ?", "ou: Its variance is infinite.")
}

func TestAnAverageIsDrawnFromWhereItBegins(t *testing.T) {
	tail := func(set *tables.Set) { set.Problems[0].Iterate, set.Problems[0].AverageFrom = "average", new(0.5) }
	// The runs end at time 8, which at the best stepsize is step 128 and at the largest step 64.
	starts := map[string]float64{"moments": 4, "gap": 4, "paths": 4, "steps: moments": 64, "steps: curves": 32}
	for name, start := range starts {
		set := changed(invented("sqerr"), tail)
		name, hasSteps := strings.CutPrefix(name, "steps: ")
		if hasSteps {
			withSteps(set)
		}
		for _, s := range chartOf(t, set, name).Panels[0].Series {
			if len(s.Points) > 0 && s.Points[0].X <= start {
				t.Errorf("%s draws %q from %g, though the average begins after %g", name, s.Label, s.Points[0].X, start)
			}
		}
	}
	set := changed(invented("sqerr"), tail, withSteps)
	says(t, summary(t, set), "an average over the last 50% of the steps, from step 500.", "‖² of the last iterate at")
	wantCurve(t, chartOf(t, set, "floor").Panels[0], "TD", 0.0021, func(a float64) float64 { return 4 * (1 + a) })
	says(t, chartOf(t, set, "moments").Panels[0].Series[0].Label, "TD (average)")
}

func TestVariantsThatWereNotCheckedDoNotCountAsDisagreeing(t *testing.T) {
	set := largeSweep(8)
	each(set.Problems[2:], func(p *tables.Problem) { p.CheckCount = 0 })
	says(t, summary(t, set), "agree in both variants that could be checked", "6 of 8 variants",
		"!2 of 8")
	set.Problems[0].CheckWorst = new(9.0)
	says(t, summary(t, set), "agree in 1 of 2 variants that could be checked")
}

func TestSummaryExplainsOnlyTheNamesThatItUses(t *testing.T) {
	says(t, summary(t, invented("theta1", "auc(sqrt(mspbe))", "value(rms)")),
		"mspbe the mean squared projected Bellman error of one step, whatever the trace", "auc(X) the mean of X",
		"consistent: the order is shown to reach", "!root mean squared", "!msve", "!unresolved:")
}
