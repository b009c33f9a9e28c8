// Package runner runs experiments: it plans blocks of paths, simulates them on a
// pool of workers, and turns their sums into tables. Load an experiment with
// package experiment, and describe the result with package report.
//
// The tables depend on the experiment alone. Workers, kernels, shards,
// interruptions and extensions change no bit of them.
package runner

import (
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/vec"
	"github.com/tdsde/tdsde/runner/tables"
)

// Options says where and how to run. The zero value runs silently, in memory, on every core.
type Options struct {
	// Dir receives the tables, the report and a checkpoint. Work that is already
	// there is reused. If Dir is empty nothing is written.
	Dir string
	// Force replaces another experiment's results in Dir.
	Force bool
	// Workers is the size of the pool; 0 means one for each core.
	Workers int
	// Kernel is auto (or empty), avx2, avx512, neon or portable.
	Kernel string
	// Warnings and Progress, if not nil, receive those as text. On a terminal
	// Progress gets a bar, and otherwise plain lines.
	Warnings, Progress io.Writer
}

const maxWorkers = 4096

// Resolve checks the options and fills in their defaults.
func (o Options) Resolve() (Options, error) {
	if o.Workers < 0 || o.Workers > maxWorkers {
		return o, badInput("workers is %d; give 1 to %d, or 0 for one on each core", o.Workers, maxWorkers)
	}
	if o.Workers == 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	if o.Kernel == "" {
		o.Kernel = "auto"
	}
	if _, err := vec.Select(o.Kernel); err != nil {
		return o, badInput("%w", err)
	}
	if o.Warnings == nil {
		o.Warnings = io.Discard
	}
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	return o, nil
}

// Run runs an experiment and returns its tables.
//
// If ctx ends first, Run saves its work and returns the context's cause, with the
// tables so far, marked partial, if it had begun. Running again in the same
// folder carries on.
func Run(ctx context.Context, e *experiment.Experiment, o Options) (*tables.Set, error) {
	s, err := newSession(ctx, e, Shard{}, o)
	if err != nil {
		return nil, err
	}
	if err := s.claimFolder(); err != nil {
		return nil, err
	}
	defer s.folder.close()
	return s.complete(ctx)
}

// A session is one process's work on a plan.
type session struct {
	*plan
	options Options
	kernel  *vec.Kernel
	folder  *folder // nil when nothing is written
	meter   *meter
	cache   simulatorCache
}

// newSession plans an experiment.
func newSession(ctx context.Context, e *experiment.Experiment, shard Shard, o Options) (_ *session, err error) {
	s := &session{plan: newPlan(e, shard), cache: simulatorCache{kept: map[*job]*cachedSimulator{}}}
	if s.options, err = o.Resolve(); err != nil {
		return nil, err
	}
	if s.kernel, err = vec.Select(s.options.Kernel); err != nil {
		return nil, err
	}
	return s, s.prepare(ctx, s.options.Workers)
}

// claimFolder takes over the session's folder, if it has one, and the work in it.
func (s *session) claimFolder() (err error) {
	if s.options.Dir == "" {
		return nil
	}
	if s.folder, err = openFolder(s.options.Dir); err != nil {
		return err
	}
	if err = s.folder.claim(s.plan, s.options.Force); err != nil {
		s.folder.close()
	}
	return err
}

// complete does all that remains to be done, and writes the results.
func (s *session) complete(ctx context.Context) (*tables.Set, error) {
	if err := s.inspect(ctx, s.options.Workers); err != nil {
		return nil, err
	}
	s.inspections().WriteWarnings(s.options.Warnings)
	if err := s.folder.writeInspection(s.inspections()); err != nil {
		return nil, err
	}
	early, late := s.theoryTasks()
	stopped := s.work(ctx, early, late)
	if stopped != nil && !errors.Is(stopped, context.Cause(ctx)) {
		return nil, stopped
	}
	clear(s.cache.kept)
	set := s.tables(stopped != nil)
	for _, j := range s.jobs() { // writing is the peak of memory, and the sums are saved
		j.tree.Nodes = nil
	}
	if err := s.folder.publish(set); err != nil {
		return nil, err
	}
	return set, stopped
}
