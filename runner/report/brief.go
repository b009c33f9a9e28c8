package report

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"
	"unique"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/runner/tables"
)

// The tables that a report reads of a variant that it describes in full, trajectories aside, and of the others.
var (
	fullTables = []string{
		"problems", "moments", "gaps", "weak_error", "rates", "floor", "stationary", "covariance", "distribution", "claims", "claim_points",
	}
	briefTables = []string{"problems", "moments", "weak_error", "rates", "floor"}
	// A fixed length has no rates, so only these show its laws.
	lawTables = []string{"gaps", "distribution"}
)

// batchRows is about how many rows Read holds at once on each core, beside those that it returns.
// A batch has at most mostInBatch variants, in case the first is far smaller than the rest.
const batchRows, mostInBatch = 100_000, 64

// Read returns the rows that Write and Summary need, from which they give the same bytes
// as from the whole tables. Of a sweep that is each variant's Brief, the curves of a few,
// and three variants in full, so memory hardly grows with the sweep.
func Read(source tables.Source) (*tables.Set, error) {
	index, err := source.Select(tables.Selection{Tables: []string{"problems", "claims"}})
	if err != nil {
		return nil, err
	}
	if !isSweep(index) || index.Claims != nil {
		return readInFull(source, nil)
	}
	s := newSweep(index, split(index))
	detailed := collect(s.detailed(), (*variant).name)
	withCurves := map[string]bool{}
	for _, setting := range s.compared() {
		for _, v := range setting.variants {
			withCurves[v.name()] = true
		}
	}
	others := s.those(func(v *variant) bool { return !slices.Contains(detailed, v.name()) })
	var set *tables.Set
	var full errgroup.Group
	full.Go(func() (err error) { set, err = readInFull(source, detailed); return err })
	briefs := new(tables.Set)
	if err := cmp.Or(s.appendBriefs(briefs, source, others, withCurves), full.Wait()); err != nil {
		return nil, err
	}
	set.Append(briefs)
	return set, nil
}

// ReadBrief returns the rows that Summary needs, which is less work than Read.
func ReadBrief(source tables.Source) (*tables.Set, error) {
	set, err := source.Select(tables.Selection{Tables: []string{"problems", "claims"}})
	if err != nil || len(set.Problems) == 0 {
		return set, err
	}
	s := newSweep(set, split(set))
	set.Problems = nil
	return set, s.appendBriefs(set, source, s.variants, nil)
}

// readInFull reads the named variants, or all, with only those of their trajectories that are drawn.
func readInFull(source tables.Source, names []string) (*tables.Set, error) {
	set, err := source.Select(tables.Selection{Tables: fullTables, Variants: names})
	if err != nil {
		return nil, err
	}
	drawn := map[string]func(*tables.Trajectory) bool{}
	for _, v := range split(set) {
		drawn[v.name()] = v.drawnTrajectories()
	}
	isDrawn := func(r *tables.Trajectory) bool { return drawn[r.Variant] != nil && drawn[r.Variant](r) }
	paths, err := source.Select(tables.Selection{Tables: []string{"trajectories"}, Variants: names, Trajectory: isDrawn})
	if err != nil {
		return nil, err
	}
	set.Trajectories = paths.Trajectories
	return set, nil
}

// appendBriefs adds the variants' briefs to set, reading a few variants at a time.
func (s sweep) appendBriefs(set *tables.Set, source tables.Source, variants []*variant, withCurves map[string]bool) error {
	selection := tables.Selection{Tables: briefTables}
	if s.fixedLength() || len(s.keys) == 0 {
		selection.Tables = slices.Concat(briefTables, lawTables)
	}
	read := func(names []string) (briefs *tables.Set, rows int, err error) {
		batch, err := source.Select(tables.Selection{Tables: selection.Tables, Variants: names})
		if err != nil {
			return nil, 0, err
		}
		briefs = new(tables.Set)
		for _, v := range split(batch) {
			briefs.Append(v.brief(withCurves[v.name()]))
		}
		return briefs, len(batch.Moments) + len(batch.Gaps) + len(batch.WeakErrors) + len(batch.Distributions), nil
	}
	// Neighbours by name lie together in the files. The first says how many make a batch.
	names := slices.Sorted(slices.Values(collect(variants, (*variant).name)))
	if len(names) == 0 {
		return nil
	}
	first, rows, err := read(names[:1])
	if err != nil {
		return err
	}
	batches := slices.Collect(slices.Chunk(names[1:], min(max(1, batchRows/(rows+1)), mostInBatch)))
	briefs := make([]*tables.Set, len(batches))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, batch := range batches {
		readers.Go(func() (err error) { briefs[i], _, err = read(batch); return err })
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	for _, more := range append([]*tables.Set{first}, briefs...) {
		set.Append(more)
	}
	return nil
}

// Brief returns the rows that Summary reads of the whole variants in set. They are
// a few of each variant, and share no memory with set, so that a program can keep
// the briefs of thousands. The problems and the rates are complete.
func Brief(set *tables.Set) *tables.Set {
	brief := &tables.Set{Metadata: set.Metadata, Claims: set.Claims, ClaimPoints: set.ClaimPoints}
	for _, v := range split(set) {
		brief.Append(v.brief(false))
	}
	return brief
}

func isSweep(set *tables.Set) bool {
	return len(set.Problems) > 1 || len(set.Problems) == 1 && set.Problems[0].Variant != ""
}

// brief returns what the summary needs of the variant, which in a sweep says little of the models.
// With curves it has TD's moments at every step too, for a sweep's figures.
func (v *variant) brief(curves bool) *tables.Set {
	showsModels := v.fixedLength() || v.name() == ""
	brief := &tables.Set{
		Problems: detached([]tables.Problem{v.problem}), Rates: detached(v.Rates), Floors: detached(v.Floors),
		WeakErrors: detached(where(v.WeakErrors, func(r *tables.WeakError) bool { return showsModels || r.Model == sde })),
		Moments: detached(where(v.Moments, func(r *tables.Moment) bool {
			if r.Process == td && curves {
				return true
			}
			isLast := v.last[curveKey{r.Alpha, r.Process, r.Test}] == r
			return isLast && (r.Process == td || showsModels || hasDiverged(r) || isCaution(r))
		})),
	}
	if showsModels {
		brief.Gaps = detached(where(v.Gaps, func(r *tables.Gap) bool { return v.distances[curveKey{r.Alpha, r.Model, r.Test}] == r }))
		// One row of each law names its test, its stepsize and its number of paths.
		brief.Distributions = detached(slices.CompactFunc(slices.Clone(v.Distributions), func(a, b tables.Distribution) bool {
			return a.Alpha == b.Alpha && a.Process == b.Process && a.Test == b.Test
		}))
	}
	return brief
}

// detached copies rows with all that they point to, since one cell can keep a whole table's buffer alive.
func detached[T any](rows []T) []T {
	if rows == nil {
		return nil
	}
	copies := append(make([]T, 0, len(rows)), rows...)
	for i := range copies {
		row := reflect.ValueOf(&copies[i]).Elem()
		for j := range row.NumField() {
			switch cell := row.Field(j); {
			case cell.Kind() == reflect.String:
				cell.SetString(unique.Make(cell.String()).Value())
			case cell.Kind() == reflect.Pointer && !cell.IsNil():
				value := reflect.New(cell.Type().Elem())
				value.Elem().Set(cell.Elem())
				cell.Set(value)
			}
		}
	}
	return copies
}
