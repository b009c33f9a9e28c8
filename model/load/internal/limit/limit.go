// Package limit holds the limits that several readers share, and the errors of passing them.
package limit

import "fmt"

// The limits of what is read.
const (
	States     = 10_000   // and the length of any axis
	FileBytes  = 1 << 30  // packed or unpacked
	LineBytes  = 4 << 20  // of a line of text, or a row of a workbook's XML
	TreeBytes  = 32 << 20 // of a file of maps, or an experiment
	TreeValues = 4_000_000
	ArrayCells = FileBytes / 8 // of a dense array, zeros included
	// Packing is how many times its size a file may unpack to, where much of that has to be held whole.
	Packing = 100
)

// An Error says that a file as a whole is past a limit.
type Error string

func (e Error) Error() string { return string(e) }

// TooLarge is the error of a matrix with more rows or columns than there may be states.
var TooLarge = Error(fmt.Sprintf("the matrix has more than %d rows or columns, which is the limit on states; "+
	"merge states, or use a part of the chain", States))

// TooManyEntries is the error of a matrix or a list with more than so many.
func TooManyEntries(most int) Error {
	return Error(fmt.Sprintf("there are more than %d entries that are not zero, which is the limit; "+
		"set negligible ones to 0, or merge states", most))
}
