package model

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// Poisson returns the N×D table W(s)x at x = (1, e), where W is the centred solution
// of W − PW = Ḡ. With a trace that is the part of W(s, y)x at g = 0 and c = 0.
func (s *System) Poisson(e []float64) *mat.Dense { return s.sums.poisson(onePoint(e)) }

// PoissonMaps returns that W itself: row s holds the D×(D+1) matrix W(s), row by row.
func (s *System) PoissonMaps() *mat.Dense { return s.poissonMaps() }

// A TracePoisson is the solution of the Poisson equation on the chain of (s, y), at one x = (1, e):
//
//	W(s, y)x = Constant(s) + g·FollowOn(s) + Σ_b [Gain(s, b)·(c in block b) + (c·e_b)·Response[b](s)],
//
// where e_b is block b of e. Every table is affine in e, and Response does not depend on it.
type TracePoisson struct {
	Constant, FollowOn *mat.Dense   // N×D; FollowOn is nil without g
	Gain               *mat.Dense   // N×Blocks; nil without c
	Response           []*mat.Dense // N×D, by block; nil for a block that no term reads through c

	update       *Update
	x            []float64
	coefficients [][]float64
	mean         []float64 // Fx without Common
}

// TracePoisson solves the Poisson equation at x = (1, e). It also serves without a trace.
func (s *System) TracePoisson(e []float64) *TracePoisson { return s.solveTracePoisson(homogeneous(e)) }

// solveTracePoisson works up from c to g to the constant, since each feeds only those before it in y.
func (s *System) solveTracePoisson(x []float64) *TracePoisson {
	u, l := s.Update, s.trace
	w := &TracePoisson{update: u, x: x, coefficients: u.coefficients(x), Response: make([]*mat.Dense, u.Blocks)}
	if l != nil && l.Decay != nil {
		w.solveCarried(l)
	}
	if l != nil && l.FollowOn != nil {
		followOn := w.meanEffect(s, followOnAt)
		l.survival[followOnAt].Solve(followOn)
		w.FollowOn = followOn
	}
	constant := w.meanEffect(s, constantAt)
	w.mean = s.average(constant) // μᵀ of the equation at y = (1, 0, 0), where W drops out
	s.SolvePoisson(constant)
	if l != nil {
		offset := make([]float64, s.D)
		for state := range s.N {
			w.addTo(offset, 1, state, l.first.RawRowView(state))
		}
		subtractFromRows(constant, offset)
	}
	w.Constant = constant
	return w
}

func (w *TracePoisson) solveCarried(l *traceLaw) {
	u := w.update
	w.Gain = mat.NewDense(l.chain.N, u.Blocks, nil)
	for j, term := range u.Terms {
		for e, t := range u.Transitions {
			weight := t.Probability * l.Ratio[e]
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
					w.Response[p.Block] = mat.NewDense(l.chain.N, u.Dimension(), nil)
				}
				u.AddParts(w.Response[p.Block].RawRowView(t.From), weight*p.Weight(e), term.Write, e, nil)
			}
		}
	}
	for _, table := range append([]*mat.Dense{w.Gain}, w.Response...) {
		if table != nil {
			l.survival[carriedAt].Solve(table)
		}
	}
}

// meanEffect returns the table E[(Hₑ[y] + W(s′, Tₑy))x | s] for the unit vector y at a place,
// with as much of W as is known.
func (w *TracePoisson) meanEffect(s *System, place int) *mat.Dense {
	table, y, z := mat.NewDense(s.N, s.D, nil), make([]float64, s.trace.length()), make([]float64, s.Width)
	for e, t := range s.transitions {
		clear(y)
		y[place] = 1
		w.addStep(table.RawRowView(t.From), t.Probability, e, y[constantAt], s.traceAt(z, y, e))
		s.trace.advance(y, e)
		w.addTo(table.RawRowView(t.From), t.Probability, t.To, y)
	}
	return table
}

// traceAt returns the trace of transition e at y, in the memory of z, or nil if there is no trace.
func (s *System) traceAt(z, y []float64, e int) []float64 {
	if s.trace == nil {
		return nil
	}
	return s.trace.trace(z, y, e)
}

// addStep adds weight·Hₑ[y]x, without Common, for a y that begins with one and has the trace z.
func (w *TracePoisson) addStep(dst []float64, weight float64, e int, one float64, z []float64) {
	u := w.update
	for j, t := range u.Terms {
		throughTrace := 0.0
		for _, p := range t.Read {
			if p.Row == nil {
				throughTrace += p.Weight(e) * floats.Dot(z, u.Block(w.x[1:], p.Block))
			}
		}
		u.addWrite(dst, t, e, weight*(one*w.coefficients[j][e]+throughTrace), weight*w.coefficients[j][e], z)
	}
}

// addWrite adds a term's u to dst, with one scale for its rows and another for the trace z.
func (u *Update) addWrite(dst []float64, t Term, e int, ofRows, ofTrace float64, z []float64) {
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

// addTo adds weight·W(state, y)x to dst.
func (w *TracePoisson) addTo(dst []float64, weight float64, state int, y []float64) {
	if w.Constant != nil && y[constantAt] != 0 {
		floats.AddScaled(dst, weight*y[constantAt], w.Constant.RawRowView(state))
	}
	if w.FollowOn != nil {
		floats.AddScaled(dst, weight*y[followOnAt], w.FollowOn.RawRowView(state))
	}
	if w.Gain == nil {
		return
	}
	for b, gain := range w.Gain.RawRowView(state) {
		floats.AddScaled(w.update.Block(dst, b), weight*gain, y[carriedAt:])
		if response := w.Response[b]; response != nil {
			floats.AddScaled(dst, weight*floats.Dot(y[carriedAt:], w.update.Block(w.x[1:], b)), response.RawRowView(state))
		}
	}
}

// StartShift returns E[W(S₀, y₀)]x₀. The recursion moves by α times this, beyond the mean
// dynamics, while its noise forgets the start.
func (s *System) StartShift() []float64 {
	if s.StationaryStart {
		return make([]float64, s.D)
	}
	return linalg.Apply(s.Poisson(s.Initial).T(), s.Start)
}
