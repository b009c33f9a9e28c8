package sim

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/vec"
)

// An operator is a matrix that multiplies rows of paths. It is stored whole or, if that is cheaper, in compressed rows.
type operator struct {
	values []float64 // by rows
	// Row i of a sparse matrix has the values up to ends[i], in these columns. Both are nil for a dense one.
	ends, columns []int32
}

// sparseEntryCost is the price of one entry of a sparse operator.
const sparseEntryCost = cost.LaneOp

// operatorCost is the price of applying a matrix with so many entries in all, and so many that are not 0.
func operatorCost(entries, nonzero float64) float64 {
	return min(entries*cost.LaneFMA, nonzero*sparseEntryCost)
}

func newOperator(m *mat.Dense) operator {
	all := elements(m)
	if float64(countNonzero(all))*sparseEntryCost > float64(len(all))*cost.LaneFMA {
		return operator{values: all}
	}
	var o operator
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

func (o operator) sparse() bool { return o.ends != nil }

// times returns a multiple of the matrix.
func (o operator) times(factor float64) operator {
	o.values = slices.Clone(o.values)
	floats.Scale(factor, o.values)
	return o
}

// apply stores the matrix times src in dst.
func (o operator) apply(k *vec.Kernel, dst, src []vec.Row) {
	if !o.sparse() {
		k.Mul(dst, o.values, src)
		return
	}
	clear(dst)
	o.addTo(k, dst, src)
}

// addTo adds the matrix times src to dst.
func (o operator) addTo(k *vec.Kernel, dst, src []vec.Row) {
	if o.sparse() {
		k.SparseMulAdd(dst, o.ends, o.columns, o.values, src)
	} else {
		k.MulAdd(dst, o.values, src)
	}
}

// eachEntry visits the entries of a sparse matrix that are not 0.
func (o operator) eachEntry(visit func(row, column int, value float64)) {
	at := int32(0)
	for i, end := range o.ends {
		for ; at < end; at++ {
			visit(i, int(o.columns[at]), o.values[at])
		}
	}
}

func rows(n int) []vec.Row { return make([]vec.Row, n) }

// dotRows stores Σ a[i]∘b[i] in the one row of dst.
func dotRows(k *vec.Kernel, dst, a, b []vec.Row) {
	k.Products(dst, &a[0], b[:1])
	for i := 1; i < len(a); i++ {
		k.AddProducts(dst, &a[i], b[i:i+1])
	}
}

func countNonzero(values []float64) (count int) {
	for _, v := range values {
		if v != 0 {
			count++
		}
	}
	return count
}

// elements returns a matrix's entries by rows, in its own memory if that has no gaps.
func elements(m *mat.Dense) []float64 {
	raw := m.RawMatrix()
	if raw.Stride != raw.Cols {
		return mat.DenseCopyOf(m).RawMatrix().Data
	}
	return raw.Data[:raw.Rows*raw.Cols]
}
