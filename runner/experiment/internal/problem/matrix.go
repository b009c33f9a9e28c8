package problem

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// An Input says how one of the experiment's matrices was read.
type Input struct {
	Key     string `json:"key"`
	File    string `json:"file"` // "" if it was typed or pasted
	Reading string `json:"reading"`
}

// readMatrix returns what use makes of the matrix that n holds or names, and keeps that as it was read.
func readMatrix[T any](b *builder, n *node, expect load.Expect, use func(*load.Matrix) (T, error)) (T, error) {
	result, m, err := readLayer(b, n, expect, use)
	if err == nil {
		b.warnings = append(b.warnings, m.Warnings()...)
		b.inputs = append(b.inputs, Input{Key: n.Key, File: m.Origin.Title, Reading: m.Account()})
	}
	return result, err
}

// readLayer is readMatrix for one that may be a part of another, which then accounts for it.
func readLayer[T any](
	b *builder, n *node, expect load.Expect, use func(*load.Matrix) (T, error),
) (result T, m *load.Matrix, err error) {
	var file *load.File
	var origin load.Origin
	named := n.NamedFile()
	switch {
	case named != nil:
		file, origin, err = b.file(named, n.Get("outer"))
	case n.IsStack():
		file, err = b.stack(n, expect)
	default:
		file = load.Typed(n.From.Name, n.Key, n.Tree(0))
	}
	if err != nil {
		return result, nil, err
	}
	result, m, err = load.Use(file, expect, use)
	if err != nil {
		return result, nil, err
	}
	if named == nil {
		return result, m, n.Keep(m)
	}
	m.Origin = cmp.Or(m.Origin, origin)
	return result, m, named.Store(m)
}

// stack reads each layer on its own, since it may be a file.
func (b *builder) stack(n *node, expect load.Expect) (_ *load.File, err error) {
	layers := make([]*load.Matrix, len(n.Items))
	for i, item := range n.Items {
		layers[i], _, err = readLayer(b, item, expect, load.AsRead)
		if err != nil {
			return nil, err
		}
	}
	return load.Stacked(n.From.Name, n.Key, n.Line, layers), nil
}

// open returns the path and content of the file that n names.
func (r *Reader) open(n *node) (string, *document.File, error) {
	if !n.IsScalar() || n.Text == "" {
		return "", nil, n.Errorf("expected the name of a file, not %s", n.Describe())
	}
	path, _ := n.FileName()
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, the file is reported as missing
		path = filepath.Join(home, rest)
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(n.From.Dir, path)
	}
	if r.files[path] == nil {
		data, err := document.ReadFile(path, load.MaxFileBytes)
		if err != nil {
			return "", nil, n.Wrap(err)
		}
		r.files[path] = document.NewFile(data, "")
	}
	return path, r.files[path], nil
}

// file opens the file that n names, or the content of one that was pasted in its place. Outer may be nil.
func (r *Reader) file(n, outer *node) (f *load.File, origin load.Origin, err error) {
	path, member := n.Place(), ""
	content := document.NewFile([]byte(n.Text), "")
	if !n.IsPasted() {
		_, member = n.FileName()
		if path, content, err = r.open(n); err != nil {
			return nil, origin, err
		}
	}
	if f, err = load.Open(path, member, content.Data); err != nil {
		return nil, origin, err
	}
	hash := content.Hash()
	origin.Digest = strings.TrimSuffix(hash[:document.HashDigits]+":"+member, ":")
	if n.IsPasted() {
		f.Name = n.Key
	} else if !strings.HasPrefix(f.Name, hash) { // the user gave it its name
		origin.Title = f.Name
	}
	// Earlier releases kept a copy of the file under its hash, and took the outermost keys of any map for rows.
	f.IsNoFrame = outer == nil && strings.Contains(path, hash)
	if f.Maps != nil { // perhaps a dict as Python prints it, or JSON with NaN in it
		if maps, err := document.ParseValue(&document.Source{Name: path}, "", f.Maps); err == nil {
			f.Tree = maps.Tree(1)
		}
	}
	if outer != nil {
		_, err = outer.Choice("meaning of the outermost keys", string(load.OuterRows), string(load.OuterColumns))
		f.Outer = load.Outer(outer.Text)
	}
	return f, origin, err
}
