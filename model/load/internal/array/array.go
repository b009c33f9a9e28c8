// Package array reads the formats that hold numbers and no labels: .npy, sparse .npz, Matrix Market, and numbers in
// brackets. Each has a file, and fills an [Array].
package array

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
)

// An Array has up to three axes: layers, rows and columns.
type Array struct {
	// These two are set before it is read. FourAxes admits one more axis, and joins the last two into the columns.
	MaxEntries int
	FourAxes   bool

	Layers     int // 0 unless it has three axes
	Rows, Cols int
	Joined     int          // the length of the third axis of four, or else 0
	Entries    []cell.Entry // those that are not zero
	Layer      []int32      // of each entry, if there are layers
	Lines      []int        // of the rows, or nil
	Rounding   float64      // the relative error of a format coarser than single precision
}

func (a *Array) mostAxes() int {
	if a.FourAxes {
		return 4
	}
	return 3
}

func (a *Array) setShape(shape []int) error {
	switch {
	case len(shape) > a.mostAxes():
		return fault.At(0, "the array has the shape %v; give one with at most %d axes", shape, a.mostAxes())
	case len(shape) == 4:
		a.Joined = shape[2]
		return a.setShape([]int{shape[0], shape[1], min(shape[2], limit.States+1) * min(shape[3], limit.States+1)})
	case len(shape) == 3:
		a.Layers = shape[0]
	}
	// A vector is one column, and a single number is 1×1.
	padded := slices.Concat(shape, []int{1, 1})
	rowAxis := max(0, len(shape)-2)
	a.Rows, a.Cols = padded[rowAxis], padded[rowAxis+1]
	switch {
	case slices.Min(padded) < 1:
		return fault.At(0, "the array is empty; give one that holds the numbers")
	case slices.Max(padded) > limit.States:
		return limit.TooLarge
	}
	return nil
}

func (a *Array) holds(row, col int) bool {
	return 0 <= row && row < a.Rows && 0 <= col && col < a.Cols
}

func (a *Array) add(layer, row, col int, value float64) {
	if value == 0 {
		return
	}
	a.Entries = append(a.Entries, cell.Entry{Row: int32(row), Col: int32(col), Value: value})
	if a.Layers > 0 {
		a.Layer = append(a.Layer, int32(layer))
	}
}

// addByRows stores the i-th number, where the last axis runs fastest.
func (a *Array) addByRows(i int, value float64) {
	row := i / a.Cols // counted through all the layers
	a.add(row/a.Rows, row%a.Rows, i%a.Cols, value)
}

// addByColumns stores the i-th number, where the first axis runs fastest.
func (a *Array) addByColumns(i int, value float64) {
	layers := max(1, a.Layers)
	place := i / layers // within its layer
	col := place / a.Rows
	if a.Joined > 0 {
		col = col%a.Joined*(a.Cols/a.Joined) + col/a.Joined
	}
	a.add(i%layers, place%a.Rows, col, value)
}

// sumRepeats adds up the entries that share a cell, as sparse formats mean them.
func (a *Array) sumRepeats() {
	compare := func(e, f cell.Entry) int { return int(cmp.Or(e.Row-f.Row, e.Col-f.Col)) }
	slices.SortStableFunc(a.Entries, compare)
	summed := a.Entries[:0]
	for _, e := range a.Entries {
		if last := len(summed) - 1; last >= 0 && compare(summed[last], e) == 0 {
			summed[last].Value += e.Value
		} else {
			summed = append(summed, e)
		}
	}
	a.Entries = summed
}
