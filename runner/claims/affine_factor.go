package claims

import (
	"context"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
)

var affineFactor = claim{
	id: "affine-factor", source: "Prop. 3.2", assumes: a1a2,
	statement: "Γ(θ) = B(θ)B(θ)ᵀ for a matrix B that is affine in θ, even where Γ is singular. " +
		"It needs no more than d(d + 1) columns, and no more than two for each possible transition.",
	measurement: "B is built once, and BBᵀ is compared with Γ at random θ over six decades of distance from θ*. The cases are the " +
		"problem, and two built-in ones whose Γ is singular at every θ: dependent features, and five features with a single random " +
		"transition.",
	rule: "Holds if in every case ‖BBᵀ − Γ‖ is at most 1e-8 of the larger of Γ and the one-step covariance, and the number q " +
		"of columns is within both bounds. Otherwise it fails.",
	x: axis{"‖θ − θ*‖", true}, y: axis{"relative error of BBᵀ", true},
	test: testAffineFactor,
}

const factorTolerance = 1e-8

func testAffineFactor(_ context.Context, s *study) (f finding, err error) {
	if silent(s.System, diffusion.IID, s.displacement()) {
		return f, noNoise
	}
	singular, err := singularCases()
	if err != nil {
		return f, err
	}
	f.outcome = holds
	worst, counts, random := 0.0, []string{}, s.random(4)
	for i, system := range append([]*model.System{s.System}, singular...) {
		name := [...]string{"the problem", "dependent features", "one random transition"}[i]
		modes, ok := system.Noise(s.diffusion).Modes()
		if !ok {
			return f, noFactor
		}
		rank := 0
		for _, length := range geometric(naturalSize(system)/1000, 10, 7) {
			e := randomPoint(random, system.D, length)
			gamma := system.Noise(model.SDE).Covariance(e)
			size := max(mat.Norm(gamma, 2), mat.Norm(system.Noise(diffusion.IID).Covariance(e), 2))
			miss := distance(square(modes, e), gamma) / size
			worst = max(worst, miss)
			rank = max(rank, len(where(model.Eigenvalues(gamma), func(v float64) bool { return v > 1e-10*size })))
			f.plot(name, length, miss, none)
			if i == 0 {
				f.plot("tolerance", length, none, factorTolerance)
			}
		}
		most := min(system.D*(system.D+1), 2*transitions(system))
		if len(modes) > most {
			f.conclude(fails, "On %s B has too many columns.", name)
		}
		counts = append(counts, fmt.Sprintf("%s has q = %d of at most %d, with Γ of rank %d in %d dimensions",
			name, len(modes), most, rank, system.D))
	}
	if !(worst <= factorTolerance) {
		f.conclude(fails, "BBᵀ is not Γ.")
	}
	f.state("BBᵀ is within %.1e of Γ: %s.", worst, strings.Join(counts, "; "))
	return f, nil
}

// square returns B(θ)B(θ)ᵀ at θ* + e.
func square(modes []*mat.Dense, e []float64) *mat.SymDense {
	x, sum := mat.NewVecDense(len(e)+1, append([]float64{1}, e...)), mat.NewSymDense(len(e), nil)
	var column mat.VecDense
	for _, mode := range modes {
		column.MulVec(mode, x)
		sum.SymRankOne(sum, 1, &column)
	}
	return sum
}

// transitions counts the edges of the chain. One that ends an episode is an edge of its own.
func transitions(system *model.System) int {
	edges := map[model.Outcome]bool{}
	for _, o := range system.Source.Outcomes {
		edges[model.Outcome{From: o.From, To: o.To, Discount: o.Discount}] = true
	}
	return len(edges)
}

func singularCases() ([]*model.System, error) {
	dependent := chain(3, func(s int, add func(int, float64)) {
		add(s, 0.8)
		add((s+1)%3, 0.2)
	})
	dependent.Features = mat.NewDense(3, 3, []float64{1, 0, 1, 0, 1, 1, 1, -2, -1})
	ring := chain(5, func(s int, add func(int, float64)) {
		if s > 0 {
			add((s+1)%5, 1)
			return
		}
		add(0, 0.5)
		add(1, 0.5)
	})
	ring.Features = nil
	var systems []*model.System
	for _, p := range []*model.Problem{dependent, ring} {
		system, err := model.NewSystem(p, algorithm.TD{}, model.Setup{})
		if err != nil {
			return nil, err
		}
		systems = append(systems, system)
	}
	return systems, nil
}
