package observable

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Hessian returns ∇²φ(θ* + e). Like Gradient it is always finite: what has no
// second derivative there contributes 0.
func (t *Test) Hessian(e []float64) *mat.SymDense {
	hessian := mat.NewSymDense(len(e), nil)
	t.root.addHessian(hessian, columns(e), 1)
	dropInfinite(hessian.RawSymmetric().Data)
	return hessian
}

func (x expr) gradient(e [][]float64) *mat.VecDense {
	gradient := make([]float64, len(e))
	x.addGradient(gradient, e, 1)
	return mat.NewVecDense(len(e), gradient)
}

// addChainRule adds the Hessian of f(x), given the first two derivatives of f.
func (x expr) addChainRule(dst *mat.SymDense, e [][]float64, first, second float64) {
	x.addHessian(dst, e, first)
	dst.SymRankOne(dst, second, x.gradient(e))
}

func (linear) addHessian(*mat.SymDense, [][]float64, float64) {}

func (indicator) addHessian(*mat.SymDense, [][]float64, float64) {}

func (q quadratic) addHessian(dst *mat.SymDense, _ [][]float64, weight float64) {
	for i, row := range q {
		for _, entry := range row.form {
			change := weight * entry.Value
			if entry.Index == i {
				change *= 2
			}
			dst.SetSym(i, entry.Index, dst.At(i, entry.Index)+change)
		}
	}
}

func (s sum) addHessian(dst *mat.SymDense, e [][]float64, weight float64) {
	for _, part := range s {
		part.addHessian(dst, e, weight*part.weight)
	}
}

func (m product) addHessian(dst *mat.SymDense, e [][]float64, weight float64) {
	m.x.addHessian(dst, e, weight*(m.y.offset+m.y.at(e)))
	m.y.addHessian(dst, e, weight*(m.x.offset+m.x.at(e)))
	dst.RankTwo(dst, weight, m.x.gradient(e), m.y.gradient(e))
}

func (w power) addHessian(dst *mat.SymDense, e [][]float64, weight float64) {
	x, n := w.x.offset+w.x.at(e), float64(w.n)
	w.x.addChainRule(dst, e, weight*n*math.Pow(x, n-1), weight*n*(n-1)*math.Pow(x, n-2))
}

func (m magnitude) addHessian(dst *mat.SymDense, e [][]float64, weight float64) {
	x := m.x.offset + m.x.at(e)
	if x != 0 {
		m.x.addHessian(dst, e, weight*math.Copysign(1, x))
	}
}

func (r root) addHessian(dst *mat.SymDense, e [][]float64, weight float64) {
	x := r.x.offset + r.x.at(e)
	if x > 0 {
		first := weight / (2 * math.Sqrt(x))
		r.x.addChainRule(dst, e, first, -first/(2*x))
	}
}
