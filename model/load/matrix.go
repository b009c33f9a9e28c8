package load

import (
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/sheet"
)

// A Block is numbers in rows and columns, with their labels.
type Block = sheet.Block

// An Entry is one cell of a matrix, or one line of a list.
type Entry = cell.Entry

// A Matrix is a table of numbers as the user gave it, not yet matched to states. A results folder keeps it,
// so the names of its exported fields are part of that format.
type Matrix struct {
	// Name is the file's, without its folder. What was typed or pasted into an experiment has its key for a name.
	Name   string
	Origin Origin
	Block

	// Layers counts the matrices of an array with three axes, or the actions of a list, and is
	// otherwise 0. Layer then has one number for each entry.
	Layers      int
	LayerLabels []string
	Layer       []int32 `json:"-"`
	// Joined is the length of the third axis of four. The last two are then one: the columns hold a matrix, row by row.
	Joined int `json:",omitempty"`

	// List names the columns of a matrix whose entries name their row and column, and may repeat. Its own
	// columns are actions if ByAction is set. Rewards and Done, if not nil, have one value for each entry.
	List     []string
	ByAction bool
	Rewards  []float64 `json:"-"`
	Done     []bool    `json:"-"`
	// Restart is the law of the first state, where the transitions come with it.
	Restart []float64
	// Choices, if not nil, has an action for each row, in place of numbers.
	Choices []string

	// Outer says what the outermost keys of a map were taken for. The program that saved it may have sorted them.
	// Sparse says that what it leaves out is 0.
	Outer  Outer
	Sparse bool
	// Order is that of the states and actions, once the matrix has been taken for transitions.
	Order *order
	// Rounding is the relative error of a format coarser than single precision.
	Rounding float64
	// Notes are the warnings of reading it, to which matching it adds others.
	Notes []string

	place      place
	entryLines []int32 // of a list
	roles      struct{ row, column, layer role }
	warnings   []string
}

// An Origin is how the caller tells the file that a matrix came from: by the user's name for it, or else by its bytes.
type Origin struct{ Title, Digest string }

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) *Matrix { return &Matrix{Block: Block{Rows: rows, Cols: cols}} }

func (m *Matrix) isList() bool { return m.List != nil }

// isPlain reports whether it has only rows and columns.
func (m *Matrix) isPlain() bool { return !m.isList() && m.Layers == 0 }

// isMapOfMaps reports whether the order of the rows is only that of a map's keys.
func (m *Matrix) isMapOfMaps() bool { return m.Outer != "" && m.RowLabels != nil && m.ColLabels != nil }

// isPartial reports whether states may be left out.
func (m *Matrix) isPartial() bool { return m.isList() || m.Sparse }

// Add stores a cell of a matrix.
func (m *Matrix) Add(row, col int, value float64) { m.AddToLayer(0, row, col, value) }

// AddToLayer stores a cell of one of the layers.
func (m *Matrix) AddToLayer(layer, row, col int, value float64) {
	if value == 0 {
		return
	}
	m.Entries = append(m.Entries, Entry{Row: int32(row), Col: int32(col), Value: value})
	if m.Layers > 0 {
		m.Layer = append(m.Layer, int32(layer))
	}
}

func (m *Matrix) layerOf(entry int) int {
	if m.Layers == 0 {
		return 0
	}
	return int(m.Layer[entry])
}

// transposed returns a matrix of its own that has m's rows for columns.
func (m *Matrix) transposed() *Matrix {
	t := *m
	t.Block = Block{
		Rows: m.Cols, RowLabels: m.ColLabels, RowLabelsFrom: m.ColLabelsFrom, RowsName: m.ColsName,
		Cols: m.Rows, ColLabels: m.RowLabels, ColLabelsFrom: m.RowLabelsFrom, ColsName: m.RowsName,
	}
	t.Notes = slices.Clone(m.Notes)
	for _, e := range m.Entries {
		t.Add(int(e.Col), int(e.Row), e.Value)
	}
	return &t
}

// layersAsRows returns a matrix with a row for each of m's layers, which must have so many rows.
func (m *Matrix) layersAsRows(rows int) (*Matrix, error) {
	if m.Layers == 0 || m.Joined > 0 || m.Rows != rows {
		return nil, m.wrongShape("each state needs a list of matrices of the same size, one for each next state")
	}
	flat := NewMatrix(m.Layers, m.Rows*m.Cols)
	flat.place, flat.Notes, flat.Rounding = m.place, m.Notes, m.Rounding
	for i, e := range m.Entries {
		flat.Add(m.layerOf(i), int(e.Row)*m.Cols+int(e.Col), e.Value)
	}
	return flat, nil
}

// stack gives m so many layers, which it reads one at a time.
func (m *Matrix) stack(count int, read func(i int) (*Matrix, error)) error {
	m.Layers = count
	if err := m.checkSize(); err != nil {
		return err
	}
	for i := range count {
		layer, err := read(i)
		if err != nil {
			return err
		}
		if i == 0 {
			m.Block = layer.Block
			m.Lines, m.HeaderLine = nil, 0
			m.Entries = nil
		}
		sameShape := layer.isPlain() && layer.Rows == m.Rows && layer.Cols == m.Cols
		sameLabels := slices.Equal(m.RowLabels, layer.RowLabels) && slices.Equal(m.ColLabels, layer.ColLabels)
		if !sameShape || !sameLabels || layer.Choices != nil {
			return layer.wrongShape("each in a list of matrices must be a plain %d×%d matrix "+
				"with the labels of the first", m.Rows, m.Cols)
		}
		if len(m.Entries)+len(layer.Entries) > MaxEntries {
			return limit.TooManyEntries(MaxEntries)
		}
		for _, e := range layer.Entries {
			m.AddToLayer(i, int(e.Row), int(e.Col), e.Value)
		}
		m.Notes = append(m.Notes, layer.Notes...)
		m.Rounding = max(m.Rounding, layer.Rounding)
	}
	return nil
}

// checkSize refuses a matrix too large to have a row or a column for each state.
func (m *Matrix) checkSize() error {
	if max(m.Layers, m.Rows, m.Cols) > MaxStates {
		return limit.TooLarge
	}
	return nil
}
