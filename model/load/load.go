// Package load turns users' files into the parts of a problem, in three steps.
//
//  1. [Open] recognises a file's format (file.go). What was typed into an experiment comes in by [Typed].
//  2. [Use] reads it as a [Matrix]: numbers and labels just as the user gave them (interpret.go). Every format that
//     has labels is one kind of table by then, so the same rules hold for all.
//  3. [Chain] makes an [Environment] of the transitions (environment.go). The other matrices are matched to its
//     [States], by label where there are labels (match.go). Policies choose its actions, and [Environment.Join]
//     joins its episodes end to end.
//
// Under internal, format finds what a file is, table and array read its bytes, and sheet finds what a table means.
// The others there are small, and serve those four.
//
// A live state is one that is not terminal. A layer is one matrix of an array with three axes. A list has a line
// for each transition. A law is a probability distribution. Every error gives the place, the cause and the way out.
package load

import (
	"io"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/stream"
)

// The limits of what is read.
const (
	MaxStates      = limit.States
	maxActions     = 1_000
	MaxTransitions = 5_000_000
	MaxFeatures    = 1_200
	MaxEntries     = 25_000_000      // that are not zero, in any other matrix
	MaxFileBytes   = limit.FileBytes // packed or unpacked
	MaxTreeBytes   = limit.TreeBytes // of a file of maps, or an experiment
	MaxTreeValues  = limit.TreeValues
)

// Number reads a finite number as people type one: 0.001, 1e-3, 2^-10, 1/3,
// 12.5%, 0,5 or 10 000. It refuses 1,000, which has two meanings.
func Number(text string) (float64, error) { return cell.Number(text) }

// Round returns x to so many significant decimal digits.
func Round(x float64, digits int) float64 { return cell.Round(x, digits) }

// Text returns the content of a text file as UTF-8, with U+FFFD for each byte that cannot be decoded.
func Text(data []byte) []byte {
	open := stream.Of(data).Decoded()
	text, _ := io.ReadAll(open()) // nothing in it can fail
	return text
}

// Undecoded refuses a text in which Text has marked a byte that it could not decode.
func Undecoded(text string) error { return cell.Undecoded(text) }

// Excerpt quotes a user's text for a message, cut to a readable length.
func Excerpt(text string) string { return cell.Excerpt(text) }
