package load

import (
	"archive/zip"
	"bytes"
	"slices"
)

// A sparseFile is what scipy.sparse.save_npz writes: the arrays of one matrix, by name.
type sparseFile struct {
	*File
	entries map[string]*zip.File
}

func (f sparseFile) read(m *Matrix, expect Expect) error {
	format, err := f.unzip(f.entries["format"])
	if err != nil {
		return err
	}
	// The layout's name follows the array's header, in bytes or in wider letters.
	_, layout, _ := bytes.Cut(format, []byte("\n"))
	layout = bytes.ReplaceAll(layout, []byte{0}, nil)
	indexNames, ok := map[string][]string{"csr": {"indptr", "indices"}, "csc": {"indptr", "indices"}, "coo": {"row", "col"}}[string(layout)]
	if !ok || f.entries[indexNames[0]] == nil || f.entries[indexNames[1]] == nil {
		return f.errorf("this sparse array is in the layout %s, or lacks two axes; save a matrix as a.tocsr()", Excerpt(string(layout)))
	}
	var arrays [4][]float64
	for i, name := range append([]string{"shape", "data"}, indexNames...) {
		arrays[i], err = f.array(m, name, expect.table.MaxEntries)
		if err != nil {
			return err
		}
	}
	shape, values, rows, cols := arrays[0], arrays[1], arrays[2], arrays[3]
	shape = append(shape, 1)
	if err := m.setShape([]int{int(shape[0]), int(shape[1])}); err != nil {
		return err
	}
	if string(layout) != "coo" {
		rows = expandPointers(rows, len(values))
	}
	if string(layout) == "csc" || len(arrays[0]) == 1 {
		rows, cols = cols, rows
	}
	if len(rows) != len(values) || len(cols) != len(values) {
		return f.damaged("its arrays differ in length")
	}
	for i, value := range values {
		if !(0 <= rows[i] && rows[i] < float64(m.Rows) && 0 <= cols[i] && cols[i] < float64(m.Cols)) {
			return f.damaged("an entry lies outside the matrix")
		}
		m.Add(int(rows[i]), int(cols[i]), value)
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
