package continuous

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A MeanCovariance sets gamma to EΓ(x), given the moments of e up to degree 2, in which it is linear.
// gamma holds the upper triangle row by row, which is the order of the monomials of degree 2.
type MeanCovariance func(gamma, moments []float64)

// HasNoise reports whether a model's noise can be computed.
func (q *Equations) HasNoise(process model.Process) bool {
	if q.System.NoNoise != nil {
		return false
	}
	needsModes := q.TraceDim > 0 && process.Random()
	return !needsModes || q.System.Noise(process).AffordsModes()
}

// MeanCovariance returns EΓ for a noise, in one of three forms: a constant if Γ is frozen at θ*, a table of its
// coefficients, or a sum over the chain's transitions.
func (q *Equations) MeanCovariance(n *model.Noise) MeanCovariance {
	switch {
	case q.noises[n] != nil:
	case n.Frozen:
		q.noises[n] = q.frozenNoise(n)
	case q.tabulates(n):
		q.noises[n] = q.tabulatedNoise(n)
	default:
		q.noises[n] = q.newChainNoise(n.Markov).apply
	}
	return q.noises[n]
}

// NoiseCost returns the costs of building a model's MeanCovariance, and of the noise's part in one [Generator.Apply].
func (q *Equations) NoiseCost(process model.Process, degree int) (build, apply float64) {
	if !process.Random() || degree < 2 || q.System.NoNoise != nil {
		return 0, 0
	}
	switch n := q.System.Noise(process); {
	case n.Frozen:
		build = cost.Stream * n.CovarianceCost()
	case q.tabulates(n):
		build, apply = q.tabulatedNoiseCost(n)
	default:
		build, apply = q.chainNoiseCost()
	}
	return build, q.Moments(degree-2) * (apply + 8*cost.Gather*q.Moments(2))
}

// tabulates reports whether a noise is best applied as a table.
func (q *Equations) tabulates(n *model.Noise) bool {
	const typicalUses, fewDimensions = 500, 4
	if q.TraceDim > 0 { // which chainNoise does not handle
		return true
	}
	tableBuild, tableApply := q.tabulatedNoiseCost(n)
	// A table keeps the digits of a noise that is tiny beside the updates themselves, which chainNoise would lose by
	// subtraction. So it is preferred wherever it is small.
	if q.System.Base.D <= fewDimensions && numeric.Finite(tableBuild) {
		return true
	}
	chainBuild, chainApply := q.chainNoiseCost()
	return tableBuild+typicalUses*tableApply <= chainBuild+typicalUses*chainApply
}

func (q *Equations) frozenNoise(n *model.Noise) MeanCovariance {
	atFixedPoint := linalg.Pack(nil, q.Reduce(n.Covariance(make([]float64, q.System.D))))
	return func(gamma, moments []float64) { floats.ScaleTo(gamma, moments[0], atFixedPoint) }
}

// tabulatedNoise multiplies out Γ = Σₗ (Nₗx)(Nₗx)ᵀ. The matrices Nₗ are called modes: Nₗx is column l of the affine
// factor B of the paper's Proposition 3.2.
func (q *Equations) tabulatedNoise(n *model.Noise) MeanCovariance {
	modes, ok := n.Modes()
	if !ok {
		return q.newChainNoise(n.Markov).apply
	}
	width := q.Dim + 1
	stacked := mat.NewDense(max(1, len(modes)), q.Dim*width, nil)
	for l, mode := range modes {
		stacked.SetRow(l, q.ReduceAffine(mode).RawMatrix().Data)
	}
	gram := linalg.Product(stacked.T(), stacked)
	var rows [][]float64
	for i := range q.Dim {
		for j := i; j < q.Dim; j++ {
			// Γᵢⱼ = Σₐᵦ weight(a, b)·xₐxᵦ, and the monomials up to degree 2 are the upper triangle of xxᵀ.
			weight := func(a, b int) float64 { return gram.At(i*width+a, j*width+b) }
			row := make([]float64, 0, width*(width+1)/2)
			for a := range width {
				row = append(row, weight(a, a))
				for b := a + 1; b < width; b++ {
					row = append(row, weight(a, b)+weight(b, a))
				}
			}
			rows = append(rows, row)
		}
	}
	return func(gamma, moments []float64) {
		for i, row := range rows {
			gamma[i] = floats.Dot(row, moments)
		}
	}
}

// tabulatedNoiseCost leaves out the cost of finding the modes, which is counted with the system. Proposition 3.2 bounds
// their number.
func (q *Equations) tabulatedNoiseCost(n *model.Noise) (build, apply float64) {
	if !n.AffordsModes() {
		return math.Inf(1), math.Inf(1)
	}
	width := float64(q.Dim * (q.Dim + 1))
	modes := min(width, 2*q.Counts.Successors)
	build = linalg.ProductCost(width, modes, width) + 8*width*width
	return build, width / 2 * (cost.Stream*q.Moments(2) + cost.Loop)
}
