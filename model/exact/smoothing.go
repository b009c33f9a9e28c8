package exact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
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
	return steps * (f.tally.outcomes + 3*f.tally.states) * (cost.Loop + cost.Scalar*width)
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
	width, next, moving := len(x)/len(f.states), make([]float64, len(x)), 1.0
	if f.system.Mixing().Period > 1 { // a lazy chain has the same solution, and forgets its phase
		moving = 0.5
	}
	for range steps {
		copy(next, y)
		for s, g := range f.allGroups {
			for to, p := range successors(g.targets) {
				row, source := s, to
				if transposed {
					row, source = to, s
				}
				addScaled(next[row*width:], p, x[source*width:][:width])
			}
		}
		floats.Scale(1-moving, x)
		floats.AddScaled(x, moving, next)
	}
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
	f.smooth(table.RawMatrix().Data, slices.Clone(table.RawMatrix().Data), 2*steps, false)
}
