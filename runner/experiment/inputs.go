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

// inlineCells is the largest matrix that the resolved experiment spells out.
const inlineCells = 400

// An input is the content of a file that the experiment needs.
type input struct {
	data []byte
	hash func() string
}

func newInput(data []byte) *input {
	return &input{data: data, hash: sync.OnceValue(func() string { return shortHash(data) })}
}

func shortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// name returns a file name that depends on the content alone.
func (in *input) name() string {
	extension := ".txt"
	switch {
	case bytes.HasPrefix(in.data, []byte("\x93NUMPY")):
		extension = ".npy"
	case bytes.HasPrefix(in.data, []byte("PAR1")):
		extension = ".parquet"
	case bytes.HasPrefix(in.data, []byte("{")):
		extension = ".json"
	}
	return in.hash() + extension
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
		return nil, fmt.Errorf("%s is larger than the limit of %s; save large matrices in .npy files, or as lists of transitions", path, humanize.IBytes(uint64(limit)))
	}
	return content.Bytes(), nil
}

// A reader builds the variants of one experiment, and shares work among them.
type reader struct {
	files   map[string]*input  // by path
	systems map[string]*solved // by the swept values that shape them
}

func newReader() *reader { return &reader{files: map[string]*input{}, systems: map[string]*solved{}} }

// open returns the path and content of the file that n names.
func (r *reader) open(n *node) (string, []byte, error) {
	if n.kind != scalar || n.text == "" {
		return "", nil, n.errorf("expected the name of a file, not %s", n.describe())
	}
	path := n.text
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, the file is reported as missing
		path = filepath.Join(home, rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(n.from.dir, path)
	}
	if n.stored == nil {
		n.stored = r.files[path]
	}
	if n.stored == nil {
		data, err := readFile(path, load.MaxFileBytes)
		if err != nil {
			return "", nil, n.errorf("%w", err)
		}
		n.stored = newInput(data)
		r.files[path] = n.stored
	}
	return path, n.stored.data, nil
}

var jsonList = regexp.MustCompile(`^\s*\[[\s\[]*[-.\d]`)

// matrix reads a file, a list of rows, or a flat list, which is a column.
func (r *reader) matrix(n *node, expect load.Expect) (*load.Matrix, error) {
	if n.kind == scalar && !n.isNumber() {
		path, data, err := r.open(n)
		if err != nil {
			return nil, err
		}
		if !jsonList.Match(data[:min(len(data), 100)]) {
			return load.Read(path, data, expect)
		}
		rows, err := parseValue(&source{name: path}, "", data)
		if err != nil {
			return nil, err
		}
		return rows.inlineMatrix()
	}
	m, err := n.inlineMatrix()
	if err != nil || m.Rows*m.Cols <= inlineCells || n.stored != nil {
		return m, err
	}
	data, err := m.NumPy()
	n.stored = newInput(data)
	return m, err
}

func (n *node) inlineMatrix() (*load.Matrix, error) {
	rows := n.entries()
	if n.kind == mapping || len(rows) == 0 {
		return nil, n.errorf("expected numbers or the name of a file; write [[0.9, 0.1], [0.2, 0.8]] for a matrix")
	}
	m := &load.Matrix{Source: n.from.name, Key: n.key, Rows: len(rows), Cols: len(rows[0].entries())}
	for i, row := range rows {
		cells := row.entries()
		if m.Lines = append(m.Lines, row.line); len(cells) != m.Cols || len(cells) == 0 {
			return nil, row.errorf("row %d has %d numbers and row 0 has %d; give every row the same number, at least one", i, len(cells), m.Cols)
		}
		for j, cell := range cells {
			if cell.kind != scalar {
				return nil, cell.errorf("expected a number, not %s; a matrix is a list of rows, each a list of numbers", cell.describe())
			}
			value, err := cell.number()
			if err != nil && len(strings.Fields(cell.text)) > 1 {
				err = cell.errorf("%s is not a number; put commas between numbers, and brackets around each row", cell.describe())
			}
			if err != nil {
				return nil, err
			}
			m.Add(i, j, value)
		}
	}
	return m, m.CheckSize(m.Rows, m.Cols)
}

// byLabel reads a map from states to numbers as a column, with 0 for those left out.
func (n *node) byLabel(states *load.States) (*load.Matrix, error) {
	m := &load.Matrix{Source: n.from.name, Key: n.key, Lines: []int{n.line}, Rows: states.N, Cols: 1, RowLabels: states.Labels}
	seen := make([]bool, states.N)
	for i, item := range n.items {
		state, err := states.Find(n.keys[i])
		if err != nil {
			return nil, n.errorf("%w", err)
		}
		if seen[state] {
			return nil, item.errorf("state %s is given twice; keep one", states.Name(state))
		}
		value, err := item.number()
		if err != nil {
			return nil, err
		}
		m.Add(state, 0, value)
		seen[state] = true
	}
	return m, nil
}

// looksLikeFile tells a file's name from a word, where either would do.
func looksLikeFile(text string) bool { return strings.ContainsAny(text, `./\`) }
