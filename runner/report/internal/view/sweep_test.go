package view

import (
	"slices"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/tables"
)

func TestSweptValuesSortByTheirNumbers(t *testing.T) {
	want := []any{2.0, 10.0, "fourier(order=2)", "fourier(order=10)", "stay(0.75)", "stay(0.9)", "tabular"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, CompareSwept); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestWhichErrorsCompareAcrossAKey(t *testing.T) {
	for _, c := range []struct {
		key    string
		values []any
		want   []string
	}{
		{"sampling", []any{"iid", "markov"}, []string{"sqerr", "msve", "mspbe", "rms"}},
		{"problem.reward_noise.std", []any{1.0, 2.0}, []string{"sqerr", "msve", "mspbe", "rms"}},
		{"algorithm", []any{"td", "gtd2"}, []string{"sqerr", "msve", "mspbe", "rms"}},
		{"algorithm", []any{"td", "etd"}, []string{"msve", "mspbe", "rms"}},
		{"problem.features.order", []any{1.0, 2.0}, []string{"msve", "rms"}},
		{"problem.discount", []any{0.5, 0.9}, nil},
		{"problem.seed", []any{1.0, 2.0}, nil},
	} {
		set := &tables.Set{Problems: lists.Map(c.values, func(value any) tables.Problem {
			name := SweptText(value)
			return tables.Problem{Variant: name, Algorithm: name, Swept: map[string]any{c.key: value}}
		})}
		s := NewSweep(set)
		got := lists.Filter([]string{"sqerr", "msve", "mspbe", "rms"}, s.Compares)
		if !slices.Equal(got, c.want) {
			t.Errorf("across %s = %v, %v compare; want %v", c.key, c.values, got, c.want)
		}
	}
}
