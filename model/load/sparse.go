package load

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"
)

// A sparseFile is what scipy.sparse.save_npz writes: the arrays of one matrix, by name.
type sparseFile struct {
	*File
	entries map[string]*zip.File
}

// indexArrays names the arrays that place the entries, in each layout.
var indexArrays = map[string][]string{"csr": {"indptr", "indices"}, "csc": {"indptr", "indices"}, "coo": {"row", "col"}, "dia": {"offsets"}}

func (f sparseFile) read(m *Matrix, expect Expect) error {
	format, err := f.unzip(f.entries["format"])
	if err != nil {
		return err
	}
	// The layout's name follows the array's header, in bytes or in wider letters.
	_, name, _ := bytes.Cut(format, []byte("\n"))
	layout := strings.ReplaceAll(string(name), "\x00", "")
	indices := indexArrays[layout]
	if indices == nil || slices.ContainsFunc(indices, func(name string) bool { return f.entries[name] == nil }) {
		return f.errorf("this sparse array, in the layout %s, is not read; save a matrix as a.tocsr()", Excerpt(layout))
	}
	var arrays [4][]float64
	for i, name := range append([]string{"shape", "data"}, indices...) {
		arrays[i], err = f.array(m, name, expect.table.MaxEntries)
		if err != nil {
			return err
		}
	}
	shape, values, rows, cols := arrays[0], arrays[1], arrays[2], arrays[3]
	if len(shape) != 2 {
		return f.errorf("this sparse array does not have two axes; save it as a.toarray()")
	}
	if err := m.setShape([]int{int(shape[0]), int(shape[1])}); err != nil {
		return err
	}
	switch layout {
	case "csr":
		rows = expandPointers(rows, len(values))
	case "csc":
		rows, cols = cols, expandPointers(rows, len(values))
	case "dia":
		return f.readDiagonals(m, arrays[2], expect)
	}
	if len(rows) != len(values) || len(cols) != len(values) {
		return f.damaged("its arrays differ in length")
	}
	for i, value := range values {
		if !m.holds(int(rows[i]), int(cols[i])) {
			return f.damaged("an entry lies outside the matrix")
		}
		m.Add(int(rows[i]), int(cols[i]), value)
	}
	m.sumRepeats()
	return nil
}

// readDiagonals reads the layout in which data[k, j] stands in column j, on the diagonal offsets[k].
func (f sparseFile) readDiagonals(m *Matrix, offsets []float64, expect Expect) error {
	data, err := f.unzip(f.entries["data"])
	if err != nil {
		return err
	}
	diagonals := &Matrix{Source: m.Source}
	if err := diagonals.readNumPy(data, expect); err != nil {
		return err
	}
	if diagonals.Rows != len(offsets) {
		return f.damaged("its arrays differ in length")
	}
	for _, e := range diagonals.Entries {
		if row, col := int(e.Col)-int(offsets[e.Row]), int(e.Col); m.holds(row, col) {
			m.Add(row, col, e.Value)
		}
	}
	m.sumRepeats()
	return nil
}

func (f sparseFile) array(m *Matrix, name string, limit int) ([]float64, error) {
	data, err := f.unzip(f.entries[name])
	if err != nil {
		return nil, err
	}
	a, err := m.openArray(data)
	if err != nil {
		return nil, err
	}
	if a.cells > limit {
		return nil, m.tooManyEntries(limit)
	}
	return a.values()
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
