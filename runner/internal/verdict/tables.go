package verdict

import (
	"cmp"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/tables"
)

// A Finding is what the tables say of one model on one test.
type Finding struct {
	Variant, Model, Test string
	Expected             float64
	Simulated, Exact     tables.Rate        // the zero Rate if there is no such row
	Verdict              estimators.Verdict // joined
}

// Findings pairs the simulated and the exact rows, and keeps their order.
// Where they lack a joined verdict, as those of earlier releases do, it comes from [Join].
func Findings(rates []tables.Rate) []Finding {
	var findings []Finding
	places := map[subject]int{}
	for _, row := range rates {
		place, seen := places[subjectOf(row)]
		if !seen {
			place = len(findings)
			places[subjectOf(row)] = place
			findings = append(findings,
				Finding{Variant: row.Variant, Model: row.Model, Test: row.Test, Expected: row.Expected})
		}
		f := &findings[place]
		if row.Source == tables.Simulated {
			f.Simulated = row
		} else {
			f.Exact = row
		}
		joined := Join(estimators.Verdict(f.Simulated.Verdict), estimators.Verdict(f.Exact.Verdict))
		f.Verdict = cmp.Or(estimators.Verdict(row.JoinedVerdict), joined)
	}
	return findings
}

// FillJoined gives the joined verdict to each row that lacks it.
func FillJoined(rates []tables.Rate) {
	joined := map[subject]estimators.Verdict{}
	for _, f := range Findings(rates) {
		joined[subject{f.Variant, f.Model, f.Test}] = f.Verdict
	}
	for i, row := range rates {
		rates[i].JoinedVerdict = string(joined[subjectOf(row)])
	}
}

// A subject is what the two rows of a finding share.
type subject struct{ variant, model, test string }

func subjectOf(row tables.Rate) subject { return subject{row.Variant, row.Model, row.Test} }

// SelfCheckFailed reports whether a variant's simulated values disagree with its exact ones.
// A deviation that is null was infinite, and fails.
func SelfCheckFailed(p tables.Problem) bool {
	switch {
	case p.CheckCount == 0:
		return false
	case p.CheckWorst == nil, p.CheckLimit == nil:
		return true
	}
	return *p.CheckWorst > *p.CheckLimit
}
