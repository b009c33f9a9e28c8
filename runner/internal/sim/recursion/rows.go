package recursion

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// A rowTable holds vectors, of which each path picks one. x is a chunk of a tile.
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

// sparseRows holds the entries of rows that are not 0.
type sparseRows struct{ vec.SparseRows }

// newSparseRows keeps count entries of each row. It serves the rows that have no more.
func newSparseRows(u *model.Update, count int) *sparseRows {
	rows := vec.SparseRows{Entries: make([]vec.Entry, rowCount(u)*count), Count: count}
	for row := range rowCount(u) {
		entries := u.SparseRow(row)
		for i, entry := range entries[:min(count, len(entries))] {
			rows.Row(uint32(row))[i] = vec.Entry(entry)
		}
	}
	return &sparseRows{rows}
}

func (r *sparseRows) dots(k *vec.Kernel, dst *vec.Row, x []float64, picks *vec.Indices) {
	k.SparseDots(dst, x, r.SparseRows, picks)
}

func (r *sparseRows) add(k *vec.Kernel, x []float64, c *vec.Row, picks *vec.Indices) {
	k.AddSparseRows(x, c, r.SparseRows, picks)
}

func rowCount(u *model.Update) int { return u.Rows.RawMatrix().Rows }

// mostEntries returns the most entries that are not 0 in one of the update's rows.
func mostEntries(u *model.Update) int { return slices.Max(lanes.RowEntries(u.Rows)) }

// rowProducts multiplies all the rows of an update by one vector.
type rowProducts struct {
	dense  linearTable
	sparse []model.Sparse // used instead where that is cheaper
}

func newRowProducts(u *model.Update) *rowProducts {
	if sparseProductWork(mostEntries(u)) < denseProductWork(u.Width()) {
		return &rowProducts{sparse: allSparseRows(u)}
	}
	return &rowProducts{dense: newLinearTable(lanes.Elements(u.Rows), u.Width())}
}

func allSparseRows(u *model.Update) []model.Sparse {
	rows := make([]model.Sparse, rowCount(u))
	for row := range rows {
		rows[row] = u.SparseRow(row)
	}
	return rows
}

// evaluate stores the products in dst, for which it finds room the first time.
func (r *rowProducts) evaluate(k *vec.Kernel, dst *[]float64, x []float64) {
	if r.sparse == nil {
		r.dense.evaluate(k, dst, x)
		return
	}
	*dst = (*dst)[:0]
	for _, row := range r.sparse {
		*dst = append(*dst, row.Dot(x))
	}
}
