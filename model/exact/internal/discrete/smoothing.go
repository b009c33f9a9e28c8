package discrete

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// On a large chain that mixes quickly, τ_corr steps of X ← PX + Y go most of the way to the solution of the Poisson
// equation X − PX = Y, for far less than solving it. That is called smoothing, as in multigrid. It serves wherever
// an outer iteration or a check follows.

// smoothingSteps returns how many steps stand in for a solve on a table of a width, or 0 if they would not halve its
// cost.
func (q *Equations) smoothingSteps(width float64) int {
	const fewestStates = 256
	if q.TraceDim > 0 || q.Counts.States < fewestStates {
		return 0
	}
	steps := math.Ceil(q.System.Mixing().Scale)
	if 2*q.smoothingCost(steps, width) > q.PoissonCost(0, width) {
		return 0
	}
	return int(steps)
}

func (q *Equations) smoothingCost(steps, width float64) float64 {
	return steps * linalg.StepCost(q.Counts.States, q.Counts.Successors, width)
}

// RoughPoissonCost is the cost of ImprovePoisson. RoughPoisson takes up to twice as much.
func (q *Equations) RoughPoissonCost(traceDegree int, width float64) float64 {
	if steps := q.smoothingSteps(width); steps > 0 {
		return q.smoothingCost(float64(steps), width)
	}
	return q.PoissonCost(traceDegree, width)
}

// ImprovePoisson sets dst to ZY, as SolvePoisson does, or to something nearer to that than the guess is.
func (t *TransitionOperator) ImprovePoisson(dst, y, guess []float64) {
	steps := 0
	if t.fundamental == nil {
		steps = t.equations.smoothingSteps(float64(len(y) / t.Sites()))
	}
	if steps == 0 {
		t.SolvePoisson(dst, y)
		return
	}
	copy(dst, guess)
	t.equations.smooth(dst, y, steps, true)
	t.RemoveSum(dst)
}

// RoughPoisson overwrites a table G over the states with about the centred W that solves W − PW = G − μᵀG.
func (q *Equations) RoughPoisson(table *mat.Dense) {
	_, width := table.Dims()
	steps := q.smoothingSteps(float64(width))
	if steps == 0 {
		q.OnAllStates(table, q.System.SolvePoisson)
		return
	}
	mean := make([]float64, width)
	for s, state := range q.States {
		linalg.AddScaled(mean, state.Weight, table.RawRowView(s))
	}
	for s := range q.States {
		floats.Sub(table.RawRowView(s), mean)
	}
	q.smooth(table.RawMatrix().Data, table.RawMatrix().Data, 2*steps, false)
}

// smooth takes steps X ← PX + Y, or with the transpose of P. For a periodic chain they would not converge, so it takes
// (I + P)/2 and Y/2, which have the same solution.
func (q *Equations) smooth(x, y []float64, steps int, transposed bool) {
	moving := 1.0
	if q.System.Mixing().Period > 1 {
		moving = 0.5
	}
	if q.lazyChains[transposed] == nil {
		q.lazyChains[transposed] = q.lazyChain(moving, transposed)
	}
	n, width := len(q.States), len(x)/len(q.States)
	source := floats.ScaleTo(make([]float64, len(y)), moving, y)
	q.lazyChains[transposed].Iterate(mat.NewDense(n, width, x), mat.NewDense(n, width, source), steps)
}

// lazyChain returns (1 − moving)·I + moving·P, or its transpose.
func (q *Equations) lazyChain(moving float64, transposed bool) *linalg.Compressed {
	rows := make([]linalg.Sparse, len(q.States))
	if moving < 1 {
		for s := range rows {
			rows[s] = linalg.Sparse{{Index: s, Value: 1 - moving}}
		}
	}
	for from, g := range q.AllGroups {
		for to, p := range rankone.Successors(g.Targets) {
			row, column := from, to
			if transposed {
				row, column = to, from
			}
			rows[row] = append(rows[row], linalg.Entry{Index: column, Value: moving * p})
		}
	}
	return linalg.Compress(rows)
}
