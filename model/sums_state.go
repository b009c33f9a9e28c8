package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// sumsByState serves an update that moves x by δₑ·u(s), along one direction in each state, as TD(0)
// does. No transition's ξξᵀ is formed, so the work on a transition grows with D and not with D².
type sumsByState struct{ *System }

// A deltaTable holds δₑ at several points, one in each column.
type deltaTable struct {
	means      *mat.Dense                 // by state
	transition func(dst []float64, e int) // stores the row of transition e
}

// deltas is given one point, or the unit vectors, at which a row is the map x ↦ δₑ.
func (s sumsByState) deltas(points *mat.Dense) deltaTable {
	u := s.Update
	term, k := u.Terms[0], points.RawMatrix().Rows
	atFirst, means := u.coefficients(points.RawRowView(0))[0], mat.NewDense(s.N, k, nil)
	for e, t := range u.Transitions {
		atFirst[e] *= term.Write[0].Weight(e)
		means.RawRowView(t.From)[0] += t.Probability * atFirst[e]
	}
	if k == 1 {
		return deltaTable{means, func(dst []float64, e int) { dst[0] = atFirst[e] }}
	}
	means.Slice(0, s.N, 1, k).(*mat.Dense).Copy(s.mean.slopes)
	return deltaTable{means, func(dst []float64, e int) {
		clear(dst)
		dst[0] = atFirst[e]
		u.AddParts(dst[1:], term.Write[0].Weight(e), term.Read, e, nil)
	}}
}

// meanUpdates returns the table u(s) ⊗ δ̄(s) of each state's mean update.
func (s sumsByState) meanUpdates(deltas deltaTable) *mat.Dense {
	_, k := deltas.means.Dims()
	updates := mat.NewDense(s.N, s.D*k, nil)
	for state := range s.N {
		row := updates.RawRowView(state)
		for j, delta := range deltas.means.RawRowView(state) {
			for i, u := range s.mean.directions.RawRowView(state) {
				row[i*k+j] = u * delta
			}
		}
	}
	return updates
}

func (s sumsByState) poisson(points *mat.Dense) *mat.Dense {
	return s.SolvePoisson(s.meanUpdates(s.deltas(points)))
}

func (s sumsByState) work(k float64) float64 {
	states, width := float64(s.N), float64(s.D)*k
	return width * (float64(len(s.transitions))*(k+4) + s.PoissonWork(int(width)) + 3*states*width)
}

// secondMoment writes ξ = u(s) ⊗ (δₑ − δ̄(s)) + tₑ. For one-step noise tₑ is ḡ(s), the state's
// centred mean update; for Markov noise it is w(s′) − E[w(s′) | s] = w(s′) − w(s) + ḡ(s).
func (s sumsByState) secondMoment(points, moments *mat.Dense, markov bool) *mat.SymDense {
	deltas, law := s.deltas(points), mat.Col(nil, 0, moments)
	g := s.meanUpdates(deltas)
	s.centre(g)
	if !markov {
		moment := linalg.Product(linalg.ScaleRows(g, law).T(), g)
		s.addDeltaTerms(moment, deltas, nil, law)
		return linalg.SymmetricPart(moment)
	}

	// Σ πₑtₑtₑᵀ = Σ πₑΔwΔwᵀ − Σ μḡḡᵀ, and the first sum is wᵀLw for the graph's Laplacian L.
	w := s.SolvePoisson(mat.DenseCopyOf(g))
	_, width := w.Dims()
	laplacian := mat.NewDense(s.N, width, nil)
	weights, jump := make([]float64, s.N), make([]float64, width)
	for state, weight := range law {
		transitions := s.transitionsFrom(state)
		if weight == 0 || !slices.ContainsFunc(transitions, func(t Transition) bool { return t.To != transitions[0].To }) {
			continue // a sure successor has tₑ = 0, which the two sums would give only to rounding
		}
		weights[state] = weight
		for _, t := range transitions {
			floats.SubTo(jump, w.RawRowView(t.To), w.RawRowView(state))
			floats.AddScaled(laplacian.RawRowView(t.To), weight*t.Probability, jump)
			floats.AddScaled(laplacian.RawRowView(state), -weight*t.Probability, jump)
		}
	}
	moment := linalg.Product(laplacian.T(), w)
	moment.Sub(moment, linalg.Product(linalg.ScaleRows(g, weights).T(), g))
	s.addDeltaTerms(moment, deltas, w, law)
	return linalg.SymmetricPart(moment)
}

// addDeltaTerms adds the terms of secondMoment that hold u(s) ⊗ (δₑ − δ̄(s)): its
// square, the reward noise, and twice its product with w(s′) unless w is nil.
func (s sumsByState) addDeltaTerms(moment *mat.Dense, deltas deltaTable, w *mat.Dense, law []float64) {
	_, k := deltas.means.Dims()
	term := s.Update.Terms[0]
	delta, jump := make([]float64, k), make([]float64, s.D*k)
	spread, partner := mat.NewDense(k, k, nil), mat.NewDense(k, s.D*k, nil)
	for state, weight := range law {
		if weight == 0 {
			continue
		}
		spread.Zero()
		partner.Zero()
		for e := s.First[state]; e < s.First[state+1]; e++ {
			t, sigma := s.transitions[e], term.Write[0].Weight(e)*term.NoiseAt(e)
			deltas.transition(delta, e)
			floats.Sub(delta, deltas.means.RawRowView(state))
			spread.RawRowView(0)[0] += t.Probability * sigma * sigma
			if w != nil {
				floats.SubTo(jump, w.RawRowView(t.To), w.RawRowView(state))
			}
			for j, v := range delta {
				if v != 0 {
					floats.AddScaled(spread.RawRowView(j), t.Probability*v, delta)
					floats.AddScaled(partner.RawRowView(j), 2*t.Probability*v, jump)
				}
			}
		}
		direction := s.mean.directions.RawRowView(state)
		for j := range k {
			row := partner.RawRowView(j)
			for l, v := range spread.RawRowView(j) {
				for i, u := range direction {
					row[i*k+l] += u * v
				}
			}
			for i, u := range direction {
				if u != 0 {
					floats.AddScaled(moment.RawRowView(i*k+j), weight*u, row)
				}
			}
		}
	}
}
