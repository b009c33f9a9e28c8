package store

import (
	"encoding/json"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/internal/inspect"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// Results takes the tables and inspections of a run as they are made, and holds none
// in memory. Readers see the folder's old results until Publish. A nil Results writes nothing.
type Results struct {
	folder      *Folder
	tables      *tables.Writer
	spool       *os.File // the entries of inspect.json so far
	spooled     int64
	inspections map[string]io.Reader // into spool, by variant
}

// NewResults begins a set of results. The caller must Close it.
func (f *Folder) NewResults() (*Results, error) {
	if f == nil {
		return nil, nil //nolint:nilnil // nothing is written
	}
	if err := f.checkHeld(); err != nil {
		return nil, err
	}
	writer, err := tables.NewWriter(f.dir)
	return &Results{folder: f, tables: writer, inspections: map[string]io.Reader{}}, f.cannotWrite(err)
}

// AddTables adds whole variants, which must come in the order of their names.
func (r *Results) AddTables(set *tables.Set) error {
	if r == nil {
		return nil
	}
	return r.folder.cannotWrite(r.tables.Add(set))
}

// Add adds one variant's tables, and its entry in inspect.json.
func (r *Results) Add(
	set *tables.Set,
	trajectories iter.Seq[[]tables.Trajectory],
	inspection *inspect.Inspection,
) error {
	if r == nil {
		return nil
	}
	entry, err := json.MarshalIndent(inspection, "", " ")
	if err != nil {
		return err
	}
	if r.spool == nil {
		r.spool, err = os.Create(atomicfile.Temporary(r.folder.path(inspectionFile)))
	}
	if err == nil {
		_, err = r.spool.Write(entry)
	}
	if err != nil {
		return r.folder.cannotWrite(err)
	}
	r.inspections[inspection.Variant] = io.NewSectionReader(r.spool, r.spooled, int64(len(entry)))
	r.spooled += int64(len(entry))
	if err := r.AddTables(set); err != nil {
		return err
	}
	for path := range trajectories {
		if err := r.tables.AddTrajectories(path); err != nil {
			return r.folder.cannotWrite(err)
		}
	}
	return nil
}

// Publish replaces the folder's results, and draws their report if asked to. An old report stays if it is still true.
// Partial results do not replace whole ones of the same experiment, nor any whole ones while they lack a variant.
func (r *Results) Publish(metadata tables.Metadata, draw bool) error {
	if r == nil {
		return nil
	}
	f := r.folder
	if err := f.checkHeld(); err != nil {
		return err
	}
	old, err := tables.ReadMetadata(f.dir)
	if err == nil && metadata.Partial && !old.Partial {
		if tablesAreOf(f.dir, metadata.Experiment, isSameText) || len(r.inspections) < len(f.request.Variants) {
			return nil
		}
	}
	// A report goes before its tables do, so that not even a kill leaves it beside new ones.
	r.tables.BeforeChange = func() error { return f.unlessInUse(f.report.Remove()) }
	if err := f.unlessInUse(r.tables.Commit(metadata)); err != nil {
		return f.cannotWrite(err)
	}
	r.tables = nil // its buffers leave memory before the report is drawn
	if err := f.unlessInUse(r.writeInspections()); err != nil {
		return f.cannotWrite(err)
	}
	if !draw {
		return nil
	}
	_, err = f.DrawReport()
	return err
}

// writeInspections writes one object or, for a sweep, a list in the order of the experiment.
func (r *Results) writeInspections() error {
	if r.spool == nil {
		return nil
	}
	variants := r.folder.request.Variants
	before, after := "[\n", "\n]\n"
	if variants[0].Name == "" {
		before, after = "", "\n"
	}
	var pieces []io.Reader
	for _, v := range variants {
		if entry, added := r.inspections[v.Name]; added {
			pieces, before = append(pieces, strings.NewReader(before), entry), ",\n"
		}
	}
	content := io.MultiReader(append(pieces, strings.NewReader(after))...).(io.WriterTo)
	return atomicfile.WriteAll([]atomicfile.File{{Path: r.folder.path(inspectionFile), Content: content}})
}

// Close drops whatever was not published.
func (r *Results) Close() {
	if r == nil {
		return
	}
	if r.tables != nil {
		r.tables.Discard()
	}
	if r.spool != nil {
		_ = r.spool.Close()
		_ = os.Remove(r.spool.Name()) // or else the next run does
	}
}

// DrawReport writes the report of the folder's tables, and returns the rows that it read.
func (f *Folder) DrawReport() (*tables.Set, error) {
	set, err := Read(f.dir, report.Read)
	if err != nil {
		return nil, err
	}
	if err := f.unlessInUse(f.report.Write(set)); err != nil {
		return nil, f.cannotWrite(err)
	}
	return set, nil
}

// Read returns the rows in dir that choose selects.
func Read(dir string, choose func(tables.Source) (*tables.Set, error)) (*tables.Set, error) {
	reader, err := tables.Open(dir)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return choose(reader)
}

// HoldsResults reports whether dir has tables or saved work.
func HoldsResults(dir string) bool {
	return slices.ContainsFunc(append(tables.FileNames(), CheckpointFile), func(name string) bool {
		return exists(filepath.Join(dir, name))
	})
}
