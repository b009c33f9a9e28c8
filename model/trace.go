package model

import (
	"errors"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// The theory treats a trace as part of the chain's state. With y = (1, g, c), a transition is
//
//	y ← Tₑy,  x ← x + α·Hₑ[y]·x,  with Hₑ[y] linear in y,
//
// so F needs only m₁(s) = E[y; S = s], and Γ and C only m₂(s) = E[yyᵀ; S = s].
// These are the places in y.
const (
	constantAt = iota
	followOnAt
	carriedAt
)

// A traceLaw is the stationary law of a trace. A nil one stands for no trace, with y = (1).
type traceLaw struct {
	*Trace
	chain *Chain
	rows  *mat.Dense
	size  int // of y

	// survival holds, for g and for c, I − E[the share that survives a transition].
	survival [carriedAt + 1]*linalg.Solver
	first    *mat.Dense // row s is m₁(s)
	second   func() *mat.Dense
}

var errTraceGrows = errors.New("under the target policy the trace never decays, so it has no mean; lower lambda or the discount")

func newTraceLaw(c *Chain, u *Update) (*traceLaw, error) {
	l := &traceLaw{Trace: u.Trace, chain: c, rows: u.Rows, size: carriedAt}
	if l.Decay != nil {
		l.size += u.Width()
	}
	l.first = mat.NewDense(c.N, l.size, nil)
	l.first.SetCol(constantAt, c.Stationary)
	for place := followOnAt; place <= carriedAt; place++ {
		var converges bool
		l.survival[place], converges = discounted(c.N, c.transitions, func(e int) float64 { return l.share(place, e) })
		if !converges {
			return nil, errTraceGrows
		}
		l.solveEntries(l.first, l.survival[place], func(i int) bool { return min(i, carriedAt) == place })
	}
	l.second = sync.OnceValue(l.findSecond)
	return l, nil
}

// length returns that of y.
func (l *traceLaw) length() int {
	if l == nil {
		return 1
	}
	return l.size
}

// share returns the diagonal entry of Tₑ at a place in y.
func (l *traceLaw) share(place, e int) float64 {
	switch place {
	case constantAt:
		return 1
	case followOnAt:
		return l.FollowOnShare(e)
	}
	return l.CarriedShare(e)
}

// trace stores in z the trace of transition e, which is linear in y.
func (l *traceLaw) trace(z, y []float64, e int) []float64 {
	floats.ScaleTo(z, y[constantAt]+l.Emphasis*y[followOnAt], l.rows.RawRowView(int(l.Row[e])))
	if l.Decay != nil {
		floats.Add(z, y[carriedAt:])
	}
	floats.Scale(l.Ratio[e], z)
	return z
}

// advance overwrites y with Tₑy.
func (l *traceLaw) advance(y []float64, e int) {
	if l == nil {
		return
	}
	if l.Decay != nil {
		floats.AddScaled(y[carriedAt:], y[constantAt]+l.Emphasis*y[followOnAt], l.rows.RawRowView(int(l.Row[e])))
		floats.Scale(l.share(carriedAt, e), y[carriedAt:])
	}
	y[followOnAt] = l.share(followOnAt, e) * (y[followOnAt] + y[constantAt])
}

// stepMoments returns a table of m₁(s) or m₂(s), one step later.
func (l *traceLaw) stepMoments(c *Chain, moments *mat.Dense) *mat.Dense {
	_, width := moments.Dims()
	next, moved, size := mat.NewDense(c.N, width, nil), make([]float64, width), l.length()
	advanceRows := func(e int) {
		for y := range slices.Chunk(moved, size) {
			l.advance(y, e)
		}
	}
	for e, t := range c.transitions {
		copy(moved, moments.RawRowView(t.From))
		advanceRows(e)
		if width > size { // T·m₂·Tᵀ
			for i := range size {
				for j := range i {
					moved[i*size+j], moved[j*size+i] = moved[j*size+i], moved[i*size+j]
				}
			}
			advanceRows(e)
		}
		floats.AddScaled(next.RawRowView(t.To), t.Probability, moved)
	}
	return next
}

// solveEntries makes the chosen columns of a table of moments stationary. They are 0 so far. Tₑ is
// triangular, so they depend only on themselves, by the system given, and on columns that are done.
func (l *traceLaw) solveEntries(moments *mat.Dense, system *linalg.Solver, chosen func(i int) bool) {
	var columns []int
	for i := range moments.RawMatrix().Cols {
		if chosen(i) {
			columns = append(columns, i)
		}
	}
	if columns == nil {
		return
	}
	stepped, source := l.stepMoments(l.chain, moments), mat.NewDense(l.chain.N, len(columns), nil)
	source.Apply(func(state, j int, _ float64) float64 { return stepped.At(state, columns[j]) }, source)
	system.SolveTransposed(source)
	for j, i := range columns {
		moments.SetCol(i, mat.Col(nil, j, source))
	}
}

// findSecond returns the table of m₂(s), which must exist.
func (l *traceLaw) findSecond() *mat.Dense {
	second := mat.NewDense(l.chain.N, l.size*l.size, nil)
	for i := range l.size {
		second.SetCol(i, mat.Col(nil, i, l.first))
		second.SetCol(i*l.size, mat.Col(nil, i, l.first))
	}
	for _, pair := range [][2]int{{followOnAt, followOnAt}, {followOnAt, carriedAt}, {carriedAt, carriedAt}} {
		system, _ := l.recurrentSeries(func(e int) float64 { return l.share(pair[0], e) * l.share(pair[1], e) })
		l.solveEntries(second, system, func(at int) bool {
			i, j := min(at/l.size, carriedAt), min(at%l.size, carriedAt)
			return pair == [2]int{min(i, j), max(i, j)}
		})
	}
	return second
}

// recurrentSeries is discounted, on the recurrent states.
func (l *traceLaw) recurrentSeries(weight func(e int) float64) (*linalg.Solver, bool) {
	return discounted(l.chain.N, l.chain.transitions, func(e int) float64 {
		if l.chain.flow(e) == 0 {
			return 0
		}
		return weight(e)
	})
}

// TraceLifetime returns about how many steps the trace remembers, beyond the one that it is made in. It is 0 without a trace.
func (s *System) TraceLifetime() float64 {
	type key struct{}
	return Derived(s.Base, key{}, s.trace.lifetime)
}

func (l *traceLaw) lifetime() (steps float64) {
	if l == nil {
		return 0
	}
	for _, system := range l.survival[followOnAt:] {
		lives := linalg.Column(slices.Repeat([]float64{1}, l.chain.N))
		system.Solve(lives)
		steps = max(steps, l.chain.average(lives)[0]-1)
	}
	return steps
}

// meanUpdate returns the update without a trace in which y is its mean in each state. It has the same F.
func (l *traceLaw) meanUpdate(u *Update) *Update {
	if l == nil {
		return u
	}
	own, _ := u.Rows.Dims()
	rows := mat.NewDense(own+l.chain.N, u.Width(), nil) // and then E[c | s]
	rows.Copy(u.Rows)
	carried, emphasis := make([]int32, len(u.Transitions)), slices.Clone(l.Ratio)
	for e, t := range u.Transitions {
		carried[e] = int32(own + t.From)
		if y := l.first.RawRowView(t.From); y[constantAt] > 0 {
			emphasis[e] *= 1 + l.Emphasis*y[followOnAt]/y[constantAt]
			floats.ScaleTo(rows.RawRowView(own + t.From)[:l.size-carriedAt], 1/y[constantAt], y[carriedAt:])
		}
	}
	replace := func(parts []Part) (replaced []Part) {
		for _, p := range parts {
			if p.Row != nil {
				replaced = append(replaced, p)
				continue
			}
			replaced = append(replaced, Part{p.Block, l.Row, p.Scale, p.times(emphasis)}, Part{p.Block, carried, p.Scale, p.times(l.Ratio)})
		}
		return replaced
	}
	mean := &Update{Transitions: u.Transitions, Rows: rows, Blocks: u.Blocks, Common: u.Common, RewardNoise: u.RewardNoise}
	for _, t := range u.Terms {
		mean.Terms = append(mean.Terms, Term{t.Constant, t.Noise, replace(t.Read), replace(t.Write)})
	}
	return mean
}

// times returns the part's Weights times other ones.
func (p Part) times(weights []float64) []float64 {
	if p.Weights == nil {
		return weights
	}
	return floats.MulTo(make([]float64, len(weights)), weights, p.Weights)
}
