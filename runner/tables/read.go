package tables

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
)

// ErrNoTables is the error for a folder that holds no results.
var ErrNoTables = errors.New("no tables")

// ErrForeign is the error for someone else's Parquet file that has a table's name.
var ErrForeign = errors.New("was not written by tdsde; move it, or use another folder")

var errDamaged = errors.New("is damaged")

const writeAgain = "run the experiment again in this folder to rewrite the tables"

// stamp is what the files of one Write have in common.
type stamp struct {
	Metadata
	files, digest string
}

// Read returns the tables in dir. They must all come from one Write.
func Read(dir string) (*Set, error) {
	set := new(Set)
	all := set.tables()
	stamps := make([]*stamp, len(all))
	failures := make([]error, len(all))
	var group errgroup.Group
	group.SetLimit(concurrentTables)
	for i, t := range all {
		group.Go(func() error {
			stamps[i], failures[i] = readFile(filepath.Join(dir, t.fileName()), t.decode)
			return nil
		})
	}
	_ = group.Wait() // failures keeps the errors in the order of the tables
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	first := slices.IndexFunc(stamps, func(s *stamp) bool { return s != nil })
	if first < 0 {
		return nil, noTables(dir)
	}
	listed := strings.Split(stamps[first].files, ",")
	for i, t := range all {
		switch {
		case stamps[i] == nil && slices.Contains(listed, t.fileName()):
			return nil, fmt.Errorf("%s is missing; %s", filepath.Join(dir, t.fileName()), writeAgain)
		case stamps[i] != nil && *stamps[i] != *stamps[first]:
			return nil, fmt.Errorf("%s: %s and %s come from different runs; %s",
				dir, all[first].fileName(), t.fileName(), writeAgain)
		}
	}
	set.Metadata = stamps[first].Metadata
	return set, nil
}

// ReadMetadata returns the metadata of the first sound table in dir, and reads
// no rows. It accepts a folder that Read would ask to have written again.
func ReadMetadata(dir string) (Metadata, error) {
	var first *stamp
	var damage error
	for _, name := range FileNames() {
		s, err := readFile(filepath.Join(dir, name), func(*parquet.File) error { return nil })
		if err != nil && !errors.Is(err, errDamaged) {
			return Metadata{}, err
		}
		first, damage = cmp.Or(first, s), cmp.Or(damage, err)
	}
	if first == nil {
		return Metadata{}, cmp.Or(damage, noTables(dir))
	}
	return first.Metadata, nil
}

func noTables(dir string) error {
	return fmt.Errorf("%s holds %w; name the folder that a run wrote its results to", dir, ErrNoTables)
}

// readFile returns the stamp of the file at path, or nil if there is no file,
// and hands the open file to decode.
func readFile(path string, decode func(*parquet.File) error) (s *stamp, err error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil //nolint:nilnil // an absent table is no error
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	damaged := func(cause any) error { return fmt.Errorf("%s %w (%v); %s", path, errDamaged, cause, writeAgain) }
	defer func() {
		// parquet-go trusts the footer, which has no checksum, and panics on some damage to it.
		if cause := recover(); cause != nil {
			s, err = nil, damaged(cause)
		}
	}()
	file, err := parquet.OpenFile(f, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	value := func(key string) string {
		text, _ := file.Lookup(key)
		return text
	}
	switch version, err := strconv.Atoi(value(keyFormat)); {
	case err != nil:
		return nil, fmt.Errorf("%s %w", path, ErrForeign)
	case version > FormatVersion:
		return nil, fmt.Errorf("%s has table format %d, and this tdsde reads up to format %d; use tdsde %s or later",
			path, version, FormatVersion, value(keyProgram))
	}
	if err := decode(file); err != nil {
		return nil, damaged(err)
	}
	metadata := Metadata{Program: value(keyProgram), Experiment: value(keyExperiment), Partial: value(keyPartial) == "true"}
	return &stamp{metadata, value(keyFiles), value(keyDigest)}, nil
}

func (t rowsOf[T]) decode(file *parquet.File) error {
	// parquet-go would read an absent column as zeros.
	for _, want := range parquet.SchemaOf(new(T)).Fields() {
		got, ok := file.Schema().Lookup(want.Name())
		if !ok {
			return fmt.Errorf("it has no column %q", want.Name())
		}
		if got.Node.Type().Kind() != want.Type().Kind() || got.Node.Optional() != want.Optional() {
			return fmt.Errorf("its column %q has the wrong type", want.Name())
		}
	}
	sum, _ := file.Lookup(keyChecksum)
	lengthText, _, _ := strings.Cut(sum, ":")
	if length, _ := strconv.ParseInt(lengthText, 10, 64); checksum(io.NewSectionReader(file, 0, length)) != sum {
		return errors.New("its checksum does not match")
	}
	reader := parquet.NewGenericReader[T](file)
	defer func() { _ = reader.Close() }()
	// The footer counts the rows twice, so damage shows before it sizes an allocation.
	var count int64
	for _, group := range file.RowGroups() {
		count += group.NumRows()
	}
	if count != file.NumRows() {
		return errors.New("its counts of rows differ")
	}
	const batch = 1 << 12
	rows := make([]T, count)
	for done := 0; done < len(rows); {
		n, err := reader.Read(rows[done:min(done+batch, len(rows))])
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if n == 0 {
			return fmt.Errorf("it ends after %d of %d rows", done, count)
		}
		done += n
	}
	*t.rows = rows
	return nil
}
