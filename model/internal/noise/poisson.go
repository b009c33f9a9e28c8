package noise

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/internal/trace"
	"github.com/tdsde/tdsde/model/internal/update"
)

// Poisson returns the N×D table W(s)x at x = (1, e), where W is the centred solution
// of W − PW = Ḡ. With a trace that is the part of W(s, y)x at g = 0 and c = 0.
func (f *Fluctuations) Poisson(e []float64) *mat.Dense { return f.sums.poisson(onePoint(e)) }

// PoissonMaps returns that W itself: row s holds the D×(D+1) matrix W(s), row by row.
func (f *Fluctuations) PoissonMaps() *mat.Dense { return f.poissonMaps() }

// A TracePoisson is the solution, at one x = (1, e), of the Poisson equation on the chain of (s, y):
//
//	W(s, y) = E[Hₑ[y] − F + W(s′, Tₑy) | s].
//
// It is linear in y = (1, g, c), and c enters only where a term writes along the trace or reads through it:
//
//	W(s, y)x = Constant(s) + g·FollowOn(s) + Σ_b [Gain(s, b)·(c in block b) + (c·e_b)·Response[b](s)],
//
// where e_b is block b of e. Every table is affine in e, and Response does not depend on it.
type TracePoisson struct {
	Constant, FollowOn *mat.Dense   // N×D; FollowOn is nil without g
	Gain               *mat.Dense   // N×Blocks; nil without c
	Response           []*mat.Dense // N×D, by block; nil for a block that no term reads through c

	f            *Fluctuations
	e            []float64
	coefficients [][]float64 // of each term on each transition, but for what it reads through the trace
	mean         []float64   // Fx, without Common
}

// TracePoisson solves the Poisson equation at x = (1, e). It also serves without a trace.
func (f *Fluctuations) TracePoisson(e []float64) *TracePoisson {
	return f.solvePoisson(numeric.Homogeneous(e))
}

// solvePoisson equates the coefficients of c, then of g, and then of 1. Tₑ is triangular,
// so each of those equations holds only its own tables and those that are already known.
func (f *Fluctuations) solvePoisson(x []float64) *TracePoisson {
	u, law := f.update, f.trace
	w := &TracePoisson{
		Response:     make([]*mat.Dense, u.Blocks),
		f:            f,
		e:            x[1:],
		coefficients: update.Coefficients(u, x),
	}
	if law != nil && law.Decay != nil {
		w.solveCarried()
	}
	if law != nil && law.FollowOn != nil {
		w.FollowOn = w.rightSide(trace.FollowOnAt)
		law.Survival[trace.FollowOnAt].Solve(w.FollowOn)
	}

	constant := w.rightSide(trace.ConstantAt)
	w.mean = markov.Mean(constant, f.chain.Stationary) // under μ, Constant drops out of its equation and leaves Fx
	f.chain.SolvePoisson(constant)
	if law != nil { // Constant must also cancel the mean of the parts in g and c
		offset := make([]float64, f.d)
		for state := range f.n {
			w.addValue(offset, 1, state, law.First.RawRowView(state))
		}
		for state := range f.n {
			floats.Sub(constant.RawRowView(state), offset)
		}
	}
	w.Constant = constant
	return w
}

// solveCarried finds Gain and Response. Each is what one step does with c, given the state, summed over
// the steps for which c survives.
func (w *TracePoisson) solveCarried() {
	u, law := w.f.update, w.f.trace
	w.Gain = mat.NewDense(w.f.n, u.Blocks, nil)
	for j, term := range u.Terms {
		for e, t := range u.Transitions {
			weight := t.Probability * law.Ratio[e] // z holds Ratio·c
			for _, p := range term.Write {
				if p.Row == nil {
					w.Gain.RawRowView(t.From)[p.Block] += weight * p.Weight(e) * w.coefficients[j][e]
				}
			}
			for _, p := range term.Read {
				if p.Row != nil {
					continue
				}
				if w.Response[p.Block] == nil {
					w.Response[p.Block] = mat.NewDense(w.f.n, u.Dimension(), nil)
				}
				u.AddParts(w.Response[p.Block].RawRowView(t.From), weight*p.Weight(e), term.Write, e, nil)
			}
		}
	}
	survival := law.Survival[trace.CarriedAt]
	survival.Solve(w.Gain)
	for _, response := range w.Response {
		if response != nil {
			survival.Solve(response)
		}
	}
}

// rightSide returns the table E[(Hₑ[y] + W(s′, Tₑy))x | s] for the unit vector y at a place,
// with the tables of W that are known so far.
func (w *TracePoisson) rightSide(place int) *mat.Dense {
	u, law := w.f.update, w.f.trace
	table := mat.NewDense(w.f.n, u.Dimension(), nil)
	y, z := make([]float64, law.Len()), make([]float64, u.Width())
	for e, t := range u.Transitions {
		clear(y)
		y[place] = 1
		row := table.RawRowView(t.From)
		w.addStep(row, t.Probability, e, y[trace.ConstantAt], law.Value(z, y, e))
		law.Advance(y, e)
		w.addValue(row, t.Probability, t.To, y)
	}
	return table
}

// addStep adds weight·Hₑ[y]x to dst, without Common. It is given y's first entry, and its trace z. A term uses
// the trace on one side at most, and what does not use it is multiplied by that first entry.
func (w *TracePoisson) addStep(dst []float64, weight float64, e int, first float64, z []float64) {
	u := w.f.update
	for j, t := range u.Terms {
		coefficient := w.coefficients[j][e]
		throughTrace := 0.0
		for _, p := range t.Read {
			if p.Row == nil {
				throughTrace += p.Weight(e) * floats.Dot(z, u.Block(w.e, p.Block))
			}
		}
		addDirection(dst, u, t, e, weight*(first*coefficient+throughTrace), weight*coefficient, z)
	}
}

// addDirection adds a term's direction to dst, with one scale for its rows and another for the trace z.
func addDirection(dst []float64, u *update.Update, t update.Term, e int, ofRows, ofTrace float64, z []float64) {
	for i, p := range t.Write {
		scale := ofRows
		if p.Row == nil {
			scale = ofTrace
		}
		if scale != 0 {
			u.AddParts(dst, scale, t.Write[i:i+1], e, z)
		}
	}
}

// addValue adds weight·W(state, y)x to dst. A table that is nil counts as 0.
func (w *TracePoisson) addValue(dst []float64, weight float64, state int, y []float64) {
	if w.Constant != nil && y[trace.ConstantAt] != 0 {
		floats.AddScaled(dst, weight*y[trace.ConstantAt], w.Constant.RawRowView(state))
	}
	if w.FollowOn != nil {
		floats.AddScaled(dst, weight*y[trace.FollowOnAt], w.FollowOn.RawRowView(state))
	}
	if w.Gain == nil {
		return
	}
	u, c := w.f.update, y[trace.CarriedAt:]
	for b, gain := range w.Gain.RawRowView(state) {
		floats.AddScaled(u.Block(dst, b), weight*gain, c)
		if response := w.Response[b]; response != nil {
			floats.AddScaled(dst, weight*floats.Dot(c, u.Block(w.e, b)), response.RawRowView(state))
		}
	}
}
