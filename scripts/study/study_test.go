package main

import (
	"io"
	"testing"
)

func TestAFewHardProblemsRefuteNothing(t *testing.T) {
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
