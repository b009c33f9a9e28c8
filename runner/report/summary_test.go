package report

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// The words of the tables.
const (
	td, sde, ode, iid, ou, corrected = "td", "sde", "ode", "iid", "ou", "corrected"

	consistent, inconsistent, unresolved, vanishing = "consistent", "inconsistent", "unresolved", "vanishing"
	holds, qualified, fails                         = "holds", "qualified", "fails"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func summary(t *testing.T, set *tables.Set) string {
	t.Helper()
	var b strings.Builder
	must(t, Summary(&b, set))
	return b.String()
}

// says checks for phrases, whatever the line breaks. One that starts with ! must be absent, in any capitals.
func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		isRight := strings.Contains(flat, phrase)
		if bare, absent := strings.CutPrefix(phrase, "!"); absent {
			isRight = !strings.Contains(strings.ToLower(flat), strings.ToLower(bare))
		}
		if !isRight {
			t.Errorf("want %q in:\n%.3000s", phrase, text)
		}
	}
}

func TestSummaryLeadsWithTheAnswerOnOnePage(t *testing.T) {
	text := summary(t, invented("theta1", "theta1^2", "theta1*theta2", "theta2^4", "sqerr", "var(theta1)"))
	lines := strings.Split(strings.TrimSpace(text), "\n")
	says(t, lines[0], "The results are consistent with the paper's claim")
	says(t, lines[1], "The SDE's weak order is at least 0.75 on sqerr, theta1, theta1*theta2, theta1^2 and theta2^4")
	says(
		t,
		text,
		"theta1 0.75 1.01 (0.98 to 1.04) consistent 1.00 consistent",
		"iid Ruled out by var(theta1): order 1.01 simulated, 1.00 exact, under the 1.75 needed",
		"corrected Its order is at least 1.75 on sqerr, theta1, theta1*theta2,",
		"α = 2^-6, predicted to be 0.06250 = 4.000α",
		"td 0.06360 ± 0.00062 +1.8% 0.06348 +1.6%",
		"Simulation and exact calculation agree on 1,200 values (200 of td, 190 of sde)",
		"ode a simpler model: the mean dynamics",
		"The simpler models ode, iid and ou are ruled out.",
		"!Partial",
		"!diverged",
	)
	if widest := slices.Max(lists.Map(lines, utf8.RuneCountInString)); len(lines) > 54 || widest > 100 {
		t.Errorf("%d lines of up to %d columns:\n%s", len(lines), widest, text)
	}
}

type situation struct {
	change func(*tables.Set)
	want   []string
}

// twin makes a rival pass every test, on a problem with the given flags.
func twin(model string, flags func(*tables.Problem)) func(*tables.Set) {
	return func(s *tables.Set) {
		setRates(s, model, "", "", consistent, "")
		flags(&s.Problems[0])
	}
}

var situations = map[string]situation{
	"no paths": {withoutPaths, []string{"1.00 by exact calculation)", "td was not simulated", "!unresolved", "!95%"}},
	"no exact": {withoutExact, []string{"1.01 by simulation)", "order 1.01 simulated, under", "!unresolved",
		"No self-check"}},
	"TD alone": {
		func(s *tables.Set) { s.Rates, s.WeakErrors, s.Gaps = nil, nil, nil; withOnlyTD(s) },
		[]string{"ran alone", "theta1 2^-4 td 0.1250 ± 0.0020", "!sde"},
	},
	"partial": {func(s *tables.Set) { s.Metadata.Partial = true }, []string{"Partial run"}},
	"refuted": {
		func(s *tables.Set) { setRates(s, sde, "sqerr", "", inconsistent, "") },
		[]string{"weak order is under 0.75 on sqerr (",
			"weak order is at least 0.75 on theta1 (", "results are inconsistent"},
	},
	"a variance refuted": {
		func(s *tables.Set) { setRates(s, sde, "var(theta1)", "", inconsistent, "") },
		[]string{
			"is at least 0.75 on sqerr and theta1", "Beyond the paper's claim, the order is under 1.75 on var(theta1)",
			"but so does the SDE", "!ruled out by", "!results are inconsistent",
		},
	},
	"another algorithm": {
		func(s *tables.Set) {
			p := &s.Problems[0]
			p.Algorithm, p.OffPolicy, p.Iterate, p.Unstable = "gtd2", true, "average", true
		},
		[]string{
			"claims order 1 only for the last iterate", "an average over all the steps",
			"td the average of off-policy GTD2",
			"GTD2 are unstable, so there is no floor", "!Error floor",
		},
	},
	"no noise": {
		func(s *tables.Set) {
			s.Rates, s.WeakErrors, s.Gaps, s.Problems[0].NoNoise = nil, nil, nil, "the trace has no variance"
			withOnlyTD(s)
			each(s.Moments, func(m *tables.Moment) { m.Stderr, m.Exact, m.Note = nil, nil, "no error bar" })
		},
		[]string{"lack of a noise covariance Γ: the trace has no variance.", "td 0.1250 ± ?", "td: No error bar."},
	},
	"TD unchecked": {
		func(s *tables.Set) { s.Problems[0].CheckTD, s.Problems[0].CheckSDE = new(int64(0)), new(int64(0)) },
		[]string{"says nothing of td. It compared 1,200 values (none of td, none of sde)", "!agree"},
	},
	"rare outcome": {
		func(s *tables.Set) {
			each(s.Moments, func(m *tables.Moment) { m.Stderr, m.Note = nil, "seen "+words.Short(1/m.Alpha)+" times" })
		},
		[]string{"and corrected: Seen 64 times (the numbers vary", "!seen 8"},
	},
	"left out": {
		func(s *tables.Set) { s.Problems[0].CheckLeftOut = new(int64(7)) },
		[]string{"left out 7 values that had no error bar"},
	},
	"format 1": {
		func(s *tables.Set) { s.Problems[0].CheckTD = nil },
		[]string{"1,200 values, and these tables do not say whose", "!agree"},
	},
	"lopsided floor": {
		func(s *tables.Set) {
			each(s.Floors, func(r *tables.Floor) { r.Low, r.High = new(*r.MSE*0.9), new(*r.MSE*2) })
		},
		[]string{"td 0.06360 (0.05724 to 0.1272)"},
	},
	"episodes": {withEpisodes, []string{"After 8 episodes, the best by sqerr is α = 2^-4", "!sde"}},
	"steps, no error bars": {
		func(s *tables.Set) {
			withoutExact(s)
			withSteps(s)
			each(s.Moments, func(m *tables.Moment) { m.Stderr = nil })
		},
		[]string{"no value of sqerr is exact or has an error bar", "!more paths"},
	},
	"disputed": {
		func(s *tables.Set) { setRates(s, sde, "sqerr", tables.Simulated, inconsistent, "") },
		[]string{"results are inconsistent", "opposite verdicts on sqerr"},
	},
	"unresolved": {
		func(s *tables.Set) {
			withoutExact(s)
			setRates(s, sde, "", tables.Simulated, unresolved, "about 9,000 paths would decide it")
		},
		[]string{"weak order is unresolved", "About 9,000 paths would decide it.", "!weak order is at least",
			"!exact is off"},
	},
	"partly resolved": {
		func(s *tables.Set) {
			setRates(s, sde, "sqerr", "", unresolved, "go smaller")
			setRates(s, sde, "theta1", tables.Simulated, unresolved, "add paths")
		},
		[]string{"on theta1 (expected 1, measured 1.00 by exact calculation).", "order is unresolved on sqerr",
			"Some tests are unresolved.", "Add paths"},
	},
	"vanishing": {
		func(s *tables.Set) {
			setRates(s, sde, "", tables.Exact, vanishing, "")
			setRates(s, sde, "", tables.Simulated, unresolved, "add paths")
		},
		[]string{"on sqerr and theta1, where the error is exactly zero", "!add paths"},
	},
	"failed check": {
		func(s *tables.Set) { s.Problems[0].CheckWorst = new(9.0) },
		[]string{"self-check failed", "at td, theta1, step 4"},
	},
	"ou from θ*": {twin(ou, func(p *tables.Problem) { p.StartsAtFixedPoint = true }),
		[]string{"ou Cannot be told from the SDE. It freezes the noise at θ*"}},
	"iid at θ*": {
		twin(iid, func(p *tables.Problem) { p.StartsAtFixedPoint, p.ExactFeatures = true, true }),
		[]string{
			"iid Cannot be told from the SDE. The run starts at θ*, and the features fit",
			"The floor cannot tell iid",
		},
	},
	"iid away from θ*": {twin(iid, func(p *tables.Problem) { p.ExactFeatures = true }), []string{"iid Not ruled out"}},
	"radius": {
		func(s *tables.Set) {
			twin(ode, func(p *tables.Problem) { p.Radius = new(5.0) })(s)
			each(s.Rates, func(r *tables.Rate) { r.Expected = 1 })
			each(s.Moments, func(m *tables.Moment) { m.Stopped = new(int64(m.Alpha * 800)) })
		},
		[]string{"ode Not ruled out. With a radius", "radius of 5 stopped 1.2% to 10% of the paths of td"},
	},
	"diverged": {
		func(s *tables.Set) {
			each(s.Moments, func(m *tables.Moment) {
				if m.Alpha > 0.1 && m.Process == td && m.Step > 8 {
					m.Mean, m.Stderr, m.Diverged, m.Exact = nil, nil, new(int64(3)), new(1e300)
				}
			})
		},
		[]string{"Paths of td diverged at α = 2^-3,"},
	},
	"heavy tails": {
		func(s *tables.Set) {
			each(s.Moments, func(m *tables.Moment) {
				if m.Alpha > 0.1 && m.Process == sde {
					m.Note = "trust the exact value"
				}
			})
		},
		[]string{"sde at α = 2^-3: Trust the exact value."},
	},
	"no floor": {
		func(s *tables.Set) {
			each(s.Floors, func(r *tables.Floor) {
				if r.Process == sde {
					r.MSE, r.Exact, r.Note = nil, nil, "the second moment is unstable"
				}
			})
		},
		[]string{"sde: The second moment is unstable."},
	},
	"steps": {withSteps, []string{
		"After 1,000 steps, the best by sqerr is α = 2^-4, with 0.1250 exact. The others that were tried are worse.",
		"!stepsize that was tried", "!weak order",
		"theta1 2^-4 sde 0.1250 ± 0.0020 0.1250", "var(theta1) 2^-4 corrected",
	}},
	"steps, noisy": {
		func(s *tables.Set) {
			withoutExact(s)
			withSteps(s)
			each(s.Moments, func(m *tables.Moment) { m.Stderr = new(0.02) })
		},
		[]string{"α = 2^-4, with 0.125 ± 0.039.",
			"Tied with it: α = 2^-5 and 2^-3."},
	},
	"steps, exploding": {
		func(s *tables.Set) {
			withoutExact(s)
			withSteps(s)
			each(s.Moments, func(m *tables.Moment) {
				if m.Alpha > 0.1 {
					m.Mean, m.Stderr = new(1e30), new(1e30)
				}
			})
		},
		[]string{"the best by sqerr is α = 2^-4", "!more paths"},
	},
	"steps, edge": {
		func(s *tables.Set) {
			withSteps(s)
			s.Moments = lists.Filter(s.Moments, func(m tables.Moment) bool { return m.Alpha < 0.1 })
		},
		[]string{"the largest stepsize that was tried"},
	},
	"a schedule in steps": {
		twin(ode, func(p *tables.Problem) { p.SchedulePower, p.ScheduleSteps = new(0.7), new(10.0) }),
		[]string{"the orders say little", "ode Not ruled out. That takes a schedule given by its time"},
	},
	"a schedule in time": {
		func(s *tables.Set) { s.Problems[0].SchedulePower, s.Problems[0].ScheduleTime = new(0.7), new(2.0) },
		[]string{"!say little"},
	},
	"two sources": {
		func(s *tables.Set) { setRates(s, sde, "sqerr", tables.Simulated, unresolved, "") },
		[]string{"measured 1.00 to 1.01 by simulation or exact calculation)"},
	},
	"corrected in part": {
		func(s *tables.Set) {
			setRates(s, corrected, "sqerr", "", unresolved, "")
			setRates(s, corrected, "var(theta1)", "", vanishing, "")
		},
		[]string{
			"at least 1.75 on theta1 (expected 2, measured 2.00 to 2.01 by both simulation and exact calculation). " +
				"Its order needs no fit on var(theta1), where the error is exactly zero. " +
				"Its order is unresolved on sqerr",
		},
	},
	"no exact value to be had": {
		func(s *tables.Set) {
			withoutPaths(s)
			withoutExact(s)
			each(s.Rates, func(r *tables.Rate) { r.Reason = tables.ReasonNotComputed })
		},
		[]string{"ode Not ruled out, since var(theta1) is unresolved. Not simulated"},
	},
	// √(ln(40)/2 · 2/1000) = 0.0607 either way, where 1.96 standard errors would be 0.002.
	"steps, a law within its noise": {
		func(s *tables.Set) {
			withLaws(s)
			withSteps(s)
			each(s.Distributions, func(r *tables.Distribution) { r.Paths = 1000 })
		},
		[]string{"law(theta1) 2^-4 sde 0.02500 (0 to 0.08574)"},
	},
	"steps, precise": {
		func(s *tables.Set) {
			withSteps(s)
			each(s.Moments, func(m *tables.Moment) { m.Stderr = new(1e-6) })
		},
		[]string{"2^-4 0.1249581 ± 0.0000020 0.1249581"},
	},
	"many notes": {
		func(s *tables.Set) { each(s.Moments, func(m *tables.Moment) { m.Note = "beware of " + m.Process }) },
		[]string{"td: Beware of td.", "2 more notes of this kind"},
	},
	"nothing yet": {func(s *tables.Set) { *s = tables.Set{Problems: s.Problems} }, []string{"no results", "!alone"}},
	"no tables":   {func(s *tables.Set) { *s = tables.Set{} }, []string{"no results"}},
}

func TestSummaryOfEachSituation(t *testing.T) {
	for name, situation := range situations {
		t.Run(name, func(t *testing.T) {
			set := invented()
			situation.change(set)
			text := summary(t, set)
			says(t, text, situation.want...)
			if brief, err := ReadBrief(set); err != nil || summary(t, brief) != text || summary(t, Brief(set)) != text {
				t.Errorf("the brief gives another summary, or %v", err)
			}
		})
	}
}

func TestPathsWithoutAnErrorBarKeepTheirVerdict(t *testing.T) {
	const note = "Too few of the paths carry this value"
	for reason, shown := range map[string]bool{tables.ReasonRareOutcome: true, tables.ReasonNotComputed: false} {
		set := changed(invented("theta1"), withoutPaths)
		setRates(set, "sde", "theta1", tables.Simulated, "unresolved", note)
		set.Rates = each(set.Rates, func(r *tables.Rate) { r.Reason = reason })
		if text := summary(t, set); strings.Contains(text, note) != shown {
			t.Errorf("with the reason %s, the summary is\n%s", reason, text)
		}
	}
}

func TestSweepHasALineForEachVariantInNumericOrder(t *testing.T) {
	set := swept(map[string]any{"problem.states": 10.0}, map[string]any{"problem.states": 9.0})
	each(set.Rates, func(r *tables.Rate) {
		if r.Model == sde && r.Test == "theta1" && r.Variant == set.Problems[0].Variant {
			r.Verdict = inconsistent
		}
	})
	says(t, summary(t, set), "is under 0.75 on theta1 for map[problem.states:10]",
		"9 1.01 (0.98 to 1.04) consistent consistent 2/2 ode iid ou 2^-6 4.071 ± 0.040 4.000 10",
		"consistent inconsistent 1/2", "Each is for its own problem", "agree in both variants")
}

func TestSweepCountsUnresolvedTests(t *testing.T) {
	set := largeSweep(4)
	each(set.Rates, func(r *tables.Rate) {
		if r.Model == sde && r.Test == "sqerr" && r.Variant != set.Problems[0].Variant {
			r.Verdict, r.Note = unresolved, "go smaller"
		}
	})
	says(t, summary(t, set), "at least 0.75 on theta1 in all 4 variants",
		"is unresolved on sqerr in 3 of 4 variants.",
		"sqerr is unresolved. Go smaller.")
}

func TestSweepCountsOnlyWhatAVariantCanHave(t *testing.T) {
	set := largeSweep(3)
	set.Rates = lists.Filter(set.Rates, func(r tables.Rate) bool { return r.Variant != set.Problems[0].Variant })
	each(set.Problems, func(p *tables.Problem) { p.SchedulePower, p.ScheduleTime = new(1.0), new(2.0) })
	says(t, summary(t, set), "1.75 on var(theta1) in both tested variants", "no models", "!predicted")
}

func TestSweepOfStepsNamesTheBestStepsizes(t *testing.T) {
	set := swept(map[string]any{"steps": 1e3}, map[string]any{"steps": 1e4})
	set.Rates = nil
	each(set.Problems, func(p *tables.Problem) { p.Steps = new(int64(1)) })
	says(t, summary(t, set), "the best by sqerr is α = 2^-4 in both groups.", "1000 2^-4 0.1250 exact",
		"1000 2^-4 var(theta1) 0.1250 0.1250", "!verdict")
}

func TestClaimsComeInThePapersOrder(t *testing.T) {
	set := invented()
	set.Claims = inventedClaims().Claims
	slices.Reverse(set.Claims)
	says(t, summary(t, set), "Of 3 claims of the paper, 1 holds, 1 is qualified and 1 fails (error-floor).",
		"evidence weak-order Thm 3 holds", "local-gaussian (qualified): only from θ*.", "!The SDE has")
	var b strings.Builder
	must(t, ClaimsMarkdown(&b, set))
	says(t, b.String(), `|---|---|---|---| | weak-order | Thm 3 | holds | \|θ\*\| is 0.5 |`)
}
