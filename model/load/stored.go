package load

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/tdsde/tdsde/model/load/internal/array"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/format"
	"github.com/tdsde/tdsde/model/load/internal/stream"
)

// Stored returns the matrix as a results folder keeps it: a .npz to which no rule for users' files applies. Its
// first entry is the matrix's fields as JSON, and the others are arrays with a number for each of its entries.
// The same matrix gives the same bytes.
func (m *Matrix) Stored() ([]byte, error) {
	fields := *m
	if m.place.key != "" { // those are the experiment's, whose comments change nothing
		fields.Lines = nil
	}
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	entry, err := w.CreateHeader(&zip.FileHeader{Name: format.StoredEntry})
	err = cmp.Or(err,
		json.NewEncoder(entry).Encode(fields),
		writeArray(w, "row", "<i4", each.Map(m.Entries, func(e Entry) int32 { return e.Row })),
		writeArray(w, "column", "<i4", each.Map(m.Entries, func(e Entry) int32 { return e.Col })),
		writeArray(w, "value", "<f8", each.Map(m.Entries, func(e Entry) float64 { return e.Value })),
		writeArray(w, "layer", "<i4", m.Layer),
		writeArray(w, "reward", "<f8", m.Rewards),
		writeArray(w, "done", "|b1", m.Done),
		writeArray(w, "line", "<i4", m.entryLines),
		w.Close())
	return file.Bytes(), err
}

// writeArray writes a .npy entry itself, so that its bytes depend on no library's version.
func writeArray[T any](w *zip.Writer, name, kind string, elements []T) error {
	entry, err := w.CreateHeader(&zip.FileHeader{Name: name + ".npy"})
	if err != nil {
		return err
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d,), }\n", kind, len(elements))
	start := binary.LittleEndian.AppendUint16([]byte(array.NumPyMark+"\x01\x00"), uint16(len(header)))
	_, err = entry.Write(append(start, header...))
	return cmp.Or(err, binary.Write(entry, binary.LittleEndian, elements))
}

func (m *Matrix) readStored(files stream.Archive) error {
	fields, err := io.ReadAll(io.LimitReader(files[format.StoredEntry](), MaxTreeBytes))
	if err = cmp.Or(err, json.Unmarshal(fields, m)); err != nil {
		return fault.Damaged("stored", err)
	}
	arrays, err := array.Named(files, MaxEntries, "row", "column", "value", "layer", "reward", "done", "line")
	if err != nil {
		return err
	}
	rows, cols := arrays["row"], arrays["column"]
	for i, value := range arrays["value"] {
		m.Entries = append(m.Entries, Entry{Row: int32(rows[i]), Col: int32(cols[i]), Value: value})
	}
	whole := func(x float64) int32 { return int32(x) }
	m.Layer = each.Map(arrays["layer"], whole)
	m.Rewards = each.Map(arrays["reward"], func(x float64) float64 { return x })
	m.Done = each.Map(arrays["done"], func(x float64) bool { return x != 0 })
	m.entryLines = each.Map(arrays["line"], whole)
	return nil
}
