// Package lanes applies matrices to the rows of a tile, in which each of 64 paths has a lane.
package lanes

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/vec"
)

// An Operator is a matrix that multiplies rows of paths.
type Operator struct {
	values []float64 // by rows
	// Row i of a sparse matrix has the values up to ends[i], in these columns. Both are nil for a dense one.
	ends, columns []int32
}

// OperatorCost is the price of applying a matrix with so many entries in all, and so many that are not 0.
func OperatorCost(entries, nonzero float64) float64 {
	return min(entries*cost.LaneFMA, nonzero*cost.LaneOp)
}

// NewOperator stores a matrix in compressed rows if at most half of its entries are not 0, and otherwise whole.
func NewOperator(m *mat.Dense) Operator {
	all := Elements(m)
	if 2*CountNonzero(all) > len(all) {
		return Operator{values: all}
	}
	var o Operator
	for i := range m.RawMatrix().Rows {
		for j, v := range m.RawRowView(i) {
			if v != 0 {
				o.values, o.columns = append(o.values, v), append(o.columns, int32(j))
			}
		}
		o.ends = append(o.ends, int32(len(o.values)))
	}
	return o
}

// Sparse reports whether the matrix is in compressed rows.
func (o Operator) Sparse() bool { return o.ends != nil }

// Stored returns how many entries are stored.
func (o Operator) Stored() int { return len(o.values) }

// Times returns a multiple of the matrix.
func (o Operator) Times(factor float64) Operator {
	o.values = slices.Clone(o.values)
	floats.Scale(factor, o.values)
	return o
}

// Apply stores the matrix times src in dst.
func (o Operator) Apply(k *vec.Kernel, dst, src []vec.Row) {
	if !o.Sparse() {
		k.Mul(dst, o.values, src)
		return
	}
	clear(dst)
	o.AddTo(k, dst, src)
}

// AddTo adds the matrix times src to dst.
func (o Operator) AddTo(k *vec.Kernel, dst, src []vec.Row) {
	if o.Sparse() {
		k.SparseMulAdd(dst, o.ends, o.columns, o.values, src)
	} else {
		k.MulAdd(dst, o.values, src)
	}
}

// EachEntry visits the entries of a sparse matrix that are not 0.
func (o Operator) EachEntry(visit func(row, column int, value float64)) {
	at := int32(0)
	for i, end := range o.ends {
		for ; at < end; at++ {
			visit(i, int(o.columns[at]), o.values[at])
		}
	}
}

// New returns n rows of zeros.
func New(n int) []vec.Row { return make([]vec.Row, n) }

// DotRows stores Σ a[i]∘b[i] in the one row of dst.
func DotRows(k *vec.Kernel, dst, a, b []vec.Row) {
	k.Products(dst, &a[0], b[:1])
	for i := 1; i < len(a); i++ {
		k.AddProducts(dst, &a[i], b[i:i+1])
	}
}

// CountNonzero returns how many of the values are not 0.
func CountNonzero(values []float64) (count int) {
	for _, v := range values {
		if v != 0 {
			count++
		}
	}
	return count
}

// RowEntries returns how many entries of each row are not 0, but at least 1.
func RowEntries(m *mat.Dense) []int {
	counts := make([]int, m.RawMatrix().Rows)
	for row := range counts {
		counts[row] = max(1, CountNonzero(m.RawRowView(row)))
	}
	return counts
}

// Elements returns a matrix's entries by rows, in its own memory if that has no gaps.
func Elements(m *mat.Dense) []float64 {
	raw := m.RawMatrix()
	if raw.Stride != raw.Cols {
		return mat.DenseCopyOf(m).RawMatrix().Data
	}
	return raw.Data[:raw.Rows*raw.Cols]
}
