package verdict

import (
	"math"
	"slices"
	"testing"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/tables"
)

const (
	consistent   = estimators.Consistent
	inconsistent = estimators.Inconsistent
	unresolved   = estimators.Unresolved
	vanishing    = estimators.Vanishing
)

// powerLaws returns errors of the given orders at five stepsizes, against an expected order of 2.
func powerLaws(simulated, exact float64) Series {
	s := Series{Expectation: Expectation{Order: 2, RefutableFrom: func() float64 { return 1 }}}
	for alpha := 0x1p-4; alpha >= 0x1p-8; alpha /= 2 {
		point := estimators.Point{Alpha: alpha, Error: math.Pow(alpha, simulated)}
		s.Errors = append(s.Errors, Error{Alpha: alpha, Exact: math.Pow(alpha, exact), Simulated: point})
	}
	return s
}

func TestEitherSourceSettlesAndARefutationPrevails(t *testing.T) {
	absent := math.NaN()
	for _, c := range []struct {
		simulated, exact float64
		want             estimators.Verdict
	}{
		{2, 2, consistent}, {2, absent, consistent}, {absent, 3, consistent},
		{1, absent, inconsistent}, {2, 1, inconsistent}, {1, 2, inconsistent},
		{absent, absent, unresolved},
	} {
		if got := powerLaws(c.simulated, c.exact).Verdict(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestEachGuardKeepsAVerdictOpen(t *testing.T) {
	coarse := powerLaws(1, 1)
	coarse.RefutableFrom = func() float64 { return 0x1p-9 }
	if r := coarse.Exact(); !r.Open() || r.Doubt != estimators.Coarse {
		t.Errorf("on a coarse grid: %+v", r)
	}

	exempt := powerLaws(1, 2)
	exempt.Exemption = "no order is expected"
	if r := exempt.Simulated(); r.Settled() || r.Open() || exempt.Verdict() != consistent {
		t.Errorf("with an exemption: %+v", r)
	}

	nearRival := powerLaws(2, 1)
	nearRival.LowerOrderTerm = func() float64 { return 1e-6 }
	if r := nearRival.Simulated(); !r.Open() || !r.OnlyOnGrid || nearRival.Verdict() != inconsistent {
		t.Errorf("with a term of lower order: %+v", r)
	}

	unstable := powerLaws(2, 2)
	for i := range 3 {
		unstable.Errors[i].Unstable = true
	}
	if got := unstable.Verdict(); got != unresolved {
		t.Errorf("with two stable stepsizes: %s", got)
	}
}

func TestAnErrorVanishesUnlessRoundingHidesOne(t *testing.T) {
	s := powerLaws(0, math.NaN())
	s.Errors[0].Vanishing = true
	if s.Simulated().Verdict != vanishing || s.VerdictGiven(inconsistent) != vanishing {
		t.Error("noise refutes an error of 0")
	}
	s.Errors[1].LostInRounding = true
	if got := s.Exact().Verdict; got != unresolved {
		t.Errorf("got %s", got)
	}
}

// rates returns the two rows of a finding as an earlier release wrote them, without the joined verdict.
func rates(model, test string, simulated, exact estimators.Verdict) []tables.Rate {
	return []tables.Rate{
		{Model: model, Test: test, Source: tables.Exact, Verdict: string(exact)},
		{Model: model, Test: test, Source: tables.Simulated, Verdict: string(simulated)},
	}
}

func TestEarlierTablesGetTheJoinedVerdict(t *testing.T) {
	rows := slices.Concat(rates("sde", "a", unresolved, consistent), rates("sde", "b", inconsistent, consistent))
	before := Findings(rows)
	FillJoined(rows)
	after := Findings(rows)
	for i, want := range []estimators.Verdict{consistent, inconsistent} {
		stored := []string{rows[2*i].JoinedVerdict, rows[2*i+1].JoinedVerdict}
		if before[i].Verdict != want || after[i].Verdict != want ||
			!slices.Equal(stored, []string{string(want), string(want)}) {
			t.Errorf("test %d: %s, then %s from the rows %v; want %s", i, before[i].Verdict, after[i].Verdict, stored,
				want)
		}
	}
	if Leading(after) != inconsistent || Leading(after[:1]) != consistent || Leading(nil) != "" {
		t.Error("the wrong verdict leads")
	}
}

func TestOnlyATestThatTheSDEDoesNotFailRulesARivalOut(t *testing.T) {
	sde := Findings(
		slices.Concat(rates("sde", "shared", inconsistent, unresolved), rates("sde", "one", unresolved, unresolved)),
	)
	rival := Findings(slices.Concat(
		rates("ou", "shared", inconsistent, inconsistent), rates("ou", "one", unresolved, inconsistent),
		rates("ou", "passed", consistent, consistent), rates("ou", "both", inconsistent, inconsistent),
	))
	var tests []string
	for _, f := range Refutations(rival, sde) {
		tests = append(tests, f.Test)
	}
	if !slices.Equal(tests, []string{"both", "one"}) {
		t.Errorf("ruled out by %v", tests)
	}
}

func TestTheSelfCheckFailsPastItsLimit(t *testing.T) {
	for worst, want := range map[*float64]bool{new(3.0): false, new(6.0): true, nil: true} {
		if SelfCheckFailed(tables.Problem{CheckCount: 9, CheckWorst: worst, CheckLimit: new(5.0)}) != want {
			t.Errorf("the worst is %v, and failure is not %t", worst, want)
		}
	}
	if SelfCheckFailed(tables.Problem{}) {
		t.Error("a check of nothing failed")
	}
}
