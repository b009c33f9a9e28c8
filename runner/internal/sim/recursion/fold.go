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

// A mapShape is the shape of the maps for vec.Affine. They write width coordinates of x, and read the first inputs.
// The others are padding or the sums of an average, which no step reads.
type mapShape struct{ width, inputs int }

func newMapShape(spec Spec) mapShape {
	s, width := spec.System, 2
	if spec.Stops { // for vec.SquaredNorms
		width = vec.PathWidth(1)
	}
	for width < s.D {
		width *= 2
	}
	if width == vec.MaxMapWidth && s.Moving() <= width/2 { // vec.Affine can then accumulate the second half
		return mapShape{width, width / 2}
	}
	return mapShape{width, width}
}

// foldSizes returns how many runs there are of 1, 2, 4, … transitions, as far as their
// maps fit in foldBytes. It is empty if the steps cannot be folded.
func foldSizes(spec Spec) (sizes []int) {
	s, shape := spec.System, newMapShape(spec)
	stepIsOneMap := s.Update.Trace == nil && s.Schedule.Constant() && !spec.byEpisode()
	if !stepIsOneMap || s.D > vec.MaxMapWidth {
		return nil
	}
	deepest := job.MaxDepth
	if spec.Stops { // ‖θ‖ is looked at after every step
		deepest = 1
	}
	runsFrom := slices.Repeat([]int{1}, s.N) // by state
	for depth := 1; depth <= deepest; depth++ {
		longer, total := make([]int, s.N), 0
		for _, t := range s.Update.Transitions {
			longer[t.From] += runsFrom[t.To]
			total += runsFrom[t.To]
		}
		columns := 1 + shape.inputs
		if s.Update.Noisy() {
			columns += depth
		}
		const drawBytes = 16 // a run's entry in the table from which it is drawn
		if total > foldBytes/(drawBytes+8*shape.width*columns) {
			break
		}
		runsFrom = longer
		if isPowerOfTwo := depth == 1<<len(sizes); isPowerOfTwo {
			sizes = append(sizes, total)
		}
	}
	return sizes
}

// A fold lists every run of depth transitions, state by state.
type fold struct {
	depth, draws int // draws of reward noise in a run: depth or 0
	// The runs from state s are those from first[s] up to first[s+1]. Each has a last state and a probability.
	first, next []int
	weights     []float64
	chain       *vec.Chain
	// maps holds each run's affine map, column by column: for 1, for x, and for its draws.
	maps []float64
	// halves names each run's two halves in the fold before.
	halves [][2]int
	// places finds the halves in the control variate's table, counted from placesFrom.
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
	f.levels = []*fold{f.firstFold(spec.Alpha)}
	for last := f.levels[0]; last.depth < depth; {
		last = f.double(last)
		f.levels = append(f.levels, last)
	}
	for _, level := range f.levels {
		f.dropSumColumns(level)
		level.chain = vec.NewChain(level.first, level.weights, level.next)
	}
	f.locateHalves()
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
		inputs, draws := m[:(1+f.inputs)*f.width], m[(1+f.width)*f.width:]
		kept = append(append(kept, inputs...), draws...)
	}
	l.maps = kept
}

// firstFold returns the fold of depth 1, whose maps are x + α·(Σⱼ (cⱼ + σⱼz + vⱼ·x)·uⱼ + Common·x).
func (f *folds) firstFold(alpha float64) *fold {
	s := f.system
	u := f.system.Update
	w := f.width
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
	size, halfSize := f.mapSize(l), f.mapSize(half)
	l.maps = vec.Aligned(len(l.next) * size)
	for run, halves := range l.halves {
		first, second := half.maps[halves[0]*halfSize:][:halfSize], half.maps[halves[1]*halfSize:][:halfSize]
		compose(l.maps[run*size:][:size], first, second, f.width)
	}
	return l
}

// compose stores in dst the map of one run and then another. With first = c₁ + M₁x + N₁z₁, and second likewise, it is
//
//	(c₂ + M₂c₁) + M₂M₁x + M₂N₁z₁ + N₂z₂.
func compose(dst, first, second []float64, width int) {
	column := func(m []float64, j int) []float64 { return m[j*width:][:width] }
	copy(dst, column(second, 0))
	for at, value := range first {
		j, i := at/width, at%width
		floats.AddScaled(column(dst, j), value, column(second, 1+i))
	}
	copy(dst[len(first):], second[(1+width)*width:])
}

func (f *folds) layout() layout { return layout{chunks: 1, length: f.system.D, width: f.width} }

func (f *folds) linearize(s *Stepper, mean []float64) {
	f.control.evaluate(s.kernel, &s.foldValues, mean)
}

// advance takes as many steps as it can with the deepest fold, and the rest with shallower ones.
func (f *folds) advance(s *Stepper, p *Paths, steps int) {
	for _, l := range slices.Backward(f.levels) {
		if steps < l.depth {
			continue
		}
		s.affine = vec.AffineArgs{
			X:           p.x[0],
			Maps:        l.maps,
			Z:           s.draws.noise[:l.draws],
			Y:           p.updates[0],
			Pairs:       l.places,
			Accumulates: f.inputs < f.width,
		}
		if s.controlled {
			s.affine.Table = s.foldValues[l.placesFrom:]
		}
		s.draws.each(p, l.chain, l.depth, steps/l.depth, func() { s.kernel.Affine(&s.affine, &s.draws.picks[0]) })
		steps %= l.depth
	}
}
