package tables

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
)

// Write stores set in dir, in place of the set that is there, as a Writer does.
func Write(dir string, set *Set) error {
	w, err := NewWriter(dir)
	if err != nil {
		return err
	}
	defer w.Discard()
	if err := w.Add(set); err != nil {
		return err
	}
	return w.Commit(set.Metadata)
}

// A Writer stores a set of tables that arrives some variants at a time. Its memory
// does not grow with the rows, and the same rows give the same bytes however they
// were split. Until Commit, the tables that are in the folder stay as they are.
type Writer struct {
	// BeforeChange, if set, is called by Commit just before the folder's tables come to say something else.
	BeforeChange func() error

	dir, staging string
	outputs      []*output     // by table; nil for one that has not appeared
	encoding     chan struct{} // has a token for each row group on its way to a file
	last         *string       // the last variant added, if any
	err          error         // after one, the files lack rows
}

// NewWriter creates dir if need be. Only one Writer may be at work in a folder.
func NewWriter(dir string) (*Writer, error) {
	if err := refuseForeign(dir); err != nil {
		return nil, err
	}
	w := &Writer{dir: dir, staging: atomicfile.Temporary(pendingDir(dir)), outputs: make([]*output, len(FileNames()))}
	w.encoding = make(chan struct{}, runtime.GOMAXPROCS(0))
	if err := os.MkdirAll(w.staging, 0o777); err != nil {
		return nil, atomicfile.CannotWrite(dir, err)
	}
	return w, nil
}

// Add appends the rows of whole variants, whose names must sort after all that came
// before. It sorts the rows and mends invalid UTF-8, both in place, and refuses NaN and
// infinities. The rows must not change afterwards. A table that is always nil gets no file.
func (w *Writer) Add(set *Set) error {
	added := w.write(set)
	if len(added) > 0 {
		if w.last != nil && added[0] <= *w.last {
			w.err = fmt.Errorf("the rows of variant %q came after those of %q", added[0], *w.last)
		}
		w.last = &added[len(added)-1]
	}
	return w.err
}

// AddTrajectories appends rows that sort after all the trajectories before them, so that a
// variant need not hold all of its own at once. The bytes are as if they had come with the variant.
func (w *Writer) AddTrajectories(rows []Trajectory) error {
	w.write(&Set{Trajectories: rows})
	return w.err
}

// write returns the first and last variants of each table, sorted. After an error, which it keeps, there are none.
func (w *Writer) write(set *Set) []string {
	if w.err != nil {
		return nil
	}
	all := set.tables()
	ends := make([][]string, len(all))
	w.err = inParallel(len(all), func(i int) (err error) {
		if all[i].present() {
			ends[i], err = w.writeTable(i, all[i])
		}
		return atomicfile.CannotWrite(filepath.Join(w.dir, all[i].fileName()), err)
	})
	if w.err != nil {
		return nil
	}
	return slices.Sorted(slices.Values(slices.Concat(ends...)))
}

func (w *Writer) writeTable(i int, t table) (ends []string, err error) {
	ends, err = t.prepare()
	if err == nil && w.outputs[i] == nil {
		w.outputs[i], err = createOutput(w.staging, t, w.encoding)
	}
	if err != nil {
		return nil, err
	}
	return ends, w.outputs[i].encoder.add(t.slice())
}

// Commit puts the tables in place of those in the folder. After an error the old
// set is whole, or else the new one is, and waits for Settle.
func (w *Writer) Commit(metadata Metadata) error {
	if w.err != nil {
		return w.err
	}
	w.err = errors.New("the tables are already committed")
	outputs := slices.DeleteFunc(slices.Clone(w.outputs), func(out *output) bool { return out == nil })
	each := func(do func(*output) error) error {
		return inParallel(len(outputs), func(i int) error {
			return atomicfile.CannotWrite(filepath.Join(w.dir, outputs[i].name), do(outputs[i]))
		})
	}
	// All rows precede any footer, since each footer carries the digest of them all.
	if err := each((*output).finishRows); err != nil {
		return err
	}
	common := stampOf(outputs, metadata)
	if err := each(func(out *output) error { return out.close(common) }); err != nil {
		return err
	}
	if w.BeforeChange != nil && !holds(w.dir, common) {
		if err := w.BeforeChange(); err != nil {
			return err
		}
	}
	return replace(w.dir, w.staging)
}

// holds reports whether dir has whole tables with this stamp, whichever release wrote them.
func holds(dir string, want stamp) bool {
	r := new(Reader)
	defer r.Close()
	if r.open(dir) != nil {
		return false
	}
	got := leaderOf(r.inputs).stamp
	got.Program = want.Program
	return got == want
}

// Discard deletes what has not been committed.
func (w *Writer) Discard() {
	w.err = errors.New("the tables were discarded")
	for _, out := range w.outputs {
		if out != nil {
			_ = out.written()
			_ = out.file.Close()
		}
	}
	atomicfile.Discard(w.staging)
}

func stampOf(outputs []*output, metadata Metadata) stamp {
	digest := sha256.New()
	var names []string
	for _, out := range outputs {
		fmt.Fprintln(digest, out.name, out.checksums)
		names = append(names, out.name)
	}
	return stamp{metadata, strings.Join(names, ","), hex.EncodeToString(digest.Sum(nil))}
}

// inParallel calls do(0) … do(n−1), one on each core, and returns the first error in that order.
func inParallel(n int, do func(i int) error) error {
	if n == 1 {
		return do(0)
	}
	failures := make([]error, n)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			failures[i] = do(i)
			return nil
		})
	}
	_ = group.Wait()
	return cmp.Or(failures...)
}
