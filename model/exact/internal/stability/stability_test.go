package stability

import (
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/stationary"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/internal/linalg"
)

func unlimited(t *testing.T) *quota.Allowance { return quota.New(t.Context(), math.Inf(1)) }

func limitOf(t *testing.T, s *model.System, process model.Process, degree int) float64 {
	t.Helper()
	limit := Limit(s, process, degree, quota.New(t.Context(), 2.5e9))
	if math.IsNaN(limit) {
		t.Fatalf("the limit of %s at degree %d is not known", process, degree)
	}
	return limit
}

func eigenStatus(t *testing.T, p stationary.Dynamics, degree int) Status {
	q := p.Equation(degree)
	var eigen mat.Eigen
	if !eigen.Factorize(linalg.MatrixOf(q.Unknowns(), q.Step), mat.EigenNone) {
		t.Fatal("no eigenvalues")
	}
	for _, value := range eigen.Values(nil) {
		if (p.Process == model.TD && cmplx.Abs(value) >= 1) || (p.Process != model.TD && real(value) >= 0) {
			return Unstable
		}
	}
	return Stable
}

// Deterministic tabular problems are left out: their eigenvalues are defective.
func TestLimitsAreWhereAnEigenvalueCrosses(t *testing.T) {
	t.Parallel()
	for seed := range Cases(12) {
		s := System(t, RandomProblem(Seeded(seed), 2+seed%3, 2-seed%4%2, seed%4), model.Setup{})
		for _, name := range []model.Process{model.TD, model.SDE, diffusion.Corrected} {
			for _, degree := range []int{1, 2, 3, 4} {
				if s.N*s.D > 9 && degree > 2 {
					continue
				}
				limit := limitOf(t, s, name, degree)
				if math.IsInf(limit, 1) {
					continue
				}
				for factor, want := range map[float64]Status{0.3: Stable, 0.999: Stable, 1.001: Unstable} {
					got := eigenStatus(t, stationary.New(s, name, factor*limit), degree)
					if got != want && (degree != 3 || want == Stable) { // degree 2 may go first
						t.Errorf("seed %d, %s, degree %d: at %g of the limit %g the eigenvalues say %v", seed, name,
							degree, factor, limit, got)
					}
				}
			}
		}
	}
}

func TestSufficientConditionsAreSoundAndUseful(t *testing.T) {
	t.Parallel()
	for seed := range Cases(12) {
		s := System(t, RandomProblem(Seeded(seed), 3+seed%2, 2, seed%3), model.Setup{})
		for _, name := range []model.Process{model.TD, model.SDE} {
			for _, degree := range []int{2, 4, 6} {
				if s.D > 2 && degree > 4 {
					continue
				}
				limit := limitOf(t, s, name, degree)
				holds := func(alpha float64) bool {
					return tester{stationary.New(s, name, alpha), unlimited(t)}.surelyStable(degree)
				}
				if holds(1.001*limit) || !holds(limit/200) {
					t.Errorf("seed %d, %s, degree %d, limit %g: holds above it %v, far below it %v",
						seed, name, degree, limit, holds(1.001*limit), holds(limit/200))
				}
			}
		}
	}
}

func TestSufficientConditionsAreSoundForEveryUpdate(t *testing.T) {
	t.Parallel()
	held := 0
	for seed := range Cases(36) {
		s := RandomSystem(t, seed, Algorithms[seed%len(Algorithms)], model.Setup{})
		if p := s.Source.Problem; seed%4 == 1 && p.Recursion == nil { // tabular and off policy
			p.Features = nil
			s = SystemOf(t, p, algorithm.TD{}, model.Setup{})
		}
		if s.Update.Trace != nil || !s.Stable {
			continue
		}
		limit := limitOf(t, s, model.TD, 2)
		holds := func(alpha float64) bool {
			return tester{stationary.New(s, model.TD, alpha), unlimited(t)}.surelyStable(2)
		}
		if holds(1.001*limit) || eigenStatus(t, stationary.New(s, model.TD, 1.001*limit), 2) != Unstable {
			t.Errorf("seed %d, %s: %g is no limit", seed, s.Algorithm, limit)
		}
		if holds(limit / 200) {
			held++
		}
	}
	if held < Cases(36)/3 {
		t.Errorf("a condition held only %d times", held)
	}
}
