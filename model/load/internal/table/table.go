// Package table reads each format that has labels as one kind of [Table]. It reports what the source
// itself says, and leaves what that means to package sheet.
package table

import (
	"errors"
	"fmt"
	"io"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

const (
	// HeadRows is how much of a table is examined to find its delimiter and its header.
	HeadRows = 60
	// MaxLineBytes is the limit on a line of text, and on a row of a workbook's XML.
	MaxLineBytes = 4 << 20
	// MaxPacking is how many times its size a file may unpack to, where much of that has to be held whole.
	MaxPacking = 100
)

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

	// Ragged marks a source that leaves out the blanks at the end of a row.
	Ragged bool
	// Undivided is the same text as one column with decimal commas, and Commas says how likely that is.
	Undivided *Table
	Commas    Commas
}

// A Fault is an error or a warning about one line, or about the whole table if Line is 0.
type Fault struct {
	Line    int
	Message string
}

func (f *Fault) Error() string { return f.Message }

// Faultf returns a Fault.
func Faultf(line int, format string, args ...any) *Fault {
	return &Fault{Line: line, Message: fmt.Sprintf(format, args...)}
}

// Damaged is the fault of a file that its format's library cannot read.
func Damaged(format string, cause any) error {
	if fault, ok := cause.(*Fault); ok {
		return fault
	}
	return Faultf(0, "this %s file is damaged or cut short (%v); save it again", format, cause)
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

// A Rationed reader fails with Spent once it has given more than is Left.
type Rationed struct {
	io.Reader
	Left  int
	Spent error
}

func (r *Rationed) Read(p []byte) (int, error) {
	if r.Left < 0 {
		return 0, r.Spent
	}
	n, err := r.Reader.Read(p)
	r.Left -= n
	return n, err
}
