package presets

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/features"
	"github.com/tdsde/tdsde/model/load"
)

func threeState() *Definition {
	rewards := [3][3]float64{{1, 0, 2}, {0, -1, 0.5}, {1, 0, 3}}
	return &Definition{
		Transitions: fromRows([]float64{0.7, 0.2, 0.1}, []float64{0.1, 0.7, 0.2}, []float64{0.3, 0.1, 0.6}),
		Reward:      func(from, to int) float64 { return rewards[from][to] },
		RewardStd:   0.5,
		Features:    mat.NewDense(3, 2, []float64{1, 0, 0, 1, 0.8, -0.6}),
		Discount:    0.6,
	}
}

func twoState(values map[string]float64) (*Definition, error) {
	flip := values["flip"]
	return &Definition{
		Transitions: fromRows([]float64{1 - flip, flip}, []float64{flip, 1 - flip}),
		Reward:      func(from, _ int) float64 { return float64(1 - 2*from) },
		Features:    mat.NewDense(2, 1, []float64{1, 2}),
		Discount:    0.9,
	}, nil
}

func forest() *Definition {
	return &Definition{
		Transitions: fromRows([]float64{0.1, 0.9, 0}, []float64{0.1, 0, 0.9}, []float64{0.1, 0, 0.9}),
		Reward:      func(from, _ int) float64 { return [3]float64{0, 0, 4}[from] },
		Discount:    0.9,
	}
}

func boyan() *Definition {
	const n = 13
	triangles := mat.NewDense(n-1, 4, nil)
	triangles.Apply(func(row, i int, _ float64) float64 {
		state, peak := row+1, 12-4*i
		return max(0, 1-math.Abs(float64(state-peak))/4)
	}, triangles)
	return &Definition{
		Transitions: chain(n, func(s int, p []float64) {
			p[max(0, s-1)] += 0.5
			p[max(0, s-2)] += 0.5
		}),
		Reward: func(from, _ int) float64 {
			if from == 1 {
				return -2
			}
			return -3
		},
		Features: triangles, Discount: 1, Terminal: []int{0}, Restart: surely(n-1, n),
	}
}

// garnet draws a chain whose states each have one successor along a random
// cycle through them all, which makes it irreducible.
func garnet(values map[string]float64) (*Definition, error) {
	n, branching := int(values["states"]), int(values["branching"])
	seed := uint64(values["seed"])
	if branching > n {
		return nil, fmt.Errorf("%d states cannot have %d successors each; lower branching", n, branching)
	}
	if n*branching > load.MaxTransitions {
		return nil, fmt.Errorf("there would be %d transitions and the limit is %d; lower states or branching",
			n*branching, load.MaxTransitions)
	}
	random := rand.New(rand.NewPCG(seed, 0x6a77))
	next, rewards := make([]int, n), make([]float64, n)
	cycle := random.Perm(n)
	for i, s := range cycle {
		next[s] = cycle[(i+1)%n]
		rewards[s] = 2 * (float64(random.Float64()) - 0.5)
	}
	transitions := chain(n, func(s int, p []float64) {
		total := 0.0
		to := next[s]
		for successors := 0; successors < branching; to = random.IntN(n) {
			if p[to] == 0 {
				p[to] = float64(1 + random.IntN(1000))
				total += p[to]
				successors++
			}
		}
		for to := range p {
			p[to] /= total
		}
	})
	return &Definition{
		Transitions: transitions,
		Reward:      func(from, _ int) float64 { return rewards[from] },
		Features:    features.Random(n, int(values["dimension"]), seed),
		Discount:    0.9,
	}, nil
}
