package runner

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/gist"
	"github.com/tdsde/tdsde/runner/internal/inspect"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/progress"
	"github.com/tdsde/tdsde/runner/internal/store"
)

// A session is one process's work on an experiment, or on a shard of it.
type session struct {
	experiment *experiment.Experiment
	variants   []*experiment.Variant // in the order of the tables
	shard      Shard
	stepRule   plan.StepRule // nil stands for this release's
	drawn      []string      // the variants that the report draws in full
	lastToUse  map[*model.System]*experiment.Variant
	options    Options

	kernel    *vec.Kernel
	workers   *pool.Pool
	meter     *progress.Meter
	inspector *inspect.Inspector
	folder    *store.Folder  // nil when nothing is written
	sources   []store.Source // of saved work, the folder's own first

	// What the forecast made waits here, by *experiment.Variant, until the variant is run.
	plans, works sync.Map

	warned sync.Map // the warnings that have been given
}

func newSession(e *experiment.Experiment, shard Shard, o Options) (_ *session, err error) {
	s := &session{experiment: e, shard: shard}
	s.options, err = o.Resolve()
	if err != nil {
		return nil, err
	}
	s.kernel, err = vec.Select(s.options.Kernel)
	if err != nil {
		return nil, err
	}
	continued := o.Dir
	if o.Force {
		continued = ""
	}
	if err := store.FillDefaults(e, continued); err != nil {
		return nil, err
	}
	if err := store.CheckMeaning(e); err != nil {
		return nil, err
	}
	for _, v := range e.Variants {
		if err := plan.Check(v); err != nil {
			return nil, err
		}
	}
	s.inspector = inspect.NewInspector(e.Variants)
	s.variants = slices.SortedFunc(slices.Values(e.Variants), byName)
	s.drawn, s.lastToUse = drawnVariants(e), map[*model.System]*experiment.Variant{}
	for _, v := range s.variants {
		s.lastToUse[v.System] = v
	}
	s.meter = progress.New(s.options.Progress, s.options.OnProgress)
	s.workers = pool.New(s.options.Workers, s.meter.Begin)
	return s, nil
}

func byName(a, b *experiment.Variant) int { return strings.Compare(a.Name, b.Name) }

func (s *session) request() *store.Request {
	return store.NewRequest(s.experiment, s.shard.Index, s.shard.Count)
}

// atOnce returns how many variants are worked on together: enough that every worker has one to
// plan or tabulate. The memory of one grows as the square of its dimension, so large ones come fewer at a time.
func (s *session) atOnce() int {
	const mostSquares = 64 * 64
	dimension := 1
	for _, v := range s.variants {
		dimension = max(dimension, v.System.D)
	}
	return max(1, min(s.options.Workers+1, mostSquares/(dimension*dimension)))
}

// claimFolder takes over the session's folder, if it has one, and finds the work in it and near it.
func (s *session) claimFolder() (err error) {
	dir := s.options.Dir
	if dir == "" {
		return nil
	}
	s.folder, err = store.Open(dir, s.warn)
	if err != nil {
		return err
	}
	own, err := s.folder.Claim(s.request(), s.options.Force)
	if err != nil {
		s.folder.Close()
		return err
	}
	use := store.Continue
	if s.options.Force {
		use = store.Borrow
	}
	s.sources = slices.Insert(s.sources, 0, store.Source{Archive: own, Use: use})
	s.borrowFrom(s.nearby(dir))
	return nil
}

// nearby returns a folder's shards or, for a shard, the folder above.
func (s *session) nearby(dir string) []string {
	if above, ok := store.AboveShard(dir, s.shard.Index); ok && s.shard.Count > 0 {
		return []string{above}
	}
	return store.ShardDirs(dir)
}

func (s *session) borrowFrom(dirs []string) {
	for _, dir := range dirs {
		if slices.ContainsFunc(s.sources, func(known store.Source) bool { return filepath.Clean(known.Dir) == dir }) {
			continue
		}
		if archive, err := store.OpenArchive(dir); err == nil {
			s.sources = append(s.sources, store.Source{Archive: archive, Use: store.Borrow})
		}
	}
}

// restore plans a variant, and returns what is already done of it.
func (s *session) restore(ctx context.Context, v *experiment.Variant) (*store.Work, error) {
	if work, ok := s.works.LoadAndDelete(v); ok {
		return work.(*store.Work), nil
	}
	saved := store.ReadSaved(s.sources, v)
	planned, err := s.plan(ctx, v, saved.Plan())
	if err != nil {
		return nil, err
	}
	return saved.Work(planned)
}

func (s *session) plan(ctx context.Context, v *experiment.Variant, saved checkpoint.Plan) (*plan.Variant, error) {
	if planned, ok := s.plans.LoadAndDelete(v); ok {
		return planned.(*plan.Variant), nil
	}
	return plan.New(ctx, v, plan.Options{Steps: s.stepRule, KeepPaths: s.keepPaths(v), Saved: saved}, s.workers)
}

// forget frees what was worked out from a variant's system, unless a later variant has the same.
func (s *session) forget(v *experiment.Variant) {
	if s.lastToUse[v.System] == v {
		v.System.Forget()
	}
}

// warn gives each warning once.
func (s *session) warn(warning string) {
	if _, given := s.warned.LoadOrStore(warning, true); !given {
		s.meter.Print(s.options.Warnings, "warning: "+warning)
	}
}

// warnOfKinds gives each kind of warning of some variants once, with their number.
func (s *session) warnOfKinds(tally *gist.Tally, variants int) {
	for _, warning := range tally.Lines(variants) {
		s.warn(warning)
	}
}

// warnOfInputs gives at once those of a sweep's warnings that come from reading it. The rest wait to be counted.
func (s *session) warnOfInputs() {
	var tally gist.Tally
	for _, v := range s.variants {
		tally.Add(v.Name, v.Warnings)
	}
	s.warnOfKinds(&tally, len(s.variants))
}
