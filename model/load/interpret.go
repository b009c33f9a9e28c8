package load

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/sheet"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// Read returns the matrix in a file that holds one, and can be read in only one way.
func Read(path string, data []byte, expect Expect) (*Matrix, error) {
	f, err := Open(path, "", data)
	if err != nil {
		return nil, err
	}
	_, m, err := Use(f, expect, AsRead)
	return m, err
}

// AsRead is the use of a matrix that accepts any.
func AsRead(m *Matrix) (*Matrix, error) { return m, nil }

// An interpretation is one way to read a file.
type interpretation struct {
	m   *Matrix
	err error
}

// Use returns what use makes of the file's matrix. Some files can be read in two ways, and use is then given
// both. The one that it accepts is taken, and the file is refused if it accepts both and they differ.
func Use[T any](f *File, expect Expect, use func(*Matrix) (T, error)) (result T, m *Matrix, err error) {
	ways, doubt := f.interpretations(expect)
	for i, way := range ways {
		if way.err != nil {
			continue
		}
		switch other, err := use(way.m); {
		case err != nil:
			ways[i].err = err
		case m == nil:
			result, m = other, way.m
		case !same(result, other):
			return result, nil, f.place().errorf(0, "two readings fit, and give different problems: %s", doubt)
		}
	}
	switch {
	case m != nil:
		return result, m, nil
	case len(ways) == 2 && ways[1].m.Outer == OuterColumns:
		return result, nil, fmt.Errorf("%w\n(or, if its outermost keys are columns: %w)", ways[0].err, ways[1].err)
	}
	return result, nil, ways[0].err
}

func same(a, b any) bool {
	if e, ok := a.(*Environment); ok {
		return e.equals(b.(*Environment))
	}
	return reflect.DeepEqual(a, b)
}

// interpretations returns one or two. For two, doubt says what they are and how to choose.
func (f *File) interpretations(expect Expect) (ways []interpretation, doubt string) {
	switch {
	case f.Tree != nil:
		ways, doubt = f.byRowsOrColumns(expect)
	case f.Table != nil:
		ways, doubt = f.partedOrUndivided(expect)
	default:
		return []interpretation{f.interpret(func(m *Matrix) error { return f.readPlain(m, expect) })}, ""
	}
	mayGoByTransition := expect.column != "" && !expect.isPolicy
	if first := ways[0]; first.err == nil && mayGoByTransition && first.m.rowsAreNextStates() {
		return asGivenOrTransposed(first.m)
	}
	return ways, doubt
}

// interpret lets read fill a new matrix.
func (f *File) interpret(read func(*Matrix) error) (way interpretation) {
	defer f.explain(&way.err)
	way.m = &Matrix{Name: f.Name, place: f.place()}
	if f.Note != "" {
		way.m.notef(0, "%s", f.Note)
	}
	way.err = read(way.m)
	if way.err == nil && f.Outer != "" && way.m.Outer != f.Outer {
		way.err = fault.At(0, "outer is for a JSON map of maps or of lists, and this is none, "+
			"or was stored as it was read; remove it")
	}
	return way
}

// partedOrUndivided reads a table as its commas part it and, if a line like 1,5 may be one number, so too.
func (f *File) partedOrUndivided(expect Expect) (_ []interpretation, doubt string) {
	doubt = "a line like 1,5 may be two cells, or one number with a decimal comma; " +
		"use decimal points, or head both columns, as in state,value"
	read := func(t *table.Table) interpretation {
		return f.interpret(func(m *Matrix) error { return m.readTable(t, expect) })
	}
	parted := read(f.Table)
	hasLabels := parted.err == nil && parted.m.RowLabels != nil
	fitsWithoutLabels := parted.err == nil && !hasLabels && expect.want.Fits(parted.m.Rows, parted.m.Cols)
	switch commas := f.Table.Commas; {
	case commas == table.CommasPart || expect.want.Square:
	case !expect.want.Vector:
		if commas >= table.CommasHeaded {
			parted.err = f.place().errorf(0, "%s", doubt)
		}
	case commas == table.CommasDecimal:
		return []interpretation{read(f.Table.Undivided)}, ""
	case !fitsWithoutLabels:
		undivided := read(f.Table.Undivided)
		if hasLabels {
			undivided.m.notef(0, "its commas were taken for decimal marks, "+
				"since what comes before them does not fit the states")
		}
		return []interpretation{parted, undivided}, doubt
	}
	return []interpretation{parted}, ""
}

// namesNextStates reports whether the heading of an axis can only mean next states.
func namesNextStates(heading string) bool {
	return slices.Contains([]string{"to", "to_state", "state_to", "next_state", `to\from`, "to/from"}, heading)
}

func (m *Matrix) rowsAreNextStates() bool {
	columnsAreLeft := m.ColsName == "from" || m.ColsName == "from_state"
	return namesNextStates(m.RowsName) || m.RowsName == "" && columnsAreLeft
}

// asGivenOrTransposed is for a table whose rows are said to be next states, against the rule.
func asGivenOrTransposed(m *Matrix) (_ []interpretation, doubt string) {
	if m.Cols == 1 {
		err := m.errorf(0, "these go by next state, and one for each state counts on leaving it; "+
			`to count on entering give a list or a matrix, and otherwise head the labels "state"`)
		return []interpretation{{err: err}}, ""
	}
	transposed := m.transposed()
	transposed.notef(0, "its rows were taken for next states, as they are called")
	doubt = "each row is for a state that is left, but these are called next states; " +
		`transpose it if they are, and otherwise head their labels "from"`
	return []interpretation{{m: m}, {m: transposed}}, doubt
}

// readTable takes a table, from any source, for a list, a choice of actions or a block of numbers.
func (m *Matrix) readTable(t *table.Table, expect Expect) error {
	m.Rounding = t.Rounding
	if t.Index > 1 {
		t = expect.withLevels(t)
	}
	s, err := sheet.New(t, expect.want)
	if err != nil {
		return err
	}
	header := s.FindHeader(expect.isListHeader)
	listsChoices := header != nil && expect.isPolicy && findColumn(header.Names, expect.column) < 0
	if header != nil && !listsChoices {
		err = m.readList(s, header, expect)
	} else {
		err = m.readBlock(s, header, expect)
	}
	for _, note := range s.Notes {
		m.notef(note.Line, "%s", note.Message)
	}
	return err
}

// readBlock reads a row for each state: its numbers or, in a policy, the name of its action. The header is nil
// unless it calls a column action.
func (m *Matrix) readBlock(s *sheet.Sheet, header *sheet.Header, expect Expect) (err error) {
	choices := -1 // the column that has them
	if header != nil {
		choices = findColumn(header.Names, "action")
	} else if expect.isPolicy {
		choices = s.FindChoices(expect.actions.has)
	}
	var block *Block
	if choices >= 0 {
		block, m.Choices, err = s.Choices(header, choices, expect.actions.has)
	} else {
		block, err = s.Block()
	}
	if found, ok := errors.AsType[*fault.Fault](err); ok && expect.isPolicy {
		found.Message += fmt.Sprintf(" (a policy has one action for each state, or a column for each action, "+
			"or the columns state, action and probability; %s)", expect.actions.choices())
	}
	if err != nil {
		return err
	}
	m.Block = *block
	if expect.isLaw && m.RowLabels != nil {
		m.Sparse = true
	}
	return m.checkSize()
}
