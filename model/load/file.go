package load

import (
	"errors"
	"path/filepath"

	"github.com/tdsde/tdsde/model/load/internal/array"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/format"
	"github.com/tdsde/tdsde/model/load/internal/limit"
)

// A File is a source of numbers whose format has been recognised. Its Name is what warnings call it. If its Maps
// are not nil, they are a text that is not JSON, which the caller may parse into its Tree.
type File struct {
	format.File
	// Outer may say what the outermost keys of its maps are.
	// If IsNoFrame, they are rows, as in what is typed into an experiment.
	Outer     Outer
	IsNoFrame bool

	// What was typed into an experiment has a key, and begins at a line of that file.
	key    string
	line   int
	layers []*Matrix // if it is a stack of them
}

// Open recognises the file at path by its content. Member picks an array of a .npz, a sheet
// of a workbook or a key of JSON, and may be "" where there is only one.
func Open(path, member string, data []byte) (f *File, err error) {
	f = &File{File: format.File{Path: path, Name: filepath.Base(path)}}
	defer f.explain(&err)
	return f, format.Open(&f.File, data, member)
}

// Typed returns the source of what was typed under a key of the experiment at path. Its outermost keys are rows.
func Typed(path, key string, t *Tree) *File {
	return &File{File: format.File{Path: path, Name: key, Tree: t}, IsNoFrame: true, key: key, line: t.Line}
}

// Stacked returns the source of an array whose layers were listed under a key of the experiment at path.
func Stacked(path, key string, line int, layers []*Matrix) *File {
	return &File{File: format.File{Path: path, Name: key}, key: key, line: line, layers: layers}
}

func (f *File) place() place { return place{f.Path, f.key, f.line} }

// explain, when deferred, gives a fault its place, and turns the panic of a library that meets a damaged file into
// one. Text is read by no such library.
func (f *File) explain(err *error) {
	if f.Format != "" {
		if cause := recover(); cause != nil {
			*err = fault.Damaged(f.Format, cause)
		}
	}
	if found, ok := errors.AsType[*fault.Fault](*err); ok {
		*err = f.place().errorf(found.Line, "%v", found)
	} else if passed, ok := errors.AsType[limit.Error](*err); ok {
		*err = f.place().errorf(0, "%v", passed)
	}
}

// readPlain reads a file that is neither a table nor a tree, and so leaves nothing to interpret.
func (f *File) readPlain(m *Matrix, expect Expect) error {
	switch {
	case f.layers != nil && expect.fourAxes && f.layers[0].Layers > 0:
		m.Joined = f.layers[0].Rows
		return m.stack(len(f.layers), func(i int) (*Matrix, error) { return f.layers[i].layersAsRows(m.Joined) })
	case f.layers != nil:
		return m.stack(len(f.layers), func(i int) (*Matrix, error) { return f.layers[i], nil })
	case f.Stored != nil:
		return m.readStored(f.Stored)
	case f.Gymnasium != nil:
		return m.readGymnasium(f.Gymnasium, expect)
	case f.NotJSON != nil:
		return f.NotJSON
	}
	a := &array.Array{MaxEntries: expect.want.MaxEntries, FourAxes: expect.fourAxes}
	err := f.ReadArray(a)
	m.Block = Block{Rows: a.Rows, Cols: a.Cols, Lines: a.Lines, Entries: a.Entries}
	m.Layers, m.Layer, m.Joined = a.Layers, a.Layer, a.Joined
	m.Rounding = a.Rounding
	return err
}
