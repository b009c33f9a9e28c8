package load

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"
)

// numPyTypes reads an array's elements, by NumPy's name for their type.
var numPyTypes = map[string]func(*npy.Reader) ([]float64, error){
	"f8": readAs[float64], "f4": readAs[float32], "f2": readHalves, "b1": readBooleans,
	"i1": readAs[int8], "i2": readAs[int16], "i4": readAs[int32], "i8": readAs[int64],
	"u1": readAs[uint8], "u2": readAs[uint16], "u4": readAs[uint32], "u8": readAs[uint64],
}

func readAs[T float32 | float64 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](r *npy.Reader) ([]float64, error) {
	var elements []T
	err := r.Read(&elements)
	if values, ok := any(elements).([]float64); ok {
		return values, err
	}
	values := make([]float64, len(elements))
	for i, element := range elements {
		values[i] = float64(element)
	}
	return values, err
}

// readHalves reads float16 through its bits, since the library has no reader for it.
func readHalves(r *npy.Reader) ([]float64, error) {
	r.Header.Descr.Type = strings.Replace(r.Header.Descr.Type, "f", "u", 1)
	values, err := readAs[uint16](r)
	for i, bits := range values {
		values[i] = fromHalf(uint16(bits))
	}
	return values, err
}

// fromHalf returns the value of a float16.
func fromHalf(bits uint16) float64 {
	// Moved to their places in a float32, its exponent and fraction mean 2⁻¹¹² times as much.
	sign, size := uint32(bits>>15), uint32(bits&0x7fff)
	value := float64(math.Float32frombits(sign<<31|size<<13)) * 0x1p112
	if math.Abs(value) >= 1<<16 {
		return math.NaN() // or infinite, which is refused alike
	}
	return value
}

func readBooleans(r *npy.Reader) ([]float64, error) {
	var elements []bool
	err := r.Read(&elements)
	values := make([]float64, len(elements))
	for i, element := range elements {
		if element {
			values[i] = 1
		}
	}
	return values, err
}

// An array is a .npy file whose header has been read and checked.
type array struct {
	m        *Matrix // for messages
	reader   *npy.Reader
	kind     string
	cells    int
	elements []byte
}

func (m *Matrix) openArray(data []byte) (*array, error) {
	const versionAt, lengthAt = 6, 8
	if data[versionAt] == 3 {
		// The library knows version 2, which differs only in the encoding of a record's field names.
		data = slices.Clone(data)
		data[versionAt] = 2
	}
	// It allocates whatever length such a header claims.
	if data[versionAt] == 2 && int64(binary.LittleEndian.Uint32(data[lengthAt:])) > int64(len(data)) {
		return nil, m.damaged("NumPy", "its header is longer than the file")
	}
	rest := bytes.NewReader(data)
	r, err := npy.NewReader(rest)
	if err != nil {
		return nil, m.damaged("NumPy", err)
	}
	descr := r.Header.Descr
	a := &array{m: m, reader: r, kind: strings.Trim(descr.Type, "'<>|="), cells: 1}
	if numPyTypes[a.kind] == nil {
		return nil, m.errorf(0, "the array's type is %s; save it as np.asarray(a, dtype=float), or with scipy.sparse.save_npz if it is sparse",
			Excerpt(descr.Type))
	}
	if a.kind == "f2" {
		m.rounding = halfRounding
	}
	size, _ := strconv.Atoi(a.kind[1:])
	for _, length := range descr.Shape {
		if length < 0 || length > 0 && a.cells > rest.Len()/size/length {
			return nil, m.damaged("NumPy", "it holds fewer numbers than its shape says")
		}
		a.cells *= length
	}
	a.elements = data[len(data)-rest.Len():][:a.cells*size]
	return a, nil
}

func (a *array) values() ([]float64, error) {
	if a.cells == 0 { // which the library cannot read
		return nil, nil
	}
	values, err := numPyTypes[a.kind](a.reader)
	if err != nil {
		return nil, a.m.damaged("NumPy", err)
	}
	return values, nil
}

// countFilled counts the elements with any bit set, and stops once past the limit.
func (a *array) countFilled(limit int) (count int) {
	zero := make([]byte, len(a.elements)/a.cells)
	for rest := a.elements; len(rest) > 0 && count <= limit; rest = rest[len(zero):] {
		if !bytes.Equal(rest[:len(zero)], zero) {
			count++
		}
	}
	return count
}

func (m *Matrix) readNumPy(data []byte, expect Expect) error {
	a, err := m.openArray(data)
	if err != nil {
		return err
	}
	descr, limit := a.reader.Header.Descr, expect.table.MaxEntries
	if err := m.setShape(descr.Shape); err != nil {
		return err
	}
	if a.cells > maxArrayCells {
		return m.errorf(0, "the array has more than %d cells, which is the limit; save a list of transitions instead", maxArrayCells)
	}
	filled := a.countFilled(limit)
	if filled > limit {
		return m.tooManyEntries(limit)
	}
	m.Entries = make([]Entry, 0, filled)
	values, err := a.values()
	layers := max(1, m.Layers)
	for i, value := range values {
		switch {
		case value == 0:
		case descr.Fortran:
			m.AddToLayer(i%layers, i/layers%m.Rows, i/layers/m.Rows, value)
		default:
			m.AddToLayer(i/m.Cols/m.Rows, i/m.Cols%m.Rows, i%m.Cols, value)
		}
	}
	return err
}

// NumPy returns m, which has no layers, as a .npy file without its labels.
func (m *Matrix) NumPy() ([]byte, error) {
	dense := mat.NewDense(m.Rows, m.Cols, nil)
	for _, e := range m.Entries {
		dense.Set(int(e.Row), int(e.Col), e.Value)
	}
	var file bytes.Buffer
	err := npy.Write(&file, dense)
	return file.Bytes(), err
}
