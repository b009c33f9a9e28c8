package load

import (
	"bytes"
	"encoding/binary"
	"math"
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
		// Moved to their places in a float32, its exponent and fraction mean 2⁻¹¹² times as much.
		half := uint32(bits)
		values[i] = float64(math.Float32frombits(half>>15<<31|half&0x7fff<<13)) * 0x1p112
		if math.Abs(values[i]) >= 1<<16 {
			values[i] = math.NaN() // or infinite, which is refused alike
		}
	}
	return values, err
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

func (m *Matrix) readNumPy(data []byte, expect Expect) error {
	// The library allocates whatever length a version 2 header claims.
	if data[6] == 2 && int64(binary.LittleEndian.Uint32(data[8:])) > int64(len(data)) {
		return m.damaged("NumPy", "its header is longer than the file")
	}
	rest := bytes.NewReader(data)
	r, err := npy.NewReader(rest)
	if err != nil {
		return m.damaged("NumPy", err)
	}
	descr := r.Header.Descr
	kind := strings.Trim(descr.Type, "'<>|=")
	read, ok := numPyTypes[kind]
	if !ok {
		return m.errorf(0, "the array's type is %s; save it as np.asarray(a, dtype=float), after a.toarray() if it is sparse", Excerpt(descr.Type))
	}
	if err := m.setShape(descr.Shape); err != nil {
		return err
	}
	size, _ := strconv.Atoi(kind[1:])
	if rest.Len() < m.Rows*m.Cols*size {
		return m.damaged("NumPy", "it holds fewer numbers than its shape says")
	}
	filled := countFilled(data[len(data)-rest.Len():][:m.Rows*m.Cols*size], size, expect.limit)
	if filled > expect.limit {
		return m.tooManyEntries(expect.limit)
	}
	m.Entries = make([]Entry, 0, filled)
	values, err := read(r)
	if err != nil {
		return m.damaged("NumPy", err)
	}
	for i, value := range values {
		if descr.Fortran {
			m.Add(i%m.Rows, i/m.Rows, value)
		} else {
			m.Add(i/m.Cols, i%m.Cols, value)
		}
	}
	return nil
}

// countFilled counts the elements with any bit set, and stops once past the limit.
func countFilled(data []byte, size, limit int) int {
	zero, count := make([]byte, size), 0
	for ; len(data) > 0 && count <= limit; data = data[size:] {
		if !bytes.Equal(data[:size], zero) {
			count++
		}
	}
	return count
}

func (m *Matrix) setShape(shape []int) error {
	if len(shape) > 2 {
		return m.errorf(0, "the array has the shape %v; save one with two axes, after averaging over the actions under your policy", shape)
	}
	shape = append(shape, 1, 1)
	if m.Rows, m.Cols = shape[0], shape[1]; min(m.Rows, m.Cols) < 1 {
		return m.errorf(0, "the array is empty; save one that holds the numbers")
	}
	return m.CheckSize(m.Rows, m.Cols)
}

// NumPy returns m, less its labels, as a .npy file.
func (m *Matrix) NumPy() ([]byte, error) {
	dense := mat.NewDense(m.Rows, m.Cols, nil)
	for _, e := range m.Entries {
		dense.Set(int(e.Row), int(e.Col), e.Value)
	}
	var file bytes.Buffer
	err := npy.Write(&file, dense)
	return file.Bytes(), err
}
