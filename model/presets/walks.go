package presets

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/features"
)

// walk returns a walk on 1 … n that jumps up to reach states either way. It
// ends at 0, paying left, or at n + 1, paying 1, and restarts in the middle.
func walk(n, reach int, left float64) *Definition {
	return &Definition{
		Transitions: chain(n+2, func(s int, p []float64) {
			for jump := 1; jump <= reach; jump++ {
				p[max(0, s-jump)]++
				p[min(n+1, s+jump)]++
			}
			for to := range p {
				p[to] /= float64(2 * reach)
			}
		}),
		Reward: func(_, to int) float64 {
			switch to {
			case 0:
				return left
			case n + 1:
				return 1
			}
			return 0
		},
		Discount: 1, Terminal: []int{0, n + 1}, Restart: surely((n+1)/2, n+2),
	}
}

func randomWalk(values map[string]float64) (*Definition, error) {
	n := int(values["states"])
	d := walk(n, 1, values["left_reward"])
	d.Transitions = chain(n+2, func(s int, p []float64) {
		p[max(0, s-1)] = 1 - values["right"]
		p[min(n+1, s+1)] = values["right"]
	})
	d.NamedFeatures = map[string]func() *mat.Dense{
		"inverted": func() *mat.Dense { return unitRows(n, n, func(s, i int) bool { return s != i }) },
		// Each feature covers a window of states: (1,0,0), (1,1,0), (1,1,1), (0,1,1), (0,0,1) for five.
		"dependent": func() *mat.Dense {
			return unitRows(n, (n+1)/2, func(s, i int) bool { return i <= s && s <= i+n/2 })
		},
	}
	return d, nil
}

// unitRows returns a matrix of zeros and ones with each row scaled to length 1.
func unitRows(n, d int, on func(s, i int) bool) *mat.Dense {
	m := mat.NewDense(n, d, nil)
	for s := range n {
		var ones []int
		for i := range d {
			if on(s, i) {
				ones = append(ones, i)
			}
		}
		for _, i := range ones {
			m.Set(s, i, 1/math.Sqrt(float64(len(ones))))
		}
	}
	return m
}

func randomWalk19() *Definition { return walk(19, 1, -1) }

func randomWalk1000() *Definition {
	d := walk(1000, 100, -1)
	d.Features = features.Aggregate(1000, 10)
	return d
}

// gridMoves spreads a state's probability over the four moves on a square grid,
// numbered row by row. A move off the grid stays.
func gridMoves(side, s int, p []float64) {
	row, col := s/side, s%side
	p[max(0, row-1)*side+col] += 0.25
	p[min(side-1, row+1)*side+col] += 0.25
	p[row*side+max(0, col-1)] += 0.25
	p[row*side+min(side-1, col+1)] += 0.25
}

func gridworld5x5() *Definition {
	jumps := map[int]struct {
		to     int
		reward float64
	}{1: {21, 10}, 3: {13, 5}}
	return &Definition{
		Transitions: chain(25, func(s int, p []float64) {
			if jump, ok := jumps[s]; ok {
				p[jump.to] = 1
			} else {
				gridMoves(5, s, p)
			}
		}),
		Reward: func(from, to int) float64 {
			if from == to {
				return -1
			}
			return jumps[from].reward
		},
		Discount: 0.9,
	}
}

func gridworld4x4() *Definition {
	restart := make([]float64, 16)
	for s := 1; s < 15; s++ {
		restart[s] = 1.0 / 14
	}
	return &Definition{
		Transitions: chain(16, func(s int, p []float64) { gridMoves(4, s, p) }),
		Reward:      func(_, _ int) float64 { return -1 },
		Discount:    1, Terminal: []int{0, 15}, Restart: restart,
	}
}
