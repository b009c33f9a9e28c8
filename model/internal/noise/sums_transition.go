package noise

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/trace"
)

// sumsByTransition serves any update, straight from the definitions. A transition's ξ is linear
// in y, say Lᵀy, so it adds p·Lᵀm₂(s)L to the second moment. So does its reward noise.
type sumsByTransition struct{ *Fluctuations }

func (s sumsByTransition) work(k float64) float64 {
	const perEntry = 40 // of L
	width := float64(s.d) * k
	y := float64(s.trace.Len())
	transitions := float64(len(s.update.Transitions))
	return width * (transitions*y*(width+y+perEntry) + s.chain.PoissonWork(s.d))
}

// interleave stores v as the entries of point j of k.
func interleave(dst, v []float64, j, k int) {
	for i, value := range v {
		dst[i*k+j] = value
	}
}

func (s sumsByTransition) poisson(points *mat.Dense) *mat.Dense {
	k, _ := points.Dims()
	table := mat.NewDense(s.n, s.d*k, nil)
	for j := range k {
		w := s.solvePoisson(points.RawRowView(j))
		for state := range s.n {
			interleave(table.RawRowView(state), w.Constant.RawRowView(state), j, k)
		}
	}
	return table
}

func (s sumsByTransition) secondMoment(points, moments *mat.Dense, longRun bool) *mat.SymDense {
	k, _ := points.Dims()
	size := s.trace.Len()
	sum := newQuadraticSum(s.d*k, size)
	s.eachIncrement(points, moments, longRun, func(e int, L *mat.Dense) {
		t := s.update.Transitions[e]
		sum.add(t.Probability, L, mat.NewDense(size, size, moments.RawRowView(t.From)))
	})
	sum.flush()
	return linalg.SymmetricPart(sum.total)
}

// eachIncrement visits the L of each transition that can occur, and then that of its reward noise.
// Row i of L is ξ at the i-th unit vector y.
func (s sumsByTransition) eachIncrement(points, moments *mat.Dense, longRun bool, visit func(e int, L *mat.Dense)) {
	u, law := s.update, s.trace
	k, _ := points.Dims()
	solutions := make([]*TracePoisson, k)
	for j := range solutions {
		solutions[j] = s.solvePoisson(points.RawRowView(j))
	}

	size := law.Len()
	units := linalg.Identity(size)
	L := mat.NewDense(size, s.d*k, nil)
	xi := make([]float64, s.d)
	nextY := make([]float64, size)
	scratch := make([]float64, u.Width())

	// ξ = (Hₑ[y] − F)x, and in the long run also W(s′, Tₑy)x − W(s, y)x.
	storeIncrement := func(row, y []float64, e int) {
		t, z := u.Transitions[e], law.Value(scratch, y, e)
		copy(nextY, y)
		law.Advance(nextY, e)
		for j, w := range solutions {
			floats.ScaleTo(xi, -y[trace.ConstantAt], w.mean)
			w.addStep(xi, 1, e, y[trace.ConstantAt], z)
			if longRun {
				w.addValue(xi, 1, t.To, nextY)
				w.addValue(xi, -1, t.From, y)
			}
			interleave(row, xi, j, k)
		}
	}
	// ξ = Σ σu over the terms. It is a constant, and only the first point has x[0] = 1.
	storeRewardNoise := func(row, y []float64, e int) {
		z := law.Value(scratch, y, e)
		clear(xi)
		for _, term := range u.Terms {
			sigma := term.NoiseAt(e)
			addDirection(xi, u, term, e, y[trace.ConstantAt]*sigma, sigma, z)
		}
		clear(row)
		interleave(row, xi, 0, k)
	}

	stores := []func(row, y []float64, e int){storeIncrement}
	if u.Noisy() {
		stores = append(stores, storeRewardNoise)
	}
	for e, t := range u.Transitions {
		if probability := moments.At(t.From, 0); probability == 0 {
			continue
		}
		for _, store := range stores {
			for i := range size {
				store(L.RawRowView(i), units.RawRowView(i), e)
			}
			visit(e, L)
		}
	}
}

// A quadraticSum adds up terms p·LᵀML. It stacks the L in left and the p·ML in right,
// so that many terms take one large product.
type quadraticSum struct {
	total, left, right *mat.Dense
	rows               int // in use
}

// newQuadraticSum is for an L of size rows and width columns.
func newQuadraticSum(width, size int) *quadraticSum {
	const stacked = 256 // about so many rows
	rows := max(1, stacked/size) * size
	return &quadraticSum{
		total: mat.NewDense(width, width, nil),
		left:  mat.NewDense(rows, width, nil),
		right: mat.NewDense(rows, width, nil),
	}
}

func (q *quadraticSum) add(p float64, L, M *mat.Dense) {
	size, width := L.Dims()
	if q.rows == q.left.RawMatrix().Rows {
		q.flush()
	}
	q.left.Slice(q.rows, q.rows+size, 0, width).(*mat.Dense).Copy(L)
	weighted := q.right.Slice(q.rows, q.rows+size, 0, width).(*mat.Dense)
	weighted.Zero()
	linalg.AddProduct(weighted, p, M, L)
	q.rows += size
}

// flush moves the stacked terms into the total.
func (q *quadraticSum) flush() {
	if _, width := q.left.Dims(); q.rows > 0 {
		linalg.AddProduct(q.total, 1, q.left.Slice(0, q.rows, 0, width).T(), q.right.Slice(0, q.rows, 0, width))
	}
	q.rows = 0
}
