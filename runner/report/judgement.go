package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/tables"
)

// The orders that the SDE is held to. Only the first is the paper's claim.
const (
	paperOrder    = 1
	varianceOrder = 2
	lawOrder      = 0.5
)

// judgement is what simulation and exact calculation say of one model on one
// test. A source that was not used is the zero Rate.
type judgement struct {
	variant, test    string
	expected         float64
	simulated, exact tables.Rate
	// verdict is inconsistent if either source says so, as for --check.
	verdict string
}

func (v *variant) judge(model string) []judgement {
	var all []judgement
	for _, test := range v.tests {
		simulated, exact := v.rate(model, test, tables.Simulated), v.rate(model, test, tables.Exact)
		if simulated.Test == "" && exact.Test == "" {
			continue
		}
		j := judgement{v.name(), test, cmp.Or(simulated.Expected, exact.Expected), simulated, exact, unresolved}
		rows := v.weakErrors(model, test)
		hasSimulated := wasUsed(simulated, rows, func(r tables.WeakError) bool { return r.Error != nil })
		hasExact := wasUsed(exact, rows, func(r tables.WeakError) bool { return r.Exact != nil })
		if hasExact && !hasSimulated {
			j.simulated = tables.Rate{}
		} else if hasSimulated && !hasExact {
			j.exact = tables.Rate{}
		}
		for _, verdict := range []string{consistent, vanishing, inconsistent} {
			if len(j.sources(verdict)) > 0 {
				j.verdict = verdict
			}
		}
		all = append(all, j)
	}
	return all
}

// wasUsed reports whether a source gave any result: an order, a verdict or a weak error.
func wasUsed(rate tables.Rate, rows []tables.WeakError, hasValue func(tables.WeakError) bool) bool {
	return rate.Order != nil || rate.Verdict == vanishing || slices.ContainsFunc(rows, hasValue)
}

// sources returns the rates that reach a verdict, the simulated one first.
func (j judgement) sources(verdict string) []tables.Rate {
	return where([]tables.Rate{j.simulated, j.exact}, func(r *tables.Rate) bool { return r.Verdict == verdict })
}

// needed writes the least order that passes.
func (j judgement) needed() string { return short(j.expected - estimators.Slack) }

// decisive returns the rate whose order gave the verdict, or the zero Rate if none has an order.
func (j judgement) decisive() tables.Rate {
	return cmp.Or(where(j.sources(j.verdict), func(r *tables.Rate) bool { return r.Order != nil })...)
}

// evidence writes "1.01 simulated, 1.00 exact" for the sources behind the verdict.
func (j judgement) evidence() string {
	return strings.Join(collect(j.sources(j.verdict), func(r tables.Rate) string { return order(r.Order) + " " + r.Source }), ", ")
}

// shortfall writes "order 1.00 exact, under the 1.75 needed".
func (j judgement) shortfall() string {
	return "order " + j.evidence() + ", under the " + j.needed() + " needed"
}

// remedy is what would settle an unresolved judgement. Where the exact values leave it open, no number of paths would.
func (j judgement) remedy() string {
	if j.exact.Reason == tables.ReasonNotComputed {
		return cmp.Or(j.simulated.Note, j.exact.Note)
	}
	return cmp.Or(j.exact.Note, j.simulated.Note)
}

func withVerdict(all []judgement, verdict string) []judgement {
	return where(all, func(j *judgement) bool { return j.verdict == verdict })
}

func testNames(all []judgement) string {
	return list(distinct(collect(all, func(j judgement) string { return j.test })))
}

// overall is the verdict that leads an account of several tests, and "" if there are none.
func overall(all []judgement) string {
	for _, verdict := range []string{inconsistent, consistent, unresolved, vanishing} {
		if len(withVerdict(all, verdict)) > 0 {
			return verdict
		}
	}
	return ""
}
