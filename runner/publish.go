package runner

import (
	"errors"

	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// publish writes the tables and the report. Partial tables never replace the same experiment's whole ones.
func (f *folder) publish(set *tables.Set) error {
	if f == nil {
		return nil
	}
	if old, err := tables.ReadMetadata(f.dir); err == nil && set.Metadata.Partial && !old.Partial && old.Experiment == set.Metadata.Experiment {
		return nil
	}
	if err := tables.Write(f.dir, set); err != nil {
		return f.cannotWrite(err)
	}
	if err := report.Write(f.dir, set); err != nil {
		return f.cannotWrite(errors.Join(err, report.Remove(f.dir))) // an old page must not pass for the new tables'
	}
	return nil
}

// Report rebuilds the report in dir from its tables, and returns them.
func Report(dir string) (*tables.Set, error) {
	if inUse(dir) {
		return nil, badInput("%s is in use by a run, which writes the report when it stops; see tdsde status", dir)
	}
	if _, err := tables.ReadMetadata(dir); err != nil { // before a folder is made, or locked
		return nil, err
	}
	f, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	defer f.close()
	set, err := tables.Read(dir)
	if err != nil {
		return nil, err
	}
	return set, f.cannotWrite(report.Write(dir, set))
}

// Publish writes the tables that compute returns, and their report, to o.Dir. It
// is for results that are not one run's. The folder is locked and checked first:
// without o.Force it may hold nothing but tables whose metadata has the same experiment.
func Publish(experiment string, o Options, compute func() (*tables.Set, error)) (*tables.Set, error) {
	var f *folder
	if o.Dir != "" {
		var err error
		if f, err = openFolder(o.Dir); err != nil {
			return nil, err
		}
		defer f.close()
	}
	refusal := f.checkFreeFor(experiment)
	if !o.Force && refusal != nil {
		return nil, withWayOut(refusal)
	}
	set, err := compute()
	if err != nil {
		return nil, err
	}
	if err := f.replaceIfForced(refusal, true, experiment); err != nil {
		return nil, err
	}
	set.Metadata = tables.Metadata{Program: Version(), Experiment: experiment}
	return set, f.publish(set)
}

func (f *folder) checkFreeFor(experiment string) error {
	if f == nil {
		return nil
	}
	if exists(f.path(checkpointFile)) {
		return badInput("%s holds the results of a run", f.dir)
	}
	return checkOwner(f.dir, experiment)
}
