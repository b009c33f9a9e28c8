package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// An LU is a factorised matrix M. Unlike mat.LU it works in place, and does not
// refuse a matrix whose rows merely differ in scale.
type LU struct {
	factors *mat.Dense
	pivots  []int
	norm    float64
}

// Factorise overwrites m. It reports false if a pivot is 0.
func Factorise(m *mat.Dense) (LU, bool) {
	n, _ := m.Dims()
	f := LU{m, make([]int, n), mat.Norm(m, 1)}
	return f, lapack64.Getrf(m.RawMatrix(), f.pivots)
}

// Solve overwrites b with M⁻¹b.
func (f LU) Solve(b *mat.Dense) {
	lapack64.Getrs(blas.NoTrans, f.factors.RawMatrix(), b.RawMatrix(), f.pivots)
}

// SolveTransposed overwrites b with M⁻ᵀb.
func (f LU) SolveTransposed(b *mat.Dense) {
	lapack64.Getrs(blas.Trans, f.factors.RawMatrix(), b.RawMatrix(), f.pivots)
}

// ReciprocalCondition estimates 1/(‖M‖₁‖M⁻¹‖₁).
func (f LU) ReciprocalCondition() float64 {
	n := len(f.pivots)
	return lapack64.Gecon(lapack.MaxColumnSum, f.factors.RawMatrix(), f.norm, make([]float64, 4*n), make([]int, n))
}
