package tables

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
)

// stamp is what the files of one set have in common.
type stamp struct {
	Metadata
	files, digest string
}

func (s stamp) lists(name string) bool { return slices.Contains(strings.Split(s.files, ","), name) }

// An input is a table's open file.
type input struct {
	stamp
	path    string
	pending bool // it has yet to move to its place
	handle  *os.File
	file    *parquet.File
}

func openInput(path string) (*input, error) {
	handle, err := atomicfile.Open(path)
	if err != nil {
		return nil, err
	}
	in := &input{path: path, handle: handle}
	if err := in.readFooter(); err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

func (in *input) close() {
	if in != nil {
		_ = in.handle.Close()
	}
}

func (in *input) readFooter() error {
	info, err := in.handle.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() { // as Spark and Dask write a table
		return fmt.Errorf("%s %w", in.path, ErrForeign)
	}
	err = asDamage(in.path, func() (err error) {
		footerOnly := &parquet.FileConfig{SkipPageIndex: true, SkipBloomFilters: true}
		in.file, err = parquet.OpenFile(in.handle, info.Size(), footerOnly)
		return err
	})
	if err != nil {
		return err
	}
	version, err := strconv.Atoi(in.value(keyFormat))
	if err != nil {
		return fmt.Errorf("%s %w", in.path, ErrForeign)
	}
	if version > FormatVersion {
		return fmt.Errorf("%s has table format %d, and this tdsde reads up to format %d; use tdsde %s or later",
			in.path, version, FormatVersion, in.value(keyProgram))
	}
	in.Program, in.Experiment = in.value(keyProgram), in.value(keyExperiment)
	in.Partial = in.value(keyPartial) == "true"
	in.files, in.digest = in.value(keyFiles), in.value(keyDigest)
	return nil
}

func (in *input) value(key string) string {
	text, _ := in.file.Lookup(key)
	return text
}

// asDamage reports any failure of read as damage to the file.
func asDamage(path string, read func() error) error {
	if err := withoutPanic(read); err != nil {
		cause := err.Error() // only for people, so it is not wrapped
		return fmt.Errorf("%s %w (%s); %s", path, errDamaged, cause, writeAgain)
	}
	return nil
}

// withoutPanic turns a panic into an error: parquet-go trusts the footer, which has no checksum.
func withoutPanic(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}

// checkFooter compares what the footer says twice, the columns' names and the count
// of rows, so that damage is not taken for an absent column and sizes no allocation.
func (in *input) checkFooter(wanted *parquet.Schema) error {
	stored := in.file.Schema()
	for _, want := range wanted.Fields() {
		got, present := stored.Lookup(want.Name())
		if !present {
			continue
		}
		if got.Node.Type().Kind() != want.Type().Kind() || got.Node.Optional() != want.Optional() {
			return fmt.Errorf("its column %q has the wrong type", want.Name())
		}
	}
	var count int64
	for _, group := range in.file.Metadata().RowGroups {
		count += group.NumRows
		for _, chunk := range group.Columns {
			_, present := stored.Lookup(chunk.MetaData.PathInSchema...)
			if !present {
				return errors.New("its names of columns differ")
			}
		}
	}
	if count != in.file.NumRows() {
		return errors.New("its counts of rows differ")
	}
	return nil
}

// soundGroups returns the row groups that may hold the chosen variants, having tested their checksums.
func (in *input) soundGroups(chosen filter) (groups []parquet.RowGroup, err error) {
	checksums := strings.Split(in.value(keyChecksum), ",")
	tested := -1
	for i, group := range in.file.RowGroups() {
		first, last, known := group.ColumnChunks()[0].(*parquet.FileColumnChunk).Bounds()
		if known && !chosen.hasBetween(first.String(), last.String()) {
			continue
		}
		groups = append(groups, group)
		covering := min(i, len(checksums)-1) // format 1 has one for the whole file
		if covering != tested && !in.matches(checksums, covering) {
			return nil, errors.New("its checksum does not match")
		}
		tested = covering
	}
	return groups, nil
}

// matches tests checksums[i], which covers the bytes from the end of the one before.
func (in *input) matches(checksums []string, i int) bool {
	var start int64
	if i > 0 {
		start = endOf(checksums[i-1])
	}
	covered := io.NewSectionReader(in.handle, start, endOf(checksums[i])-start)
	hash := sha256.New()
	n, _ := io.Copy(hash, covered) // a failed read matches nothing
	return checksum(start+n, hash) == checksums[i]
}

func endOf(checksum string) int64 {
	text, _, _ := strings.Cut(checksum, ":")
	end, _ := strconv.ParseInt(text, 10, 64)
	return end
}
