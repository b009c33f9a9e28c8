package load

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/tdsde/tdsde/model/load/internal/table"
)

// storedEntry marks a .npz that holds a Matrix as it was read, so that no rule for users' files applies
// to it. That entry is the matrix's fields as JSON, and the others are arrays with a number for each entry.
// The version in its name changes with any change of their meaning.
const storedEntry = "tdsde-table-1.json"

// Stored returns the matrix as a results folder keeps it. The same matrix gives the same bytes.
func (m *Matrix) Stored() ([]byte, error) {
	rows, cols, numbers := make([]int32, len(m.Entries)), make([]int32, len(m.Entries)), make([]float64, len(m.Entries))
	for i, e := range m.Entries {
		rows[i], cols[i], numbers[i] = e.Row, e.Col, e.Value
	}
	fields := *m
	if m.place.key != "" { // those are the experiment's, whose comments change nothing
		fields.Lines = nil
	}
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	entry, err := w.CreateHeader(&zip.FileHeader{Name: storedEntry})
	err = cmp.Or(err, json.NewEncoder(entry).Encode(fields),
		writeArray(w, "row", "<i4", rows), writeArray(w, "column", "<i4", cols), writeArray(w, "value", "<f8", numbers),
		writeArray(w, "layer", "<i4", m.Layer), writeArray(w, "reward", "<f8", m.Rewards),
		writeArray(w, "done", "|b1", m.Done), writeArray(w, "line", "<i4", m.entryLines), w.Close())
	return file.Bytes(), err
}

// writeArray writes a .npy entry itself, so that its bytes depend on no library's version.
func writeArray[T any](w *zip.Writer, name, kind string, elements []T) error {
	entry, err := w.CreateHeader(&zip.FileHeader{Name: name + ".npy"})
	if err != nil {
		return err
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d,), }\n", kind, len(elements))
	start := binary.LittleEndian.AppendUint16([]byte(numPyMark+"\x01\x00"), uint16(len(header)))
	_, err = entry.Write(append(start, header...))
	return cmp.Or(err, binary.Write(entry, binary.LittleEndian, elements))
}

func (a archive) readStored(m *Matrix, _ Expect) error {
	fields, err := io.ReadAll(io.LimitReader(a[storedEntry](), MaxTreeBytes))
	if err = cmp.Or(err, json.Unmarshal(fields, m)); err != nil {
		return table.Damaged("stored", err)
	}
	arrays := map[string][]float64{}
	for _, name := range []string{"row", "column", "value", "layer", "reward", "done", "line"} {
		if arrays[name], err = values(a[name], MaxEntries); err != nil {
			return err
		}
	}
	rows, cols := arrays["row"], arrays["column"]
	for i, value := range arrays["value"] {
		m.Entries = append(m.Entries, Entry{Row: int32(rows[i]), Col: int32(cols[i]), Value: value})
	}
	m.Layer = converted(arrays["layer"], func(x float64) int32 { return int32(x) })
	m.Rewards = converted(arrays["reward"], func(x float64) float64 { return x })
	m.Done = converted(arrays["done"], func(x float64) bool { return x != 0 })
	m.entryLines = converted(arrays["line"], func(x float64) int32 { return int32(x) })
	return nil
}

// converted returns nil for no numbers.
func converted[T any](numbers []float64, convert func(float64) T) (elements []T) {
	for _, x := range numbers {
		elements = append(elements, convert(x))
	}
	return elements
}
