package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
)

var affineFactor = claim{
	id: "affine-factor", source: "Prop. 3.2", assumes: a1AndA2,
	statement: `Γ(θ) = B(θ)B(θ)ᵀ for a matrix B that is affine in θ, even where Γ is singular. It needs no more than
		d(d + 1) columns, and no more than two for each possible transition.`,
	measurement: `B is built once, and BBᵀ is compared with Γ at random θ over six decades of distance from θ*. The
		cases are the problem, and two built-in ones whose Γ is singular at every θ: dependent features, and five
		features with a single random transition.`,
	rule: `Holds if in every case ‖BBᵀ − Γ‖ is at most 1e-8 of the larger of Γ and the one-step covariance, and the
		number q of columns is within both bounds. Otherwise it fails.`,
	x: axis{"‖θ − θ*‖", true}, y: axis{"relative error of BBᵀ", true},
	test: testAffineFactor,
}

const factorTolerance = 1e-8

func testAffineFactor(_ context.Context, s *measure.Study, f *finding.Finding) error {
	if measure.NoNoiseAt(s.System, measure.OneStep, s.AwayFromOrigin()) {
		return errNoNoise
	}
	names := []string{"the problem", "dependent features", "one random transition"}
	random := s.Random(measure.FactorStream)
	worst := 0.0
	var counts []string
	for i, system := range []*model.System{s.System, dependentFeatures(), oneRandomTransition()} {
		modes, ok := system.Noise(s.Model).Modes()
		if !ok {
			return measure.ErrNoFactor
		}
		rank := 0
		for _, length := range measure.Geometric(measure.NaturalSize(system)/1000, 10, 7) {
			e := measure.RandomPoint(random, system.D, length)
			gamma := system.Noise(model.SDE).Covariance(e)
			size := max(mat.Norm(gamma, 2), mat.Norm(system.Noise(measure.OneStep).Covariance(e), 2))
			miss := measure.Distance(factorSquared(modes, e), gamma) / size
			worst = max(worst, miss)
			negligible, _ := slices.BinarySearch(model.Eigenvalues(gamma), 1e-10*size)
			rank = max(rank, system.D-negligible)
			f.Plot(names[i], length, miss)
			if i == 0 {
				f.PlotTheory("tolerance", length, factorTolerance)
			}
		}
		q := len(modes)
		mostColumns := min(system.D*(system.D+1), 2*edges(system))
		if q > mostColumns {
			f.Fails("On %s B has too many columns.", names[i])
		}
		counts = append(counts, fmt.Sprintf("%s has q = %d of at most %d, with Γ of rank %d in %d dimensions",
			names[i], q, mostColumns, rank, system.D))
	}
	f.State("BBᵀ is within %.1e of Γ: %s.", worst, strings.Join(counts, "; "))
	if worst <= factorTolerance {
		f.Holds()
	} else {
		f.Fails("BBᵀ is not Γ.")
	}
	return nil
}

// factorSquared returns B(θ)B(θ)ᵀ at θ* + e. Column l of B is the l-th mode times (1, e), which is eq. (10).
func factorSquared(modes []*mat.Dense, e []float64) *mat.SymDense {
	x := append([]float64{1}, e...)
	sum := mat.NewSymDense(len(e), nil)
	for _, mode := range modes {
		sum.SymRankOne(sum, 1, mat.NewVecDense(len(e), measure.Apply(mode, x)))
	}
	return sum
}

// edges returns the proposition's |E|. A transition that ends an episode is an edge of its own.
func edges(system *model.System) int {
	seen := map[model.Outcome]bool{}
	for _, o := range system.Source.Outcomes {
		seen[model.Outcome{From: o.From, To: o.To, Discount: o.Discount}] = true
	}
	return len(seen)
}

// dependentFeatures has a third feature that is the sum of the other two.
func dependentFeatures() *model.System {
	features := mat.NewDense(3, 3, []float64{1, 0, 1, 0, 1, 1, 1, -2, -1})
	return builtIn(3, features, func(s int) []move { return []move{{s, 0.8}, {(s + 1) % 3, 0.2}} })
}

// oneRandomTransition is a tabular ring that may pause in one state.
func oneRandomTransition() *model.System {
	return builtIn(5, nil, func(s int) []move {
		if s == 0 {
			return []move{{0, 0.5}, {1, 0.5}}
		}
		return []move{{(s + 1) % 5, 1}}
	})
}
