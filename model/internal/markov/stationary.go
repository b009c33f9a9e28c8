package markov

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// rareState is the stationary probability under which a linear solve leaves too few digits.
const rareState = 1e-7

// findStationary sets up M = I − P + 1uᵀ, where u picks one recurrent state, the anchor, and
// finds μᵀ = uᵀM⁻¹. The same matrix solves the Poisson equation up to a constant.
func (c *Chain) findStationary() error {
	anchor := c.Recurrent[len(c.Recurrent)-1]
	var regular bool
	c.poisson, regular = linalg.NewSolver(c.anchoredRows(anchor))
	if !regular {
		return numeric.ErrSingular
	}
	solved := make([]float64, c.N)
	solved[anchor] = 1
	c.poisson.SolveTransposed(linalg.Column(solved))

	law := Select(solved, c.Recurrent)
	accurate := floats.Min(law) > rareState && c.poisson.WellConditioned()
	if !accurate {
		law = c.refine(law)
	}
	total := floats.SumCompensated(law)
	c.Stationary = make([]float64, c.N)
	for i, state := range c.Recurrent {
		c.Stationary[state] = law[i] / total
		if !(c.Stationary[state] > 0) {
			return numeric.ErrSingular
		}
	}
	return nil
}

// anchoredRows returns the rows of M.
func (c *Chain) anchoredRows(anchor int) []linalg.Sparse {
	rows := make([]linalg.Sparse, c.N)
	for from := range rows {
		row := make(linalg.Sparse, 0, len(c.TransitionsFrom(from))+2)
		leaving := 0.0 // summed, since 1 − P(s, s) would lose a small chance of leaving
		for _, t := range c.TransitionsFrom(from) {
			if t.To != from {
				row = append(row, linalg.Entry{Index: t.To, Value: -t.Probability})
				leaving += t.Probability
			}
		}
		rows[from] = append(row, linalg.Entry{Index: from, Value: leaving}, linalg.Entry{Index: anchor, Value: 1})
	}
	return rows
}

// refine returns a multiple of μ on the closed class in which every entry, however small, has all its digits.
func (c *Chain) refine(law []float64) []float64 {
	transitions := c.recurrentTransitions()
	mixesQuickly := c.poisson.Iterative()
	if mixesQuickly && iterateStationary(law, transitions) {
		return law
	}
	return stationaryByReduction(len(law), transitions)
}

// iterateStationary is Jacobi's method for μP = μ: it sets each state's outflow to its inflow until no entry of the
// law changes. It reports whether that happened soon.
func iterateStationary(law []float64, transitions []Transition) bool {
	const mostSweeps = 200
	same := func(a, b float64) bool { return math.Abs(a-b) < numeric.SameTolerance/1000*b }
	next, leaving := make([]float64, len(law)), make([]float64, len(law))
	for range mostSweeps {
		clear(next)
		clear(leaving)
		for _, t := range transitions {
			if t.To != t.From {
				next[t.To] += max(law[t.From], 0) * t.Probability
				leaving[t.From] += t.Probability
			}
		}
		floats.Div(next, leaving)
		converged := slices.EqualFunc(law, next, same)
		copy(law, next)
		if converged {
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
