package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
)

// signatureReach is how many bytes from its end a file has its signature.
const signatureReach = 512

// signature marks a file as the report's. It holds the file's name, so a copy
// under another name is the user's.
func signature(path string) []byte {
	return []byte("tdsde report wrote " + filepath.Base(path) + ", and will replace it")
}

// signed adds the signature as a comment near the end of the file.
func signed(path string, data []byte) atomicfile.File {
	if filepath.Ext(path) == ".pdf" {
		at := bytes.LastIndex(data, []byte("startxref"))
		data = slices.Concat(data[:at], fmt.Appendf(nil, "%% %s\n", signature(path)), data[at:])
	} else {
		data = fmt.Appendf(slices.Clip(data), "<!-- %s -->\n", signature(path))
	}
	return atomicfile.File{Path: path, Content: bytes.NewReader(data)}
}

func ours(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	tail := make([]byte, min(info.Size(), signatureReach))
	_, err = f.ReadAt(tail, info.Size()-int64(len(tail)))
	return err == nil && bytes.Contains(tail, signature(path))
}

// foreign reports whether a file has content that the report did not write.
func foreign(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0 && !ours(path)
}
