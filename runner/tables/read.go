package tables

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"
)

// ErrNoTables is the error for a folder that holds no results.
var ErrNoTables = errors.New("no tables")

// ErrForeign is the error for someone else's file that has a table's name.
var ErrForeign = errors.New("was not written by tdsde; move it, or use another folder")

var (
	errDamaged  = errors.New("is damaged")
	errMissing  = errors.New("is missing")
	errMismatch = errors.New("come from different runs")
)

const writeAgain = "run the experiment again in this folder to rewrite the tables"

// A Writer may commit while the files are being opened, so Open does not trust a first failure.
const (
	openAttempts = 8
	openPause    = 10 * time.Millisecond
)

// Read returns all the tables in dir.
func Read(dir string) (*Set, error) {
	r, err := Open(dir)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.Select(Selection{})
}

// A Reader reads one set of tables, even if a Writer replaces it meanwhile.
type Reader struct {
	Metadata Metadata
	inputs   []*input // by table; nil for one that the set lacks
}

// Open finds the tables in dir, which must all come from one Writer. It reads no rows.
func Open(dir string) (*Reader, error) {
	for attempt := 1; ; attempt++ {
		r := new(Reader)
		err := r.open(dir)
		if err == nil {
			return r, nil
		}
		r.Close()
		mayPass := errors.Is(err, errMissing) || errors.Is(err, errMismatch) || errors.Is(err, fs.ErrPermission)
		if !mayPass || attempt == openAttempts {
			return nil, err
		}
		time.Sleep(openPause)
	}
}

func (r *Reader) open(dir string) error {
	names := FileNames()
	for _, name := range names {
		in, err := openNewest(dir, name)
		if err != nil {
			return err
		}
		r.inputs = append(r.inputs, in)
	}
	leader := leaderOf(r.inputs)
	if leader == nil {
		return noTables(dir)
	}
	for i, in := range r.inputs {
		switch {
		case leader.pending && !leader.lists(names[i]): // the old set's, about to leave
			in.close()
			r.inputs[i] = nil
		case in == nil && leader.lists(names[i]):
			return fmt.Errorf("%s %w; %s", filepath.Join(dir, names[i]), errMissing, writeAgain)
		case in != nil && in.stamp != leader.stamp:
			leaderName := filepath.Base(leader.path)
			return fmt.Errorf("%s: %s and %s %w; %s", dir, leaderName, names[i], errMismatch, writeAgain)
		}
	}
	r.Metadata = leader.Metadata
	return nil
}

// openNewest returns nil if there is no such table. It looks where a file moves from before it looks where it moves to.
func openNewest(dir, name string) (*input, error) {
	in, err := openInput(filepath.Join(pendingDir(dir), name))
	if err == nil {
		in.pending = true
	} else if errors.Is(err, fs.ErrNotExist) {
		in, err = openInput(filepath.Join(dir, name))
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return in, err
}

// leaderOf returns the file whose stamp the others must share: the first pending one, or else the first.
func leaderOf(inputs []*input) *input {
	i := slices.IndexFunc(inputs, func(in *input) bool { return in != nil && in.pending })
	if i < 0 {
		return cmp.Or(inputs...)
	}
	return inputs[i]
}

// Select decodes only the row groups that hold the selected rows.
func (r *Reader) Select(selection Selection) (*Set, error) {
	if err := selection.check(); err != nil {
		return nil, err
	}
	set := &Set{Metadata: r.Metadata}
	all, chosen := set.tables(), selection.filter()
	err := inParallel(len(all), func(i int) error {
		in := r.inputs[i]
		if in == nil || !selection.includes(all[i]) {
			return nil
		}
		return asDamage(in.path, func() error { return all[i].decode(in, chosen) })
	})
	if err != nil {
		return nil, err
	}
	return set, nil
}

// Close closes the files.
func (r *Reader) Close() {
	for _, in := range r.inputs {
		in.close()
	}
}

// ReadMetadata returns the metadata of the first sound table in dir, and reads
// no rows. It accepts a folder that Open would ask to have written again.
func ReadMetadata(dir string) (Metadata, error) {
	var inputs []*input
	var damage error
	for _, name := range FileNames() {
		in, err := openNewest(dir, name)
		if err != nil && !errors.Is(err, errDamaged) {
			return Metadata{}, err
		}
		in.close()
		inputs = append(inputs, in)
		damage = cmp.Or(damage, err)
	}
	leader := leaderOf(inputs)
	if leader == nil {
		return Metadata{}, cmp.Or(damage, noTables(dir))
	}
	return leader.Metadata, nil
}

func noTables(dir string) error {
	return fmt.Errorf("%s holds %w; name the folder that a run wrote its results to", dir, ErrNoTables)
}
