package tables

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/gzip"
)

const fileBufferSize = 1 << 16

// Snappy's bytes depend on the processor, and each zstd encoder holds 16 MB.
var codec = &gzip.Codec{Level: gzip.BestSpeed}

func writerOptions() []parquet.WriterOption {
	return []parquet.WriterOption{
		parquet.Compression(codec),
		// With parquet-go's defaults, fastparquet reads neither text nor a nullable integer of several pages.
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		parquet.DataPageVersion(1),
		parquet.WriteBufferSize(0), // so that a flushed row group has reached the hash
		parquet.CreatedBy("tdsde", strconv.Itoa(FormatVersion), "parquet-go"),
	}
}

// An encoder turns one table's rows into Parquet.
type encoder interface {
	add(rows any) error
	// finish writes the rows that remain.
	finish() (footer, error)
}

// A footer is the end of a Parquet file, which Close writes.
type footer interface {
	SetKeyValueMetadata(key, value string)
	Close() error
}

// An output is a table's file in the making. It hashes each row group, since
// Parquet's own checksums are not enough: parquet-go does not test those of dictionary pages.
type output struct {
	name      string
	encoder   encoder
	footer    footer
	file      *os.File
	buffer    *bufio.Writer
	length    int64
	hash      hash.Hash // of the bytes since the last row group
	checksums []string  // "end:hash" for each row group
}

func createOutput(dir string, t table) (*output, error) {
	file, err := os.Create(filepath.Join(dir, t.fileName()))
	if err != nil {
		return nil, err
	}
	out := &output{name: t.fileName(), file: file, buffer: bufio.NewWriterSize(file, fileBufferSize), hash: sha256.New()}
	out.encoder = t.newEncoder(out)
	return out, nil
}

func (out *output) Write(p []byte) (int, error) {
	out.length += int64(len(p))
	out.hash.Write(p)
	return out.buffer.Write(p)
}

func (out *output) endGroup(writer interface{ Flush() error }) error {
	start := out.length
	err := writer.Flush()
	if out.length > start {
		out.checksums = append(out.checksums, checksum(out.length, out.hash))
		out.hash.Reset()
	}
	return err
}

func checksum(end int64, h hash.Hash) string { return fmt.Sprintf("%d:%x", end, h.Sum(nil)) }

func (out *output) finishRows() (err error) {
	out.footer, err = out.encoder.finish()
	return err
}

// close writes the footer, and returns once the file has reached the disk.
func (out *output) close(s stamp) error {
	set := out.footer.SetKeyValueMetadata
	set(keyFormat, strconv.Itoa(FormatVersion))
	set(keyProgram, validText(s.Program))
	set(keyExperiment, validText(s.Experiment))
	set(keyPartial, strconv.FormatBool(s.Partial))
	set(keyFiles, s.files)
	set(keyDigest, s.digest)
	set(keyChecksum, strings.Join(out.checksums, ","))
	for _, step := range []func() error{out.footer.Close, out.buffer.Flush, out.file.Sync, out.file.Close} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// A rowEncoder hands parquet-go full batches only, because pages end where batches do.
type rowEncoder[T any] struct {
	out     *output
	writer  *parquet.GenericWriter[T]
	compare func(a, b *T) int
	last    *T
	batch   []T
	written int
}

func (t rowsOf[T]) newEncoder(out *output) encoder {
	return &rowEncoder[T]{out: out, writer: parquet.NewGenericWriter[T](out, writerOptions()...), compare: t.compare}
}

func (e *rowEncoder[T]) add(slice any) error {
	rows := slice.([]T)
	if len(rows) == 0 {
		return nil
	}
	if e.last != nil && e.compare(e.last, &rows[0]) > 0 {
		return fmt.Errorf("the row of %s came after that of %s", describe(reflect.ValueOf(rows[0])), describe(reflect.ValueOf(*e.last)))
	}
	e.last = new(rows[len(rows)-1])
	for len(rows) > 0 {
		n := min(len(rows), rowsPerBatch-len(e.batch))
		e.batch, rows = append(e.batch, rows[:n]...), rows[n:]
		if len(e.batch) < rowsPerBatch {
			break
		}
		if err := e.writeBatch(); err != nil {
			return err
		}
	}
	return nil
}

func (e *rowEncoder[T]) writeBatch() error {
	if _, err := e.writer.Write(e.batch); err != nil {
		return err
	}
	e.written += len(e.batch)
	e.batch = e.batch[:0]
	if e.written%rowsPerGroup == 0 {
		return e.out.endGroup(e.writer)
	}
	return nil
}

func (e *rowEncoder[T]) finish() (footer, error) {
	if err := e.writeBatch(); err != nil {
		return nil, err
	}
	return e.writer, e.out.endGroup(e.writer)
}
