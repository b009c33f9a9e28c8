package measure

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
)

// SecondMoments is the equation of the SDE's second moments. With B(θ) affine, y = (1, e) obeys
//
//	dy = Fy dt + √α Σₗ Nₗy dWₗ,  so M = E yyᵀ obeys  M′ = FM + MFᵀ + α Σₗ NₗMNₗᵀ.
//
// That costs the same at any stepsize and time, where package exact has to follow TD through its steps.
// A vector of moments holds some entries of M. They are in a basis of the features' span, outside which
// rounding would never decay.
type SecondMoments struct {
	basis        *mat.Dense
	rank         int
	unit         float64    // stands for the 1 of y, so that the entries of Nₗ are of one size
	entries      [][2]int   // the (i, j) of each moment E yᵢyⱼ
	drift, noise *mat.Dense // the moments m obey m′ = (drift + α·noise)m
}

// Blocks is how many vectors follow the 1 of y.
type Blocks int

const (
	// ErrorAlone follows y = (1, e).
	ErrorAlone Blocks = 1
	// ErrorAndGap follows y = (1, e, e − √αG), where G is the Ornstein–Uhlenbeck process of eq. (13) on the same
	// Brownian motion. The gap has the drift −A and the noise B(θ) − B(θ*), which is linear in e.
	// So the equation closes without the products of one block with the other.
	ErrorAndGap Blocks = 2
)

// SecondMoments returns the equation, and pays for so many of its propagators.
func (s *Study) SecondMoments(blocks Blocks, propagators float64) (*SecondMoments, error) {
	const (
		mostEntries         = 3500 // keeps the matrices of one exponential to about 1 GiB
		exponentialProducts = 16
	)
	d := s.Rank
	size := 1 + int(blocks)*d
	q := &SecondMoments{basis: s.Basis, rank: d, unit: NaturalSize(s.System)}
	q.entries = append(upperTriangle(0, 1+d), upperTriangle(1+d, size)...)
	if len(q.entries) > mostEntries {
		return nil, finding.Undecidable("The second moments would need too much memory for this many features.")
	}
	modes, ok := s.Noise(s.Model).Modes()
	if !ok {
		return nil, ErrNoFactor
	}
	n := float64(len(q.entries))
	toBuild := 8 * cost.Gather * float64(len(modes))
	toFollow := propagators * cost.Stream * (exponentialProducts*n + 2*intervals)
	if !s.Budget.Buy(n * n * (toBuild + toFollow)) {
		return nil, finding.Undecidable(
			"The second moments are too costly to follow for this many features and this budget.")
	}

	block := func(m *mat.Dense, row, column int) *mat.Dense {
		return m.Slice(row, row+d, column, column+d).(*mat.Dense)
	}
	F := mat.NewDense(size, size, nil)
	for first := 1; first < size; first += d {
		block(F, first, first).Scale(-1, q.restrict(s.A))
	}
	twice := mat.NewDense(size, size, nil) // 2I
	for i := range size {
		twice.Set(i, i, 2)
	}
	q.drift = mat.NewDense(len(q.entries), len(q.entries), nil)
	q.addSandwich(q.drift, F, twice)

	q.noise = mat.NewDense(len(q.entries), len(q.entries), nil)
	for _, mode := range modes {
		N := mat.NewDense(size, size, nil)
		for i, constant := range Apply(q.basis.T(), mat.Col(nil, 0, mode)) {
			N.Set(1+i, 0, constant/q.unit)
		}
		slope := q.restrict(mode.Slice(0, s.D, 1, 1+s.D))
		for first := 1; first < size; first += d {
			block(N, first, 1).Copy(slope)
		}
		q.addSandwich(q.noise, N, N)
	}
	return q, nil
}

// restrict returns a map of e in the basis.
func (q *SecondMoments) restrict(m mat.Matrix) *mat.Dense {
	var restricted mat.Dense
	restricted.Product(q.basis.T(), m, q.basis)
	return &restricted
}

// upperTriangle returns the (i, j) with from ≤ i ≤ j < to.
func upperTriangle(from, to int) (entries [][2]int) {
	for i := from; i < to; i++ {
		for j := i; j < to; j++ {
			entries = append(entries, [2]int{i, j})
		}
	}
	return entries
}

// addSandwich adds to dst the matrix of M ↦ (aMbᵀ + bMaᵀ)/2, as it acts on a vector of moments.
func (q *SecondMoments) addSandwich(dst, a, b *mat.Dense) {
	for row, target := range q.entries {
		ai, aj := a.RawRowView(target[0]), a.RawRowView(target[1])
		bi, bj := b.RawRowView(target[0]), b.RawRowView(target[1])
		weights := dst.RawRowView(row)
		for column, source := range q.entries {
			k, l := source[0], source[1]
			weights[column] += (ai[k]*bj[l] + bi[k]*aj[l]) / 2
			if k != l { // one moment stands for both Mₖₗ and Mₗₖ
				weights[column] += (ai[l]*bj[k] + bi[l]*aj[k]) / 2
			}
		}
	}
}

// Propagator returns the matrix that carries the moments over the time t.
func (q *SecondMoments) Propagator(alpha, t float64) *mat.Dense {
	var generator mat.Dense
	generator.Scale(alpha, q.noise)
	generator.Add(&generator, q.drift)
	return model.Flow(&generator, t)
}

// Start returns the moments at θ* + e, where the gap is 0.
func (q *SecondMoments) Start(e []float64) []float64 {
	y := append([]float64{q.unit}, Apply(q.basis.T(), e)...)
	moments := make([]float64, len(q.entries))
	for k, entry := range q.entries {
		if i, j := entry[0], entry[1]; j < len(y) {
			moments[k] = y[i] * y[j]
		}
	}
	return moments
}

// SquaredError returns E‖e‖².
func (q *SecondMoments) SquaredError(moments []float64) float64 { return q.trace(moments, 1) }

// SquaredGap returns E‖e − √αG‖².
func (q *SecondMoments) SquaredGap(moments []float64) float64 { return q.trace(moments, 1+q.rank) }

// TotalNoise returns E tr Γ(Θ).
func (q *SecondMoments) TotalNoise(moments []float64) float64 {
	return q.SquaredError(Apply(q.noise, moments))
}

// trace adds the diagonal of M over the block that begins at first.
func (q *SecondMoments) trace(moments []float64, first int) (sum float64) {
	for k, entry := range q.entries {
		inBlock := first <= entry[0] && entry[0] < first+q.rank
		if inBlock && entry[0] == entry[1] {
			sum += moments[k]
		}
	}
	return sum
}
