package report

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

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
)

// An origin is what a file's signature says of it.
type origin int

const (
	absent     origin = iota // or empty
	untouched                // as a report wrote it
	edited                   // since a report wrote it
	unverified               // signed by a release that gave no checksum, so it may have been edited
	foreign
)

// A signature holds the file's name, so a copy under another name is the user's.
// Then comes the checksum of all the file's other bytes.
const (
	signature        = "tdsde report wrote %s, and replaces it unless it is edited. SHA-256: "
	earlierSignature = "tdsde report wrote %s, and will replace it"
)

func checksum(before, after []byte) []byte {
	sum := sha256.Sum256(slices.Concat(before, after))
	return hex.AppendEncode(nil, sum[:])
}

// signed adds the signature as a comment near the end of the file.
func signed(path string, data []byte) atomicfile.File {
	at, opening, closing := len(data), "<!-- ", " -->\n"
	if filepath.Ext(path) == ".pdf" {
		at, opening, closing = bytes.LastIndex(data, []byte("startxref")), "% ", "\n"
	}
	before := slices.Concat(data[:at], []byte(opening), fmt.Appendf(nil, signature, filepath.Base(path)))
	after := append([]byte(closing), data[at:]...)
	return atomicfile.File{Path: path, Content: bytes.NewReader(slices.Concat(before, checksum(before, after), after))}
}

func originOf(path string) origin {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return absent
	}
	maybeOurs := slices.Contains([]string{".html", ".svg", ".pdf"}, filepath.Ext(path)) // others are not worth reading
	if err != nil || !info.Mode().IsRegular() || !maybeOurs {
		return foreign
	}
	data, _ := os.ReadFile(path) // one that cannot be read has no signature
	words := fmt.Appendf(nil, signature, filepath.Base(path))
	if at := bytes.LastIndex(data, words); at >= 0 {
		start := at + len(words)
		end := min(len(data), start+hex.EncodedLen(sha256.Size))
		if bytes.Equal(data[start:end], checksum(data[:start], data[end:])) {
			return untouched
		}
		return edited
	}
	if bytes.Contains(data, fmt.Appendf(nil, earlierSignature, filepath.Base(path))) {
		return unverified
	}
	return foreign
}
