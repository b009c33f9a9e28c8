package report

import (
	"cmp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/figures"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

// The tables that a report reads.
var (
	indexTables = []string{"problems", "claims", "ranking"}
	briefTables = []string{"problems", "moments", "weak_error", "rates", "floor", "stationary"}
	// A fixed length has no rates, so only these show its laws.
	lawTables = []string{"gaps", "distribution"}
	// These are read only of a variant that is described in full, as are its trajectories.
	detailTables = []string{"covariance", "claims", "claim_points"}
)

// Brief returns the rows that Summary reads of the whole variants in set. They are
// a few of each variant, and share no memory with set, so that a program can keep
// the briefs of thousands. The problems and the rates are complete.
func Brief(set *tables.Set) *tables.Set {
	brief := briefs(set, nil)
	brief.Metadata = set.Metadata
	brief.Claims, brief.ClaimPoints, brief.Ranking = set.Claims, set.ClaimPoints, set.Ranking
	return brief
}

// briefs returns that of each variant in set, with the curves of the named ones.
func briefs(set *tables.Set, withCurves []string) *tables.Set {
	all := new(tables.Set)
	for _, v := range view.Split(set) {
		all.Append(v.Brief(slices.Contains(withCurves, v.Name())))
	}
	return all
}

func names(variants []*view.Variant) []string { return lists.Map(variants, (*view.Variant).Name) }

// DrawnInFull names the variants of which the page gives a full account, sample paths and all.
// It needs only their names and swept values.
func DrawnInFull(problems []tables.Problem) []string {
	return names(view.NewSweep(&tables.Set{Problems: problems}).Detailed())
}

// Read returns the rows that Write and Summary need, from which they give the same bytes
// as from the whole tables. Of a sweep that is each variant's Brief, the curves of a few,
// and three variants in full, so memory hardly grows with the sweep.
func Read(source tables.Source) (*tables.Set, error) {
	index, err := source.Select(tables.Selection{Tables: indexTables})
	if err != nil {
		return nil, err
	}
	if !view.IsSweep(index) || index.Claims != nil {
		return readInFull(source, nil, index.Ranking)
	}
	if view.NewSweep(index).RanksAnew { // which settings are the best, and so are drawn, is in the moments
		if index, err = ReadBrief(source); err != nil {
			return nil, err
		}
	}
	s := view.NewSweep(index)
	detailed := s.Detailed()
	others := s.Those(func(v *view.Variant) bool { return !slices.Contains(detailed, v) })
	withCurves := s.Compared()

	var set *tables.Set
	var background errgroup.Group
	background.Go(func() (err error) {
		set, err = readInFull(source, names(detailed), s.Ranking)
		return err
	})
	rest := new(tables.Set)
	err = appendBriefs(rest, source, others, names(withCurves))
	if err := cmp.Or(err, background.Wait()); err != nil {
		return nil, err
	}
	set.Append(rest)
	return set, nil
}

// ReadBrief returns the rows that Summary needs, which is less work than Read.
func ReadBrief(source tables.Source) (*tables.Set, error) {
	set, err := source.Select(tables.Selection{Tables: indexTables})
	if err != nil || len(set.Problems) == 0 {
		return set, err
	}
	variants := view.Split(set)
	set.Problems = nil
	return set, appendBriefs(set, source, variants, nil)
}

// readInFull reads the named variants, or all, with only those of their trajectories that are drawn.
func readInFull(source tables.Source, variants []string, ranking []tables.Rank) (*tables.Set, error) {
	selection := tables.Selection{Tables: slices.Concat(briefTables, lawTables, detailTables), Variants: variants}
	set, err := source.Select(selection)
	if err != nil {
		return nil, err
	}
	set.Ranking = ranking
	drawn := map[string]func(tables.Trajectory) bool{}
	for _, v := range view.NewSweep(set).Variants {
		drawn[v.Name()] = figures.DrawnTrajectories(v)
	}
	selection.Tables = []string{"trajectories"}
	selection.Trajectory = func(r *tables.Trajectory) bool { return drawn[r.Variant] != nil && drawn[r.Variant](*r) }
	paths, err := source.Select(selection)
	if err != nil {
		return nil, err
	}
	set.Trajectories = paths.Trajectories
	return set, nil
}

const (
	// batchRows is about how many rows Read holds at once on each core, beside those that it returns.
	batchRows = 100_000
	// mostInBatch bounds the variants of a batch, in case the first is far smaller than the rest.
	mostInBatch = 64
)

// appendBriefs adds the variants' briefs to set, reading a few variants at a time.
func appendBriefs(set *tables.Set, source tables.Source, variants []*view.Variant, withCurves []string) error {
	if len(variants) == 0 {
		return nil
	}
	selected := briefTables
	if variants[0].ShowsModels() {
		selected = slices.Concat(briefTables, lawTables)
	}
	read := func(batch []string) (*tables.Set, error) {
		return source.Select(tables.Selection{Tables: selected, Variants: batch})
	}

	// Neighbours by name lie together in the files. The first says how many make a batch.
	sorted := lists.Ascending(names(variants))
	first, err := read(sorted[:1])
	if err != nil {
		return err
	}
	rows := len(first.Moments) + len(first.Gaps) + len(first.WeakErrors) + len(first.Distributions)
	batchSize := min(max(1, batchRows/(rows+1)), mostInBatch)
	set.Append(briefs(first, withCurves))

	batches := slices.Collect(slices.Chunk(sorted[1:], batchSize))
	results := make([]*tables.Set, len(batches))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, batch := range batches {
		readers.Go(func() error {
			whole, err := read(batch)
			if err == nil {
				results[i] = briefs(whole, withCurves)
			}
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	for _, result := range results {
		set.Append(result)
	}
	return nil
}
