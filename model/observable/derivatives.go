package observable

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// Derivatives are taken from the root of the tree down. Each node is handed a weight, which is the derivative of the
// whole test with respect to that node. e is a batch of one path.

// Gradient returns ∇φ(θ* + e). It is always finite: what has no derivative
// there contributes 0.
func (t *Test) Gradient(e []float64) []float64 {
	gradient := t.root.gradient(columns(e)).RawVector().Data
	dropInfinite(gradient)
	return gradient
}

// Hessian returns ∇²φ(θ* + e). Like Gradient it is always finite.
func (t *Test) Hessian(e []float64) *mat.SymDense {
	hessian := mat.NewSymDense(len(e), nil)
	t.root.addHessian(hessian, columns(e), 1)
	dropInfinite(hessian.RawSymmetric().Data)
	return hessian
}

func dropInfinite(derivatives []float64) {
	for i, v := range derivatives {
		if !numeric.Finite(v) {
			derivatives[i] = 0
		}
	}
}

// whole returns the value at e, with the offset.
func (x expr) whole(e [][]float64) float64 { return x.offset + x.at(e) }

func (x expr) gradient(e [][]float64) *mat.VecDense {
	gradient := make([]float64, len(e))
	x.addGradient(gradient, e, 1)
	return mat.NewVecDense(len(e), gradient)
}

// An operand is a child of a node, with its weight.
type operand struct {
	expr
	weight float64
	// curvature is the node's own weight times its second derivative with respect to this child.
	curvature float64
}

// operands applies the chain rule at a node that has this weight. It leaves out a child where there is no derivative.
func (x expr) operands(e [][]float64, weight float64) (operands []operand) {
	switch n := x.node.(type) {
	case sum:
		for _, part := range n {
			operands = append(operands, operand{part.expr, weight * part.weight, 0})
		}
	case product:
		return []operand{{n.x, weight * n.y.whole(e), 0}, {n.y, weight * n.x.whole(e), 0}}
	case power:
		base, p := n.x.whole(e), float64(n.n)
		return []operand{{n.x, weight * p * math.Pow(base, p-1), weight * p * (p - 1) * math.Pow(base, p-2)}}
	case magnitude:
		if v := n.x.whole(e); v != 0 {
			return []operand{{n.x, weight * math.Copysign(1, v), 0}}
		}
	case root:
		if v := n.x.whole(e); v > 0 {
			slope := weight / (2 * math.Sqrt(v))
			return []operand{{n.x, slope, -slope / (2 * v)}}
		}
	}
	return operands
}

// addGradient adds weight times the gradient to dst.
func (x expr) addGradient(dst []float64, e [][]float64, weight float64) {
	switch n := x.node.(type) {
	case linear:
		n.addTo(dst, weight)
	case quadratic:
		form := make([]float64, 1)
		for i, row := range n {
			row.form.values(form, e, nil)
			dst[i] += float64(weight * (row.slope + form[0]))
			row.form.addTo(dst, weight*e[i][0])
		}
	}
	for _, o := range x.operands(e, weight) {
		o.addGradient(dst, e, o.weight)
	}
}

// addHessian adds weight times the matrix of second derivatives to dst.
func (x expr) addHessian(dst *mat.SymDense, e [][]float64, weight float64) {
	for _, o := range x.operands(e, weight) {
		o.addHessian(dst, e, o.weight)
		if o.curvature != 0 {
			dst.SymRankOne(dst, o.curvature, o.gradient(e))
		}
	}
	switch n := x.node.(type) {
	case product: // the mixed derivative
		dst.RankTwo(dst, weight, n.x.gradient(e), n.y.gradient(e))
	case quadratic:
		for i, row := range n {
			for _, entry := range row.form {
				change := weight * entry.Value
				if entry.Index == i {
					change *= 2
				}
				dst.SetSym(i, entry.Index, dst.At(i, entry.Index)+change)
			}
		}
	}
}
