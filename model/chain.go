package model

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// restrict returns the outcomes from the given states, which must form a closed
// set, numbered by their place in it and sorted by the state left.
func restrict(outcomes []Outcome, states []int, total int) []Outcome {
	index := slices.Repeat([]int{-1}, total)
	for i, s := range states {
		index[s] = i
	}
	kept := make([]Outcome, 0, len(outcomes))
	for _, o := range outcomes {
		if o.Probability > 0 && index[o.From] >= 0 {
			o.From, o.To = index[o.From], index[o.To]
			kept = append(kept, o)
		}
	}
	slices.SortStableFunc(kept, func(a, b Outcome) int { return a.From - b.From })
	return kept
}

// factors is an LU factorisation. Unlike mat.LU it works in place and does not
// refuse a matrix whose rows merely differ in scale.
type factors struct {
	lu     *mat.Dense
	pivots []int
}

var errSingular = errors.New("the problem is singular to rounding; remove nearly dependent features or nearly impossible transitions")

// factorise overwrites m.
func factorise(m *mat.Dense) (factors, error) {
	n, _ := m.Dims()
	f := factors{m, make([]int, n)}
	if !lapack64.Getrf(m.RawMatrix(), f.pivots) {
		return f, errSingular
	}
	return f, nil
}

// solve overwrites b with M⁻¹b.
func (f factors) solve(b *mat.Dense) {
	lapack64.Getrs(blas.NoTrans, f.lu.RawMatrix(), b.RawMatrix(), f.pivots)
}

func column(v []float64) *mat.Dense { return mat.NewDense(len(v), 1, v) }

// solveChain factorises M = I − P + 1uᵀ, where u picks one recurrent state, and
// finds μᵀ = uᵀM⁻¹. The same factors solve the Poisson equation up to a constant.
func (s *System) solveChain() error {
	anchor := s.recurrent[len(s.recurrent)-1]
	m := mat.NewDense(s.N, s.N, nil)
	for from := range s.N {
		row := m.RawRowView(from)
		for _, o := range s.outcomesFrom(from) {
			if o.To != from { // 1 − P(s, s) would lose a small chance of leaving
				row[o.To] -= o.Probability
				row[from] += o.Probability
			}
		}
		row[anchor]++
	}
	var err error
	if s.chain, err = factorise(m); err != nil {
		return err
	}
	solved := make([]float64, s.N)
	solved[anchor] = 1
	lapack64.Getrs(blas.Trans, m.RawMatrix(), column(solved).RawMatrix(), s.chain.pivots)

	law := make([]float64, len(s.recurrent))
	for i, state := range s.recurrent {
		law[i] = solved[state]
	}
	if !(floats.Min(law) > 1e-7) {
		law = stationaryByReduction(len(law), restrict(s.Outcomes, s.recurrent, s.N))
	}
	total := floats.SumCompensated(law)
	s.Stationary = make([]float64, s.N)
	for i, state := range s.recurrent {
		s.Stationary[state] = law[i] / total
		if !(s.Stationary[state] > 0) {
			return errSingular
		}
	}
	return nil
}

// stationaryByReduction returns a multiple of an irreducible chain's stationary
// law by the elimination of Grassmann, Taksar and Heyman. It is slower than LU,
// but never subtracts, so a probability of 1e-30 keeps all its digits.
func stationaryByReduction(n int, outcomes []Outcome) []float64 {
	p := mat.NewDense(n, n, nil)
	for _, o := range outcomes {
		p.RawRowView(o.From)[o.To] += o.Probability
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

func (s *System) outcomesFrom(state int) []Outcome {
	return s.Outcomes[s.First[state]:s.First[state+1]]
}

// centre subtracts from each row of a table over the states its mean under μ.
func (s *System) centre(table *mat.Dense) {
	_, width := table.Dims()
	mean := make([]float64, width)
	for state, weight := range s.Stationary {
		floats.AddScaled(mean, weight, table.RawRowView(state))
	}
	for state := range s.N {
		floats.Sub(table.RawRowView(state), mean)
	}
}

// solvePoisson overwrites the table g with the centred w that solves w − Pw = g − μᵀg.
func (s *System) solvePoisson(g *mat.Dense) *mat.Dense {
	s.centre(g)
	s.chain.solve(g)
	s.centre(g)
	return g
}

// Fundamental returns (I − P + 1μᵀ)⁻¹ − 1μᵀ, which maps any table over the
// states to the centred solution of its Poisson equation.
func (s *System) Fundamental() *mat.Dense { return s.fundamental() }

func identity(n int) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

func product(a, b mat.Matrix) *mat.Dense {
	var m mat.Dense
	m.Mul(a, b)
	return &m
}

func apply(m mat.Matrix, v []float64) []float64 {
	var out mat.VecDense
	out.MulVec(m, mat.NewVecDense(len(v), v))
	return out.RawVector().Data
}
