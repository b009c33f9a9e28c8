package recursion

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// Without a trace or a schedule, a step is an affine map that depends only on the
// transition. So one draw among all the runs of m transitions from a state, and the
// product of their maps, take m steps with exactly the recursion's law.
//
// The deepest table has at most foldBytes, to stay in the second-level cache.
const foldBytes = 768 << 10

// A mapShape is the shape of the maps for vec.Affine. Its inputs are the first coordinates
// of x. The others are the sums of an average, which no step reads.
type mapShape struct{ width, inputs int }

func newMapShape(spec Spec) mapShape {
	s, width := spec.System, 2
	if spec.Stops { // for vec.SquaredNorms
		width = vec.PathWidth(1)
	}
	for width < s.D {
		width *= 2
	}
	if width == vec.MaxMapWidth && copies(s)*s.Base.D <= width/2 {
		return mapShape{width, width / 2}
	}
	return mapShape{width, width}
}

// foldSizes returns how many runs there are of 1, 2, 4, … transitions, as far as their
// maps fit in foldBytes. It is empty if the steps cannot be folded.
func foldSizes(spec Spec) (sizes []int) {
	s, shape, noise := spec.System, newMapShape(spec), 0
	if s.D > vec.MaxMapWidth || s.Update.Trace != nil || !s.Schedule.Constant() || spec.byEpisode() {
		return nil
	}
	if s.Update.Noisy() {
		noise = 1
	}
	deepest, runs := job.MaxDepth, slices.Repeat([]int{1}, s.N)
	if spec.Stops {
		deepest = 1
	}
	for depth := 1; depth <= deepest; depth++ {
		longer, total := make([]int, s.N), 0
		for _, t := range s.Update.Transitions {
			longer[t.From] += runs[t.To]
			total += runs[t.To]
		}
		if total > foldBytes/(16+8*shape.width*(1+shape.inputs+noise*depth)) {
			break
		}
		runs = longer
		if depth == 1<<len(sizes) {
			sizes = append(sizes, total)
		}
	}
	return sizes
}

// A fold lists every run of depth transitions, state by state.
type fold struct {
	depth, draws int // draws of reward noise in a run: depth or 0
	first, next  []int
	weights      []float64
	chain        *vec.Chain
	// maps holds each run's columns for 1, x and its draws.
	maps []float64
	// halves names each run's two halves in the fold before. The control variate adds
	// up their updates, since a table of halves is small enough to remake for each
	// stretch. places finds them in that table, which starts at placesFrom.
	halves     [][2]int
	places     []vec.Pair
	placesFrom int
}

// folds is the engine for small recursions. It has a fold for each power of two, so
// that any number of steps can be taken.
type folds struct {
	system *model.System
	mapShape
	levels  []*fold
	control linearTable // of controlMaps
}

func newFolds(spec Spec, depth int) *folds {
	f := &folds{system: spec.System, mapShape: newMapShape(spec)}
	f.levels = []*fold{f.singleSteps(spec.Alpha)}
	for last := f.levels[0]; last.depth < depth; {
		last = f.double(last)
		f.levels = append(f.levels, last)
	}
	from := 0
	for i, l := range f.levels {
		half := f.levels[max(0, i-1)]
		size := (1 + half.draws) * f.width
		f.dropSumColumns(l)
		l.chain, l.placesFrom = vec.NewChain(l.first, l.weights, l.next), from
		for _, halves := range l.halves { // within foldBytes, a table of halves has under 50,000 numbers
			l.places = append(l.places, vec.Pair{uint16(halves[0] * size), uint16(halves[1] * size)})
		}
		if i > 0 {
			from += (len(half.next) + 1) * size
		}
	}
	if spec.Controlled {
		f.control = newLinearTable(f.controlMaps(), f.system.D+1)
	}
	return f
}

func (f *folds) mapSize(l *fold) int { return (1 + f.width + l.draws) * f.width }

// dropSumColumns leaves a fold's maps with columns for the inputs only. The others were those of the identity.
func (f *folds) dropSumColumns(l *fold) {
	kept := l.maps[:0]
	for m := range slices.Chunk(l.maps, f.mapSize(l)) {
		kept = append(append(kept, m[:(1+f.inputs)*f.width]...), m[(1+f.width)*f.width:]...)
	}
	l.maps = kept
}

// singleSteps returns the fold of depth 1.
func (f *folds) singleSteps(alpha float64) *fold {
	s, u, w := f.system, f.system.Update, f.width
	l := &fold{depth: 1, first: s.First}
	if u.Noisy() {
		l.draws = 1
	}
	l.maps = vec.Aligned(len(u.Transitions) * f.mapSize(l))
	for e, t := range u.Transitions {
		l.weights, l.next = append(l.weights, t.Probability), append(l.next, t.To)
		l.halves = append(l.halves, [2]int{e, len(u.Transitions)}) // the second half is empty
		m := l.maps[e*f.mapSize(l):]
		for _, term := range u.Terms {
			coefficient := make([]float64, 1+w+l.draws) // of u, as a map of (1, x, z)
			addCoefficient(coefficient, alpha, u, term, e)
			if l.draws > 0 {
				coefficient[1+w] = alpha * term.NoiseAt(e) * noiseScale(s)
			}
			for j, c := range coefficient {
				u.AddParts(m[j*w:], c, term.Write, e, nil)
			}
		}
		for i := range s.D {
			unit := make([]float64, s.D)
			unit[i] = 1
			u.AddCommon(m[(1+i)*w:], alpha, unit)
			m[(1+i)*w+i]++
		}
	}
	return l
}

// addCoefficient adds scale times a term's c + v·x on transition e to dst, as a map of (1, x).
func addCoefficient(dst []float64, scale float64, u *model.Update, term model.Term, e int) {
	dst[0] += scale * term.ConstantAt(e)
	u.AddParts(dst[1:], scale, term.Read, e, nil)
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
	w, size, halfSize := f.width, f.mapSize(l), f.mapSize(half)
	l.maps = vec.Aligned(len(l.next) * size)
	for run, halves := range l.halves {
		m := l.maps[run*size:][:size]
		a, b := half.maps[halves[0]*halfSize:][:halfSize], half.maps[halves[1]*halfSize:][:halfSize]
		copy(m, b[:w])
		for at, v := range a { // b's linear part acts on each column of a
			floats.AddScaled(m[at/w*w:][:w], v, b[(1+at%w)*w:][:w])
		}
		copy(m[halfSize:], b[(1+w)*w:])
	}
	return l
}

// controlMaps holds, for each fold that serves as halves, each run's sum of its terms and
// its columns for the draws, and then an empty run. Each number is given as a map of x̄.
func (f *folds) controlMaps() []float64 {
	s, u := f.system, f.system.Update
	span := f.width * (s.D + 1) // a column's coefficients
	size := (1 + f.levels[0].draws) * span
	runs := make([]float64, (len(u.Transitions)+1)*size)
	for e := range u.Transitions {
		for _, term := range u.Terms {
			direction := make([]float64, s.D)
			u.AddParts(direction, 1, term.Write, e, nil)
			for i, weight := range direction {
				at := e*size + i*(s.D+1)
				addCoefficient(runs[at:], weight, u, term, e)
				if size > span {
					runs[at+span] += weight * term.NoiseAt(e) * noiseScale(s)
				}
			}
		}
	}
	all := runs
	for _, l := range f.levels[1:max(1, len(f.levels)-1)] {
		longerSize := 2*size - span
		longer := make([]float64, (len(l.halves)+1)*longerSize)
		for run, halves := range l.halves {
			both, a, b := longer[run*longerSize:], runs[halves[0]*size:][:size], runs[halves[1]*size:][:size]
			copy(both, a)
			floats.Add(both[:span], b[:span])
			copy(both[size:], b[span:])
		}
		runs, size = longer, longerSize
		all = append(all, runs...)
	}
	return all
}

func (f *folds) layout() layout { return layout{pieces: 1, length: f.system.D, width: f.width} }

func (f *folds) linearize(s *Stepper, mean []float64) {
	f.control.evaluate(s.kernel, &s.foldValues, mean)
}

func (f *folds) advance(s *Stepper, p *Paths, steps int) {
	for _, l := range slices.Backward(f.levels) {
		if steps < l.depth {
			continue
		}
		s.affine = vec.AffineArgs{
			X: p.x[0], Maps: l.maps, Z: s.draws.noise[:l.draws], Y: p.updates[0], Pairs: l.places, Accumulates: f.inputs < f.width,
		}
		if s.controlled {
			s.affine.Table = s.foldValues[l.placesFrom:]
		}
		s.draws.each(p, l.chain, l.depth, steps/l.depth, func() { s.kernel.Affine(&s.affine, &s.draws.picks[0]) })
		steps %= l.depth
	}
}
