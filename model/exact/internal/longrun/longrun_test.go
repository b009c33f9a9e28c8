package longrun

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/reason"
	"github.com/tdsde/tdsde/model/exact/internal/stationary"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
)

// These are too large for a direct solve, so they take the Lyapunov, diagonal and
// sweeping preconditioners.
func TestLargeSolutionsAreFixedPointsOfAStep(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	for _, c := range []struct {
		states, degree int
		alpha          float64
	}{{24, 2, 0.05}, {24, 2, 0.9}, {12, 3, 0.05}} {
		s := System(t, RandomProblem(Seeded(2), c.states, 3, 0), model.Setup{})
		solver := New(stationary.New(s, model.TD, c.alpha), quota.New(t.Context(), math.Inf(1)))
		law, why := solver.Law(c.degree, math.Inf(1))
		if why.Kind != reason.Known {
			t.Fatal(c, why)
		}
		next, n := make([]float64, len(solver.bySite)), law.Len()
		solver.Recursion.NewOperator(discrete.Truncation{Degree: c.degree}, 1, c.alpha).Step(next, solver.bySite)
		for state := range c.states {
			if !floats.EqualApprox(next[state*n:][:n], solver.bySite[state*n:][:n], 1e-11) {
				t.Errorf("%v: a step changes the moments of state %d", c, state)
			}
		}
	}
}

// The truncations agree here, on a law that rare runs leave far behind.
func TestRareRunsLeaveNoStationaryLaw(t *testing.T) {
	t.Parallel()
	s := SystemOf(t, TwoActions(0.5, 0.5), algorithm.TD{Lambda: 0.999}, model.Setup{})
	solver := New(stationary.New(s, model.TD, 0x1p-8), quota.New(t.Context(), 1e11))
	if _, why := solver.lawWithTrace(1, 1e11); why.Kind != reason.RareRuns {
		t.Errorf("the stationary law has the reason %q", why)
	}
}
