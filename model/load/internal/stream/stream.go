// Package stream gives the bytes of a file, unpacked and decoded, as often as they are needed and without holding
// them. Begin with [Opener].
package stream

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
)

// An Opener reads a file, or a part of one, from its start. A fault is its reader's error.
type Opener func() io.Reader

// Of opens bytes that are in memory.
func Of(data []byte) Opener { return func() io.Reader { return bytes.NewReader(data) } }

// An Archive is the entries of a zip file, by their names less any .npy.
type Archive map[string]Opener

// Has reports whether it has all these entries.
func (a Archive) Has(names ...string) bool {
	return each.All(names, func(name string) bool { return a[name] != nil })
}

// HeadBytes is how much of a file is examined to find its format.
const HeadBytes = 2000

// Head returns the first bytes. A fault is reported where the rest is read.
func (open Opener) Head() string {
	head, _ := io.ReadAll(io.LimitReader(open(), HeadBytes))
	return string(head)
}

// Whole returns all the bytes, if there are at most so many. A first pass only counts them, so that a file past
// the limit takes no memory.
func (open Opener) Whole(most int) ([]byte, error) {
	size, err := io.Copy(io.Discard, atMost(most, open()))
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(open(), data)
	return data, err
}

// A Limited reader fails with Err once it has given more than is Left.
type Limited struct {
	io.Reader
	Left int
	Err  error
}

func (r *Limited) Read(p []byte) (int, error) {
	if r.Left < 0 {
		return 0, r.Err
	}
	n, err := r.Reader.Read(p)
	r.Left -= n
	return n, err
}

func atMost(most int, r io.Reader) io.Reader {
	tooLong := fault.At(0, "unpacked, it is larger than the limit of %s; "+
		"unpack it first, or save a large matrix as a list of transitions or a sparse .npz",
		humanize.IBytes(uint64(most)))
	return &Limited{Reader: r, Left: most, Err: tooLong}
}

// Unpacked opens the content of a packed file, whose errors it reports as damage to a file of that format.
func Unpacked(format string, open func() (io.Reader, error)) Opener {
	return func() io.Reader {
		r, err := open()
		if err != nil {
			return &Limited{Left: -1, Err: fault.Damaged(format, err)} // which fails at once
		}
		return atMost(limit.FileBytes, unpacker{r, format})
	}
}

type unpacker struct {
	io.Reader
	format string
}

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fault.Damaged(u.format, err)
	}
	return n, err
}

// Decoded opens text as UTF-8, with lines that end in \n or \r\n. It takes UTF-8, or
// UTF-16 with a byte-order mark, and leaves U+FFFD for each byte that it cannot decode.
func (open Opener) Decoded() Opener {
	text := func() io.Reader { return transform.NewReader(open(), unicode.BOMOverride(unicode.UTF8.NewDecoder())) }
	firstLine, err := bufio.NewReader(io.LimitReader(text(), limit.LineBytes)).ReadBytes('\n')
	hasNewline := err == nil
	if hasNewline || !slices.Contains(firstLine, '\r') {
		return text
	}
	returnsToNewlines := runes.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		}
		return r
	})
	return func() io.Reader { return transform.NewReader(text(), returnsToNewlines) }
}
