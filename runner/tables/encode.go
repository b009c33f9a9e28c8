package tables

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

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

	// Row groups are encoded side by side, and written in order.
	encoding chan struct{} // the Writer's tokens
	written  func() error  // waits until the last that was begun is in the file
	failed   atomic.Bool
}

func createOutput(dir string, t table, encoding chan struct{}) (*output, error) {
	file, err := os.Create(filepath.Join(dir, t.fileName()))
	if err != nil {
		return nil, err
	}
	out := &output{
		name: t.fileName(), file: file, buffer: bufio.NewWriterSize(file, fileBufferSize), hash: sha256.New(),
		encoding: encoding, written: func() error { return nil },
	}
	out.encoder = t.newEncoder(out)
	return out, nil
}

func (out *output) Write(p []byte) (int, error) {
	out.length += int64(len(p))
	out.hash.Write(p)
	return out.buffer.Write(p)
}

// beginGroup has a row group encoded in the background, and committed once those before it are.
func (out *output) beginGroup(encode, commit func() error) {
	out.encoding <- struct{}{}
	earlier, done := out.written, make(chan error, 1)
	out.written = sync.OnceValue(func() error { return <-done })
	go func() {
		defer func() { <-out.encoding }()
		err := cmp.Or(encode(), earlier())
		if err == nil {
			err = out.endGroup(commit)
		}
		if err != nil {
			out.failed.Store(true)
		}
		done <- err
	}()
}

// endGroup hashes the row group that commit writes.
func (out *output) endGroup(commit func() error) error {
	start := out.length
	err := commit()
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

// A rowEncoder hands parquet-go full groups only, so that the bytes do not depend on how the rows came.
type rowEncoder[T any] struct {
	out     *output
	writer  *parquet.GenericWriter[T]
	compare func(a, b *T) int
	last    *T
	group   []T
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
		return fmt.Errorf("the row of %s came after that of %s", describe(rows[0]), describe(*e.last))
	}
	e.last = new(rows[len(rows)-1])
	for len(rows) > 0 {
		n := min(len(rows), rowsPerGroup-len(e.group))
		e.group = append(e.group, rows[:n]...)
		rows = rows[n:]
		if len(e.group) == rowsPerGroup {
			e.writeGroup()
			e.group = make([]T, 0, rowsPerGroup)
		}
	}
	if e.out.failed.Load() {
		return e.out.written()
	}
	return nil
}

func (e *rowEncoder[T]) writeGroup() {
	rows, group := e.group, e.writer.BeginGenericRowGroup()
	encode := func() error {
		for batch := range slices.Chunk(rows, rowsPerBatch) {
			if _, err := group.Write(batch); err != nil {
				return err
			}
		}
		return group.Flush()
	}
	e.out.beginGroup(encode, func() error { _, err := group.Commit(); return err })
}

func (e *rowEncoder[T]) finish() (footer, error) {
	if len(e.group) > 0 {
		e.writeGroup()
	}
	return e.writer, e.out.written()
}
