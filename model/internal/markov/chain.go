// Package markov solves a finite Markov chain: its classes, its stationary law μ, its Poisson equation and
// its mixing. It knows nothing of rewards or features. A table is a matrix with a row for each state.
//
// Begin with [Chain] in chain.go. stationary.go finds μ, mixing.go and profile.go find τ_corr, start.go follows
// the chain from a law other than μ, and graph.go has what depends only on which transitions can occur.
package markov

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A Transition is one move of the chain that drives an update. Two may share From and To.
type Transition struct {
	From, To    int
	Probability float64
	Ends        bool // it is the last of an episode
	Outcome     int  // its number in the reward process
}

// A Chain is a Markov chain with one closed class, solved.
type Chain struct {
	N int
	// The transitions from s are those numbered First[s] to First[s+1] − 1.
	First      []int
	Recurrent  []int     // the closed class, in order
	Stationary []float64 // μ, which is 0 on transient states

	transitions []Transition
	poisson     *linalg.Solver // of I − P + 1uᵀ: see findStationary
	fundamental func() *mat.Dense
	mixing      func() Mixing
}

// New solves a chain of n states. It is given the transitions sorted by From, and the recurrent states in order.
func New(n int, transitions []Transition, recurrent []int) (*Chain, error) {
	c := &Chain{N: n, First: make([]int, n+1), Recurrent: recurrent, transitions: transitions}
	for e, t := range transitions {
		c.First[t.From+1] = e + 1
	}
	c.mixing = sync.OnceValue(c.findMixing)
	c.fundamental = sync.OnceValue(func() *mat.Dense { return c.SolvePoisson(linalg.Identity(n)) })
	return c, c.findStationary()
}

// Transitions returns the chain's moves, sorted by From.
func (c *Chain) Transitions() []Transition { return c.transitions }

// TransitionsFrom returns the moves from one state.
func (c *Chain) TransitionsFrom(state int) []Transition {
	return c.transitions[c.First[state]:c.First[state+1]]
}

// Frequency returns πₑ = μ(s)pₑ, the share of all steps that take transition e in the long run.
func (c *Chain) Frequency(e int) float64 {
	return c.Stationary[c.transitions[e].From] * c.transitions[e].Probability
}

// recurrentTransitions returns those of the closed class, with its states numbered from 0.
func (c *Chain) recurrentTransitions() []Transition {
	place := Places(c.Recurrent, c.N)
	var kept []Transition
	for _, t := range c.transitions {
		if place[t.From] >= 0 {
			t.From, t.To = place[t.From], place[t.To]
			kept = append(kept, t)
		}
	}
	return kept
}

// Places returns, for each of total states, its place among the chosen ones, or −1.
func Places(chosen []int, total int) []int {
	place := slices.Repeat([]int{-1}, total)
	for i, state := range chosen {
		place[state] = i
	}
	return place
}

// Select returns the entries of a slice at the chosen places.
func Select[T any](entries []T, chosen []int) []T {
	selected := make([]T, len(chosen))
	for i, place := range chosen {
		selected[i] = entries[place]
	}
	return selected
}

// Mean returns the mean of a table's rows under a law.
func Mean(table *mat.Dense, law []float64) []float64 {
	mean := make([]float64, table.RawMatrix().Cols)
	for state, weight := range law {
		floats.AddScaled(mean, weight, table.RawRowView(state))
	}
	return mean
}

// Centre subtracts from each row of a table its mean under μ.
func (c *Chain) Centre(table *mat.Dense) {
	mean := Mean(table, c.Stationary)
	for state := range c.N {
		floats.Sub(table.RawRowView(state), mean)
	}
}

// SolvePoisson overwrites the table g with the centred w that solves w − Pw = g − μᵀg.
func (c *Chain) SolvePoisson(g *mat.Dense) *mat.Dense {
	c.Centre(g)
	c.poisson.Solve(g)
	c.Centre(g)
	return g
}

// SolvePoissonTransposed overwrites a table with its product by the transpose of Fundamental.
func (c *Chain) SolvePoissonTransposed(table *mat.Dense) *mat.Dense {
	c.removeMass(table)
	c.poisson.SolveTransposed(table)
	c.removeMass(table)
	return table
}

// removeMass is the transpose of Centre: it subtracts from each column the multiple of μ that leaves a sum of 0.
func (c *Chain) removeMass(table *mat.Dense) {
	sums := linalg.Apply(table.T(), numeric.Ones(c.N))
	for state, weight := range c.Stationary {
		floats.AddScaled(table.RawRowView(state), -weight, sums)
	}
}

// PoissonWork returns about how many multiply-adds each column of a table of that width takes to solve.
func (c *Chain) PoissonWork(columns int) float64 { return c.poisson.Work(columns) }

// Fundamental returns (I − P + 1μᵀ)⁻¹ − 1μᵀ, which maps any table to the centred solution of its Poisson equation.
func (c *Chain) Fundamental() *mat.Dense { return c.fundamental() }

// Discounted sets up I − M, where M is the transition matrix with each transition's probability multiplied by its
// discount, which is at least 0. The series ΣMᵏ converges just when (I − M)⁻¹1 is positive.
func Discounted(n int, transitions []Transition, discount func(e int) float64) (s *linalg.Solver, converges bool) {
	rows := make([]linalg.Sparse, n)
	for state := range rows {
		rows[state] = linalg.Sparse{{Index: state, Value: 1}}
	}
	for e, t := range transitions {
		if weight := t.Probability * discount(e); weight != 0 {
			rows[t.From] = append(rows[t.From], linalg.Entry{Index: t.To, Value: -weight})
		}
	}
	s, regular := linalg.NewSolver(rows)
	if !regular {
		return s, false
	}
	lifetimes := numeric.Ones(n) // the sums ΣMᵏ1, which are at least 1 if they exist
	s.Solve(linalg.Column(lifetimes))
	return s, floats.Min(lifetimes) > 0.5 && floats.Max(lifetimes) < 1/numeric.Epsilon
}
