package vec

import "math"

// An Entry is one coordinate of a sparse row.
type Entry struct {
	Index int
	Value float64
}

// SparseRows holds Count entries for each row, at least one. A row with fewer is padded with zeros.
type SparseRows struct {
	Entries []Entry
	Count   int
}

// Row returns the entries of a row.
func (r SparseRows) Row(row uint32) []Entry { return r.Entries[int(row)*r.Count:][:r.Count] }

// SparseDots is Dots for sparse rows. It takes any width.
func (k *Kernel) SparseDots(dst *Row, x []float64, rows SparseRows, picks *Indices) {
	require(rows.Count > 0)
	k.sparseDots(dst, x, rows.Entries, rows.Count, picks)
}

func sparseDotsGo(dst *Row, x []float64, entries []Entry, count int, picks *Indices) {
	width := len(x) / Lanes
	for p, pick := range picks {
		sum := 0.0
		for _, entry := range entries[int(pick)*count:][:count] {
			sum = math.FMA(entry.Value, x[p*width+entry.Index], sum)
		}
		dst[p] = sum
	}
}

// AddSparseRows is AddRows for sparse rows. It takes any width.
func (k *Kernel) AddSparseRows(x []float64, c *Row, rows SparseRows, picks *Indices) {
	require(rows.Count > 0)
	k.addSparseRows(x, c, rows.Entries, rows.Count, picks)
}

func addSparseRowsGo(x []float64, c *Row, entries []Entry, count int, picks *Indices) {
	width := len(x) / Lanes
	for p, pick := range picks {
		for _, entry := range entries[int(pick)*count:][:count] {
			x[p*width+entry.Index] = math.FMA(entry.Value, c[p], x[p*width+entry.Index])
		}
	}
}
