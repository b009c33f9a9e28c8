package load

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"path/filepath"
	"regexp"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/tdsde/tdsde/model/load/internal/table"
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

// A File is a source of numbers whose format has been recognised.
type File struct {
	// Name is what warnings call it.
	Name string
	// Outer may say what the outermost keys of its maps are.
	// If IsNoFrame, they are rows, as in what is typed into an experiment.
	Outer     Outer
	IsNoFrame bool
	// Maps is the text of a file of maps that is not JSON, which the caller may parse into Tree.
	Maps []byte
	Tree *Tree

	place  place
	format string // for messages
	data   []byte // as it was given
	// Where there is no Tree, one of these gives the content.
	table *table.Table
	read  func(m *Matrix, expect Expect) error

	rounding float64
	note     string // of what was left out, or ""
}

// content reads a file, or a part of one, unpacked and from its start. A fault is its reader's error.
type content func() io.Reader

func (c content) head() []byte {
	head, _ := io.ReadAll(io.LimitReader(c(), headBytes))
	return head
}

func unpacked(format string, open func() (io.Reader, error)) content {
	return func() io.Reader {
		r, err := open()
		if err != nil {
			return &table.Rationed{Left: -1, Spent: table.Damaged(format, err)}
		}
		return &table.Rationed{Reader: &blamed{r, format}, Left: MaxFileBytes, Spent: tooLong(MaxFileBytes)}
	}
}

// A blamed reader reports its errors as damage to a file of its format.
type blamed struct {
	io.Reader
	format string
}

func (b *blamed) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = table.Damaged(b.format, err)
	}
	return n, err
}

func tooLong(limit int) error {
	return table.Faultf(0, "unpacked, it is larger than the limit of %s; "+
		"unpack it first, or save a large matrix as a list of transitions or a sparse .npz",
		humanize.IBytes(uint64(limit)))
}

// mostHeld is the limit on content that has to be held whole.
func (f *File) mostHeld() int {
	return min(MaxFileBytes, max(anyPacking, table.MaxPacking*len(f.data)))
}

// whole returns all the content. A first pass only measures it, so that a file past the limit takes no memory.
func (f *File) whole(c content) ([]byte, error) {
	if _, isAsGiven := c().(*bytes.Reader); isAsGiven {
		return f.data, nil
	}
	size, err := io.Copy(io.Discard, &table.Rationed{Reader: c(), Left: f.mostHeld(), Spent: tooLong(f.mostHeld())})
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(c(), data)
	return data, err
}

func begins(data []byte, mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }

// Open recognises the file at path by its content. Member picks an array of a .npz, a sheet
// of a workbook or a key of JSON, and may be "" where there is only one.
func Open(path, member string, data []byte) (f *File, err error) {
	f = &File{Name: filepath.Base(path), place: place{path: path}, format: "packed", data: data}
	defer f.explain(&err)
	c := content(func() io.Reader { return bytes.NewReader(data) })
	if begins(data, gzipMark) {
		c = unpacked("gzip", func() (io.Reader, error) { return gzip.NewReader(bytes.NewReader(data)) })
	}
	if begins(c.head(), zipMark) {
		return f, f.openZip(c, member)
	}
	if err := f.recognise(c); err != nil || member == "" {
		return f, err
	}
	if f.Tree == nil {
		return nil, table.Faultf(0, "only a .npz, a workbook or a JSON map has parts with names; remove :%s", member)
	}
	member, err = f.choose(f.Tree.Keys, member, "key")
	f.Tree = f.Tree.Get(member)
	return f, err
}

func (f *File) recognise(c content) error {
	head := c.head()
	switch {
	case begins(head, numPyMark):
		f.format, f.read = "NumPy", func(m *Matrix, expect Expect) error { return m.readNumPy(c, expect) }
		return nil
	case begins(head, parquetMark):
		return f.openParquet(c)
	}
	if err := refuseUnread(f.Name, head); err != nil {
		return err
	}
	return f.openText(decoded(c))
}

func (f *File) openParquet(c content) error {
	f.format = "Parquet"
	data, err := f.whole(c)
	if err != nil {
		return err
	}
	var halves bool
	f.table, halves, err = table.Parquet(data)
	if halves {
		f.rounding = halfRounding
	}
	return err
}

const fence = "```" // of Markdown

var (
	// jsonBegin matches the start of maps, or of a list of texts. Arrays of numbers alone are read as any brackets are.
	jsonBegin = regexp.MustCompile(`^(?:\s*(?:#|//|` + fence + `).*\n)*(?:[\s\[]*\{|\s*\[\s*(?:null,\s*)*")`)
	remarks   = regexp.MustCompile(`(?m)^[ \t]*(?://|` + fence + `).*`)
)

func (f *File) openText(c content) error {
	f.format = "text"
	head := c.head()
	switch {
	case marketBanner.Match(head):
		f.read = func(m *Matrix, expect Expect) error { return m.readMarket(c, expect) }
		return nil
	case !jsonBegin.Match(head) && !bracketsBegin.Match(head):
		f.table = table.Text(c)
		return nil
	}
	text, err := f.whole(c)
	switch {
	case err != nil:
		return err
	case !jsonBegin.Match(head):
		f.read = func(m *Matrix, expect Expect) error { return m.readBrackets(text, expect) }
	case isGymnasium(text):
		f.read = func(m *Matrix, expect Expect) error { return m.readGymnasium(text, expect) }
	case len(text) > MaxTreeBytes || bytes.Count(text, []byte(",")) > MaxTreeValues:
		return table.Faultf(0, "there are more than %d values or %d MiB, which are the limits for maps; "+
			"save a list of transitions as CSV or Parquet", MaxTreeValues, MaxTreeBytes>>20)
	default:
		if f.Tree, err = table.JSON(text); err != nil {
			f.Maps, f.read = remarks.ReplaceAll(text, nil), func(*Matrix, Expect) error { return err }
		}
	}
	return nil
}

// decoded returns text as UTF-8, with lines that end in \n or \r\n. It takes UTF-8, or
// UTF-16 with a byte-order mark, and leaves U+FFFD for each byte that it cannot decode.
func decoded(c content) content {
	text := func() io.Reader { return transform.NewReader(c(), unicode.BOMOverride(unicode.UTF8.NewDecoder())) }
	firstLine, err := bufio.NewReader(io.LimitReader(text(), table.MaxLineBytes)).ReadBytes('\n')
	if err == nil || !bytes.Contains(firstLine, []byte("\r")) {
		return text
	}
	newlines := runes.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		}
		return r
	})
	return func() io.Reader { return transform.NewReader(text(), newlines) }
}

// Text returns the content of a text file as UTF-8, with U+FFFD for each byte that cannot be decoded.
func Text(data []byte) []byte {
	text, _ := io.ReadAll(decoded(func() io.Reader { return bytes.NewReader(data) })()) // nothing in it can fail
	return text
}
