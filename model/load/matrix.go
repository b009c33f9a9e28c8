package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// An Entry is one cell of a matrix, or one line of a list.
type Entry struct {
	Row, Col int32
	Value    float64 // may be missing (NaN) or infinite, which is a fault only where it is used
}

// A Matrix is a table of numbers as the user gave it, not yet matched to states.
type Matrix struct {
	// Source is the file, and Key the setting when the matrix is typed into an
	// experiment. Lines has each row's line, where rows have lines.
	Source, Key string
	Lines       []int

	Rows, Cols           int
	RowLabels, ColLabels []string // nil when there are none
	Entries              []Entry  // zeros left out, except in a list

	// Layers counts the matrices of an array with three axes, or the actions of a list, and is
	// otherwise 0. Layer then has one number for each entry.
	Layers      int
	LayerLabels []string
	Layer       []int32

	// List marks a matrix whose entries name their row and column, and may repeat. Its columns are
	// actions if ByAction is set. Rewards and Done, if not nil, have one value for each entry.
	List, ByAction bool
	Rewards        []float64
	Done           []bool

	// Unordered marks one that came from a map, whose keys the program that saved it may have sorted.
	Unordered bool

	Warnings []string

	headerLine int     // 0 without a header
	entryLines []int32 // of a list
	rounding   float64 // the relative error of a format coarser than single precision
}

// Add stores a cell of a matrix.
func (m *Matrix) Add(row, col int, value float64) { m.AddToLayer(0, row, col, value) }

// AddToLayer stores a cell of one of the layers.
func (m *Matrix) AddToLayer(layer, row, col int, value float64) {
	if value == 0 {
		return
	}
	m.Entries = append(m.Entries, Entry{int32(row), int32(col), value})
	if m.Layers > 0 {
		m.Layer = append(m.Layer, int32(layer))
	}
}

func (m *Matrix) holds(row, col int) bool {
	return 0 <= row && row < m.Rows && 0 <= col && col < m.Cols
}

func (m *Matrix) layerOf(entry int) int {
	if m.Layers == 0 {
		return 0
	}
	return int(m.Layer[entry])
}

// Stack adds a matrix as the next layer of m.
func (m *Matrix) Stack(layer *Matrix) error {
	if m.Layers == 0 {
		m.Rows, m.Cols, m.RowLabels, m.ColLabels = layer.Rows, layer.Cols, layer.RowLabels, layer.ColLabels
	}
	sameLabels := slices.Equal(m.RowLabels, layer.RowLabels) && slices.Equal(m.ColLabels, layer.ColLabels)
	if layer.Layers > 0 || layer.List || layer.Rows != m.Rows || layer.Cols != m.Cols || !sameLabels {
		return layer.wrongShape("each in a list of matrices must be a plain %d×%d matrix with the labels of the first", m.Rows, m.Cols)
	}
	if len(m.Entries)+len(layer.Entries) > MaxEntries {
		return m.tooManyEntries(MaxEntries)
	}
	m.Layers++
	for _, e := range layer.Entries {
		m.AddToLayer(m.Layers-1, int(e.Row), int(e.Col), e.Value)
	}
	m.Warnings, m.rounding = append(m.Warnings, layer.Warnings...), max(m.rounding, layer.rounding)
	return m.CheckSize()
}

// setShape takes the lengths of an array's axes, of which there may be up to three.
func (m *Matrix) setShape(shape []int) error {
	if len(shape) > 3 {
		return m.errorf(0, "the array has the shape %v; give one with at most three axes", shape)
	}
	if slices.ContainsFunc(shape, func(length int) bool { return length < 1 }) {
		return m.errorf(0, "the array is empty; give one that holds the numbers")
	}
	if len(shape) == 3 {
		m.Layers, shape = shape[0], shape[1:]
	}
	shape = append(slices.Clip(shape), 1, 1)
	m.Rows, m.Cols = shape[0], shape[1]
	return m.CheckSize()
}

// CheckSize refuses a matrix too large to have a row or a column for each state.
func (m *Matrix) CheckSize() error {
	if max(m.Layers, m.Rows, m.Cols) > MaxStates {
		return m.tooLarge()
	}
	return nil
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

// Values returns the n numbers of a single row or column, in order.
func (m *Matrix) Values(n int, each string) ([]float64, error) {
	if m.Layers > 0 || m.List || !Vector(n).table.Fits(m.Rows, m.Cols) {
		return nil, m.wrongShape("give a list of %d, one for each %s", n, each)
	}
	values := make([]float64, n)
	for i, e := range m.Entries {
		if err := m.checkFinite(i); err != nil {
			return nil, err
		}
		values[e.Row+e.Col] = e.Value
	}
	return values, nil
}

// checkFinite refuses an entry that is about to be used, if it holds no finite number.
func (m *Matrix) checkFinite(entry int) error {
	e := m.Entries[entry]
	if cell.Finite(e.Value) {
		return nil
	}
	name := func(side string, labels []string, i int) string {
		if labels == nil {
			return fmt.Sprintf("%s %d (from 0)", side, i)
		}
		return side + " " + Excerpt(labels[i])
	}
	where := name("row", m.RowLabels, int(e.Row)) + ", " + name("column", m.ColLabels, int(e.Col))
	if m.Layers > 0 {
		where += " of " + name("matrix", m.LayerLabels, m.layerOf(entry))
	}
	if m.List {
		where = "the value"
	}
	return m.notFinite(m.entryLine(entry), where, e.Value)
}

func (m *Matrix) notFinite(line int, where string, value float64) error {
	if math.IsNaN(value) {
		return m.errorf(line, "%s is blank or missing; put a number there, and 0 if it is zero", where)
	}
	return m.errorf(line, "%s is infinite; put a finite number there", where)
}

// line returns the line of a row, or 0.
func (m *Matrix) line(row int) int {
	if row >= 0 && row < len(m.Lines) {
		return m.Lines[row]
	}
	return 0
}

func (m *Matrix) entryLine(entry int) int {
	if m.entryLines != nil {
		return int(m.entryLines[entry])
	}
	return m.line(int(m.Entries[entry].Row))
}

// errorf reports a fault at a line of the file, or in the whole matrix if line is 0.
func (m *Matrix) errorf(line int, format string, args ...any) error {
	place := m.Source
	if line == 0 && m.Key != "" {
		line = m.line(0)
	}
	if line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	if m.Key != "" {
		place += ": " + m.Key
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

func (m *Matrix) warnf(line int, format string, args ...any) {
	m.Warnings = append(m.Warnings, m.errorf(line, format, args...).Error())
}

// wrongShape reports the shape that was read, and what was taken for labels.
func (m *Matrix) wrongShape(format string, args ...any) error {
	shape := fmt.Sprintf("%d×%d", m.Rows, m.Cols)
	if m.Layers > 0 {
		shape = fmt.Sprintf("%d×%s", m.Layers, shape)
	}
	if m.headerLine > 0 {
		shape += fmt.Sprintf(", under the header on line %d", m.headerLine)
	}
	if m.RowLabels != nil {
		shape += ", after a column of labels"
	}
	return m.errorf(0, "the numbers given are %s; %s", shape, fmt.Sprintf(format, args...))
}

func (m *Matrix) tooLarge() error {
	return m.errorf(0, "the matrix has more than %d rows or columns, which is the limit on states; merge states, or use a part of the chain",
		MaxStates)
}

func (m *Matrix) tooManyEntries(limit int) error {
	return m.errorf(0, "there are more than %d entries that are not zero, which is the limit; set negligible ones to 0, or merge states",
		limit)
}

func (m *Matrix) damaged(format string, cause any) error {
	return m.errorf(0, "this %s file is damaged or cut short (%v); save it again", format, cause)
}
