package exact

import (
	"cmp"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// A frame is a system in the states and coordinates that a computation needs.
type frame struct {
	system *model.System
	dim    int
	basis  *mat.Dense // e = basis·z; nil if the coordinates are the system's
	states []state
	// slopes fills in each branch's slope. Cost estimates do without them.
	slopes func()
	tally  tally
	noises map[*model.Noise]noiseMap
}

type state struct {
	number   int     // in the system
	weight   float64 // μ
	features sparse
	branches []branch
}

// A branch is the outcomes of a state that update θ in the same way, by
// α·(residual + slope·e + std·z)·φ(s), and so differ only in where they lead.
type branch struct {
	probability   float64
	residual, std float64
	discount      float64
	slope         sparse // γφ(s′) − φ(s)
	targets       []target
}

// A target is the states first … first+count−1, each reached with one probability.
type target struct {
	first, count int
	probability  float64
}

// shortestRun is the least count above 1: a shorter run is cheaper state by state.
const shortestRun = 6

// A tally counts what costs depend on.
type tally struct {
	states, branches, deposits, outcomes float64
	features, slopes                     float64 // mean nonzero entries
}

// wholeFrame keeps every state and coordinate.
func wholeFrame(s *model.System) *frame { return newFrame(s, nil, func(int) bool { return true }) }

// recurrentFrame keeps the recurrent states and the span of their features,
// which is where a process lives that starts at θ* with S₀ stationary.
func recurrentFrame(s *model.System) *frame {
	basis := s.Basis
	if s.Rank == s.D {
		basis = nil
	}
	return newFrame(s, basis, func(state int) bool { return s.Stationary[state] > 0 })
}

func newFrame(s *model.System, basis *mat.Dense, keep func(state int) bool) *frame {
	f := &frame{system: s, dim: s.D, basis: basis, noises: map[*model.Noise]noiseMap{}}
	features := s.Features
	if basis != nil {
		f.dim, features = s.Rank, product(features, basis)
	}
	place := make([]int, s.N)
	for number := range s.N {
		if place[number] = len(f.states); keep(number) {
			f.states = append(f.states, state{number: number, weight: s.Stationary[number], features: sparseOf(features.RawRowView(number))})
		}
	}
	for i := range f.states {
		f.states[i].branches = f.findBranches(f.states[i].number, place)
	}
	f.slopes = sync.OnceFunc(f.findSlopes)
	f.count()
	return f
}

func (f *frame) findBranches(from int, place []int) []branch {
	s := f.system
	order := make([]int, 0, s.First[from+1]-s.First[from])
	for e := s.First[from]; e < s.First[from+1]; e++ {
		order = append(order, e)
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(s.Outcomes[a].Discount, s.Outcomes[b].Discount), s.Outcomes[a].To-s.Outcomes[b].To)
	})
	var branches []branch
	var b *branch
	for _, e := range order {
		o := &s.Outcomes[e]
		to := place[o.To]
		if b == nil || b.residual != s.Residual[e] || b.std != o.RewardStd || b.discount != o.Discount ||
			(o.Discount != 0 && !slices.Equal(f.states[to].features, f.states[b.targets[0].first].features)) {
			branches = append(branches, branch{residual: s.Residual[e], std: o.RewardStd, discount: o.Discount})
			b = &branches[len(branches)-1]
		}
		b.add(to, o.Probability)
	}
	for i := range branches {
		branches[i].splitShortRuns()
	}
	return branches
}

func (b *branch) add(to int, probability float64) {
	b.probability += probability
	if n := len(b.targets); n > 0 {
		switch last := &b.targets[n-1]; {
		case last.first == to && last.count == 1:
			last.probability += probability
			return
		case last.first+last.count == to && last.probability == probability:
			last.count++
			return
		}
	}
	b.targets = append(b.targets, target{to, 1, probability})
}

func (b *branch) splitShortRuns() {
	for i, t := range b.targets {
		if t.count < shortestRun {
			b.targets[i].count = 1
			for to := t.first + 1; to < t.first+t.count; to++ {
				b.targets = append(b.targets, target{to, 1, t.probability})
			}
		}
	}
}

// successors yields each state that the branch leads to, with its probability.
func (b *branch) successors(yield func(to int, probability float64) bool) {
	for _, t := range b.targets {
		for to := t.first; to < t.first+t.count; to++ {
			if !yield(to, t.probability) {
				return
			}
		}
	}
}

func (f *frame) findSlopes() {
	dense := make([]float64, f.dim)
	for _, st := range f.states {
		for i := range st.branches {
			b := &st.branches[i]
			clear(dense)
			f.states[b.targets[0].first].features.addTo(dense, b.discount)
			st.features.addTo(dense, -1)
			b.slope = sparseOf(dense)
		}
	}
}

// meanError returns a state's mean TD error as the coefficients of x = (1, e).
func (f *frame) meanError(st state) []float64 {
	f.slopes()
	mean := make([]float64, 1+f.dim)
	for _, b := range st.branches {
		mean[0] += b.probability * b.residual
		b.slope.addTo(mean[1:], b.probability)
	}
	return mean
}

func (f *frame) count() {
	t := tally{states: float64(len(f.states))}
	for _, st := range f.states {
		t.features += float64(len(st.features))
		for _, b := range st.branches {
			t.branches++
			t.slopes += float64(min(f.dim, len(st.features)+len(f.states[b.targets[0].first].features)))
			for _, to := range b.targets {
				t.deposits += float64(min(to.count, 2))
				t.outcomes += float64(to.count)
			}
		}
	}
	t.features, t.slopes = t.features/t.states, t.slopes/t.branches
	f.tally = t
}

// affine returns a map from x = (1, e) to a change of e, in the frame's coordinates.
func (f *frame) affine(m mat.Matrix) *mat.Dense {
	if f.basis == nil {
		return mat.DenseCopyOf(m)
	}
	lift := mat.NewDense(f.system.D+1, f.dim+1, nil)
	lift.Set(0, 0, 1)
	lift.Slice(1, f.system.D+1, 1, f.dim+1).(*mat.Dense).Copy(f.basis)
	return product(f.basis.T(), product(m, lift))
}

// reduce returns a D×D matrix in the frame's coordinates.
func (f *frame) reduce(m mat.Matrix) mat.Matrix {
	if f.basis == nil {
		return m
	}
	return product(f.basis.T(), product(m, f.basis))
}

// expand is the inverse of reduce, for a symmetric matrix.
func (f *frame) expand(m *mat.SymDense) *mat.SymDense {
	if f.basis == nil {
		return m
	}
	return mat.NewSymDense(f.system.D, product(f.basis, product(m, f.basis.T())).RawMatrix().Data)
}

// lyapunov solves AX + XAᵀ = Q in the frame's coordinates.
func (f *frame) lyapunov(q *mat.SymDense) mat.Matrix {
	return f.reduce(f.system.Lyapunov(f.expand(q)))
}

// fundamental returns the system's fundamental matrix on the frame's states.
func (f *frame) fundamental() *mat.Dense {
	z, n := f.system.Fundamental(), len(f.states)
	if n == f.system.N {
		return z
	}
	kept := mat.NewDense(n, n, nil)
	kept.Apply(func(i, j int, _ float64) float64 { return z.At(f.states[i].number, f.states[j].number) }, kept)
	return kept
}

func product(a, b mat.Matrix) *mat.Dense {
	var m mat.Dense
	m.Mul(a, b)
	return &m
}

// addScaled adds c·x to dst. A short vector is not worth a call to assembly.
func addScaled(dst []float64, c float64, x []float64) {
	if len(x) > 12 {
		floats.AddScaled(dst[:len(x)], c, x)
		return
	}
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] += float64(c * v)
	}
}
