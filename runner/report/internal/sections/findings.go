package sections

import (
	"cmp"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// The verdicts, under shorter names.
const (
	consistent   = estimators.Consistent
	inconsistent = estimators.Inconsistent
	unresolved   = estimators.Unresolved
	vanishing    = estimators.Vanishing
)

// findings are the verdicts on one model, over some tests and perhaps some variants.
type findings []verdict.Finding

// with returns those that have a verdict.
func (all findings) with(v estimators.Verdict) findings {
	return lists.Filter(all, func(f verdict.Finding) bool { return f.Verdict == v })
}

func testOf(f verdict.Finding) string { return f.Test }

func (all findings) tests() string { return words.List(lists.Distinct(lists.Map(all, testOf))) }

// sources returns those of a finding's two rows that have a verdict, the simulated one first.
func sources(f verdict.Finding, v estimators.Verdict) []tables.Rate {
	return lists.Filter([]tables.Rate{f.Simulated, f.Exact}, func(r tables.Rate) bool { return r.Verdict == string(v) })
}

// deciding returns the rows that gave a finding its verdict.
func deciding(f verdict.Finding) []tables.Rate { return sources(f, f.Verdict) }

// decidingFrom returns the rows of one source that gave the findings their verdicts.
func (all findings) decidingFrom(source string) []tables.Rate {
	return lists.Filter(lists.FlatMap(all, deciding), func(r tables.Rate) bool { return r.Source == source })
}

func hasOrder(r tables.Rate) bool { return r.Order != nil }

// needed writes the least order that passes.
func needed(f verdict.Finding) string { return words.Short(verdict.LeastOrder(f.Expected)) }

// shortfall writes "order 1.01 simulated, 1.00 exact, under the 1.75 needed".
func shortfall(f verdict.Finding) string {
	orders := lists.Map(deciding(f), func(r tables.Rate) string { return words.Order(r.Order) + " " + r.Source })
	return "order " + strings.Join(orders, ", ") + ", under the " + needed(f) + " needed"
}

// remedy is what would settle an unresolved finding. Where the exact values leave it open, no number of paths would.
func remedy(f verdict.Finding) string {
	if f.Exact.Reason == tables.ReasonNotComputed {
		return cmp.Or(f.Simulated.Note, f.Exact.Note)
	}
	return cmp.Or(f.Exact.Note, f.Simulated.Note)
}
