package tables

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"golang.org/x/sync/errgroup"
)

const (
	rowsPerGroup     = 1 << 19
	concurrentTables = 2 // each holds its own column buffers and compressor
)

// Write stores set in dir, which it creates, in place of the set that is there.
// It sorts the rows by their keys and mends invalid UTF-8, both in place, and
// refuses NaN and infinities. The same set always gives the same bytes. If a
// file cannot be written, the old set stays whole.
func Write(dir string, set *Set) error {
	if _, err := ReadMetadata(dir); errors.Is(err, ErrForeign) {
		return err
	}
	var present []table
	var absent []string
	for _, t := range set.tables() {
		if t.present() {
			present = append(present, t)
		} else {
			absent = append(absent, filepath.Join(dir, t.fileName()))
		}
	}
	files, err := encodeAll(dir, present, set.Metadata)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := WriteFiles(files); err != nil {
		return err
	}
	for _, path := range absent {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// encodeAll writes all rows before any footer, so that each footer can carry
// the digest by which Read knows that the files belong together.
func encodeAll(dir string, present []table, metadata Metadata) ([]File, error) {
	buffers := make([]bytes.Buffer, len(present))
	writers := make([]openWriter, len(present))
	failures := make([]error, len(present))
	var group errgroup.Group
	group.SetLimit(concurrentTables)
	for i, t := range present {
		group.Go(func() error {
			writers[i], failures[i] = t.encode(&buffers[i])
			return nil
		})
	}
	_ = group.Wait() // failures keeps the errors in the order of the tables
	digest := sha256.New()
	names := make([]string, len(present))
	for i, t := range present {
		if failures[i] != nil {
			return nil, fmt.Errorf("cannot write %s: %w", t.fileName(), failures[i])
		}
		sum := checksum(bytes.NewReader(buffers[i].Bytes()))
		writers[i].SetKeyValueMetadata(keyChecksum, sum)
		digest.Write([]byte(sum))
		names[i] = t.fileName()
	}
	files := make([]File, len(present))
	for i, w := range writers {
		w.SetKeyValueMetadata(keyFormat, strconv.Itoa(FormatVersion))
		w.SetKeyValueMetadata(keyProgram, validText(metadata.Program))
		w.SetKeyValueMetadata(keyExperiment, validText(metadata.Experiment))
		w.SetKeyValueMetadata(keyPartial, strconv.FormatBool(metadata.Partial))
		w.SetKeyValueMetadata(keyFiles, strings.Join(names, ","))
		w.SetKeyValueMetadata(keyDigest, hex.EncodeToString(digest.Sum(nil)))
		if err := w.Close(); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", names[i], err)
		}
		files[i] = File{filepath.Join(dir, names[i]), &buffers[i]}
	}
	return files, nil
}

// checksum returns "length:SHA-256" of what r yields. Parquet's own checksums
// are not enough: parquet-go does not test those of dictionary pages.
func checksum(r io.Reader) string {
	hash := sha256.New()
	n, _ := io.Copy(hash, r) // a failed read gives a sum that matches nothing
	return fmt.Sprintf("%d:%x", n, hash.Sum(nil))
}

// Snappy's bytes depend on the processor, and each zstd encoder holds 16 MB.
var codec = &gzip.Codec{Level: gzip.BestSpeed}

// Without a write buffer, flushed rows are in the output before the digest is taken.
func writerOptions() []parquet.WriterOption {
	return []parquet.WriterOption{
		parquet.Compression(codec),
		parquet.WriteBufferSize(0),
		parquet.MaxRowsPerRowGroup(rowsPerGroup),
		parquet.CreatedBy("tdsde", strconv.Itoa(FormatVersion), "parquet-go"),
	}
}

func (t rowsOf[T]) encode(w io.Writer) (openWriter, error) {
	if err := t.prepare(); err != nil {
		return nil, err
	}
	writer := parquet.NewGenericWriter[T](w, writerOptions()...)
	if _, err := writer.Write(*t.rows); err != nil {
		return nil, err
	}
	return writer, writer.Flush()
}

// prepare cleans the rows and sorts them. Rows with equal keys keep their order.
func (t rowsOf[T]) prepare() error {
	rows := *t.rows
	order := make([]int, len(rows))
	for i := range rows {
		if err := clean(reflect.ValueOf(&rows[i]).Elem()); err != nil {
			return err
		}
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		if c := t.compare(&rows[i], &rows[j]); c != 0 {
			return c
		}
		return i - j
	})
	permute(rows, order)
	return nil
}

// permute moves rows[order[i]] to rows[i], cycle by cycle, and spoils order.
// Rows are wide, so this is much cheaper than sorting them directly.
func permute[T any](rows []T, order []int) {
	for start := range rows {
		first, i := rows[start], start
		for order[i] != start {
			next := order[i]
			rows[i], order[i] = rows[next], i
			i = next
		}
		rows[i], order[i] = first, i
	}
}

// clean mends the text of a row and refuses a number that is not finite, which
// would spoil the statistics that readers filter on.
func clean(row reflect.Value) error {
	for i := range row.NumField() {
		switch field := reflect.Indirect(row.Field(i)); {
		case field.Kind() == reflect.String && !utf8.ValidString(field.String()):
			field.SetString(validText(field.String()))
		case field.Kind() == reflect.Float64 && !finite(field.Float()):
			column, _, _ := strings.Cut(row.Type().Field(i).Tag.Get("parquet"), ",")
			return fmt.Errorf("column %s holds %v in the row of %s; what is unknown must be null",
				column, field.Float(), describe(row))
		}
	}
	return nil
}

// describe gives the leading columns of a row, which are its keys.
func describe(row reflect.Value) string {
	var keys []string
	for i := 0; i < min(row.NumField(), 5) && row.Field(i).Kind() != reflect.Pointer; i++ {
		keys = append(keys, fmt.Sprintf("%#v", row.Field(i).Interface()))
	}
	return "(" + strings.Join(keys, ", ") + ")"
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func validText(s string) string { return strings.ToValidUTF8(s, string(utf8.RuneError)) }
