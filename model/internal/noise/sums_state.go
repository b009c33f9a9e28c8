package noise

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/update"
)

// sumsByState serves an update that moves x by δₑ·u(s), along one direction in each state, as TD(0)
// does. No transition's ξξᵀ is formed, so the work on a transition grows with D and not with D².
// At 1,200 features that is six times as fast as sumsByTransition.
//
// δₑ is a vector over the k points. With δ̄(s) its mean in a state, and ḡ(s) the centred mean update u(s) ⊗ δ̄(s),
//
//	ξₑ = u(s) ⊗ (δₑ − δ̄(s)) + tₑ.
//
// For the noise of one step tₑ = ḡ(s). In the long run tₑ = w(s′) − w(s) + ḡ(s) = w(s′) − E[w(s′) | s], where w = Wx.
type sumsByState struct{ *Fluctuations }

func (s sumsByState) work(k float64) float64 {
	width := float64(s.d) * k
	transitions := float64(len(s.update.Transitions))
	return width * (transitions*(k+4) + s.chain.PoissonWork(int(width)) + 3*float64(s.n)*width)
}

// tdErrors holds δₑ, either at one point or at all the unit vectors. There it is the linear form x ↦ δₑ.
type tdErrors struct {
	update  *update.Update
	atFirst []float64  // δₑ at the first point, by transition
	means   *mat.Dense // δ̄(s), by state
}

func (s sumsByState) tdErrors(points *mat.Dense) tdErrors {
	u := s.update
	k, _ := points.Dims()
	atFirst := update.Coefficients(u, points.RawRowView(0))[0]
	means := mat.NewDense(s.n, k, nil)
	for e, t := range u.Transitions {
		atFirst[e] *= u.Terms[0].Write[0].Weight(e)
		means.RawRowView(t.From)[0] += t.Probability * atFirst[e]
	}
	if k > 1 {
		means.Slice(0, s.n, 1, k).(*mat.Dense).Copy(s.mean.Slopes)
	}
	return tdErrors{u, atFirst, means}
}

// storeDeviation stores δₑ − δ̄(s) in dst.
func (d tdErrors) storeDeviation(dst []float64, e int) {
	clear(dst)
	dst[0] = d.atFirst[e]
	if term := d.update.Terms[0]; len(dst) > 1 {
		d.update.AddParts(dst[1:], term.Write[0].Weight(e), term.Read, e, nil)
	}
	floats.Sub(dst, d.means.RawRowView(d.update.Transitions[e].From))
}

// meanUpdates returns the table u(s) ⊗ δ̄(s).
func (s sumsByState) meanUpdates(deltas tdErrors) *mat.Dense {
	_, k := deltas.means.Dims()
	updates := mat.NewDense(s.n, s.d*k, nil)
	for state := range s.n {
		row := updates.RawRowView(state)
		for j, delta := range deltas.means.RawRowView(state) {
			for i, u := range s.mean.Directions.RawRowView(state) {
				row[i*k+j] = u * delta
			}
		}
	}
	return updates
}

func (s sumsByState) poisson(points *mat.Dense) *mat.Dense {
	return s.chain.SolvePoisson(s.meanUpdates(s.tdErrors(points)))
}

// secondMoment sums tₑtₑᵀ over all the states at once, and then adds the rest of ξₑξₑᵀ state by state.
func (s sumsByState) secondMoment(points, moments *mat.Dense, longRun bool) *mat.SymDense {
	law := mat.Col(nil, 0, moments)
	deltas := s.tdErrors(points)
	g := s.meanUpdates(deltas)
	s.chain.Centre(g)

	var moment, w *mat.Dense
	if longRun {
		w = s.chain.SolvePoisson(mat.DenseCopyOf(g))
		moment = s.successorCovariance(w, g, law)
	} else {
		moment = weightedGram(g, law)
	}
	s.addDeviations(moment, deltas, w, law)
	return linalg.SymmetricPart(moment)
}

// weightedGram returns Σ weight·row·rowᵀ over the rows of a table.
func weightedGram(table *mat.Dense, weights []float64) *mat.Dense {
	return linalg.Product(linalg.ScaleRows(table, weights).T(), table)
}

// successorCovariance returns Σ πₑtₑtₑᵀ in the long run. With Δw = w(s′) − w(s) it is Σ πₑΔwΔwᵀ − Σ μḡḡᵀ,
// and the first sum is wᵀLw, where L is the Laplacian of the graph with the weights πₑ.
func (s sumsByState) successorCovariance(w, g *mat.Dense, law []float64) *mat.Dense {
	_, width := w.Dims()
	Lw := mat.NewDense(s.n, width, nil)
	counted := make([]float64, s.n) // the law, on the states that are summed
	difference := make([]float64, width)
	for state, weight := range law {
		transitions := s.chain.TransitionsFrom(state)
		goesElsewhere := func(t markov.Transition) bool { return t.To != transitions[0].To }
		if weight == 0 || !slices.ContainsFunc(transitions, goesElsewhere) {
			continue // a sure successor has tₑ = 0, which the two sums would give only to rounding
		}
		counted[state] = weight
		for _, t := range transitions {
			floats.SubTo(difference, w.RawRowView(t.To), w.RawRowView(state))
			floats.AddScaled(Lw.RawRowView(t.To), weight*t.Probability, difference)
			floats.AddScaled(Lw.RawRowView(state), -weight*t.Probability, difference)
		}
	}
	covariance := linalg.Product(Lw.T(), w)
	covariance.Sub(covariance, weightedGram(g, counted))
	return covariance
}

// addDeviations adds the terms of the second moment that hold u(s) ⊗ (δₑ − δ̄(s)). In each state they are
//
//	u(s) ⊗ E[(δₑ − δ̄(s))·(u(s) ⊗ (δₑ − δ̄(s)) + 2Δw)ᵀ | s],
//
// once the whole is made symmetric. The reward's noise counts in δₑ. For the noise of one step w is nil, and Δw is 0.
func (s sumsByState) addDeviations(moment *mat.Dense, deltas tdErrors, w *mat.Dense, law []float64) {
	_, k := deltas.means.Dims()
	term := s.update.Terms[0]
	deviation, difference := make([]float64, k), make([]float64, s.d*k)
	covariance := mat.NewDense(k, k, nil)      // of δₑ, given s
	expectation := mat.NewDense(k, s.d*k, nil) // the E[…] above
	for state, weight := range law {
		if weight == 0 {
			continue
		}
		covariance.Zero()
		expectation.Zero()
		for e := s.chain.First[state]; e < s.chain.First[state+1]; e++ {
			t := s.update.Transitions[e]
			sigma := term.Write[0].Weight(e) * term.NoiseAt(e)
			covariance.RawRowView(0)[0] += t.Probability * sigma * sigma
			deltas.storeDeviation(deviation, e)
			if w != nil {
				floats.SubTo(difference, w.RawRowView(t.To), w.RawRowView(state))
			}
			addOuter(covariance, t.Probability, deviation, deviation)
			addOuter(expectation, 2*t.Probability, deviation, difference)
		}

		direction := s.mean.Directions.RawRowView(state)
		for j := range k {
			row := expectation.RawRowView(j)
			for l, v := range covariance.RawRowView(j) {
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

// addOuter adds weight·abᵀ to dst. It is quick where a is sparse.
func addOuter(dst *mat.Dense, weight float64, a, b []float64) {
	for i, v := range a {
		if v != 0 {
			floats.AddScaled(dst.RawRowView(i), weight*v, b)
		}
	}
}
