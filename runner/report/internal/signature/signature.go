// Package signature marks the files that a report writes, so that it can later tell them from a user's,
// and see whether they were edited. [Sign] adds the mark and [OriginOf] reads it.
package signature

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// An Origin is what a file's signature says of it.
type Origin int

// The origins.
const (
	Absent     Origin = iota // or empty
	Untouched                // as a report wrote it
	Edited                   // since a report wrote it
	Unverified               // signed by a release that gave no checksum, so it may have been edited
	Foreign
)

// A signature holds the file's name, so a copy under another name is the user's.
// Then comes the checksum of all the file's other bytes.
const (
	wording        = "tdsde report wrote %s, and replaces it unless it is edited. SHA-256: "
	earlierWording = "tdsde report wrote %s, and will replace it"
)

func checksum(before, after []byte) []byte {
	sum := sha256.Sum256(slices.Concat(before, after))
	return hex.AppendEncode(nil, sum[:])
}

// Sign returns the contents of a file, with the signature as a comment near their end. A CSV file needs a [LedgerLine].
func Sign(path string, data []byte) []byte {
	at := len(data)
	opening, closing := "<!-- ", " -->\n"
	switch filepath.Ext(path) {
	case ".csv":
		return data
	case ".pdf":
		at = bytes.LastIndex(data, []byte("startxref"))
		fallthrough
	case ".tex":
		opening, closing = "% ", "\n"
	}
	before := slices.Concat(data[:at], []byte(opening), signed(wording, path))
	after := append([]byte(closing), data[at:]...)
	return slices.Concat(before, checksum(before, after), after)
}

// signed puts a file's name into a wording.
func signed(wording, path string) []byte { return fmt.Appendf(nil, wording, filepath.Base(path)) }

// OriginOf reads the signature of the file at path.
func OriginOf(path string) Origin {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Absent
	case err != nil || !info.Mode().IsRegular():
		return Foreign
	case info.Size() == 0:
		return Absent
	case !slices.Contains([]string{".html", ".svg", ".pdf", ".csv", ".tex"}, filepath.Ext(path)):
		return Foreign // and not worth reading
	}
	data, _ := os.ReadFile(path) // one that cannot be read has no signature
	if isInLedger(path) {
		return originInLedger(path, data)
	}
	signature := signed(wording, path)
	if at := bytes.LastIndex(data, signature); at >= 0 {
		start := at + len(signature)
		end := min(len(data), start+hex.EncodedLen(sha256.Size))
		if bytes.Equal(data[start:end], checksum(data[:start], data[end:])) {
			return Untouched
		}
		return Edited
	}
	if bytes.Contains(data, signed(earlierWording, path)) {
		return Unverified
	}
	return Foreign
}
