// Package load turns users' files into the parts of a problem.
//
// [Open] recognises a file's format. One that has labels gives a table of typed cells, as does a [Tree] that
// was typed into an experiment, and one piece of code finds what any such table means. The result is a [Matrix]:
// numbers and labels just as the user gave them. [Chain] makes a [Process] of the transitions, whose [States] the
// other matrices are then matched to, by label where there are labels. Policies turn a process with actions
// into a chain, and [Process.Join] joins its episodes end to end.
//
// Begin with file.go and reading.go. A live state is one that is not terminal. A layer is one matrix of an array
// with three axes. A list has a line for each transition. Every error gives the place, the cause and the way out.
package load

import "github.com/tdsde/tdsde/model/load/internal/cell"

// The limits of what is read.
const (
	MaxStates      = 10_000
	MaxActions     = 1_000
	MaxTransitions = 5_000_000
	MaxFeatures    = 1_200
	MaxEntries     = 25_000_000 // that are not zero, in any other matrix
	MaxFileBytes   = 1 << 30    // packed or unpacked
	MaxTreeBytes   = 32 << 20   // of a file of maps, or an experiment
	MaxTreeValues  = 4_000_000

	anyPacking = 8 << 20 // what a file of any size may unpack to

	maxArrayCells = MaxFileBytes / 8 // of a dense array, zeros included
)

// How far from 1 a law may sum.
const (
	exactSum   = 1e-12 // left as it is, so that rescaling twice changes no bit
	silentSum  = 1e-6  // rescaled in silence
	roundedSum = 0.03  // rescaled with a warning, if rounding the entries explains it

	singleRounding = 1e-7    // the relative error of a number saved in single precision
	halfRounding   = 0x1p-11 // and in half precision
)

// Number reads a finite number as people type one: 0.001, 1e-3, 2^-10, 1/3,
// 12.5%, 0,5 or 10 000. It refuses 1,000, which has two meanings.
func Number(text string) (float64, error) { return cell.Number(text) }

// Round returns x to so many significant decimal digits.
func Round(x float64, digits int) float64 { return cell.Round(x, digits) }

// Undecoded refuses a text in which Text has marked a byte that it could not decode.
func Undecoded(text string) error { return cell.Undecoded(text) }

// Excerpt quotes a user's text for a message, cut to a readable length.
func Excerpt(text string) string { return cell.Excerpt(text) }
