// Package dynamics holds the mean dynamics ẋ = b − Ax of an update.
//
// Begin with [Maps] in maps.go, which gives A and b. basis.go finds the span of the directions in which x moves, and a
// [Restriction] is A on that span, with its rates (restriction.go), its inverse (inverse.go) and its Lyapunov
// equation (lyapunov.go).
package dynamics

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/update"
)

// Maps holds each state's mean step, without its constant and Common, as a short sum of
// maps of rank one: E[Hₑ | s] = Σₖ directionₖ·slopeₖᵀ over the k with stateₖ = s.
// TD(0) has one for each state, with the direction φ(s) and the slope E[γφ(s′) − φ(s) | s].
type Maps struct {
	Chain              *markov.Chain
	Update             *update.Update // without a trace
	States             []int
	Directions, Slopes *mat.Dense // with a row for each map
}

// NewMaps is given an update without a trace.
func NewMaps(c *markov.Chain, u *update.Update) *Maps {
	m := &Maps{Chain: c, Update: u}
	var directions, slopes []float64
	add := func(state int, direction, slope []float64) {
		m.States = append(m.States, state)
		directions = append(directions, direction...)
		slopes = append(slopes, slope...)
	}
	for state := range c.N {
		first, end := c.First[state], c.First[state+1]
		varies := func(p update.Part) bool {
			return slices.ContainsFunc(p.Row[first:end], func(row int32) bool { return row != p.Row[first] })
		}
		for _, t := range u.Terms {
			switch { // a side whose rows are the same on all the state's transitions comes out of the mean
			case !slices.ContainsFunc(t.Write, varies):
				for _, p := range t.Write {
					add(state, m.unweighted(p, first), m.weightedMean(state, p, t.Read))
				}
			case !slices.ContainsFunc(t.Read, varies):
				for _, p := range t.Read {
					add(state, m.weightedMean(state, p, t.Write), m.unweighted(p, first))
				}
			default:
				for e := first; e < end; e++ {
					probability := u.Transitions[e].Probability
					add(state, update.Vector(u, probability, t.Write, e), update.Vector(u, 1, t.Read, e))
				}
			}
		}
	}
	m.Directions = mat.NewDense(len(m.States), u.Dimension(), directions)
	m.Slopes = mat.NewDense(len(m.States), u.Dimension(), slopes)
	return m
}

// unweighted returns a part's row on transition e, placed in its block.
func (m *Maps) unweighted(p update.Part, e int) []float64 {
	p.Scale, p.Weights = 1, nil
	return update.Vector(m.Update, 1, []update.Part{p}, e)
}

// weightedMean returns the mean, over a state's transitions, of the sum of the parts times the weight of p.
func (m *Maps) weightedMean(state int, p update.Part, parts []update.Part) []float64 {
	u := m.Update
	mean, sum := make([]float64, u.Dimension()), make([]float64, u.Dimension())
	for e := m.Chain.First[state]; e < m.Chain.First[state+1]; e++ {
		clear(sum)
		u.AddParts(sum, 1, parts, e, nil)
		floats.AddScaled(mean, u.Transitions[e].Probability*p.Weight(e), sum)
	}
	return mean
}

// Weights returns μ at the state of each map.
func (m *Maps) Weights() []float64 { return markov.Select(m.Chain.Stationary, m.States) }

// A returns −(Σₖ μ(stateₖ)·directionₖ·slopeₖᵀ + common ⊗ I). common is the update's, or nil to leave that out.
func (m *Maps) A(common *mat.Dense) *mat.Dense {
	a := linalg.Product(linalg.ScaleRows(m.Directions, m.Weights()).T(), m.Slopes)
	if common != nil {
		var everyCoordinate mat.Dense
		everyCoordinate.Kronecker(common, linalg.Identity(m.Update.Width()))
		a.Add(a, &everyCoordinate)
	}
	a.Apply(func(_, _ int, v float64) float64 { return 0 - v }, a) // 0 − v gives no −0
	return a
}

// Forcing returns b = Σₑ πₑ Σⱼ cⱼuⱼ, the mean update at the origin. Each row's weight is summed first, state by state.
func (m *Maps) Forcing() []float64 {
	u, c := m.Update, m.Chain
	rows, _ := u.Rows.Dims()
	b := make([]float64, u.Dimension())
	weights, givenState := make([]float64, rows), make([]float64, rows)
	for _, t := range u.Terms {
		for _, p := range t.Write {
			clear(weights)
			for state, mu := range c.Stationary {
				first, end := c.First[state], c.First[state+1]
				for e := first; e < end; e++ {
					givenState[p.Row[e]] += u.Transitions[e].Probability * p.Weight(e) * t.ConstantAt(e)
				}
				for _, row := range p.Row[first:end] {
					weights[row] += mu * givenState[row]
					givenState[row] = 0
				}
			}
			floats.Add(u.Block(b, p.Block), linalg.Apply(u.Rows.T(), weights))
		}
	}
	return b
}
