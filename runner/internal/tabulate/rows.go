package tabulate

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/inspect"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/observe"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/theory"
	"github.com/tdsde/tdsde/runner/tables"
)

// A tabulation gathers the rows of one variant.
type tabulation struct {
	*Results
	set   *tables.Set
	check selfCheck

	// What note was last given, and its answer.
	lastParts []string
	lastNote  string
}

// emptySet returns tables with room for the variant's rows.
func (r *Results) emptySet() *tables.Set {
	steps, detailed := 0, 0
	for _, c := range r.Cells {
		steps, detailed = steps+len(c.Steps), detailed+c.DetailedCount()
	}
	entries := job.CovarianceEntries(r.System.Base.D)
	return &tables.Set{
		Moments:      make([]tables.Moment, 0, steps*len(r.Tests)*len(r.Processes)),
		Gaps:         make([]tables.Gap, 0, steps*len(r.Tests)*len(r.Models)),
		Covariances:  make([]tables.Covariance, 0, detailed*entries*len(r.Processes)),
		Trajectories: []tables.Trajectory{},
		WeakErrors:   []tables.WeakError{},
		Rates:        []tables.Rate{},
	}
}

// addProcess adds the rows of one process over the run. td is the recursion in the same cell.
func (t *tabulation) addProcess(o, td observe.Observation, calculated *theory.Cell) {
	for i, test := range t.Tests {
		if test.Kind == observable.Law {
			t.addDistribution(o, i)
		} else {
			t.addMoments(o, calculated, i)
			t.checkCurve(o, td, calculated, i)
		}
		if !o.Process.Discrete() {
			t.addGaps(td, o, calculated, i)
		}
	}
	t.addCovariances(o, calculated)
}

// known returns a pointer to v, or nil if v is NaN or infinite.
func known(v float64) *float64 { return inspect.Known(v) }

// columns returns the mean and the standard error as they are stored.
func columns(e estimators.Estimate, offset float64) (mean, stderr *float64) {
	mean = known(e.Mean + offset)
	if mean == nil {
		return nil, nil
	}
	return mean, known(e.Stderr)
}

// note joins the distinct parts that are not empty.
// The rows of a curve mostly have the note of the row before, and then share its memory.
func (t *tabulation) note(parts ...string) string {
	if slices.Equal(parts, t.lastParts) {
		return t.lastNote
	}
	var kept []string
	for _, part := range parts {
		if part != "" && !slices.Contains(kept, part) {
			kept = append(kept, part)
		}
	}
	t.lastParts = append(t.lastParts[:0], parts...)
	t.lastNote = strings.Join(kept, "; ")
	return t.lastNote
}
