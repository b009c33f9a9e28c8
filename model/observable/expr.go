package observable

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// An expr is a function of e, held as its value at e = 0 and a node that gives
// the change from that value.
type expr struct {
	node
	offset float64
	degree float64 // of growth; a square root halves it
	rough  bool    // has abs or sqrt
	rows   int     // scratch rows that the node needs
}

// A node is a function of e that is 0 at e = 0.
type node interface {
	// values fills dst with the function on each path.
	values(dst []float64, e, scratch [][]float64)
}

func (x expr) newScratch(paths int) [][]float64 {
	scratch := make([][]float64, x.rows)
	for i := range scratch {
		scratch[i] = make([]float64, paths)
	}
	return scratch
}

// at returns the change from the offset at the single path e.
func (x expr) at(e [][]float64) float64 {
	dst := make([]float64, 1)
	x.values(dst, e, x.newScratch(1))
	return dst[0]
}

func (x expr) isConstant() bool { return x.degree == 0 }

func (x expr) isAffine() bool {
	_, ok := x.node.(linear)
	return ok
}

// isFinite looks at the numbers that the last operation may have changed.
func (x expr) isFinite() bool {
	numbers := []float64{x.offset}
	switch n := x.node.(type) {
	case linear:
		for _, entry := range n {
			numbers = append(numbers, entry.Value)
		}
	case sum:
		for _, part := range n {
			numbers = append(numbers, part.weight)
		}
	}
	return numeric.Finite(numbers...)
}

func constant(c float64) expr { return affine(c, nil) }

func affine(offset float64, l linear) expr {
	return expr{node: l, offset: offset, degree: float64(min(len(l), 1))}
}

// parts returns x as a sum.
func (x expr) parts() sum {
	parts, isSum := x.node.(sum)
	if isSum {
		return parts
	}
	return sum{{1, x}}
}

func scale(c float64, x expr) expr {
	if c == 0 {
		return constant(0)
	}
	if x.isAffine() {
		return affine(c*x.offset, linear(nil).plus(c, x.node.(linear)))
	}
	parts := slices.Clone(x.parts())
	for i := range parts {
		parts[i].weight *= c
	}
	return sumOf(c*x.offset, parts)
}

func add(x, y expr) expr {
	offset := x.offset + y.offset
	switch {
	case x.isAffine() && y.isAffine():
		return affine(offset, x.node.(linear).plus(1, y.node.(linear)))
	case x.isConstant():
		y.offset = offset
		return y
	case y.isConstant():
		x.offset = offset
		return x
	}
	return sumOf(offset, slices.Concat(x.parts(), y.parts()))
}

func sumOf(offset float64, parts sum) expr {
	total := expr{node: parts, offset: offset}
	for _, part := range parts {
		total.degree = max(total.degree, part.degree)
		total.rough = total.rough || part.rough
		total.rows = max(total.rows, part.rows+1)
	}
	return total
}

func multiply(x, y expr) expr {
	switch {
	case x.isConstant():
		return scale(x.offset, y)
	case y.isConstant():
		return scale(y.offset, x)
	}
	return expr{
		node:   product{x, y},
		offset: x.offset * y.offset,
		degree: x.degree + y.degree,
		rough:  x.rough || y.rough,
		rows:   max(x.rows, y.rows+1),
	}
}

// raise returns xⁿ. Only a constant may have a negative power.
func raise(x expr, n int) expr {
	offset := math.Pow(x.offset, float64(n)) // whole powers are plain products
	switch {
	case x.isConstant() || n == 0:
		return constant(offset)
	case n == 1:
		return x
	}
	return expr{node: power{x, n}, offset: offset, degree: x.degree * float64(n), rough: x.rough, rows: x.rows + 1}
}

func absolute(x expr) expr {
	if x.isConstant() {
		return constant(math.Abs(x.offset))
	}
	return expr{node: magnitude{x}, offset: math.Abs(x.offset), degree: x.degree, rough: true, rows: x.rows}
}

func squareRoot(x expr) expr {
	if x.isConstant() {
		return constant(math.Sqrt(x.offset))
	}
	return expr{node: root{x}, offset: math.Sqrt(max(x.offset, 0)), degree: x.degree / 2, rough: true, rows: x.rows}
}

// operations returns about how many multiply-adds the value on one path takes.
func (x expr) operations() (count int) {
	switch n := x.node.(type) {
	case linear:
		return len(n) / 2
	case quadratic:
		for _, row := range n {
			count += 1 + len(row.form)/2
		}
	case sum:
		for _, part := range n {
			count += 1 + part.operations()
		}
	case product:
		return 1 + n.x.operations() + n.y.operations()
	case power:
		return n.n - 1 + n.x.operations()
	case magnitude:
		return 2 + n.x.operations()
	case root:
		return 6 + n.x.operations()
	case indicator:
		return 2 + n.x.operations()
	}
	return count
}
