// Package fault holds the error that the readers return. It knows its line, and package load adds the file.
package fault

import (
	"bytes"
	"fmt"
)

// A Fault is an error or a warning about one line, or about the whole file if Line is 0.
type Fault struct {
	Line    int
	Message string
}

func (f *Fault) Error() string { return f.Message }

// At returns a Fault.
func At(line int, format string, args ...any) *Fault {
	return &Fault{Line: line, Message: fmt.Sprintf(format, args...)}
}

// Damaged is the fault of a file that its format's library cannot read. A cause that is a Fault stands as it is.
func Damaged(format string, cause any) error {
	if f, ok := cause.(*Fault); ok {
		return f
	}
	return At(0, "this %s file is damaged or cut short (%v); save it again", format, cause)
}

// LineOf returns the line, from 1, on which a byte of a text stands.
func LineOf(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}
