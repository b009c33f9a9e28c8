package runner

import (
	"context"
	"fmt"

	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// Report draws the report in o.Dir from its tables, after WriteTablesSoFar.
// It returns the rows that it read, which serve report.Summary too.
func Report(o Options) (*tables.Set, error) {
	if store.InUse(o.Dir) {
		return nil, refusal.New("%s is in use by a run, which writes the report when it stops; see tdsde status", o.Dir)
	}
	if err := WriteTablesSoFar(context.Background(), o); err != nil {
		return nil, err
	}
	if _, err := tables.ReadMetadata(o.Dir); err != nil { // before a folder is made, or locked
		return nil, err
	}
	folder, err := openFolder(o)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.DrawReport()
}

// The limits of a figure's width.
const narrowestInches, widestInches = 2, 20

// ReportPart draws a part of the results in o.Dir, after WriteTablesSoFar, into a folder of its own.
// It returns the rows that it read, and leaves o.Dir's own report alone. If into has no Dir, it only reads.
func ReportPart(o Options, into report.Folder) (*tables.Set, error) {
	if into.Inches != 0 && !(narrowestInches <= into.Inches && into.Inches <= widestInches) {
		return nil, refusal.New("a figure cannot be %g inches wide; give from %d to %d, such as 3.25 for one column",
			into.Inches, narrowestInches, widestInches)
	}
	if into.Dir != "" && store.HoldsResults(into.Dir) {
		return nil, refusal.New("%s holds results, whose own report would be lost; draw into a new folder", into.Dir)
	}
	if err := WriteTablesSoFar(context.Background(), o); err != nil {
		return nil, err
	}
	set, err := store.Read(o.Dir, func(all tables.Source) (*tables.Set, error) {
		part, err := into.Choice.Of(all)
		if err != nil {
			return nil, err
		}
		return report.Read(part)
	})
	if err != nil || into.Dir == "" {
		return set, err
	}
	into.Warn = o.warn
	return set, into.Write(set)
}

// ReadSummary returns the rows in dir that report.Summary needs. It changes nothing, so it is safe beside a run.
func ReadSummary(dir string) (*tables.Set, error) { return store.Read(dir, report.ReadBrief) }

// Publish writes the tables that compute returns, and their report, to o.Dir. It
// is for results that are not one run's. The folder is locked and checked first:
// without o.Force it may hold nothing but tables whose metadata has the same experiment, with no larger budget.
func Publish(experiment string, o Options, compute func() (*tables.Set, error)) (*tables.Set, error) {
	folder, err := openFolder(o)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	conflict := folder.CheckFree(experiment)
	if conflict != nil && !o.Force {
		return nil, store.WithWayOut(conflict)
	}
	set, err := compute()
	if err != nil {
		return nil, err
	}
	if conflict != nil {
		if err := folder.Clear(experiment); err != nil {
			return nil, err
		}
	}
	results, err := folder.NewResults()
	if err != nil {
		return nil, err
	}
	defer results.Close()
	if err := results.AddTables(set); err != nil {
		return nil, err
	}
	set.Metadata = tables.Metadata{Program: Version(), Experiment: experiment}
	return set, results.Publish(set.Metadata, !o.NoReport)
}

// openFolder locks o.Dir. Without one it returns the nil folder, which writes nothing.
func openFolder(o Options) (*store.Folder, error) {
	if o.Dir == "" {
		return nil, nil //nolint:nilnil // see above
	}
	return store.Open(o.Dir, o.warn)
}

func (o Options) warn(warning string) {
	if o.Warnings != nil {
		fmt.Fprintln(o.Warnings, "warning: "+warning)
	}
}
