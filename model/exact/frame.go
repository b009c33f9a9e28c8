package exact

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A frame is a system's update in the states and coordinates that a computation needs.
type frame struct {
	system *model.System
	dim    int
	basis  *mat.Dense // e = basis·z; nil if the coordinates are the system's
	states []state
	// traceDim is the length of y, the part of a trace that is carried to the next step.
	traceDim int
	// findTerms fills in the reads and writes. Cost estimates do without them.
	findTerms func()
	tally     tally
	noises    map[*model.Noise]noiseMap
	mixers    map[int]*mixer              // by the degree of the trace
	smoothers map[bool]*linalg.Compressed // P, or with true its transpose
}

type state struct {
	number int     // in the system
	weight float64 // μ
	groups []group
}

// A group is the transitions of a state whose terms write along the same vectors,
// and which move the trace alike. With TD(0) a state has one.
type group struct {
	probability float64
	writes      []write     // by term
	nextTrace   []affineRow // y after the step, as a function of y before it
	branches    []branch
	targets     []target // of all the branches together
}

// A branch is the transitions of a group whose terms also read alike, and so differ only in where they lead.
type branch struct {
	probability float64
	transition  int    // the first of them
	reads       []read // by term
	targets     []target
}

// noTransition marks the branch of a state in which paths only wait.
const noTransition = -1

// A read is the factor c + σz + v·e of a term. At most one term of a branch has a σ.
type read struct {
	affineRow
	std    float64
	traced []affineRow // what each coordinate of y adds, per unit; nil if nothing
}

// A write is the vector u of a term.
type write struct {
	vector linalg.Sparse
	traced []linalg.Sparse // as in a read
	sum    bool            // it feeds an average, and so keeps the first stepsize under a schedule
}

// A target is the states first … first+count−1, each reached with one probability.
type target struct {
	first, count int
	probability  float64
}

// A tally counts what costs depend on.
type tally struct {
	states, groups, branches, outcomes float64
	deposits                           float64 // the rows that the branches add to
	traceEntries                       float64 // the mean nonzero coefficients in a group's nextTrace
	hasRuns                            bool
	carries                            float64 // the deposits of the groups
	terms                              float64 // of a branch
	writes, slopes                     float64 // the mean nonzero entries of u and v, summed over the terms
}

// frameKey names the frames that are kept with a system.
type frameKey struct{ recurrent bool }

// wholeFrame keeps every state and coordinate.
func wholeFrame(s *model.System) *frame {
	return model.Derived(s, frameKey{}, func() *frame {
		var waiting []int
		if s.ByEpisode {
			waiting = waitingStates(s)
		}
		return newFrame(s, nil, func(int) bool { return true }, waiting)
	}).private()
}

// recurrentFrame keeps the recurrent states and the span of their updates, which is where
// the last iterate lives if it starts at θ* with S₀ stationary.
func recurrentFrame(s *model.System) *frame {
	s = s.Base
	basis := s.Basis
	if s.Rank == s.D {
		basis = nil
	}
	if basis == nil && !s.ByEpisode && !slices.Contains(s.Stationary, 0) {
		return wholeFrame(s)
	}
	return model.Derived(s, frameKey{recurrent: true}, func() *frame {
		return newFrame(s, basis, func(state int) bool { return s.Stationary[state] > 0 }, nil)
	}).private()
}

// private returns a copy for one goroutine. It shares the states, which do not change once their terms are found.
func (f *frame) private() *frame {
	own := *f
	own.noises, own.mixers, own.smoothers = map[*model.Noise]noiseMap{}, map[int]*mixer{}, map[bool]*linalg.Compressed{}
	return &own
}

func newFrame(s *model.System, basis *mat.Dense, keep func(state int) bool, waiting []int) *frame {
	f := &frame{system: s, dim: s.D, basis: basis}
	if basis != nil {
		f.dim = s.Rank
	}
	place := make([]int, s.N)
	for number := range s.N {
		place[number] = len(f.states)
		if keep(number) {
			f.states = append(f.states, state{number: number, weight: s.Stationary[number]})
		}
	}
	terms := newTermBuilder(f)
	f.traceDim = terms.traceDim()
	f.findGroups(func(t model.Transition) int {
		if i, ok := slices.BinarySearch(waiting, t.To); ok && t.Ends {
			return s.N + i
		}
		return place[t.To]
	})
	f.findTally(terms)
	f.addWaitingStates(waiting)
	f.findTerms = sync.OnceFunc(terms.fill)
	return f
}

// allGroups yields each group with the place of its state.
func (f *frame) allGroups(yield func(state int, g *group) bool) {
	for s, st := range f.states {
		for i := range st.groups {
			if !yield(s, &st.groups[i]) {
				return
			}
		}
	}
}

func (f *frame) findTally(terms *termBuilder) {
	t := tally{states: float64(len(f.states)), terms: float64(terms.count())}
	for _, g := range f.allGroups {
		t.groups++
		for _, row := range terms.nextTrace(g.branches[0].transition) {
			t.traceEntries += float64(len(row.slope))
			if row.constant != 0 {
				t.traceEntries++
			}
		}
		t.writes += terms.writeEntries(g.branches[0].transition)
		for _, to := range g.targets {
			t.carries += float64(min(to.count, 2))
			t.hasRuns = t.hasRuns || to.count > 1
		}
		for _, b := range g.branches {
			t.branches++
			t.slopes += terms.readEntries(b.transition)
			for _, to := range b.targets {
				t.deposits += float64(min(to.count, 2))
				t.outcomes += float64(to.count)
				t.hasRuns = t.hasRuns || to.count > 1
			}
		}
	}
	t.writes, t.slopes = t.writes/t.groups, t.slopes/t.branches
	t.traceEntries /= t.groups
	f.tally = t
}

// meanRead returns Σ pₑ(c + v·e) for one term of a group, as the coefficients of x = (1, e).
func (f *frame) meanRead(g *group, term int) []float64 {
	mean := make([]float64, 1+f.dim)
	for _, b := range g.branches {
		b.reads[term].addTo(mean, b.probability)
	}
	return mean
}

// affine returns a map from x = (1, e) to a change of e, in the frame's coordinates.
func (f *frame) affine(m mat.Matrix) *mat.Dense {
	if f.basis == nil {
		return mat.DenseCopyOf(m)
	}
	lift := mat.NewDense(f.system.D+1, f.dim+1, nil)
	lift.Set(0, 0, 1)
	lift.Slice(1, f.system.D+1, 1, f.dim+1).(*mat.Dense).Copy(f.basis)
	return linalg.Product(f.basis.T(), linalg.Product(m, lift))
}

// affineRows returns the rows for e of a matrix that acts on x = (1, e).
func (f *frame) affineRows(m *mat.Dense) []affineRow {
	lower := f.affine(m.Slice(1, f.system.D+1, 0, f.system.D+1))
	rows := make([]affineRow, f.dim)
	for i := range rows {
		rows[i] = affineRowOf(lower.RawRowView(i))
	}
	return rows
}

// reduce returns a D×D matrix in the frame's coordinates.
func (f *frame) reduce(m mat.Matrix) mat.Matrix {
	if f.basis == nil {
		return m
	}
	return linalg.Product(f.basis.T(), linalg.Product(m, f.basis))
}

// expand is the inverse of reduce, for a symmetric matrix.
func (f *frame) expand(m *mat.SymDense) *mat.SymDense {
	if f.basis == nil {
		return m
	}
	return mat.NewSymDense(f.system.D, linalg.Product(f.basis, linalg.Product(m, f.basis.T())).RawMatrix().Data)
}

// lyapunov solves AX + XAᵀ = Q in the frame's coordinates.
func (f *frame) lyapunov(q *mat.SymDense) mat.Matrix {
	return f.reduce(f.system.Lyapunov(f.expand(q)))
}

// onAllStates overwrites a table over the frame's states, by a function that overwrites one over the system's.
func (f *frame) onAllStates(table *mat.Dense, solve func(*mat.Dense) *mat.Dense) {
	n, width := table.Dims()
	if n == f.system.N {
		solve(table)
		return
	}
	all := mat.NewDense(f.system.N, width, nil)
	for s, st := range f.states {
		all.SetRow(st.number, table.RawRowView(s))
	}
	solve(all)
	for s, st := range f.states {
		table.SetRow(s, all.RawRowView(st.number))
	}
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

// firstSum returns the first coordinate of an average's sum S, or one past all if there is none.
func (f *frame) firstSum() int { return f.system.Moving() }
