package report

import (
	"maps"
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

func TestReadGivesTheSamePageFromFewRows(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("draws many figures")
	}
	for name, change := range map[string]func(*tables.Set){"horizon": func(*tables.Set) {}, "steps": withSteps} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			set, dir := largeSweep(12), t.TempDir()
			change(set)
			must(t, tables.Write(dir, set))
			reader, err := tables.Open(dir)
			must(t, err)
			defer reader.Close()
			few, err := Read(reader)
			must(t, err)
			if 2*len(few.Moments) > len(set.Moments) {
				t.Errorf("kept %d of %d moments", len(few.Moments), len(set.Moments))
			}
			brief, err := ReadBrief(reader)
			must(t, err)
			if want := summary(
				t,
				set,
			); !maps.Equal(written(t, few), written(t, set)) || summary(t, few) != want ||
				summary(t, brief) != want {
				t.Error("the report changed")
			}
		})
	}
}
