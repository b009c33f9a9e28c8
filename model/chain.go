package model

import (
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

var errSingular = errors.New("the problem is singular to rounding; remove nearly dependent features or nearly impossible transitions")

// A Chain is a Markov chain with one closed class, solved.
type Chain struct {
	N int
	// The transitions from s are those numbered First[s] to First[s+1] − 1.
	First      []int
	Stationary []float64 // μ, which is 0 on transient states

	transitions []Transition
	recurrent   []int
	poisson     *linalg.Solver
	fundamental func() *mat.Dense
	mixing      func() Mixing
}

// newChain is given the transitions sorted by From, and the recurrent states in order.
func newChain(n int, transitions []Transition, recurrent []int) (*Chain, error) {
	c := &Chain{N: n, First: make([]int, n+1), transitions: transitions, recurrent: recurrent}
	for e, t := range transitions {
		c.First[t.From+1] = e + 1
	}
	c.mixing = sync.OnceValue(c.findMixing)
	c.fundamental = sync.OnceValue(func() *mat.Dense { return c.SolvePoisson(linalg.Identity(n)) })
	return c, c.findStationary()
}

func (c *Chain) transitionsFrom(state int) []Transition {
	return c.transitions[c.First[state]:c.First[state+1]]
}

// flow returns πₑ = μ(s)pₑ, the stationary probability of a transition.
func (c *Chain) flow(e int) float64 {
	return c.Stationary[c.transitions[e].From] * c.transitions[e].Probability
}

// recurrentTransitions returns those of the closed class, with its states numbered from 0.
func (c *Chain) recurrentTransitions() []Transition {
	place := places(c.recurrent, c.N)
	var kept []Transition
	for _, t := range c.transitions {
		if place[t.From] >= 0 {
			t.From, t.To = place[t.From], place[t.To]
			kept = append(kept, t)
		}
	}
	return kept
}

// places returns, for each of total states, its place among the chosen ones, or −1.
func places(chosen []int, total int) []int {
	place := slices.Repeat([]int{-1}, total)
	for i, state := range chosen {
		place[state] = i
	}
	return place
}

// findStationary sets up M = I − P + 1uᵀ, where u picks one recurrent state, and
// finds μᵀ = uᵀM⁻¹. The same matrix solves the Poisson equation up to a constant.
func (c *Chain) findStationary() error {
	anchor := c.recurrent[len(c.recurrent)-1]
	rows := make([]linalg.Sparse, c.N)
	for from := range rows {
		row, leaving := make(linalg.Sparse, 0, len(c.transitionsFrom(from))+2), 0.0
		for _, t := range c.transitionsFrom(from) {
			if t.To != from { // 1 − P(s, s) would lose a small chance of leaving
				row, leaving = append(row, linalg.Entry{Index: t.To, Value: -t.Probability}), leaving+t.Probability
			}
		}
		rows[from] = append(row, linalg.Entry{Index: from, Value: leaving}, linalg.Entry{Index: anchor, Value: 1})
	}
	var regular bool
	c.poisson, regular = linalg.NewSolver(rows)
	if !regular {
		return errSingular
	}
	solved := make([]float64, c.N)
	solved[anchor] = 1
	c.poisson.SolveTransposed(linalg.Column(solved))

	law := make([]float64, len(c.recurrent))
	for i, state := range c.recurrent {
		law[i] = solved[state]
	}
	if !(floats.Min(law) > rareState) || !c.poisson.WellConditioned() {
		transitions := c.recurrentTransitions()
		if !c.poisson.Iterative() || !balanceFlows(law, transitions) {
			law = stationaryByReduction(len(law), transitions)
		}
	}
	total := floats.SumCompensated(law)
	c.Stationary = make([]float64, c.N)
	for i, state := range c.recurrent {
		c.Stationary[state] = law[i] / total
		if !(c.Stationary[state] > 0) {
			return errSingular
		}
	}
	return nil
}

// balanceFlows gives the small entries of a nearly stationary law their own digits, by setting each
// state's outflow to its inflow until none changes. It reports whether that happened soon.
func balanceFlows(law []float64, transitions []Transition) bool {
	const mostSweeps = 200
	inflow, leaving := make([]float64, len(law)), make([]float64, len(law))
	for range mostSweeps {
		clear(inflow)
		clear(leaving)
		for _, t := range transitions {
			if t.To != t.From {
				inflow[t.To] += max(law[t.From], 0) * t.Probability
				leaving[t.From] += t.Probability
			}
		}
		floats.Div(inflow, leaving)
		settled := slices.EqualFunc(law, inflow, func(a, b float64) bool { return math.Abs(a-b) < sameTolerance/1000*b })
		copy(law, inflow)
		if settled {
			return true
		}
	}
	return false
}

// stationaryByReduction returns a multiple of an irreducible chain's stationary law by
// the elimination of Grassmann, Taksar and Heyman (1985). It is slower than LU, but
// never subtracts, so a probability of 1e-30 keeps all its digits.
func stationaryByReduction(n int, transitions []Transition) []float64 {
	p := mat.NewDense(n, n, nil)
	for _, t := range transitions {
		p.RawRowView(t.From)[t.To] += t.Probability
	}
	for k := n - 1; k > 0; k-- {
		exits := p.RawRowView(k)[:k]
		leaving := floats.SumCompensated(exits)
		for i := range k {
			if row := p.RawRowView(i); row[k] != 0 {
				row[k] /= leaving
				floats.AddScaled(row[:k], row[k], exits)
			}
		}
	}
	law := make([]float64, n)
	law[0] = 1
	for i := range n {
		floats.AddScaled(law[i+1:], law[i], p.RawRowView(i)[i+1:])
	}
	return law
}

// average returns the mean under μ of a table's rows, one for each state.
func (c *Chain) average(table *mat.Dense) []float64 {
	_, width := table.Dims()
	mean := make([]float64, width)
	for state, weight := range c.Stationary {
		floats.AddScaled(mean, weight, table.RawRowView(state))
	}
	return mean
}

// centre subtracts from each row of a table over the states its mean under μ.
func (c *Chain) centre(table *mat.Dense) { subtractFromRows(table, c.average(table)) }

func subtractFromRows(table *mat.Dense, v []float64) {
	for state := range table.RawMatrix().Rows {
		floats.Sub(table.RawRowView(state), v)
	}
}

// SolvePoisson overwrites the table g with the centred w that solves w − Pw = g − μᵀg.
func (c *Chain) SolvePoisson(g *mat.Dense) *mat.Dense {
	c.centre(g)
	c.poisson.Solve(g)
	c.centre(g)
	return g
}

// SolvePoissonTransposed overwrites a table with its product by the transpose of Fundamental.
func (c *Chain) SolvePoissonTransposed(table *mat.Dense) *mat.Dense {
	removeMass := func() {
		total := linalg.Apply(table.T(), slices.Repeat([]float64{1}, c.N))
		for state, weight := range c.Stationary {
			floats.AddScaled(table.RawRowView(state), -weight, total)
		}
	}
	removeMass()
	c.poisson.SolveTransposed(table)
	removeMass()
	return table
}

// PoissonWork returns about how many multiply-adds each column of a table of that width takes to solve.
func (c *Chain) PoissonWork(columns int) float64 { return c.poisson.Work(columns) }

// Fundamental returns (I − P + 1μᵀ)⁻¹ − 1μᵀ, which maps any table over the
// states to the centred solution of its Poisson equation.
func (c *Chain) Fundamental() *mat.Dense { return c.fundamental() }

// discounted sets up I − M, where M adds up each transition's probability times its
// weight, which is at least 0. It reports false unless the series ΣMᵏ converges, which
// it does just when (I − M)⁻¹1 is positive.
func discounted(n int, transitions []Transition, weight func(e int) float64) (*linalg.Solver, bool) {
	rows := make([]linalg.Sparse, n)
	for state := range rows {
		rows[state] = linalg.Sparse{{Index: state, Value: 1}}
	}
	for e, t := range transitions {
		if w := t.Probability * weight(e); w != 0 {
			rows[t.From] = append(rows[t.From], linalg.Entry{Index: t.To, Value: -w})
		}
	}
	f, regular := linalg.NewSolver(rows)
	if !regular {
		return f, false
	}
	lifetimes := slices.Repeat([]float64{1}, n)
	f.Solve(linalg.Column(lifetimes))
	return f, floats.Min(lifetimes) > 0.5 && floats.Max(lifetimes) < 1/epsilon
}
