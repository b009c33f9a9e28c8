package load

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/table"
)

// indexArrays names the arrays that place the entries, in each of SciPy's layouts.
var indexArrays = map[string][]string{
	"csr": {"indptr", "indices"}, "csc": {"indptr", "indices"}, "coo": {"row", "col"}, "dia": {"offsets"},
}

// readSparse reads what scipy.sparse.save_npz writes: the arrays of one matrix.
func (a archive) readSparse(m *Matrix, expect Expect) (err error) {
	// The layout's name follows the array's header, in bytes or in wider letters.
	_, name, _ := bytes.Cut(a["format"].head(), []byte("\n"))
	layout := strings.ReplaceAll(string(name), "\x00", "")
	if indexArrays[layout] == nil || !a.has(indexArrays[layout]...) {
		return table.Faultf(0, "this sparse array, in the layout %s, is not read; save a matrix as a.tocsr()",
			Excerpt(layout))
	}
	var arrays [4][]float64
	for i, name := range append([]string{"shape", "data"}, indexArrays[layout]...) {
		if arrays[i], err = values(a[name], expect.table.MaxEntries); err != nil {
			return err
		}
	}
	shape, data, rows, cols := arrays[0], arrays[1], arrays[2], arrays[3]
	if len(shape) != 2 {
		return table.Faultf(0, "this sparse array does not have two axes; save it as a.toarray()")
	}
	if err := m.setShape([]int{int(shape[0]), int(shape[1])}); err != nil {
		return err
	}
	switch layout {
	case "csr":
		rows = expandPointers(rows, len(data))
	case "csc":
		rows, cols = cols, expandPointers(rows, len(data))
	case "dia":
		rows, cols = expandDiagonals(rows, len(data))
	}
	if len(rows) != len(data) || len(cols) != len(data) {
		return table.Damaged("sparse .npz", "its arrays differ in length")
	}
	for i, value := range data {
		if m.holds(int(rows[i]), int(cols[i])) {
			m.Add(int(rows[i]), int(cols[i]), value)
		} else if layout != "dia" { // whose diagonals are padded
			return table.Damaged("sparse .npz", "an entry lies outside the matrix")
		}
	}
	m.sumRepeats()
	if elements, _ := openArray(a["data"]); elements.kind == "b1" { // true + true is true
		for i := range m.Entries {
			m.Entries[i].Value = 1
		}
	}
	return nil
}

// expandPointers returns the row of each of count entries, given where each row begins; or nil if they do not agree.
func expandPointers(pointers []float64, count int) []float64 {
	if len(pointers) == 0 || pointers[0] != 0 || pointers[len(pointers)-1] != float64(count) || !slices.IsSorted(pointers) {
		return nil
	}
	rows := make([]float64, 0, count)
	for row, end := range pointers[1:] {
		for len(rows) < int(end) {
			rows = append(rows, float64(row))
		}
	}
	return rows
}

// expandDiagonals returns the places of count entries, of which data[k, j] is in column j, on the diagonal offsets[k].
func expandDiagonals(offsets []float64, count int) (rows, cols []float64) {
	for _, offset := range offsets {
		for j := range count / len(offsets) {
			rows, cols = append(rows, float64(j)-offset), append(cols, float64(j))
		}
	}
	return rows, cols
}

// sumRepeats adds up the entries that share a cell, as sparse formats mean them.
func (m *Matrix) sumRepeats() {
	slices.SortStableFunc(m.Entries, func(a, b Entry) int { return int(cmp.Or(a.Row-b.Row, a.Col-b.Col)) })
	summed := m.Entries[:0]
	for _, e := range m.Entries {
		if last := len(summed) - 1; last >= 0 && summed[last].Row == e.Row && summed[last].Col == e.Col {
			summed[last].Value += e.Value
		} else {
			summed = append(summed, e)
		}
	}
	m.Entries = summed
}
