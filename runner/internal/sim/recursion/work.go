package recursion

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost/fixed"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// The choices within an engine are made here, by fixed weights and not by prices, since a job does not record them.

// The work of one product with a row, or of adding one, for a path.
func denseRowWork(width int) float64 {
	const perCoordinate = 1.5 * 0.05
	return 0.3 + perCoordinate*float64(vec.PathWidth(width))
}

func sparseRowWork(entries int) float64 { return 0.3 + fixed.Scalar*float64(entries) }

// The work of a row's product with x̄.
func denseProductWork(width int) float64    { return 2 * fixed.LaneFMA * float64(width) }
func sparseProductWork(entries int) float64 { return fixed.Loop + fixed.Gather*float64(entries) }

type poissonKind int

const (
	storedSolve poissonKind = iota
	fundamentalSolve
	directSolve
)

type poissonWork struct{ solve, setUp float64 }

// mostStoredPoisson is the most numbers that W may take as a map of x̄, unless the fundamental matrix has more.
const mostStoredPoisson = 1 << 21

// choosePoisson returns the quickest way to find W at x̄ that fits in memory.
func choosePoisson(s *model.System) (poissonKind, poissonWork) {
	n, d := float64(s.N), float64(s.D)
	oneSolve := 5000 + fixed.Stream*d*(n*n+8*float64(len(s.Update.Transitions)))
	kind, unstored := directSolve, poissonWork{solve: oneSolve}
	if s.Update.Trace == nil {
		kind = fundamentalSolve
		unstored = poissonWork{solve: min(fundamentalWork(s)), setUp: fixed.Stream * n * n * n}
	}

	size := float64(newPoissonLayout(s).size) * (d + 1)
	stored := poissonWork{solve: size * fixed.LaneOp, setUp: (d + 1) * oneSolve}
	if size*8 > foldBytes { // it leaves the second-level cache
		stored.solve *= 2
	}
	foldable := s.D <= vec.MaxMapWidth // the folded engine has no products of rows for the fundamental way
	storingPays := size <= max(mostStoredPoisson, n*n) && stored.solve < unstored.solve
	if foldable || storingPays {
		return storedSolve, stored
	}
	return kind, unstored
}

// fundamentalWork returns the work of the two ways to form Wx̄ from the fundamental matrix.
func fundamentalWork(s *model.System) (sparse, dense float64) {
	u := s.Update
	n := float64(s.N)
	d := float64(s.D)
	counts, written := lanes.RowEntries(u.Rows), 0.0
	type place struct{ state, block, row int }
	seen, means := map[place]bool{}, n*d*2*fixed.Stream
	for _, term := range u.Terms {
		for _, part := range term.Write {
			for e, t := range u.Transitions {
				entries := float64(counts[part.Row[e]])
				means += 3*fixed.Loop + fixed.Gather*entries
				at := place{t.From, part.Block, int(part.Row[e])}
				if !seen[at] {
					seen[at], written = true, written+entries
				}
			}
		}
	}
	sparse = means + n*written*fixed.Gather + n*d*fixed.Scalar
	dense = means + n*n*vec.Lanes*math.Ceil(d/vec.Lanes)*fixed.LaneFMA
	return sparse, dense
}
