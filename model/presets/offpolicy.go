package presets

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/load"
)

// policy returns the n×2 matrix in which state s takes the second of two actions with the given probability.
func policy(n int, second func(s int) float64) *load.Matrix {
	m := load.NewMatrix(n, 2)
	for s := range n {
		m.Add(s, 0, 1-second(s))
		m.Add(s, 1, second(s))
	}
	return m
}

// baird is the star of Baird (1995), as Sutton and Barto's figure 11.1 draws it. The target always takes the solid
// action, to the lower state; the behaviour does so one time in seven, and otherwise goes to one of the six upper
// states. No reward is paid, so θ = 0 is a fixed point with no noise, and the start matters.
func baird() *Definition {
	const n, lower = 7, 6
	const dashed, solid = 0, 1
	moves := &load.Matrix{Block: load.Block{Rows: n, Cols: n}, Layers: 2, LayerLabels: []string{"dashed", "solid"}}
	features := mat.NewDense(n, n+1, nil)
	for s := range n {
		for upper := range lower {
			moves.AddToLayer(dashed, s, upper, 1.0/lower)
		}
		moves.AddToLayer(solid, s, lower, 1)
		features.Set(s, s, 2)
		features.Set(s, n, 1)
	}
	features.Set(lower, lower, 1)
	features.Set(lower, n, 2)
	return &Definition{
		Transitions: moves,
		Policy:      policy(n, func(int) float64 { return 1 }),
		Behavior:    policy(n, func(int) float64 { return 1.0 / n }),
		Reward:      func(_, _ int) float64 { return 0 },
		Features:    features, Discount: 0.99, Initial: []float64{1, 1, 1, 1, 1, 1, 10, 1},
	}
}

// collision is the task of Ghiassian and Sutton (2021). An episode starts in one of the first four of eight states.
// The target always goes forward, and is paid 1 on leaving the last. In the last four the behaviour turns away half of
// the time, which ends the episode with no reward.
func collision() *Definition {
	const n, half = 8, 4
	const forward, turn = 0, 1
	moves := &load.Matrix{Block: load.Block{Rows: n, Cols: n}, Layers: 2, LayerLabels: []string{"forward", "turn"}}
	add := func(action, from, to int, reward float64, done bool) {
		moves.AddToLayer(action, from, to, 1)
		moves.Rewards = append(moves.Rewards, reward)
		moves.Done = append(moves.Done, done)
	}
	for s := range n - 1 {
		add(forward, s, s+1, 0, false)
	}
	add(forward, n-1, 0, 1, true)
	for s := half; s < n; s++ {
		add(turn, s, 0, 0, true)
	}
	return &Definition{
		Transitions: moves,
		Policy:      policy(n, func(int) float64 { return 0 }),
		Behavior:    policy(n, func(s int) float64 { return float64(s/half) / 2 }),
		Reward:      func(from, _ int) float64 { return float64(from / (n - 1)) },
		Features: mat.NewDense(n, 6, []float64{
			0, 0, 1, 0, 1, 1,
			1, 1, 1, 0, 0, 0,
			0, 1, 1, 0, 0, 1,
			1, 0, 1, 1, 0, 0,
			1, 1, 0, 0, 1, 0,
			0, 1, 1, 1, 0, 0,
			1, 1, 0, 0, 0, 1,
			1, 0, 1, 0, 0, 1,
		}),
		Discount: 0.9, Restart: []float64{0.25, 0.25, 0.25, 0.25, 0, 0, 0, 0},
	}
}
