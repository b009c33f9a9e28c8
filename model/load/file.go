package load

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The first bytes of the binary formats that are read.
const (
	numPyMark   = "\x93NUMPY"
	parquetMark = "PAR1"
	zipMark     = "PK\x03\x04"
	gzipMark    = "\x1f\x8b"
)

// headBytes is how much of a file is examined to find its format.
const headBytes = 2000

// A File is a user's file, unpacked and recognised.
type File struct {
	Name string
	Text []byte // in UTF-8; nil for a binary format

	format string // for messages
	read   func(m *Matrix, expect Expect) error
}

// Extension returns the usual extension of a file with this content.
func Extension(data []byte) string {
	switch {
	case begins(data, zipMark) && bytes.Contains(data, []byte(workbookEntry)):
		return ".xlsx"
	case begins(data, zipMark) && bytes.Contains(data[:min(len(data), headBytes)], []byte(".npy")):
		return ".npz"
	}
	byMark := map[string]string{numPyMark: ".npy", parquetMark: ".parquet", zipMark: ".zip", gzipMark: ".gz", "{": ".json"}
	for mark, extension := range byMark {
		if begins(data, mark) {
			return extension
		}
	}
	return ".txt"
}

func begins(data []byte, mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }

// Open recognises the file called name by its content. Member picks an array of a .npz or a
// sheet of a workbook, and may be "" where there is only one.
func Open(name, member string, data []byte) (f *File, err error) {
	f = &File{Name: name, format: "packed"}
	defer f.recover(&err)
	if begins(data, gzipMark) {
		data, err = f.gunzip(data)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case begins(data, zipMark):
		err = f.openZip(data, member)
	case member != "":
		err = f.errorf("only a .npz or a workbook has parts with names; remove :%s", member)
	default:
		err = f.recognise(data)
	}
	return f, err
}

func (f *File) recognise(data []byte) (err error) {
	switch {
	case begins(data, numPyMark):
		f.format, f.read = "NumPy", func(m *Matrix, expect Expect) error { return m.readNumPy(data, expect) }
		return nil
	case begins(data, parquetMark):
		f.format, f.read = "Parquet", func(m *Matrix, expect Expect) error { return m.readParquet(data, expect) }
		return nil
	}
	if err := f.refuseUnread(data); err != nil {
		return err
	}
	f.Text, err = Text(f.Name, data)
	f.format, f.read = "text", func(m *Matrix, expect Expect) error { return m.readText(f.Text, expect) }
	return err
}

var mapText = regexp.MustCompile(`^(\s*#.*\n)*[\s\[]*\{`)

// HoldsMaps reports whether the file is JSON, or the like, with maps in it. Matrix does not read those.
func (f *File) HoldsMaps() bool { return mapText.Match(f.Text[:min(len(f.Text), headBytes)]) }

// Matrix reads the file's numbers and labels.
func (f *File) Matrix(expect Expect) (m *Matrix, err error) {
	defer f.recover(&err)
	m = &Matrix{Source: f.Name}
	return m, f.read(m, expect)
}

// Read is Open and Matrix, for a file that holds one table.
func Read(name string, data []byte, expect Expect) (*Matrix, error) {
	f, err := Open(name, "", data)
	if err != nil {
		return nil, err
	}
	return f.Matrix(expect)
}

// recover turns the panic of a library that meets a damaged file into an error. Text is read by none.
func (f *File) recover(err *error) {
	if f.format == "text" {
		return
	}
	if cause := recover(); cause != nil {
		*err = f.damaged(cause)
	}
}

func (f *File) errorf(format string, args ...any) error {
	return (&Matrix{Source: f.Name}).errorf(0, format, args...)
}

func (f *File) damaged(cause any) error { return (&Matrix{Source: f.Name}).damaged(f.format, cause) }

func (f *File) tooLong() error {
	return f.errorf("unpacked, it is larger than the limit of %s; save a large matrix as a list of transitions, or a sparse .npz",
		humanize.IBytes(MaxFileBytes))
}

func (f *File) gunzip(data []byte) ([]byte, error) {
	f.format = "gzip"
	// The first pass only measures, so that a file past the limit takes no memory.
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, f.damaged(err)
	}
	size, err := io.Copy(io.Discard, io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return nil, f.damaged(err)
	}
	if size > MaxFileBytes {
		return nil, f.tooLong()
	}
	content := make([]byte, size)
	if err := r.Reset(bytes.NewReader(data)); err != nil {
		return nil, f.damaged(err)
	}
	_, err = io.ReadFull(r, content)
	return content, err
}

func (f *File) unzip(entry *zip.File) ([]byte, error) {
	r, err := entry.Open()
	if err != nil {
		return nil, f.damaged(err)
	}
	defer func() { _ = r.Close() }()
	if entry.UncompressedSize64 > MaxFileBytes {
		return nil, f.tooLong()
	}
	content := bytes.NewBuffer(make([]byte, 0, entry.UncompressedSize64+bytes.MinRead))
	if _, err := content.ReadFrom(r); err != nil {
		return nil, f.damaged(err)
	}
	return content.Bytes(), nil
}

// Text returns the content of the file called name as UTF-8, with lines that end in \n or \r\n.
// It takes UTF-8, or UTF-16 with a byte-order mark, and refuses what it cannot decode.
func Text(name string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", name, err)
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	// This finds both the bytes that are not UTF-8 and the mark that a decoder leaves for a lost letter.
	if i := bytes.IndexRune(text, utf8.RuneError); i >= 0 {
		return nil, fmt.Errorf("%s:%d: this line is not UTF-8, and may be in Windows-1252 or another encoding; "+
			"save the file as UTF-8 (in Excel, as CSV UTF-8 or .xlsx)", name, lineAt(text, i))
	}
	return text, nil
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}
