// Package format recognises a file's format by its content, unpacks it, and chooses the part of it that is meant.
// It leaves the reading to packages table and array.
//
// Begin with [Open]. Zip files are in archive.go, and the formats that are refused by name in unread.go.
package format

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/array"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/stream"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// The first bytes of binary formats.
const (
	parquetMark = "PAR1"
	zipMark     = "PK\x03\x04"
	gzipMark    = "\x1f\x8b"
)

// A File is a source of numbers whose format has been recognised.
type File struct {
	// Path is what errors call it, and Name what warnings do. Both gain the name of the part that was chosen.
	Path, Name string
	// Format names a binary format, and is "" for text.
	Format string
	// Note says what was left out, or is "".
	Note string

	// One of these holds the content.
	Table     *table.Table
	Tree      *table.Tree
	ReadArray func(*array.Array) error
	Gymnasium []byte
	Stored    stream.Archive
	// Maps is a text of maps that is not JSON, for the reason in NotJSON. The caller may parse it into Tree.
	Maps    []byte
	NotJSON error

	data []byte // as it was given
}

// Open recognises the data of a File that has its Path and Name. Member picks an array of a .npz, a sheet of a
// workbook or a key of JSON, and may be "" where there is only one. A library may panic on a damaged file, whose
// format is then in f.Format.
func Open(f *File, data []byte, member string) error {
	f.data, f.Format = data, "packed"
	content := stream.Of(data)
	if strings.HasPrefix(content.Head(), gzipMark) {
		content = stream.Unpacked("gzip", func() (io.Reader, error) { return gzip.NewReader(bytes.NewReader(data)) })
	}
	if strings.HasPrefix(content.Head(), zipMark) {
		return f.openZip(content, member)
	}
	if err := f.openContent(content); err != nil || member == "" {
		return err
	}
	if f.Tree == nil {
		return fault.At(0, "only a .npz, a workbook or a JSON map has parts with names; remove :%s", member)
	}
	member, err := f.choose(f.Tree.Keys, member, "key")
	f.Tree = f.Tree.Get(member)
	return err
}

// mostHeld is the limit on content that has to be held whole.
func (f *File) mostHeld() int {
	const anyFile = 8 << 20 // what one of any size may unpack to
	return min(limit.FileBytes, max(anyFile, limit.Packing*len(f.data)))
}

func (f *File) whole(content stream.Opener) ([]byte, error) {
	if _, isAsGiven := content().(*bytes.Reader); isAsGiven {
		return f.data, nil
	}
	return content.Whole(f.mostHeld())
}

// openContent opens what is no archive.
func (f *File) openContent(content stream.Opener) error {
	head := content.Head()
	switch {
	case strings.HasPrefix(head, array.NumPyMark):
		f.Format = "NumPy"
		f.ReadArray = func(a *array.Array) error { return a.ReadNumPy(content) }
		return nil
	case strings.HasPrefix(head, parquetMark):
		f.Format = "Parquet"
		data, err := f.whole(content)
		if err == nil {
			f.Table, err = table.Parquet(data)
		}
		return err
	}
	if err := refuseUnread(f.Name, head); err != nil {
		return err
	}
	return f.openText(content.Decoded())
}

const fence = "```" // of Markdown

var (
	// jsonBegin matches the start of maps, or of a list of texts. Arrays of numbers alone are read as any brackets are.
	jsonBegin = regexp.MustCompile(`^(?:\s*(?:#|//|` + fence + `).*\n)*(?:[\s\[]*\{|\s*\[\s*(?:null,\s*)*")`)
	remarks   = regexp.MustCompile(`(?m)^[ \t]*(?://|` + fence + `).*`)
)

func (f *File) openText(content stream.Opener) error {
	f.Format = ""
	switch head := content.Head(); {
	case array.MarketBanner.MatchString(head):
		f.ReadArray = func(a *array.Array) error { return a.ReadMarket(content) }
	case jsonBegin.MatchString(head):
		return f.openJSON(content)
	case array.BracketsBegin.MatchString(head):
		text, err := f.whole(content)
		f.ReadArray = func(a *array.Array) error { return a.ReadBrackets(text) }
		return err
	default:
		f.Table = table.Text(content)
	}
	return nil
}

func (f *File) openJSON(content stream.Opener) error {
	text, err := f.whole(content)
	switch {
	case err != nil:
		return err
	case bytes.Contains(text, []byte(`"initial_state_distrib"`)):
		f.Gymnasium = text
		return nil
	case len(text) > limit.TreeBytes || bytes.Count(text, []byte(",")) > limit.TreeValues:
		return fault.At(0, "there are more than %d values or %d MiB, which are the limits for maps; "+
			"save a list of transitions as CSV or Parquet", limit.TreeValues, limit.TreeBytes>>20)
	}
	f.Tree, f.NotJSON = table.JSON(text)
	if f.NotJSON != nil {
		f.Maps = remarks.ReplaceAll(text, nil)
	}
	return nil
}
