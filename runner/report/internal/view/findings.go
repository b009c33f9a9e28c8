package view

import (
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/tables"
)

func (v *Variant) listFindings() {
	v.Findings = map[string][]verdict.Finding{}
	byTest := func(f verdict.Finding) int { return slices.Index(v.Tests, f.Test) }
	for _, f := range lists.SortedBy(verdict.Findings(v.Rates), byTest) {
		v.Findings[f.Model] = append(v.Findings[f.Model], v.withoutUnusedSource(f))
	}
}

// withoutUnusedSource blanks the row of a source that gave no result while the other did,
// so that a run without paths, say, is not told at every test that nothing was simulated.
// Paths that have no honest error bar were used, and the reader must hear of them.
func (v *Variant) withoutUnusedSource(f verdict.Finding) verdict.Finding {
	hasResult := func(r tables.Rate) bool { return r.Order != nil || r.Verdict == string(estimators.Vanishing) }
	doubted := f.Simulated.Reason == tables.ReasonRareOutcome || f.Simulated.Reason == tables.ReasonNoErrorBar
	simulated, exact := hasResult(f.Simulated) || doubted, hasResult(f.Exact)
	for _, r := range v.WeakErrorsOf(f.Model, f.Test) {
		simulated = simulated || r.Error != nil
		exact = exact || r.Exact != nil
	}
	switch {
	case exact && !simulated:
		f.Simulated = tables.Rate{}
	case simulated && !exact:
		f.Exact = tables.Rate{}
	}
	return f
}

// Models returns those that have findings.
func (v *Variant) Models() []string {
	return lists.Filter(Processes(), func(name string) bool { return v.Findings[name] != nil })
}

// HasModels reports whether any order was fitted.
func (v *Variant) HasModels() bool { return len(v.Models()) > 0 }

// Finding returns that on a model and a test, or the zero Finding.
func (v *Variant) Finding(model, test string) verdict.Finding {
	return lists.First(v.Findings[model], func(f verdict.Finding) bool { return f.Test == test })
}

// Vanishes reports whether a model's weak error is exactly zero, so that what simulation gives for it is noise.
func (v *Variant) Vanishes(model, test string) bool {
	return v.Finding(model, test).Exact.Verdict == string(estimators.Vanishing)
}

// Expected returns the least order that any model is held to on a test, or 0 if none is.
func (v *Variant) Expected(test string) (least float64) {
	for _, r := range v.Rates {
		if r.Test == test && (least == 0 || r.Expected < least) {
			least = r.Expected
		}
	}
	return least
}

// FirstTest returns the first of an expected order, or "".
func (v *Variant) FirstTest(expected float64) string {
	return lists.First(v.Tests, func(test string) bool { return v.Expected(test) == expected })
}

// CommonTest returns a test of the expected order that all the variants with a model have, or "".
func (s Sweep) CommonTest(expected float64) string {
	fitted := s.Those((*Variant).HasModels)
	if len(fitted) == 0 {
		return ""
	}
	return lists.First(fitted[0].Tests, func(test string) bool {
		return !slices.ContainsFunc(fitted, func(v *Variant) bool { return v.Expected(test) != expected })
	})
}
