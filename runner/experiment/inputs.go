package experiment

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/model/load"
)

// An input is the content of a file: one that the experiment names, or one that a results folder keeps.
type input struct {
	data      []byte
	hash      func() string
	extension string
	origin    load.Origin
}

func newInput(data []byte, extension string) *input {
	return &input{data: data, extension: extension, hash: sync.OnceValue(func() string { return shortHash(data) })}
}

// store makes m, as it was read, stand for n in the resolved experiment.
func (n *node) store(m *load.Matrix) error {
	data, err := m.Stored()
	switch {
	case err != nil:
		return n.errorf("%w", err)
	case n.stored == nil:
		n.stored = newInput(data, ".npz")
		n.stored.origin = m.Origin
	case !bytes.Equal(n.stored.data, data):
		return n.errorf("the variants read this in different ways; " +
			"give each its own file, or label its rows and columns")
	}
	return nil
}

func shortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// readFile reads a file or a pipe, and refuses one that is too long.
func readFile(path string, limit int64) ([]byte, error) {
	fail := func(err error) ([]byte, error) {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		return nil, fmt.Errorf("cannot read %s: %w; check its path", path, err)
	}
	file, err := os.Open(path)
	if err != nil {
		return fail(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return fail(err)
	}
	var content bytes.Buffer
	if info.Size() <= limit {
		content.Grow(int(info.Size()) + bytes.MinRead)
		if _, err := content.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
			return fail(err)
		}
	}
	if max(info.Size(), int64(content.Len())) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %s; "+
			"save large matrices in .npy files, or as lists of transitions",
			path, humanize.IBytes(uint64(limit)))
	}
	return content.Bytes(), nil
}

// A reader builds the variants of one experiment, and shares work among them.
type reader struct {
	files   map[string]*input  // by path
	systems map[string]*solved // by the swept values that shape them
}

func newReader() *reader { return &reader{files: map[string]*input{}, systems: map[string]*solved{}} }

// withMember matches the name of an archive followed by that of one array, sheet or key in it.
var withMember = regexp.MustCompile(`(?i)^(.*\.(?:npz|xlsx|xlsm|zip|json)):(.+)$`)

// fileName splits the name of a file from its member's, which may be "".
func (n *node) fileName() (path, member string) {
	if parts := withMember.FindStringSubmatch(n.text); parts != nil {
		return parts[1], parts[2]
	}
	return n.text, ""
}

// open returns the path and content of the file that n names.
func (r *reader) open(n *node) (string, *input, error) {
	if n.kind != scalar || n.text == "" {
		return "", nil, n.errorf("expected the name of a file, not %s", n.describe())
	}
	path, _ := n.fileName()
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, the file is reported as missing
		path = filepath.Join(home, rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(n.from.dir, path)
	}
	if r.files[path] == nil {
		data, err := readFile(path, load.MaxFileBytes)
		if err != nil {
			return "", nil, n.errorf("%w", err)
		}
		r.files[path] = newInput(data, "")
	}
	return path, r.files[path], nil
}

// file opens the file that n names, or the content of one that was pasted in its place. Outer may be nil.
func (r *reader) file(n, outer *node) (f *load.File, origin load.Origin, err error) {
	path, in, member := n.place(), newInput([]byte(n.text), ""), ""
	if !n.isPasted() {
		_, member = n.fileName()
		if path, in, err = r.open(n); err != nil {
			return nil, origin, err
		}
	}
	if f, err = load.Open(path, member, in.data); err != nil {
		return nil, origin, err
	}
	origin = load.Origin{Title: f.Name, Digest: strings.TrimSuffix(in.hash()[:hashDigits]+":"+member, ":")}
	if n.isPasted() {
		f.Name = n.key
	}
	if n.isPasted() || strings.HasPrefix(f.Name, in.hash()) { // the user gave it no name
		origin.Title = ""
	}
	// Earlier releases kept a copy of the file under its hash, and took the outermost keys of any map for rows.
	f.IsNoFrame = outer == nil && strings.Contains(path, in.hash())
	if f.Maps != nil { // perhaps a dict as Python prints it, or JSON with NaN in it
		if maps, err := parseValue(&source{name: path}, "", f.Maps); err == nil {
			f.Tree = maps.tree(1)
		}
	}
	if outer != nil {
		_, err = outer.choice("meaning of the outermost keys", string(load.OuterRows), string(load.OuterColumns))
		f.Outer = load.Outer(outer.text)
	}
	return f, origin, err
}

// isPasted reports whether a scalar is a table itself, as a block of YAML after | can be.
func (n *node) isPasted() bool {
	return n.kind == scalar && (strings.Contains(n.text, "\n") || strings.HasPrefix(n.text, "[") && strings.HasSuffix(n.text, "]"))
}

// isFile reports whether n stands for a file, where no word would do.
func (n *node) isFile() bool { return n.kind == scalar && !n.isNumber() }

// isWord tells a word from a number and from a file, where any of them would do.
func (n *node) isWord() bool { return n.isFile() && !looksLikeFile(n.text) }

func looksLikeFile(text string) bool { return strings.ContainsAny(text, "./\\[\n") }
