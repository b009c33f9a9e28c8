package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A place is where a matrix came from.
type place struct {
	path string
	// What was typed into an experiment has a key, and begins at a line of that file.
	key  string
	line int
}

// errorf reports a fault at a line of the file, or in the whole matrix if line is 0.
func (p place) errorf(line int, format string, args ...any) error {
	where := p.path
	if line = cmp.Or(line, p.line); line > 0 {
		where += ":" + strconv.Itoa(line)
	}
	if p.key != "" {
		where += ": " + p.key
	}
	return fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...))
}

func (m *Matrix) errorf(line int, format string, args ...any) error {
	return place{cmp.Or(m.place.path, m.Name), m.place.key, m.place.line}.errorf(line, format, args...)
}

// warning names no folder and no line of an experiment, so that the results that keep it do not depend on those.
func (m *Matrix) warning(line int, format string, args ...any) string {
	if m.place.key != "" {
		line = 0
	}
	return place{path: m.Name}.errorf(line, format, args...).Error()
}

// notef warns of how the file was read. The warning is stored with the matrix.
func (m *Matrix) notef(line int, format string, args ...any) {
	m.Notes = append(m.Notes, m.warning(line, format, args...))
}

// warnf warns of how the matrix was used, which a rerun finds again.
func (m *Matrix) warnf(format string, args ...any) {
	m.warnings = append(m.warnings, m.warning(0, format, args...))
}

// Warnings returns what reading the matrix, and using it so far, gave rise to.
func (m *Matrix) Warnings() []string { return slices.Concat(m.Notes, m.warnings) }

// Account says in a line how the matrix was read, once it has been used.
func (m *Matrix) Account() string {
	switch {
	case m.isList() && m.Sparse && m.Layers > 0:
		return fmt.Sprintf("%d numbers in maps, by state, action and next state", len(m.Entries))
	case m.isList() && m.Sparse:
		return fmt.Sprintf("%d numbers in maps, by state and then by %s", len(m.Entries), m.roles.column.noun)
	case m.isList():
		return fmt.Sprintf("a list of %d, with %s", len(m.Entries), strings.Join(m.List, ", "))
	}
	account := m.shape()
	for _, a := range []axis{m.layers(), m.rows(), m.columns()} {
		if a.count < 2 && a.role.noun == "" {
			continue
		}
		account += fmt.Sprintf("; %ss are %ss, ", a.side, cmp.Or(a.role.noun, "coordinate"))
		switch {
		case a.labels == nil:
			account += "in order"
		case a.role.noun == "":
			account += "in order, under " + a.from
		case a.role.byPosition:
			account += "in order, and not as labelled by " + a.from
		default:
			account += "labelled by " + a.from
		}
	}
	if m.Choices != nil {
		account += "; each names an action"
	}
	return account
}

func (m *Matrix) shape() string {
	if m.Joined > 0 {
		return fmt.Sprintf("%d×%d×%d×%d", m.Layers, m.Rows, m.Joined, m.Cols/m.Joined)
	}
	if m.Layers > 0 {
		return fmt.Sprintf("%d×%d×%d", m.Layers, m.Rows, m.Cols)
	}
	return fmt.Sprintf("%d×%d", m.Rows, m.Cols)
}

// wrongShape reports the shape that was read, and what was taken for labels.
func (m *Matrix) wrongShape(format string, args ...any) error {
	shape := m.shape()
	if m.HeaderLine > 0 {
		shape += fmt.Sprintf(", under the header on line %d", m.HeaderLine)
	}
	if m.RowLabels != nil {
		shape += ", after a column of labels"
	}
	return m.errorf(0, "the numbers given are %s; %s", shape, fmt.Sprintf(format, args...))
}

func (m *Matrix) entryLine(entry int) int {
	if m.entryLines != nil {
		return int(m.entryLines[entry])
	}
	return m.Line(int(m.Entries[entry].Row))
}

// checkFinite refuses an entry that is about to be used, if it holds no finite number.
func (m *Matrix) checkFinite(entry int) error {
	e := m.Entries[entry]
	if numeric.Finite(e.Value) {
		return nil
	}
	where := m.rows().name(int(e.Row)) + ", " + m.columns().name(int(e.Col))
	if m.Layers > 0 {
		where += " of " + m.layers().name(m.layerOf(entry))
	}
	if m.isList() {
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
