package load

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/tdsde/tdsde/model/load/internal/sheet"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// Read returns the matrix in a file that holds one, and has one reading.
func Read(path string, data []byte, expect Expect) (*Matrix, error) {
	f, err := Open(path, "", data)
	if err != nil {
		return nil, err
	}
	return f.Matrix(expect)
}

// Matrix returns the file's numbers and labels. It refuses a file that has two readings, between which Use may choose.
func (f *File) Matrix(expect Expect) (*Matrix, error) {
	_, m, err := Use(f, expect, func(m *Matrix) (*Matrix, error) { return m, nil })
	return m, err
}

// A reading is one way to take a file.
type reading struct {
	m   *Matrix
	err error
}

// Use returns what use makes of the file's matrix. Some files can be read in two ways, and use is then given
// both. The one that it accepts is taken, and the file is refused if it accepts both and they differ.
func Use[T any](f *File, expect Expect, use func(*Matrix) (T, error)) (result T, m *Matrix, err error) {
	readings, doubt := f.readings(expect)
	var faults []error
	for _, r := range readings {
		var other T
		if r.err == nil {
			other, r.err = use(r.m)
		}
		switch {
		case r.err != nil:
			faults = append(faults, r.err)
		case m == nil:
			result, m = other, r.m
		case !same(result, other):
			return result, nil, f.place.errorf(0, "two readings fit, and give different problems: %s", doubt)
		}
	}
	if m == nil && len(faults) > 1 && readings[1].m.Outer == OuterColumns {
		return result, nil, fmt.Errorf("%w\n(or, if its outermost keys are columns: %w)", faults[0], faults[1])
	} else if m == nil {
		return result, nil, faults[0]
	}
	return result, m, nil
}

func same(a, b any) bool {
	if p, ok := a.(*Process); ok {
		return p.equals(b.(*Process))
	}
	return reflect.DeepEqual(a, b)
}

// readings returns the ways to read the file and, if there are two, what they are and how to choose.
func (f *File) readings(expect Expect) (all []reading, doubt string) {
	switch {
	case f.Tree != nil:
		all, doubt = f.treeReadings(expect)
	case f.table != nil:
		all, doubt = f.commaReadings(expect)
	default:
		return []reading{f.attempt(expect, f.read)}, ""
	}
	if first := all[0]; first.err == nil && expect.column != "" && !expect.isPolicy && first.m.rowsAreNextStates() {
		return turnedReadings(first.m)
	}
	return all, doubt
}

// commaReadings returns a table as it was parted and, if a line like 1,5 may be one number, so too.
func (f *File) commaReadings(expect Expect) (_ []reading, doubt string) {
	parted, commas := f.tableReading(f.table, expect), f.table.Commas
	doubt = "a line like 1,5 may be two cells, or one number with a decimal comma; " +
		"use decimal points, or head both columns, as in state,value"
	isPlain := parted.err == nil && parted.m.RowLabels == nil && expect.table.Fits(parted.m.Rows, parted.m.Cols)
	switch {
	case commas == table.CommasPart || expect.table.Square:
	case !expect.table.Vector && commas >= table.CommasHeaded:
		parted.err = f.place.errorf(0, "%s", doubt)
	case expect.table.Vector && commas == table.CommasDecimal:
		return []reading{f.tableReading(f.table.Undivided, expect)}, ""
	case expect.table.Vector && !isPlain:
		column := f.tableReading(f.table.Undivided, expect)
		if parted.err == nil && parted.m.RowLabels != nil {
			column.m.notef(0, "its commas were taken for decimal marks, "+
				"since what comes before them does not fit the states")
		}
		return []reading{parted, column}, doubt
	}
	return []reading{parted}, ""
}

// turnedReadings is for a table whose rows are said to be next states, against the rule.
func turnedReadings(m *Matrix) (_ []reading, doubt string) {
	if m.Cols == 1 {
		fault := m.errorf(0, "these go by next state, and one for each state counts on leaving it; "+
			`to count on entering give a list or a matrix, and otherwise head the labels "state"`)
		return []reading{{err: fault}}, ""
	}
	turned := m.transposed()
	turned.notef(0, "its rows were taken for next states, as they are called")
	return []reading{{m: m}, {m: turned}}, "each row is for a state that is left, but these are called next states; " +
		`transpose it if they are, and otherwise head their labels "from"`
}

// attempt lets read fill a new matrix.
func (f *File) attempt(expect Expect, read func(*Matrix, Expect) error) (r reading) {
	defer f.explain(&r.err)
	r.m = &Matrix{Name: f.Name, place: f.place, Rounding: f.rounding}
	if f.note != "" {
		r.m.notef(0, "%s", f.note)
	}
	switch r.err = read(r.m, expect); {
	case errors.Is(r.err, sheet.ErrTooManyEntries):
		r.err = r.m.tooManyEntries(expect.table.MaxEntries)
	case errors.Is(r.err, sheet.ErrTooManyRecords):
		r.err = r.m.tooManyEntries(expect.table.MaxRecords)
	case errors.Is(r.err, sheet.ErrTooTall) && expect.table.MaxRows < MaxStates:
		r.err = table.Faultf(0, "it has over %d rows, which is more than there are states or features; "+
			"give a row for each", expect.table.MaxRows)
	case errors.Is(r.err, sheet.ErrTooTall), errors.Is(r.err, sheet.ErrTooWide):
		r.err = r.m.tooLarge()
	case r.err == nil && f.Outer != "" && r.m.Outer != f.Outer:
		r.err = table.Faultf(0, "outer is for a JSON map of maps or of lists, and this is none, "+
			"or was stored as it was read; remove it")
	}
	return r
}

// explain gives a fault its place, and turns the panic of a library that meets a damaged file into one.
// Text is read by no such library.
func (f *File) explain(err *error) {
	if f.format != "text" {
		if cause := recover(); cause != nil {
			*err = table.Damaged(f.format, cause)
		}
	}
	if fault, ok := errors.AsType[*table.Fault](*err); ok {
		*err = f.place.errorf(fault.Line, "%s", fault.Message)
	}
}

func (f *File) tableReading(t *table.Table, expect Expect) reading {
	return f.attempt(expect, func(m *Matrix, expect Expect) error { return m.readTable(t, expect) })
}

// readTable takes a table, from any source, for a list, a choice of actions or a block of numbers.
func (m *Matrix) readTable(t *table.Table, expect Expect) error {
	if t.Index > 1 {
		t = expect.withLevels(t)
	}
	s, err := sheet.New(t, expect.table)
	if err != nil {
		return err
	}
	defer func() {
		for _, note := range s.Notes {
			m.notef(note.Line, "%s", note.Message)
		}
	}()
	header, choices := s.FindHeader(expect.isListHeader), -1
	switch {
	case header != nil && (!expect.isPolicy || findColumn(header.Names, expect.column) >= 0):
		return m.readList(s, header, expect)
	case header != nil:
		choices = findColumn(header.Names, "action")
	case expect.isPolicy:
		choices = s.FindChoices(expect.actions.has)
	}
	var block *Block
	if choices >= 0 {
		block, m.Choices, err = s.Choices(header, choices, expect.actions.has)
	} else {
		block, err = s.Block()
	}
	if fault, ok := errors.AsType[*table.Fault](err); ok && expect.isPolicy {
		fault.Message += fmt.Sprintf(" (a policy has one action for each state, or a column for each action, "+
			"or the columns state, action and probability; %s)", expect.actions.choices())
	}
	if err == nil {
		m.Block = *block
		m.Sparse = m.Sparse || expect.isLaw && m.RowLabels != nil
	}
	return cmp.Or(err, m.checkSize())
}
