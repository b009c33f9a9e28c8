package sections

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// finalRows is about the most rows that a table of last values has, before it keeps to fewer stepsizes.
const finalRows = 24

const lawCells = "A law's value is its Kolmogorov distance from that of td. " +
	"Where its interval reaches 0, noise alone could give it."

// someStepsizes returns those of a table that has the given number of rows for each.
func someStepsizes(v *view.Variant, rowsEach int) []float64 {
	return lists.Spread(v.Alphas, max(view.FewestStepsizes, finalRows/max(rowsEach, 1)))
}

// onlyErrorsOfTD reports whether a table of TD's errors already has every test and process.
func onlyErrorsOfTD(v *view.Variant) bool {
	return len(v.Tests) == len(v.Rankings()) && !slices.ContainsFunc(view.Processes()[1:], v.Has)
}

// finalSection gives every test under every process at the last step.
func finalSection(v *view.Variant) (s document.Section) {
	if len(v.Alphas) > 1 && onlyErrorsOfTD(v) {
		return s
	}
	s.Name, s.Title = "tests", "Every test at the last step"
	if v.FixedLength() {
		s.Title = "Every test after " + v.Length()
	}
	s.Table = finalTable(v, v.Alphas, false)
	if rows := len(s.Table.Rows); rows > finalRows && len(v.Alphas) > 1 {
		alphas := someStepsizes(v, rows/len(v.Alphas))
		shown := words.OutOf(len(alphas), len(v.Alphas), "stepsize")
		if decided := v.DecidedRankings(); len(decided) > 0 {
			alphas = []float64{decided[0].Best().Alpha}
			shown = "the best stepsize for " + decided[0].Test()
		}
		s.Table = finalTable(v, alphas, false)
		s.Details = []document.Table{finalTable(v, v.Alphas, true)}
		s.Details[0].Title = "The same at every stepsize"
		if len(alphas) < len(v.Alphas) {
			s.Notes = []string{"This shows " + shown + "; moments.parquet has the rest."}
		}
	}
	if v.HasDistances() {
		s.Notes = append(s.Notes, lawCells)
	}
	return s
}

// finalTable gives the reason in a row that has no value, and with allNotes every row's note.
func finalTable(v *view.Variant, alphas []float64, allNotes bool) document.Table {
	t := document.NewTable("test", "α", "process", "simulated (95%)", "exact", "note")
	processes := view.Processes()
	for _, test := range v.Tests {
		for _, alpha := range slices.Backward(alphas) {
			for _, process := range processes {
				m, found := v.Final(alpha, process, test)
				if !found {
					continue
				}
				note := ""
				if allNotes || isUnexplained(m) {
					note = m.Note
				}
				t.Add(test, v.Stepsize(alpha), process, simulatedText(m), words.ExactBeside(m.Exact, m.Stderr), note)
			}
		}
	}
	return t
}

// sweepFinalSection gives every test under every process, unless the ranking has them all:
// at a variant's best stepsize, or at several if it has none. A long table is left to the page.
func sweepFinalSection(s view.Sweep) (out document.Section) {
	lead := s.RankBy()
	lacksBest := func(v *view.Variant) bool { return len(v.Alphas) > 1 && cmp.Or(v.Ranks...).Mean == nil }
	hasMore := func(v *view.Variant) bool { return !onlyErrorsOfTD(v) || len(v.Tests) > 1 || lacksBest(v) }
	if !s.FixedLength() || !s.Any(hasMore) && s.Seeds() == 1 {
		return out
	}
	out.Name, out.Title = "tests", "Every test "+s.End()
	if lead != "" && s.ComparesStepsizes() {
		out.Title += ", at the best α for " + lead
	}
	out.Table.Header = slices.Concat(s.Keys, []string{"α", "test"}, view.Processes())
	out.Table.Keys = s.Keys
	notes := []string{"A value is exact, or else simulated and given with its 95% interval."}
	for _, v := range s.Variants {
		alphas := someStepsizes(v, len(s.Variants)*len(v.Tests))
		if best := cmp.Or(v.Ranks...); best.Mean != nil {
			alphas = []float64{best.Alpha}
		}
		for _, alpha := range slices.Backward(alphas) {
			addFinalRows(&out.Table, s, v, alpha)
		}
		if lacksBest(v) {
			notes = append(notes, "A variant with no best stepsize is shown at several.")
		}
		if v.HasDistances() {
			notes = append(notes, lawCells)
		}
	}
	for _, test := range ranking.ErrorsAmong(view.TestsOf(s.Variants)) {
		if !s.Compares(test) && test != lead { // the ranking has explained that one
			notes = append(notes, s.WhyUnlike(test))
		}
	}
	out.Notes = lists.Distinct(notes)
	out.PageOnly = lead != "" && (len(s.Variants)+len(out.Table.Rows) > finalRows || s.Seeds() > 1)
	return out
}

// addFinalRows adds a row for each test that has a value, with a column for each process.
func addFinalRows(t *document.Table, s view.Sweep, v *view.Variant, alpha float64) {
	processes := view.Processes()
	for _, test := range v.Tests {
		values := lists.Map(processes, func(process string) string {
			m, _ := v.Final(alpha, process, test)
			return cmp.Or(words.Number(m.Exact), simulatedText(m))
		})
		if cmp.Or(values...) != "" {
			t.Add(slices.Concat(v.SweptTexts(s.Keys), []string{v.Stepsize(alpha), test}, values)...)
		}
	}
}
