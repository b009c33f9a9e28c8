package model

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// sumsByTransition serves any update, straight from the definitions. A transition's ξ is linear
// in y, say Lᵀy, so it adds p·Lᵀm₂(s)L to the second moment. So does its reward noise.
type sumsByTransition struct{ *System }

func (s sumsByTransition) solutions(points *mat.Dense) []*TracePoisson {
	solutions := make([]*TracePoisson, points.RawMatrix().Rows)
	for j := range solutions {
		solutions[j] = s.solveTracePoisson(points.RawRowView(j))
	}
	return solutions
}

// interleave stores v as the entries of point j of k.
func interleave(dst, v []float64, j, k int) {
	for i, value := range v {
		dst[i*k+j] = value
	}
}

func (s sumsByTransition) poisson(points *mat.Dense) *mat.Dense {
	k := points.RawMatrix().Rows
	table := mat.NewDense(s.N, s.D*k, nil)
	for j := range k {
		w := s.solveTracePoisson(points.RawRowView(j))
		for state := range s.N {
			interleave(table.RawRowView(state), w.Constant.RawRowView(state), j, k)
		}
	}
	return table
}

func (s sumsByTransition) work(k float64) float64 {
	width, y := float64(s.D)*k, float64(s.trace.length())
	const perEntry = 40 // of L
	return width * (float64(len(s.transitions))*y*(width+y+perEntry) + s.PoissonWork(s.D))
}

func (s sumsByTransition) secondMoment(points, moments *mat.Dense, markov bool) *mat.SymDense {
	size := s.trace.length()
	sum := newQuadraticSum(s.D*points.RawMatrix().Rows, size)
	s.eachIncrement(points, moments, markov, func(t Transition, l *mat.Dense) {
		sum.add(t.Probability, l, mat.NewDense(size, size, moments.RawRowView(t.From)))
	})
	return sum.total()
}

// eachIncrement visits the L of each transition that can occur, and then that of its reward noise.
func (s sumsByTransition) eachIncrement(points, moments *mat.Dense, markov bool, visit func(t Transition, l *mat.Dense)) {
	solutions, size := s.solutions(points), s.trace.length()
	k := len(solutions)
	l := mat.NewDense(size, s.D*k, nil)
	units, xi, next, z := linalg.Identity(size), make([]float64, s.D), make([]float64, size), make([]float64, s.Width)
	for e, t := range s.transitions {
		if moments.At(t.From, 0) == 0 {
			continue
		}
		for place := range size {
			y := units.RawRowView(place)
			trace := s.traceAt(z, y, e)
			copy(next, y)
			s.trace.advance(next, e)
			for j, w := range solutions {
				floats.ScaleTo(xi, -y[constantAt], w.mean)
				w.addStep(xi, 1, e, y[constantAt], trace)
				if markov {
					w.addTo(xi, 1, t.To, next)
					w.addTo(xi, -1, t.From, y)
				}
				interleave(l.RawRowView(place), xi, j, k)
			}
		}
		visit(t, l)
		if !s.Update.Noisy() {
			continue
		}
		l.Zero()
		for place := range size {
			y := units.RawRowView(place)
			clear(xi)
			for _, term := range s.Update.Terms {
				s.Update.addWrite(xi, term, e, y[constantAt]*term.NoiseAt(e), term.NoiseAt(e), s.traceAt(z, y, e))
			}
			interleave(l.RawRowView(place), xi, 0, k) // only the first point has x[0] = 1
		}
		visit(t, l)
	}
}

// A quadraticSum adds up terms p·LᵀML. It gathers their rows, so that they are multiplied in large pieces.
type quadraticSum struct {
	sum, left, right *mat.Dense
	rows             int
}

func newQuadraticSum(width, size int) *quadraticSum {
	const gathered = 256
	rows := max(1, gathered/size) * size
	return &quadraticSum{sum: mat.NewDense(width, width, nil), left: mat.NewDense(rows, width, nil), right: mat.NewDense(rows, width, nil)}
}

func (q *quadraticSum) add(p float64, l, m *mat.Dense) {
	size, width := l.Dims()
	if q.rows == q.left.RawMatrix().Rows {
		q.flush()
	}
	q.left.Slice(q.rows, q.rows+size, 0, width).(*mat.Dense).Copy(l)
	weighted := q.right.Slice(q.rows, q.rows+size, 0, width).(*mat.Dense)
	weighted.Zero()
	linalg.AddProduct(weighted, p, m, l)
	q.rows += size
}

func (q *quadraticSum) flush() {
	if _, width := q.left.Dims(); q.rows > 0 {
		linalg.AddProduct(q.sum, 1, q.left.Slice(0, q.rows, 0, width).T(), q.right.Slice(0, q.rows, 0, width))
	}
	q.rows = 0
}

func (q *quadraticSum) total() *mat.SymDense {
	q.flush()
	return linalg.SymmetricPart(q.sum)
}
