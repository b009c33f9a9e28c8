// Package update holds the one form to which every algorithm is brought: a step x ← x + αHₑ(1, x) that is affine in x,
// and is chosen by the transition e of a Markov chain. Package model gives its types to users under the same names.
//
// Begin with [Update] in update.go. reward.go has the law of the reward's noise, and affine.go reads a term's
// numbers for the theory.
package update

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
)

// An Update is one step of a linear recursion that a Markov chain drives. On transition e,
//
//	x ← x + α·(Σⱼ (cⱼ + σⱼz + vⱼ·x)·uⱼ + (Common ⊗ I)·x),
//
// where every term reads x as it was before the step, and z is the reward's noise.
// x is Blocks vectors as wide as Rows, of which θ is the first.
type Update struct {
	Transitions []markov.Transition // sorted by From
	Rows        *mat.Dense          // what u and v are made of: Φ for TD
	Blocks      int
	Terms       []Term
	Common      *mat.Dense  // Blocks×Blocks, or nil
	Trace       *Trace      // nil without one
	RewardNoise RewardNoise // the law of z
}

// A Term is (c + σz + v·x)·u, a map of rank one. Its slices run over the transitions,
// and may be shared with other terms and parts.
type Term struct {
	Constant, Noise []float64 // c and σ; nil stands for 0
	Read, Write     []Part    // their sums are v and u
}

// A Part is the vector Weight(e)·Rows[Row[e]], placed in one block of x.
type Part struct {
	Block   int
	Row     []int32 // nil stands for the trace z
	Scale   float64
	Weights []float64 // nil stands for 1
}

// A Trace is what an algorithm remembers of the past transitions: a vector c and a
// number g, which start at 0. On transition e, before the terms are applied,
//
//	z = Ratio[e]·(c + (1 + Emphasis·g)·Rows[Row[e]]),  c ← Decay[e]·z,  g ← FollowOn[e]·(g + 1).
//
// It moves by O(1) a step and never reads x, so it belongs to the noise.
type Trace struct {
	Row      []int32
	Ratio    []float64
	Decay    []float64 // nil if c stays 0
	FollowOn []float64 // nil if g stays 0
	Emphasis float64
}

// CarriedShare returns the share of c that survives transition e. Off policy it may be over 1.
func (t *Trace) CarriedShare(e int) float64 { return entry(t.Decay, e) * t.Ratio[e] }

// FollowOnShare returns the same for g.
func (t *Trace) FollowOnShare(e int) float64 { return entry(t.FollowOn, e) }

// LargestShare returns the larger of those two.
func (t *Trace) LargestShare(e int) float64 { return max(t.FollowOnShare(e), t.CarriedShare(e)) }

// Width returns the length of a block.
func (u *Update) Width() int { return u.Rows.RawMatrix().Cols }

// Dimension returns the length of x.
func (u *Update) Dimension() int { return u.Blocks * u.Width() }

// Block returns one block of x, in its own memory.
func (u *Update) Block(x []float64, block int) []float64 { return x[block*u.Width():][:u.Width()] }

// Noisy reports whether any term has reward noise.
func (u *Update) Noisy() bool {
	return slices.ContainsFunc(u.Terms, func(t Term) bool { return t.Noise != nil })
}

// Weight returns the part's multiple of its row on transition e.
func (p Part) Weight(e int) float64 {
	if p.Weights == nil {
		return p.Scale
	}
	return p.Scale * p.Weights[e]
}

// ConstantAt returns c on transition e.
func (t Term) ConstantAt(e int) float64 { return entry(t.Constant, e) }

// NoiseAt returns σ on transition e.
func (t Term) NoiseAt(e int) float64 { return entry(t.Noise, e) }

func entry(column []float64, e int) float64 {
	if column == nil {
		return 0
	}
	return column[e]
}

// AddParts adds scale times the sum of the parts on transition e to dst, which is as long as x.
// trace is z; if it is nil, the parts that use z are left out.
func (u *Update) AddParts(dst []float64, scale float64, parts []Part, e int, trace []float64) {
	for _, p := range parts {
		if row := u.row(p, e, trace); row != nil {
			floats.AddScaled(u.Block(dst, p.Block), scale*p.Weight(e), row)
		}
	}
}

// DotParts returns the product of x with the sum of the parts on transition e. trace is as for AddParts.
func (u *Update) DotParts(x []float64, parts []Part, e int, trace []float64) (total float64) {
	for _, p := range parts {
		if row := u.row(p, e, trace); row != nil {
			total += p.Weight(e) * floats.Dot(row, u.Block(x, p.Block))
		}
	}
	return total
}

func (u *Update) row(p Part, e int, trace []float64) []float64 {
	if p.Row == nil {
		return trace
	}
	return u.Rows.RawRowView(int(p.Row[e]))
}

// AddCommon adds scale·(Common ⊗ I)·x to dst.
func (u *Update) AddCommon(dst []float64, scale float64, x []float64) {
	if u.Common == nil {
		return
	}
	for to := range u.Blocks {
		for from, weight := range u.Common.RawRowView(to) {
			if weight != 0 {
				floats.AddScaled(u.Block(dst, to), scale*weight, u.Block(x, from))
			}
		}
	}
}

// A Memory is the value of a trace on one path.
type Memory struct {
	Carried  []float64 // c
	FollowOn float64   // g

	trace, before []float64 // scratch for Step
}

// NewMemory returns the memory before the first step.
func (u *Update) NewMemory() *Memory { return &Memory{Carried: make([]float64, u.Width())} }

// Step takes one step of x and of the memory m, on transition e with the reward noise z. It states
// the rule plainly and slowly; the simulator has faster ways to the same result.
func (u *Update) Step(x []float64, m *Memory, alpha float64, e int, z float64) {
	if m == nil { // which will do without a trace
		m = new(Memory)
	}
	var trace []float64
	if t := u.Trace; t != nil {
		m.trace = append(m.trace[:0], m.Carried...)
		trace = m.trace
		floats.AddScaled(trace, 1+t.Emphasis*m.FollowOn, u.Rows.RawRowView(int(t.Row[e])))
		floats.Scale(t.Ratio[e], trace)
		floats.ScaleTo(m.Carried, entry(t.Decay, e), trace)
		m.FollowOn = entry(t.FollowOn, e) * (m.FollowOn + 1)
	}
	m.before = append(m.before[:0], x...)
	before := m.before
	for _, t := range u.Terms {
		coefficient := t.ConstantAt(e) + t.NoiseAt(e)*z + u.DotParts(before, t.Read, e, trace)
		u.AddParts(x, alpha*coefficient, t.Write, e, trace)
	}
	u.AddCommon(x, alpha, before)
}

// SparseRow returns the entries of one of Rows that are not 0.
func (u *Update) SparseRow(row int) linalg.Sparse { return linalg.SparseOf(u.Rows.RawRowView(row)) }
