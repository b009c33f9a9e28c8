package array

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/stream"
)

// indexArrays names the arrays that place the entries, in each of SciPy's layouts.
var indexArrays = map[string][]string{
	"csr": {"indptr", "indices"}, "csc": {"indptr", "indices"}, "coo": {"row", "col"}, "dia": {"offsets"},
}

// ReadSparse reads what scipy.sparse.save_npz writes: the arrays of one matrix.
func (a *Array) ReadSparse(files stream.Archive) error {
	// The layout's name follows the array's header, in bytes or in wider letters.
	_, name, _ := strings.Cut(files["format"].Head(), "\n")
	layout := strings.ReplaceAll(name, "\x00", "")
	if indexArrays[layout] == nil || !files.Has(indexArrays[layout]...) {
		return fault.At(0, "this sparse array, in the layout %s, is not read; save a matrix as a.tocsr()",
			cell.Excerpt(layout))
	}
	arrays, err := Named(files, a.MaxEntries, append([]string{"shape", "data"}, indexArrays[layout]...)...)
	if err != nil {
		return err
	}
	shape, data := arrays["shape"], arrays["data"]
	if len(shape) != 2 {
		return fault.At(0, "this sparse array does not have two axes; save it as a.toarray()")
	}
	if err := a.setShape([]int{int(shape[0]), int(shape[1])}); err != nil {
		return err
	}
	rows, cols := arrays["row"], arrays["col"]
	switch layout {
	case "csr":
		rows, cols = expandPointers(arrays["indptr"], len(data)), arrays["indices"]
	case "csc":
		cols, rows = expandPointers(arrays["indptr"], len(data)), arrays["indices"]
	case "dia":
		rows, cols = expandDiagonals(arrays["offsets"], len(data))
	}
	if len(rows) != len(data) || len(cols) != len(data) {
		return fault.Damaged("sparse .npz", "its arrays differ in length")
	}
	for i, value := range data {
		if row, col := int(rows[i]), int(cols[i]); a.holds(row, col) {
			a.add(0, row, col, value)
		} else if layout != "dia" { // whose diagonals are padded
			return fault.Damaged("sparse .npz", "an entry lies outside the matrix")
		}
	}
	a.sumRepeats()
	if file, _ := openNumPy(files["data"]); file.kind == "b1" { // true + true is true
		for i := range a.Entries {
			a.Entries[i].Value = 1
		}
	}
	return nil
}

// expandPointers returns the row of each of count entries, given where each row begins; or nil if they do not agree.
func expandPointers(pointers []float64, count int) []float64 {
	if len(pointers) == 0 || !slices.IsSorted(pointers) {
		return nil
	}
	if pointers[0] != 0 || pointers[len(pointers)-1] != float64(count) {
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
