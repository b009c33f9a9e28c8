package array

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
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/stream"
)

// NumPyMark is how a .npy file begins.
const NumPyMark = "\x93NUMPY"

func unsigned(bits uint64) float64 { return float64(bits) }

// numPyTypes gives an element's value from its bits, by NumPy's name for its type, which ends in its size in bytes.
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

// A numPyFile has had its header read. Its elements are read as they come, so that zeros take no memory.
type numPyFile struct {
	npy.Header
	kind     string // a key of numPyTypes
	cells    int
	elements *bufio.Reader
}

// ReadNumPy reads a .npy file.
func (a *Array) ReadNumPy(open stream.Opener) error {
	file, err := openNumPy(open)
	if err != nil {
		return err
	}
	if err := a.setShape(file.Descr.Shape); err != nil {
		return err
	}
	if file.kind == "f2" {
		a.Rounding = cell.HalfRounding
	}
	// A first pass only counts, so that an array past the limit takes no memory.
	filled := 0
	if err := file.each(a.MaxEntries, func(int, float64) { filled++ }); err != nil {
		return err
	}
	a.Entries = make([]cell.Entry, 0, filled)
	file, _ = openNumPy(open) // it opened before
	if file.Descr.Fortran {
		return file.each(filled, a.addByColumns)
	}
	return file.each(filled, a.addByRows)
}

// Named returns the elements of some arrays of a .npz, in their order, if each has at most so many.
func Named(files stream.Archive, most int, names ...string) (map[string][]float64, error) {
	arrays := map[string][]float64{}
	for _, name := range names {
		file, err := openNumPy(files[name])
		if err != nil {
			return nil, err
		}
		if file.cells > most {
			return nil, limit.TooManyEntries(most)
		}
		elements := make([]float64, file.cells)
		if err := file.each(most, func(i int, value float64) { elements[i] = value }); err != nil {
			return nil, err
		}
		arrays[name] = elements
	}
	return arrays, nil
}

func openNumPy(open stream.Opener) (*numPyFile, error) {
	const (
		versionAt     = len(NumPyMark)
		lengthAt      = versionAt + 2 // of the header, in four bytes from version 2
		longestHeader = 1 << 16
	)
	r := bufio.NewReaderSize(open(), longestHeader)
	start := make([]byte, lengthAt+4)
	if _, err := io.ReadFull(r, start); err != nil {
		return nil, fault.Damaged("NumPy", err)
	}
	// The library knows version 2, which differs from 3 only in the encoding of a record's
	// field names. It allocates whatever length such a header claims.
	start[versionAt] = min(start[versionAt], 2)
	if start[versionAt] == 2 && binary.LittleEndian.Uint32(start[lengthAt:]) > longestHeader {
		return nil, fault.Damaged("NumPy", "its header is too long")
	}
	library, err := npy.NewReader(io.MultiReader(bytes.NewReader(start), r))
	if err != nil {
		return nil, fault.Damaged("NumPy", err)
	}
	file := &numPyFile{Header: library.Header, cells: 1, elements: r}
	file.kind = strings.Trim(file.Descr.Type, "'<>|=")
	if numPyTypes[file.kind] == nil {
		return nil, fault.At(0, "the array's type is %s; save it as np.asarray(a, dtype=float), "+
			"or with scipy.sparse.save_npz if it is sparse", cell.Excerpt(file.Descr.Type))
	}
	for _, length := range file.Descr.Shape {
		if length < 0 || file.cells > limit.ArrayCells/max(1, length) {
			return nil, fault.At(0, "the array has more than %d cells, which is the limit; "+
				"save a list of transitions instead", limit.ArrayCells)
		}
		file.cells *= length
	}
	return file, nil
}

// each visits the elements that are not zero, if there are at most so many.
func (f *numPyFile) each(most int, visit func(i int, value float64)) error {
	const chunkCells = 4096
	size := int(f.kind[1] - '0')
	valueOf := numPyTypes[f.kind]
	isBigEndian := strings.Contains(f.Descr.Type, ">")
	// Eight bytes are loaded for an element of any size, and the mask keeps its own.
	chunk := make([]byte, chunkCells*size+8)
	mask := uint64(math.MaxUint64) >> (64 - 8*size)
	visited := 0
	for first := 0; first < f.cells; first += chunkCells {
		count := min(chunkCells, f.cells-first)
		if _, err := io.ReadFull(f.elements, chunk[:count*size]); err != nil {
			return fault.Damaged("NumPy", "it holds fewer numbers than its shape says")
		}
		for i := range count {
			element := chunk[i*size:]
			if isBigEndian {
				slices.Reverse(element[:size])
			}
			if bits := binary.LittleEndian.Uint64(element) & mask; bits != 0 {
				visit(first+i, valueOf(bits))
				visited++
			}
		}
		if visited > most {
			return limit.TooManyEntries(most)
		}
	}
	if _, err := f.elements.Peek(1); err != io.EOF { // an archive compares its checksum at the end
		return err
	}
	return nil
}
