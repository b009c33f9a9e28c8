package recursion

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A rowTable holds vectors, of which each path picks one. x is a piece of a tile.
type rowTable interface {
	// dots sets dst to each path's product with its row.
	dots(k *vec.Kernel, dst *vec.Row, x []float64, picks *vec.Indices)
	// add adds c times its row to each path.
	add(k *vec.Kernel, x []float64, c *vec.Row, picks *vec.Indices)
}

// denseRows holds rows in full, padded to a width.
type denseRows struct {
	values []float64
	width  int
}

func newDenseRows(m *mat.Dense) denseRows {
	count, length := m.Dims()
	width := vec.PathWidth(length)
	rows := denseRows{vec.Aligned(count * width), width}
	for row := range count {
		copy(rows.values[row*width:], m.RawRowView(row))
	}
	return rows
}

func (r *denseRows) dots(k *vec.Kernel, dst *vec.Row, x []float64, picks *vec.Indices) {
	k.Dots(dst, x, r.values, picks)
}

func (r *denseRows) add(k *vec.Kernel, x []float64, c *vec.Row, picks *vec.Indices) {
	k.AddRows(x, c, r.values, picks)
}

func (r *denseRows) bytes() int { return 8 * len(r.values) }

// sparseRows holds the same count of entries for each row. A row with fewer is padded with zeros.
type sparseRows struct {
	entries model.Sparse
	count   int
}

// newSparseRows keeps the first count entries of each row that are not 0.
func newSparseRows(u *model.Update, count int) sparseRows {
	rows := sparseRows{make(model.Sparse, rowCount(u)*count), count}
	for row := range rowCount(u) {
		copy(rows.row(uint32(row)), u.SparseRow(row))
	}
	return rows
}

func (r *sparseRows) row(row uint32) model.Sparse { return r.entries[int(row)*r.count:][:r.count] }

func (r *sparseRows) dots(_ *vec.Kernel, dst *vec.Row, x []float64, picks *vec.Indices) {
	width := len(x) / vec.Lanes
	for lane, pick := range picks {
		dst[lane] = r.row(pick).Dot(x[lane*width:])
	}
}

func (r *sparseRows) add(_ *vec.Kernel, x []float64, c *vec.Row, picks *vec.Indices) {
	width := len(x) / vec.Lanes
	for lane, pick := range picks {
		r.row(pick).AddTo(x[lane*width:], c[lane])
	}
}

func (r *sparseRows) bytes() int { return 16 * len(r.entries) }

func rowCount(u *model.Update) int { return u.Rows.RawMatrix().Rows }

// entryCounts returns how many entries of each row are not 0, but at least 1.
func entryCounts(u *model.Update) []int {
	counts := make([]int, rowCount(u))
	for row := range counts {
		counts[row] = max(1, floats.Count(func(v float64) bool { return v != 0 }, u.Rows.RawRowView(row)))
	}
	return counts
}

// mostEntries returns the most entries that are not 0 in one of the update's rows.
func mostEntries(u *model.Update) (most int) {
	for _, count := range entryCounts(u) {
		most = max(most, count)
	}
	return most
}

// rowProducts multiplies all the rows of an update by one vector.
type rowProducts struct {
	count  int
	dense  linearTable
	sparse sparseRows // used instead where that is cheaper
}

func newRowProducts(u *model.Update) *rowProducts {
	entries := mostEntries(u)
	if sparseProductCost(entries) < denseProductCost(u.Width()) {
		return &rowProducts{count: rowCount(u), sparse: newSparseRows(u, entries)}
	}
	return &rowProducts{count: rowCount(u), dense: newLinearTable(elements(u.Rows), u.Width())}
}

// evaluate stores the products in dst, for which it finds room the first time.
func (r *rowProducts) evaluate(k *vec.Kernel, dst *[]float64, x []float64) {
	if r.sparse.count == 0 {
		r.dense.evaluate(k, dst, x)
		return
	}
	if *dst == nil {
		*dst = make([]float64, r.count)
	}
	for row := range *dst {
		(*dst)[row] = r.sparse.row(uint32(row)).Dot(x)
	}
}

func (r *rowProducts) bytes() int { return r.dense.bytes() + r.sparse.bytes() }
