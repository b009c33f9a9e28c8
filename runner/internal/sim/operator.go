package sim

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// An operator is a matrix that multiplies rows of paths, entry by entry if it is sparse.
type operator struct {
	entries []float64
	places  [][2]int32 // the row and column of each entry; nil if the matrix is dense
}

// sparseEntryCost is the price of one entry of a sparse operator.
const sparseEntryCost = 2 * cost.LaneOp

// operatorCost is the price of applying a matrix with so many entries in all, and so many that are not 0.
func operatorCost(entries, nonzero float64) float64 {
	return min(entries*cost.LaneFMA, nonzero*sparseEntryCost)
}

func newOperator(m *mat.Dense) operator {
	all := elements(m)
	if float64(countNonzero(all))*sparseEntryCost > float64(len(all))*cost.LaneFMA {
		return operator{entries: all}
	}
	sparse, columns := operator{places: [][2]int32{}}, m.RawMatrix().Cols
	for at, v := range all {
		if v != 0 {
			sparse.entries = append(sparse.entries, v)
			sparse.places = append(sparse.places, [2]int32{int32(at / columns), int32(at % columns)})
		}
	}
	return sparse
}

// apply stores the matrix times src in dst.
func (o operator) apply(k *vec.Kernel, dst, src []vec.Row) {
	if o.places == nil {
		k.Mul(dst, o.entries, src)
		return
	}
	clear(dst)
	o.addTo(k, dst, src)
}

// addTo adds the matrix times src to dst.
func (o operator) addTo(k *vec.Kernel, dst, src []vec.Row) {
	if o.places == nil {
		k.MulAdd(dst, o.entries, src)
	}
	for i, place := range o.places {
		k.MulAdd(dst[place[0]:][:1], o.entries[i:i+1], src[place[1]:][:1])
	}
}

func (o operator) bytes() int { return 8 * (len(o.entries) + len(o.places)) }

// dotRows stores Σ a[i]∘b[i] in the one row of dst.
func dotRows(k *vec.Kernel, dst, a, b []vec.Row) {
	k.Products(dst, &a[0], b[:1])
	for i := 1; i < len(a); i++ {
		k.AddProducts(dst, &a[i], b[i:i+1])
	}
}

func countNonzero(values []float64) int {
	return floats.Count(func(v float64) bool { return v != 0 }, values)
}

// elements returns a matrix's entries by rows, in its own memory if that has no gaps.
func elements(m *mat.Dense) []float64 {
	raw := m.RawMatrix()
	if raw.Stride != raw.Cols {
		return mat.DenseCopyOf(m).RawMatrix().Data
	}
	return raw.Data[:raw.Rows*raw.Cols]
}
