package sections

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// overview has a row for each variant of a sweep that fits orders, which begins with its swept values.
func overview(s view.Sweep) document.Section {
	out := document.Section{Name: "sweep", Title: "Sweep over " + words.List(s.Keys)}
	t := &variantTable{variants: s.Variants}
	t.Keys, t.Rows = s.Keys, make([][]string, len(s.Variants))
	for _, key := range s.Keys {
		t.addColumn(key, func(v *view.Variant) string { return view.SweptText(v.Swept[key]) })
	}
	out.Intro = "Each variant is an experiment of its own. The order shown is the one that gave the SDE its verdict. " +
		"It is exact, or has its 95% interval."
	t.addVerdicts(s)
	if s.Compares("msve") && !s.Compares("sqerr") {
		out.Notes = t.addValueFloor(s)
	} else {
		out.Notes = t.addFloor(s)
	}
	if len(t.Header) > len(s.Keys) { // or it would name the variants, and say nothing about them
		out.Table = t.Table
		out.Notes = append(explainColumns(s), out.Notes...)
	}
	return out
}

func explainColumns(s view.Sweep) []string {
	var notes []string
	if s.Any(func(v *view.Variant) bool { return len(v.Findings[view.SDE]) > 1 }) {
		notes = append(notes, "other tests: the worst verdict among them, and how many got it.")
	}
	if s.Any(func(v *view.Variant) bool { return ruledOut(v) != "" }) {
		notes = append(notes, ruledOutMeaning)
	}
	return notes
}

// A variantTable has a row for each variant, and grows by columns.
type variantTable struct {
	document.Table
	variants []*view.Variant
}

func (t *variantTable) addColumn(heading string, cell func(*view.Variant) string) {
	t.Header = append(t.Header, heading)
	for i, v := range t.variants {
		t.Rows[i] = append(t.Rows[i], cell(v))
	}
}

// addVerdicts gives the SDE's order on one test, the same for all if there is one, and then the rest in brief.
func (t *variantTable) addVerdicts(s view.Sweep) {
	common := s.CommonTest(verdict.PaperOrder)
	lead := func(v *view.Variant) verdict.Finding {
		first := cmp.Or(v.Findings[view.SDE]...).Test
		return v.Finding(view.SDE, cmp.Or(common, v.FirstTest(verdict.PaperOrder), first))
	}
	t.addColumn(words.Join(" on ", "order", common), func(v *view.Variant) string {
		f := lead(v)
		r := lists.First(deciding(f), hasOrder)
		text := orderText(r)
		if r.Source == tables.Exact {
			text += " exact"
		}
		if common == "" && f.Test != "" {
			return words.Join(" ", text, "on", f.Test)
		}
		return text
	})
	t.addColumn("verdict", func(v *view.Variant) string {
		if !v.HasModels() {
			return "no models"
		}
		return string(lead(v).Verdict)
	})
	t.addColumn("other tests", func(v *view.Variant) string {
		shown := lead(v).Test
		return countWorst(lists.Filter(v.Findings[view.SDE], func(f verdict.Finding) bool { return f.Test != shown }))
	})
	t.addColumn("ruled out", ruledOut)
}

// countWorst writes "unresolved 1/2": of the verdicts, the one that most needs a look, and how many tests got it.
func countWorst(all findings) string {
	for _, v := range []estimators.Verdict{inconsistent, unresolved, consistent, vanishing} {
		if n := len(all.with(v)); n > 0 {
			return fmt.Sprintf("%s %d/%d", v, n, len(all))
		}
	}
	return ""
}

// ruledOut names the rivals that are, and is empty if the variant has no rival.
func ruledOut(v *view.Variant) string {
	rivals := lists.Filter(v.Models(), view.IsRival)
	if len(rivals) == 0 {
		return ""
	}
	refuted := lists.Filter(rivals, func(rival string) bool { return len(refutations(v, rival)) > 0 })
	return cmp.Or(strings.Join(refuted, " "), "none")
}

// addFloor gives the floor of θ, and returns what a reader must know of it.
func (t *variantTable) addFloor(s view.Sweep) (notes []string) {
	chosen := view.ChooseFloors(s.Variants...)
	t.addColumn("α", func(v *view.Variant) string {
		if alpha, ok := chosen[v]; ok {
			return v.Stepsize(alpha)
		}
		return ""
	})
	t.addColumn("floor/α", func(v *view.Variant) string {
		r := view.PerAlpha(v.Floor(view.TD, chosen[v]))
		if r.Stderr == nil && r.Exact != nil {
			return words.Number(r.Exact) + " exact"
		}
		return floorText(r)
	})
	t.addColumn("predicted", func(v *view.Variant) string {
		if !v.HasFloor() || len(v.Floors) == 0 {
			return ""
		}
		return words.Number(v.FloorPerAlpha)
	})
	if len(chosen) == 0 {
		return nil
	}
	note := "The floor is the long-run E‖θ − θ*‖²" + view.OfLastIterate(s.Variants...) +
		". Its prediction is the limit as α falls."
	if !s.Compares("sqerr") {
		note += " Each is for its own problem, so it compares only with its prediction."
	}
	return []string{note}
}

// addValueFloor is addFloor for a sweep in which only the errors of the values compare.
func (t *variantTable) addValueFloor(s view.Sweep) (notes []string) {
	t.addColumn("msve at θ*", func(v *view.Variant) string { return words.Number(v.ErrorAtFixedPoint()) })
	floor := func(v *view.Variant) string {
		if !v.HasFloor() {
			return ""
		}
		return words.Number(v.ValueFloorPerAlpha)
	}
	t.addColumn("its floor/α", floor)
	if cmp.Or(lists.Map(s.Variants, floor)...) == "" {
		return nil
	}
	return []string{"Each variant has its own θ*, so the floor" + view.OfLastIterate(s.Variants...) + " is given for " +
		"msve, the mean squared error of the values. It is what the noise is predicted to add to the error at θ*."}
}
