package report

import (
	"testing"

	"github.com/tdsde/tdsde/runner/tables"
)

func TestBriefGivesTheSameSummaryFromFewRows(t *testing.T) {
	set := largeSweep(6)
	each(set.Moments, func(m *tables.Moment) {
		if m.Process == ou && m.Alpha > 0.1 {
			m.Mean, m.Diverged = nil, new(int64(2))
		}
	})
	brief := Brief(set)
	want := summary(t, set)
	says(t, want, "Paths of ou diverged")
	each(set.Floors, func(r *tables.Floor) { *r.MSE = 0 }) // the brief must not point here
	if got := summary(t, brief); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if 20*len(brief.Moments) > len(set.Moments) {
		t.Errorf("kept %d of %d moments", len(brief.Moments), len(set.Moments))
	}
}
