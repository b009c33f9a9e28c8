package main

import (
	"io"
	"math"
	"testing"

	"github.com/tdsde/tdsde/runner/tables"
)

func TestAFewHardProblemsRefuteNothing(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("many paths")
	}
	found := newTally(io.Discard)
	for i := range len(hard) + 1 {
		if err := refutation(t.Context(), 1, i, found); err != nil {
			t.Error(err)
		}
	}
	// That the ODE is ruled out is the control: the rule can refute.
	if len(found.faults) > 0 || found.share(odeRuledOut) != 1 {
		t.Errorf("\n%s", found)
	}
}

// On this cycle of 21 states, the gap in the variance spikes at step 266, which is not recorded.
func TestTheIntervalCoversAVarianceThatSpikesBetweenRecordedSteps(t *testing.T) {
	t.Parallel()
	set, err := cyclic.trial(1, 79).run(t.Context(),
		"tests=[var(theta1)]", "models=[sde]", "stepsizes=[2^-13]", "paths=4096", "floor=false")
	if err != nil {
		t.Fatal(err)
	}
	if w := set.WeakErrors[0]; *w.Error+3**w.Stderr > *w.Exact || *w.High < *w.Exact {
		t.Errorf("the error is %g ± %g and at most %g, and exactly %g", *w.Error, *w.Stderr, *w.High, *w.Exact)
	}
}

func TestRandomExperimentsPassTheirSelfChecks(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("many experiments")
	}
	found := newTally(io.Discard)
	for i := range 6 {
		if err := selfCheck(t.Context(), 1, i, found); err != nil {
			t.Error(err)
		}
	}
	if len(found.faults) > 0 || found.share(checkAgrees) != 1 {
		t.Errorf("\n%s", found)
	}
}

// The control: a cell that is not a number is found.
func TestANonNumberIsFoundInAnyCell(t *testing.T) {
	t.Parallel()
	for _, set := range []*tables.Set{
		{Moments: []tables.Moment{{}, {Exact: new(math.Inf(1))}}},
		{Rates: []tables.Rate{{Note: "it would take NaN paths"}}},
	} {
		if !hasNonNumber(set) {
			t.Errorf("nothing is found in %+v", set)
		}
	}
}
