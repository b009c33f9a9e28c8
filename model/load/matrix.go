// Package load reads Markov reward processes as their owners saved them:
// delimited text, NumPy arrays, lists of transitions and Gymnasium models.
//
// Every error gives the place, the cause and the way out.
package load

import (
	"bytes"
	"fmt"
	"strconv"
)

// The limits of what is read.
const (
	MaxStates      = 10_000
	MaxTransitions = 5_000_000
	MaxFeatures    = 2_000
	MaxEntries     = 25_000_000 // that are not zero, in any other matrix
	MaxFileBytes   = 1 << 30
)

// An Entry is one cell of a matrix, or one line of a list of transitions.
type Entry struct {
	Row, Col int32
	Value    float64 // may be NaN or infinite, which is a fault only where it is used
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

	// List marks a list of transitions. Its entries may repeat, and Rewards, if
	// not nil, has one for each.
	List    bool
	Rewards []float64

	Warnings []string

	headerLine int // 0 without a header
	hasBlank   bool
}

// Expect says what a file is for, which settles whether a row or column of
// numbers holds labels.
type Expect struct {
	fits   func(rows, cols int) bool
	states *States // what the row labels name; nil when they are not known yet
	column string  // the values' column in a list of transitions; "" if no list will do
	square bool
	vector bool // a single column will do
	limit  int  // of entries
}

// Transitions expects a transition matrix.
func Transitions() Expect {
	fits := func(rows, cols int) bool { return rows == cols }
	return Expect{fits: fits, column: "probability", square: true, limit: MaxTransitions}
}

// Vector expects one row or column of n numbers.
func Vector(n int) Expect {
	fits := func(rows, cols int) bool { return min(rows, cols) == 1 && rows*cols == n }
	return Expect{fits: fits, vector: true, limit: MaxEntries}
}

// Read decodes the file called name, in whichever format its content has.
func Read(name string, data []byte, expect Expect) (*Matrix, error) {
	m := &Matrix{Source: name}
	var err error
	switch {
	case bytes.HasPrefix(data, []byte("\x93NUMPY")):
		err = m.guarded("NumPy", func() error { return m.readNumPy(data, expect) })
	case bytes.HasPrefix(data, []byte("PAR1")):
		err = m.guarded("Parquet", func() error { return m.readParquet(data, expect) })
	default:
		err = m.readText(data, expect)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// guarded turns the panic of a library that meets a damaged file into an error.
func (m *Matrix) guarded(format string, read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = m.damaged(format, cause)
		}
	}()
	return read()
}

func (m *Matrix) damaged(format string, cause any) error {
	return m.errorf(0, "this %s file is damaged or cut short (%v); save it again", format, cause)
}

// Add stores a cell of a matrix.
func (m *Matrix) Add(row, col int, value float64) {
	if value != 0 {
		m.Entries = append(m.Entries, Entry{int32(row), int32(col), value})
	}
}

// CheckSize refuses a matrix too large to have a row or a column for each state.
func (m *Matrix) CheckSize(rows, cols int) error {
	if max(rows, cols) > MaxStates {
		return m.errorf(0, "the matrix has more than %d rows or columns, which is the limit on states; merge states, or use a part of the chain", MaxStates)
	}
	return nil
}

func (m *Matrix) tooManyEntries(limit int) error {
	return m.errorf(0, "there are more than %d entries that are not zero, which is the limit; set negligible ones to 0, or merge states", limit)
}

// line returns the line of a row, or 0.
func (m *Matrix) line(row int) int {
	if row >= 0 && row < len(m.Lines) {
		return m.Lines[row]
	}
	return 0
}

// place names a line of the file. For line 0 it names the whole matrix.
func (m *Matrix) place(line int) string {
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
	return place
}

func (m *Matrix) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", m.place(line), fmt.Sprintf(format, args...))
}

func (m *Matrix) warnf(line int, format string, args ...any) {
	m.Warnings = append(m.Warnings, m.errorf(line, format, args...).Error())
}

// wrongShape reports the shape that was read, and what was taken for labels.
func (m *Matrix) wrongShape(format string, args ...any) error {
	shape := fmt.Sprintf("%d×%d", m.Rows, m.Cols)
	if m.headerLine > 0 {
		shape += fmt.Sprintf(", under the header on line %d", m.headerLine)
	}
	if m.RowLabels != nil {
		shape += ", after a column of labels"
	}
	return m.errorf(0, "the numbers given are %s; %s", shape, fmt.Sprintf(format, args...))
}

// transpose returns m with rows and columns exchanged.
func (m *Matrix) transpose() *Matrix {
	t := &Matrix{Source: m.Source, Key: m.Key, Rows: m.Cols, Cols: m.Rows, RowLabels: m.ColLabels, ColLabels: m.RowLabels}
	for range t.Rows {
		t.Lines = append(t.Lines, m.line(0))
	}
	for _, e := range m.Entries {
		t.Add(int(e.Col), int(e.Row), e.Value)
	}
	return t
}

// Values returns the n numbers of a single row or column, in order.
func (m *Matrix) Values(n int, each string) ([]float64, error) {
	if !Vector(n).fits(m.Rows, m.Cols) {
		return nil, m.wrongShape("give a list of %d, one for each %s", n, each)
	}
	values := make([]float64, n)
	for _, e := range m.Entries {
		if err := m.checkFinite(e); err != nil {
			return nil, err
		}
		values[e.Row+e.Col] = e.Value
	}
	return values, nil
}

func (m *Matrix) checkFinite(e Entry) error {
	if !finite(e.Value) {
		return m.errorf(m.line(int(e.Row)), "row %d, column %d (from 0) holds %v; put a finite number there", e.Row, e.Col, e.Value)
	}
	return nil
}

// Excerpt quotes a user's text for a message, cut to a readable length.
func Excerpt(text string) string {
	const longest = 40
	count := 0
	for i := range text {
		if count++; count > longest {
			return strconv.Quote(text[:i] + "…")
		}
	}
	return strconv.Quote(text)
}
