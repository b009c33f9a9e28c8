package linalg

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost/fixed"
)

const (
	// alwaysDense is the size up to which LU factors take no time worth saving.
	alwaysDense = 400
	// sparsePrice is how many dense multiply-adds one in a sparse product costs.
	sparsePrice = 3
	// panelCost is what factorising costs for each entry, beside its products.
	panelCost = 10
	// probeShare is the share of a factorisation's work that may go into finding out whether GMRES converges.
	probeShare    = 0.25
	mostProducts  = 400
	fullTolerance = 2e-15
)

// A Solver solves linear systems of one square, well-scaled matrix M. A large chain that mixes
// quickly would fill its LU factors, but takes GMRES few steps; one that mixes slowly is usually
// banded, and quick to factorise. The choice depends only on M and on the number of right sides.
type Solver struct {
	rows    []Sparse
	entries float64
	// iterativeWork is that of one right side by GMRES, or +Inf if that does not converge soon.
	iterativeWork float64
	// sweeps is how many terms of Σ(I − M)ᵏ reach rounding, or 0 if that takes many more than GMRES's
	// products. The series serves many right sides in one pass over M.
	sweeps  func() int
	series  func() *Compressed // I − M
	factors func() (LU, bool)
}

// NewSolver is given M by rows, in which an index may repeat. It reports false if M is singular.
func NewSolver(rows []Sparse) (*Solver, bool) {
	n := len(rows)
	s := &Solver{rows: rows, iterativeWork: math.Inf(1)}
	for _, row := range rows {
		s.entries += float64(len(row))
	}
	s.factors = sync.OnceValues(func() (LU, bool) {
		m := mat.NewDense(n, n, nil)
		for i, row := range rows {
			row.AddTo(m.RawRowView(i), 1)
		}
		return Factorise(m)
	})
	s.sweeps = sync.OnceValue(s.countSweeps)
	s.series = sync.OnceValue(func() *Compressed {
		rest := make([]Sparse, n)
		for i, row := range rows {
			rest[i] = append(make(Sparse, 0, 1+len(row)), Entry{i, 1})
			for _, e := range row {
				rest[i] = append(rest[i], Entry{e.Index, -e.Value})
			}
		}
		return Compress(rest)
	})
	if n > alwaysDense {
		if work, converged := s.iterate(s.probe(), false, probeShare*s.factorWork()); converged {
			s.iterativeWork = work
			return s, true
		}
	}
	_, regular := s.factors()
	return s, regular
}

// probe returns a right side in general position.
func (s *Solver) probe() []float64 {
	probe := make([]float64, len(s.rows))
	for i := range probe {
		probe[i] = float64(i*7919%1009) / 1009
	}
	return probe
}

// countSweeps sums the series on the probe, until its terms are well under rounding or the work is spent.
func (s *Solver) countSweeps() int {
	term, image := s.probe(), make([]float64, len(s.rows))
	for sweeps := 1; sweeps < mostProducts; sweeps++ {
		if float64(sweeps)*s.entries*fixed.LaneOp >= s.iterativeWork*fixed.Stream { // GMRES would be quicker
			break
		}
		s.multiply(image, term)
		floats.Sub(term, image)
		if floats.Norm(term, math.Inf(1)) < fullTolerance/1000 {
			return sweeps
		}
	}
	return 0
}

// factorWork is that of dense factors, a third of a product's.
func (s *Solver) factorWork() float64 {
	n := float64(len(s.rows))
	return (ProductCost(n, n, n)/3 + panelCost*n*n) / fixed.Stream
}

// WellConditioned reports whether solutions lose at most half their digits.
func (s *Solver) WellConditioned() bool {
	if s.Iterative() {
		return true
	}
	factors, _ := s.factors()
	return factors.ReciprocalCondition() > 1e-8
}

// Iterative reports whether GMRES converges quickly, so that a few right sides need no factors.
func (s *Solver) Iterative() bool { return !math.IsInf(s.iterativeWork, 1) }

// summed reports whether the series is the quicker iteration for that many right sides.
func (s *Solver) summed(columns int) bool {
	return s.Iterative() && columns > 1 && s.sweeps() > 0 && s.seriesWork(columns) < s.iterativeWork
}

func (s *Solver) seriesWork(columns int) float64 {
	sweep := StepCost(float64(len(s.rows)), s.entries, float64(columns))
	return float64(s.sweeps()) * sweep / float64(columns) / fixed.Stream
}

func (s *Solver) iterationWork(columns int) float64 {
	if s.summed(columns) {
		return s.seriesWork(columns)
	}
	return s.iterativeWork
}

func (s *Solver) substitutionWork(columns int) float64 {
	n, k := float64(len(s.rows)), float64(columns)
	return min(n*n, ProductCost(n, n, k)/k/fixed.Stream+2*narrowPanel*n)
}

// iterates reports whether iteration is quicker than factors, for that many right sides.
func (s *Solver) iterates(columns int) bool {
	return s.iterationWork(columns) < s.factorWork()/float64(columns)+s.substitutionWork(columns)
}

// Work returns about how many multiply-adds one right side takes, if there are that many.
func (s *Solver) Work(columns int) float64 {
	if s.iterates(columns) {
		return s.iterationWork(columns)
	}
	return s.substitutionWork(columns)
}

// Solve overwrites b with M⁻¹b.
func (s *Solver) Solve(b *mat.Dense) { s.solve(b, false) }

// SolveTransposed overwrites b with M⁻ᵀb.
func (s *Solver) SolveTransposed(b *mat.Dense) { s.solve(b, true) }

func (s *Solver) solve(b *mat.Dense, transposed bool) {
	n, columns := b.Dims()
	if !transposed && s.summed(columns) && s.iterates(columns) {
		s.series().Iterate(b, b, s.sweeps()) // M⁻¹b = Σ(I − M)ᵏb
		return
	}
	done := 0
	for ; s.iterates(columns) && done < columns; done++ {
		x := mat.Col(nil, done, b)
		if _, converged := s.iterate(x, transposed, s.factorWork()); !converged {
			break
		}
		b.SetCol(done, x)
	}
	if done == columns {
		return
	}
	factors, _ := s.factors()
	if rest := b.Slice(0, n, done, columns).(*mat.Dense); transposed {
		factors.SolveTransposed(rest)
	} else {
		factors.Solve(rest)
	}
}

// iterate overwrites b with the solution, if GMRES finds it within the budget.
func (s *Solver) iterate(b []float64, transposed bool, budget float64) (work float64, converged bool) {
	products := 0.0
	method := GMRES{Apply: s.multiply, Tolerance: fullTolerance, Spend: func(more, multiplyAdds float64) bool {
		products += more
		work = work + more*sparsePrice*s.entries + multiplyAdds
		return work <= budget && products <= mostProducts
	}}
	if transposed {
		method.Apply = s.multiplyTransposed
	}
	x, converged := method.Solve(b)
	if !converged {
		return work, false
	}
	residual := make([]float64, len(b)) // GMRES also accepts a residual that has stalled well above rounding
	method.Apply(residual, x)
	if floats.Distance(residual, b, 2) > 16*fullTolerance*(floats.Norm(b, 2)+floats.Norm(x, 2)) {
		return work, false
	}
	copy(b, x)
	return work, true
}

func (s *Solver) multiply(dst, x []float64) { Multiply(dst, s.rows, x) }

func (s *Solver) multiplyTransposed(dst, x []float64) {
	clear(dst)
	for i, row := range s.rows {
		row.AddTo(dst, x[i])
	}
}
