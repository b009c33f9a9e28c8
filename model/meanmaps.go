package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// meanMaps holds each state's mean step, without its constant and Common, as a short sum of
// maps of rank one: E[Hₑ | s] = Σₖ directionₖ·slopeₖᵀ over the k with stateₖ = s.
// TD(0) has one for each state, with the direction φ(s) and the slope E[γφ(s′) − φ(s) | s].
type meanMaps struct {
	chain              *Chain
	update             *Update // without a trace
	state              []int
	directions, slopes *mat.Dense
}

func newMeanMaps(c *Chain, u *Update) *meanMaps {
	m, d := &meanMaps{chain: c, update: u}, u.Dimension()
	var directions, slopes []float64
	add := func(state int, direction, slope []float64) {
		m.state, directions, slopes = append(m.state, state), append(directions, direction...), append(slopes, slope...)
	}
	for state := range c.N {
		first, end := c.First[state], c.First[state+1]
		varies := func(p Part) bool {
			return slices.ContainsFunc(p.Row[first:end], func(row int32) bool { return row != p.Row[first] })
		}
		for _, t := range u.Terms {
			switch { // a side whose rows are the same on all the state's transitions comes out of the mean
			case !slices.ContainsFunc(t.Write, varies):
				for _, p := range t.Write {
					add(state, m.placed(p, first), m.weightedMean(state, p, t.Read))
				}
			case !slices.ContainsFunc(t.Read, varies):
				for _, p := range t.Read {
					add(state, m.weightedMean(state, p, t.Write), m.placed(p, first))
				}
			default:
				for e := first; e < end; e++ {
					add(state, u.vector(u.Transitions[e].Probability, t.Write, e), u.vector(1, t.Read, e))
				}
			}
		}
	}
	m.directions, m.slopes = mat.NewDense(len(m.state), d, directions), mat.NewDense(len(m.state), d, slopes)
	return m
}

// placed returns a part's row on transition e in its block, without its weight.
func (m *meanMaps) placed(p Part, e int) []float64 {
	return m.update.vector(1, []Part{{Block: p.Block, Row: p.Row, Scale: 1}}, e)
}

// weightedMean returns the mean, over a state's transitions, of the sum of the parts times the weight of p.
func (m *meanMaps) weightedMean(state int, p Part, parts []Part) []float64 {
	mean, sum := make([]float64, m.update.Dimension()), make([]float64, m.update.Dimension())
	for e := m.chain.First[state]; e < m.chain.First[state+1]; e++ {
		clear(sum)
		m.update.AddParts(sum, 1, parts, e, nil)
		floats.AddScaled(mean, m.update.Transitions[e].Probability*p.Weight(e), sum)
	}
	return mean
}

// weights returns μ at the state of each map.
func (m *meanMaps) weights() []float64 {
	weights := make([]float64, len(m.state))
	for k, state := range m.state {
		weights[k] = m.chain.Stationary[state]
	}
	return weights
}

// matrix returns A.
func (m *meanMaps) matrix() *mat.Dense {
	a := linalg.Product(linalg.ScaleRows(m.directions, m.weights()).T(), m.slopes)
	if common := m.update.Common; common != nil {
		var everyCoordinate mat.Dense
		everyCoordinate.Kronecker(common, linalg.Identity(m.update.Width()))
		a.Add(a, &everyCoordinate)
	}
	a.Apply(func(_, _ int, v float64) float64 { return 0 - v }, a) // 0 − v gives no −0
	return a
}

// stationarySum returns Σₑ πₑ Σⱼ coefficients[j][e]·uⱼ.
func (m *meanMaps) stationarySum(coefficients [][]float64) []float64 {
	u, c := m.update, m.chain
	rows, _ := u.Rows.Dims()
	total, ofState, weights := make([]float64, u.Dimension()), make([]float64, rows), make([]float64, rows)
	for j, t := range u.Terms {
		for _, p := range t.Write {
			clear(weights)
			for state, weight := range c.Stationary {
				for e := c.First[state]; e < c.First[state+1]; e++ {
					ofState[p.Row[e]] += u.Transitions[e].Probability * p.Weight(e) * entry(coefficients[j], e)
				}
				for _, row := range p.Row[c.First[state]:c.First[state+1]] {
					weights[row] += weight * ofState[row]
					ofState[row] = 0
				}
			}
			floats.Add(u.Block(total, p.Block), linalg.Apply(u.Rows.T(), weights))
		}
	}
	return total
}

// vector returns scale times the sum of the parts on transition e, without the trace.
func (u *Update) vector(scale float64, parts []Part, e int) []float64 {
	v := make([]float64, u.Dimension())
	u.AddParts(v, scale, parts, e, nil)
	return v
}

// coefficients returns cⱼ·x[0] + vⱼ·x[1:], without the trace, by term and transition.
func (u *Update) coefficients(x []float64) [][]float64 {
	values := make([][]float64, u.Blocks)
	for b := range values {
		values[b] = linalg.Apply(u.Rows, u.Block(x[1:], b))
	}
	all := make([][]float64, len(u.Terms))
	for j, t := range u.Terms {
		all[j] = make([]float64, len(u.Transitions))
		for _, p := range t.Read {
			for e, row := range p.Row {
				all[j][e] += p.Weight(e) * values[p.Block][row]
			}
		}
		if t.Constant != nil {
			floats.AddScaled(all[j], x[0], t.Constant)
		}
	}
	return all
}

// withConstants returns the update with other constants, by term and transition.
func (u *Update) withConstants(constants [][]float64) *Update {
	changed := *u
	changed.Terms = slices.Clone(u.Terms)
	for j := range changed.Terms {
		changed.Terms[j].Constant = constants[j]
	}
	return &changed
}
