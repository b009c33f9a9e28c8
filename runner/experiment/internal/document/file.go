package document

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/model/load"
)

// A File is the content of one that the experiment names, or of one that a results folder keeps.
type File struct {
	Data      []byte
	Hash      func() string
	Extension string
	Origin    load.Origin
}

// NewFile returns one whose hash is found when it is first needed.
func NewFile(data []byte, extension string) *File {
	return &File{Data: data, Extension: extension, Hash: sync.OnceValue(func() string { return ShortHash(data) })}
}

// ShortHash names some bytes in 16 hexadecimal digits.
func ShortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// ReadFile reads a file or a pipe, and refuses one that is too long.
func ReadFile(path string, limit int64) ([]byte, error) {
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

// Store makes m, as it was read, stand for n in the resolved experiment.
func (n *Node) Store(m *load.Matrix) error {
	data, err := m.Stored()
	switch {
	case err != nil:
		return n.Wrap(err)
	case n.Stored == nil:
		n.Stored = NewFile(data, ".npz")
		n.Stored.Origin = m.Origin
	case !bytes.Equal(n.Stored.Data, data):
		return n.Errorf("the variants read this in different ways; " +
			"give each its own file, or label its rows and columns")
	}
	return nil
}

// withMember matches the name of an archive followed by that of one array, sheet or key in it.
var withMember = regexp.MustCompile(`(?i)^(.*\.(?:npz|xlsx|xlsm|zip|json)):(.+)$`)

// FileName splits the name of a file from its member's, which may be "".
func (n *Node) FileName() (path, member string) {
	if parts := withMember.FindStringSubmatch(n.Text); parts != nil {
		return parts[1], parts[2]
	}
	return n.Text, ""
}

// IsPasted reports whether a scalar is a table itself, as a block of YAML after | can be.
func (n *Node) IsPasted() bool {
	isInBrackets := strings.HasPrefix(n.Text, "[") && strings.HasSuffix(n.Text, "]")
	return n.IsScalar() && (isInBrackets || strings.Contains(n.Text, "\n"))
}

// isFile reports whether n stands for a file, where no word would do.
func (n *Node) isFile() bool { return n.IsScalar() && !n.IsNumber() }

// IsWord tells a word from a number and from a file, where any of them would do.
func (n *Node) IsWord() bool { return n.isFile() && !strings.ContainsAny(n.Text, "./\\[\n") }

// NamedFile returns the node that names or holds the file which n stands for, or nil.
func (n *Node) NamedFile() *Node {
	file := n.Get("file")
	isOther := func(key string) bool { return key != "file" && key != "outer" }
	switch {
	case n.isFile():
		return n
	case file != nil && file.isFile() && !slices.ContainsFunc(n.Keys, isOther):
		return file
	}
	return nil
}
