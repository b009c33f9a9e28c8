package sim

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A TD step is an affine map that depends only on the outcome. So one draw among
// all the runs of m outcomes from a state, and one product of their maps, take m
// steps with exactly TD's law.
const (
	maxDepth  = vec.MaxWeights
	foldBytes = 768 << 10 // the deepest table should stay in the second-level cache
)

// mapWidth returns the width of a path's vector for vec.Affine.
func mapWidth(d int) int {
	width := 2
	for width < d {
		width *= 2
	}
	return width
}

// foldDepth returns the largest power of two m whose runs fit in foldBytes, or 1.
func foldDepth(s *model.System) int {
	if s.D > vec.MaxMapWidth {
		return 1
	}
	width, noise := mapWidth(s.D), 0
	if hasRewardNoise(s) {
		noise = 1
	}
	best, runs := 1, slices.Repeat([]int{1}, s.N)
	for depth := 1; depth <= maxDepth; depth++ {
		longer, total := make([]int, s.N), 0
		for _, o := range s.Outcomes {
			longer[o.From] += runs[o.To]
			total += runs[o.To]
		}
		if total > foldBytes/(16+8*width*(1+width+noise*depth)) {
			break
		}
		if runs = longer; depth == 2*best {
			best = depth
		}
	}
	return best
}

// A fold lists every run of depth outcomes, state by state.
type fold struct {
	depth, draws int // draws of reward noise in a run: depth or 0
	first, next  []int
	weights      []float64
	chain        *vec.Chain
	// maps holds each run's columns for 1, e and its draws.
	maps []float64
	// halves names each run's two halves in the fold before. The control variate adds
	// up their updates, since a table of halves is small enough to remake for each
	// stretch. places finds them in that table, which starts at placesFrom.
	halves     [][2]int
	places     []vec.Pair
	placesFrom int
}

// folds is the updater for small chains. It has a fold for each power of two, so
// that any number of steps can be taken.
type folds struct {
	system  *model.System
	columns int // the width
	levels  []*fold
}

func newFolds(s *model.System, alpha float64, depth int) *folds {
	f := &folds{system: s, columns: mapWidth(s.D)}
	f.levels = []*fold{f.singleSteps(alpha)}
	for last := f.levels[0]; last.depth < depth; {
		last = f.double(last)
		f.levels = append(f.levels, last)
	}
	from := 0
	for i, l := range f.levels {
		half := f.levels[max(0, i-1)]
		size := (1 + half.draws) * f.columns
		l.chain, l.placesFrom = vec.NewChain(l.first, l.weights, l.next), from
		for _, halves := range l.halves { // within foldBytes, a table of halves has under 50,000 numbers
			l.places = append(l.places, vec.Pair{uint16(halves[0] * size), uint16(halves[1] * size)})
		}
		if i > 0 {
			from += (len(half.next) + 1) * size
		}
	}
	return f
}

func (f *folds) mapSize(l *fold) int { return (1 + f.columns + l.draws) * f.columns }

func (f *folds) singleSteps(alpha float64) *fold {
	s, w := f.system, f.columns
	l := &fold{depth: 1, first: s.First}
	if hasRewardNoise(s) {
		l.draws = 1
	}
	l.maps = vec.Aligned(len(s.Outcomes) * f.mapSize(l))
	for e, o := range s.Outcomes {
		l.weights, l.next = append(l.weights, o.Probability), append(l.next, o.To)
		l.halves = append(l.halves, [2]int{e, len(s.Outcomes)}) // the second half is empty
		delta := make([]float64, 1+w+l.draws)
		addErrorMap(delta[:1+s.D], s, e, alpha)
		if l.draws > 0 {
			delta[1+w] = alpha * o.RewardStd * rewardScale(s.Problem.Noise)
		}
		m := l.maps[e*f.mapSize(l):]
		for j, c := range delta {
			floats.ScaleTo(m[j*w:][:s.D], c, s.Features.RawRowView(o.From))
		}
		for i := range s.D {
			m[(1+i)*w+i]++
		}
	}
	return l
}

// double returns the runs that are two of half's in a row.
func (f *folds) double(half *fold) *fold {
	l := &fold{depth: 2 * half.depth, draws: 2 * half.draws, first: []int{0}}
	for state := range f.system.N {
		for a := half.first[state]; a < half.first[state+1]; a++ {
			for b := half.first[half.next[a]]; b < half.first[half.next[a]+1]; b++ {
				l.weights, l.next = append(l.weights, half.weights[a]*half.weights[b]), append(l.next, half.next[b])
				l.halves = append(l.halves, [2]int{a, b})
			}
		}
		l.first = append(l.first, len(l.next))
	}
	w, size, halfSize := f.columns, f.mapSize(l), f.mapSize(half)
	l.maps = vec.Aligned(len(l.next) * size)
	for run, halves := range l.halves {
		m, a, b := l.maps[run*size:][:size], half.maps[halves[0]*halfSize:][:halfSize], half.maps[halves[1]*halfSize:][:halfSize]
		copy(m, b[:w])
		for at, v := range a { // b's linear part acts on each column of a
			floats.AddScaled(m[at/w*w:][:w], v, b[(1+at%w)*w:][:w])
		}
		copy(m[halfSize:], b[(1+w)*w:])
	}
	return l
}

// controlMaps holds, for each fold that serves as halves, each run's Σδₑ(θ̄)φ(s) and
// its columns for the draws, and then an empty run.
func (f *folds) controlMaps() []float64 {
	s, span := f.system, f.columns*(f.system.D+1) // a column's coefficients
	size := (1 + f.levels[0].draws) * span
	runs := make([]float64, (len(s.Outcomes)+1)*size)
	for e, o := range s.Outcomes {
		for i, phi := range s.Features.RawRowView(o.From) {
			at := e*size + i*(s.D+1)
			addErrorMap(runs[at:][:s.D+1], s, e, phi)
			if size > span {
				runs[at+span] = phi * o.RewardStd * rewardScale(s.Problem.Noise)
			}
		}
	}
	all := runs
	for _, l := range f.levels[1:max(1, len(f.levels)-1)] {
		var longer []float64
		for _, halves := range l.halves {
			a, b := runs[halves[0]*size:][:size], runs[halves[1]*size:][:size]
			longer = append(append(longer, a...), b[span:]...)
			floats.Add(longer[len(longer)-(2*size-span):][:span], b[:span])
		}
		size = 2*size - span
		runs = append(longer, make([]float64, size)...) //nolint:gocritic // longer becomes runs
		all = append(all, runs...)
	}
	return all
}

func (f *folds) width() int { return f.columns }

func (f *folds) steps(w *walker, t *tile, n int) {
	for _, l := range slices.Backward(f.levels) {
		if n < l.depth {
			continue
		}
		w.affine = vec.AffineArgs{X: t.walk.e, Maps: l.maps, Z: w.noise[:l.draws], Y: t.walk.updates, Pairs: l.places}
		if w.aimed != nil {
			w.affine.Table = aimedValues(w)[l.placesFrom:]
		}
		w.rounds(t, l.chain, l.depth, n/l.depth, func() { w.kernel.Affine(&w.affine, &w.picks) })
		n %= l.depth
	}
}

func (f *folds) bytes() (size int) {
	for _, l := range f.levels {
		size += 8*len(l.maps) + l.chain.Bytes() + 36*len(l.next)
	}
	return size
}
