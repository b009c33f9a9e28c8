package recursion

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/vec"
)

type poissonKind int

const (
	storedPoisson poissonKind = iota
	fundamentalPoisson
	solvedPoisson
)

type poissonPrices struct{ solve, setUp float64 }

// mostStoredPoisson is the most numbers that W may take as a map of x̄, unless the fundamental matrix has more.
const mostStoredPoisson = 1 << 21

// choosePoisson returns the cheapest way to find W at x̄ that fits in memory.
func choosePoisson(s *model.System) (poissonKind, poissonPrices) {
	n, d := float64(s.N), float64(s.D)
	size := float64(newPoissonLayout(s).size) * (d + 1)
	solve := 5000 + cost.Stream*d*(n*n+8*float64(len(s.Update.Transitions)))
	kind, other := solvedPoisson, poissonPrices{solve: solve}
	if s.Update.Trace == nil {
		kind, other = fundamentalPoisson, poissonPrices{min(fundamentalCosts(s)), cost.Stream * n * n * n}
	}
	stored := poissonPrices{size * cost.LaneOp, (d + 1) * solve}
	if size*8 > foldBytes {
		stored.solve *= 2
	}
	foldable := s.D <= vec.MaxMapWidth // the folded engine has no products of rows for the fundamental way
	if foldable || size <= max(mostStoredPoisson, n*n) && stored.solve < other.solve {
		return storedPoisson, stored
	}
	return kind, other
}

// fundamentalCosts returns the prices of the two ways to form Z·g.
func fundamentalCosts(s *model.System) (sparse, dense float64) {
	u, n, d := s.Update, float64(s.N), float64(s.D)
	counts, written := entryCounts(u), 0.0
	type place struct{ state, block, row int }
	seen, means := map[place]bool{}, n*d*2*cost.Stream
	for _, term := range u.Terms {
		for _, part := range term.Write {
			for e, t := range u.Transitions {
				entries := float64(counts[part.Row[e]])
				means += 3*cost.Loop + cost.Gather*entries
				at := place{t.From, part.Block, int(part.Row[e])}
				if !seen[at] {
					seen[at], written = true, written+entries
				}
			}
		}
	}
	return means + n*written*cost.Gather + n*d*cost.Scalar, means + n*n*vec.Lanes*math.Ceil(d/vec.Lanes)*cost.LaneFMA
}
