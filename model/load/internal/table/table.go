// Package table reads each format that has labels as one kind of [Table]. It reports what the source
// itself says, and leaves what that means to package sheet.
//
// Begin with table.go. Delimited text is in text.go, a workbook in workbook.go, Parquet in parquet.go, and the
// lists and maps of JSON and YAML in tree.go and frames.go.
package table

import (
	"errors"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// HeadRows is how much of a table is examined to find its delimiter and its header.
const HeadRows = 60

// A Visit is given a row's line, or 0 if it has none, and its cells. They are valid during the call.
type Visit func(line int, cells []cell.Cell) error

// A Table is rows of typed cells. They are read anew on each pass, so that a large file is never held.
type Table struct {
	Rows func(Visit) error
	// TallerThan, if not nil, tells more quickly than Rows whether there are over so many rows of numbers.
	TallerThan func(rows int) bool

	// Declared marks a source that says what its header and index are, as a data frame does. It has no titles
	// or remarks. Header names its columns, or is nil, and the first Index of them are the rows' labels.
	Declared bool
	Header   []string
	Index    int
	// ColumnsName is what a frame calls its columns as a whole, or "".
	ColumnsName string
	// Rounding is the relative error of numbers saved more coarsely than in single precision.
	Rounding float64

	// Ragged marks a source that leaves out the blanks at the end of a row.
	Ragged bool
	// Undivided is the same text as one column with decimal commas, and Commas says how likely that is.
	Undivided *Table
	Commas    Commas
}

var (
	errEnough   = errors.New("enough was read")
	errLongLine = errors.New("the line is too long")
)

// Until visits rows until done reports true.
func (t *Table) Until(done func(line int, cells []cell.Cell) bool) error {
	err := t.Rows(func(line int, cells []cell.Cell) error {
		if done(line, cells) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}
