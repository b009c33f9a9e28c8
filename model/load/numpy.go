package load

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/sheet"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

func unsigned(bits uint64) float64 { return float64(bits) }

// numPyTypes gives an element's value from its bits, by NumPy's name for its type.
var numPyTypes = map[string]func(bits uint64) float64{
	"f8": math.Float64frombits,
	"f4": func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) },
	"f2": func(bits uint64) float64 { return cell.FromHalf(uint16(bits)) },
	"i1": func(bits uint64) float64 { return float64(int8(bits)) },
	"i2": func(bits uint64) float64 { return float64(int16(bits)) },
	"i4": func(bits uint64) float64 { return float64(int32(bits)) },
	"i8": func(bits uint64) float64 { return float64(int64(bits)) },
	"b1": unsigned, "u1": unsigned, "u2": unsigned, "u4": unsigned, "u8": unsigned,
}

// An array is a .npy file whose header has been read. Its elements are read as they come, so that zeros take no memory.
type array struct {
	npy.Header
	kind     string
	cells    int
	elements *bufio.Reader
}

func openArray(c content) (*array, error) {
	const versionAt, lengthAt, longestHeader = 6, 8, 1 << 16
	r, start := bufio.NewReaderSize(c(), longestHeader), make([]byte, lengthAt+4)
	if _, err := io.ReadFull(r, start); err != nil {
		return nil, table.Damaged("NumPy", err)
	}
	// The library knows version 2, which differs from 3 only in the encoding of a record's
	// field names. It allocates whatever length such a header claims.
	start[versionAt] = min(start[versionAt], 2)
	if start[versionAt] == 2 && binary.LittleEndian.Uint32(start[lengthAt:]) > longestHeader {
		return nil, table.Damaged("NumPy", "its header is too long")
	}
	header, err := npy.NewReader(io.MultiReader(bytes.NewReader(start), r))
	if err != nil {
		return nil, table.Damaged("NumPy", err)
	}
	a := &array{Header: header.Header, kind: strings.Trim(header.Header.Descr.Type, "'<>|="), cells: 1, elements: r}
	if numPyTypes[a.kind] == nil {
		return nil, table.Faultf(0, "the array's type is %s; save it as np.asarray(a, dtype=float), "+
			"or with scipy.sparse.save_npz if it is sparse", Excerpt(a.Descr.Type))
	}
	for _, length := range a.Descr.Shape {
		if length < 0 || length > 0 && a.cells > maxArrayCells/length {
			return nil, table.Faultf(0, "the array has more than %d cells, which is the limit; "+
				"save a list of transitions instead", maxArrayCells)
		}
		a.cells *= length
	}
	return a, nil
}

// each visits the elements that are not zero, if there are at most so many.
func (a *array) each(most int, visit func(i int, value float64)) error {
	const chunkCells = 4096
	size, value, bigEndian := int(a.kind[1]-'0'), numPyTypes[a.kind], strings.Contains(a.Descr.Type, ">")
	chunk, mask := make([]byte, chunkCells*size+8), ^uint64(0)>>(64-8*size)
	for first := 0; first < a.cells; first += chunkCells {
		count := min(chunkCells, a.cells-first)
		if _, err := io.ReadFull(a.elements, chunk[:count*size]); err != nil {
			return table.Damaged("NumPy", "it holds fewer numbers than its shape says")
		}
		for i := range count {
			if bigEndian {
				slices.Reverse(chunk[i*size:][:size])
			}
			if bits := binary.LittleEndian.Uint64(chunk[i*size:]) & mask; bits != 0 {
				visit(first+i, value(bits))
				most--
			}
		}
		if most < 0 {
			return sheet.ErrTooManyEntries
		}
	}
	if _, err := a.elements.Peek(1); err != nil && err != io.EOF { // an archive compares its checksum at the end
		return err
	}
	return nil
}

// values returns all the elements of an array, if there are at most so many.
func values(c content, most int) ([]float64, error) {
	a, err := openArray(c)
	if err != nil {
		return nil, err
	} else if a.cells > most {
		return nil, sheet.ErrTooManyEntries
	}
	all := make([]float64, a.cells)
	return all, a.each(most, func(i int, value float64) { all[i] = value })
}

func (m *Matrix) readNumPy(c content, expect Expect) error {
	a, err := openArray(c)
	if err != nil {
		return err
	}
	if err := m.setShape(a.Descr.Shape); err != nil {
		return err
	}
	if a.kind == "f2" {
		m.Rounding = halfRounding
	}
	// A first pass only counts, so that an array past the limit takes no memory.
	filled := 0
	if err := a.each(expect.table.MaxEntries, func(int, float64) { filled++ }); err != nil {
		return err
	}
	m.Entries = make([]Entry, 0, filled)
	a, _ = openArray(c) // as it did before
	layers := max(1, m.Layers)
	return a.each(filled, func(i int, value float64) {
		if a.Descr.Fortran {
			m.AddToLayer(i%layers, i/layers%m.Rows, i/layers/m.Rows, value)
		} else {
			m.AddToLayer(i/m.Cols/m.Rows, i/m.Cols%m.Rows, i%m.Cols, value)
		}
	})
}
