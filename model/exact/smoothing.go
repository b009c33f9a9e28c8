package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// On a large chain that mixes quickly, τ_corr steps of P go most of the way to the solution of a Poisson
// equation, for far less than solving it. That serves wherever an outer iteration or a check follows.

// smoothingSteps returns how many steps of P stand in for a solve on a table of a width, or 0 if the solve is cheaper.
func (f *frame) smoothingSteps(width float64) int {
	if f.traceDim > 0 || f.tally.states < fewestSmoothed {
		return 0
	}
	steps := math.Ceil(f.system.Mixing().Scale)
	if 2*f.smoothingCost(steps, width) > f.relaxCost(0, width) {
		return 0
	}
	return int(steps)
}

func (f *frame) smoothingCost(steps, width float64) float64 {
	return steps * linalg.StepCost(f.tally.states, f.tally.outcomes, width)
}

// poissonCost is that of smooth where it is used, and otherwise of a solve.
func (f *frame) poissonCost(traceDegree int, width float64) float64 {
	if steps := f.smoothingSteps(width); steps > 0 {
		return f.smoothingCost(float64(steps), width)
	}
	return f.relaxCost(traceDegree, width)
}

// smooth takes steps X ← PX + Y, or with the transpose of P, on tables over the states.
func (f *frame) smooth(x, y []float64, steps int, transposed bool) {
	n, moving := len(f.states), 1.0
	if f.system.Mixing().Period > 1 { // a lazy chain has the same solution, and forgets its phase
		moving = 0.5
	}
	if f.smoothers[transposed] == nil {
		rows := make([]linalg.Sparse, n)
		for s := 0; s < n && moving < 1; s++ {
			rows[s] = linalg.Sparse{{Index: s, Value: 1 - moving}}
		}
		for s, g := range f.allGroups {
			for to, p := range successors(g.targets) {
				row, source := s, to
				if transposed {
					row, source = to, s
				}
				rows[row] = append(rows[row], linalg.Entry{Index: source, Value: moving * p})
			}
		}
		f.smoothers[transposed] = linalg.Compress(rows)
	}
	source := floats.ScaleTo(make([]float64, len(y)), moving, y)
	f.smoothers[transposed].Iterate(mat.NewDense(n, len(x)/n, x), mat.NewDense(n, len(y)/n, source), steps)
}

// roughPoisson overwrites a table G with about the centred W that solves W − PW = G − μᵀG.
func (f *frame) roughPoisson(table *mat.Dense) {
	rows, width := table.Dims()
	steps := f.smoothingSteps(float64(width))
	if steps == 0 {
		f.onAllStates(table, f.system.SolvePoisson)
		return
	}
	mean := make([]float64, width)
	for s, st := range f.states {
		addScaled(mean, st.weight, table.RawRowView(s))
	}
	for s := range rows {
		floats.Sub(table.RawRowView(s), mean)
	}
	f.smooth(table.RawMatrix().Data, table.RawMatrix().Data, 2*steps, false)
}
