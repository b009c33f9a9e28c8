package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// The page gives a full account of this many variants of a sweep.
const detailedVariants = 3

// sweep is the variants of a run, in the order of their values under keys.
type sweep struct {
	set      *tables.Set
	keys     []string
	variants []*variant
}

func sweepDocument(set *tables.Set, variants []*variant) document {
	s := sweep{set, set.SweptKeys(), variants}
	var d document
	d.headline, d.tone = s.headline()
	if failed := s.names(func(v *variant) bool { return v.checkFailed() }); len(failed) > 0 {
		d.alerts = []string{"The self-check failed for " + list(failed) + ": simulation and exact values disagree."}
		d.tone = undecided
	}
	d.sections = []section{s.overview(), s.checks()}
	shown := spread(variants, detailedVariants)
	d.sections = append(d.sections, section{
		title: "Variants in full", pageOnly: true,
		notes: append([]string{fmt.Sprintf("Below is a full account of %s. The tables hold every one.",
			outOf(len(shown), len(variants), "variant"))}, s.warnings()...),
	})
	for i, v := range shown {
		suffix := ""
		if i > 0 {
			suffix = fmt.Sprintf("-variant-%d", slices.Index(variants, v)+1)
		}
		d.sections = append(d.sections, v.account(suffix)...)
	}
	return d
}

// account returns the variant's own sections for a sweep's page, with suffix on
// the names of their figures.
func (v *variant) account(suffix string) []section {
	d := v.document()
	sections := []section{{title: "Variant " + v.problem.Variant, pageOnly: true, major: true, notes: append(d.alerts, d.headline)}}
	for _, s := range d.sections {
		s.pageOnly = true
		if figures := s.figures; figures != nil {
			s.figures = func() []figure {
				return collect(figures(), func(f figure) figure { return figure{f.name + suffix, f.caption, f.Figure} })
			}
		}
		if suffix != "" {
			s.intro = ""
		}
		sections = append(sections, s)
	}
	return sections
}

func (s sweep) names(keep func(*variant) bool) []string {
	return collect(where(s.variants, func(v **variant) bool { return keep(*v) }), func(v *variant) string { return v.problem.Variant })
}

func (s sweep) headline() (string, tone) {
	byVerdict := map[string][]string{}
	for _, v := range s.variants {
		verdict := overall(v.judge(sde))
		byVerdict[verdict] = append(byVerdict[verdict], v.problem.Variant)
	}
	share := func(verdict string) string { return outOf(len(byVerdict[verdict]), len(s.variants), "variant") }
	var parts []string
	mood := neutral
	for _, kind := range []struct{ verdict, text string }{
		{inconsistent, "falls short of the claimed weak order in %s (" + strings.ReplaceAll(list(byVerdict[inconsistent]), "%", "%%") + ")"},
		{consistent, "has the claimed weak order in %s"},
		{unresolved, "has an unresolved weak order in %s"},
		{vanishing, "has no weak error at all in %s"},
	} {
		if len(byVerdict[kind.verdict]) > 0 {
			if parts = append(parts, fmt.Sprintf(kind.text, share(kind.verdict))); len(parts) == 1 {
				mood = tones[kind.verdict]
			}
		}
	}
	if len(parts) > 0 {
		return "The SDE " + list(parts) + ".", mood
	}
	if s.variants[0].problem.Steps != nil {
		return s.budgetHeadline(), mood
	}
	return "The paper's SDE was not among the models, so no weak order was measured for it.", mood
}

func (s sweep) budgetHeadline() string {
	for _, name := range errorTests {
		var best groups
		for _, v := range s.variants {
			if r, ok := v.ranking(name); ok {
				best.add(stepsize(r.best().Alpha), v.problem.Variant)
			}
		}
		if len(best.texts) > 0 {
			return "The stepsize with the least " + name + " is " + list(collect(best.texts, func(alpha string) string {
				if names := best.items[alpha]; len(names) > 1 {
					return alpha + " in " + outOf(len(names), len(s.variants), "variant")
				}
				return alpha + " for " + best.items[alpha][0]
			})) + "."
		}
	}
	return noBestStepsize
}

func sweptText(value any) string {
	if x, ok := value.(float64); ok {
		return fmt.Sprintf("%.12g", x)
	}
	return fmt.Sprint(value)
}

func (s sweep) overview() section {
	out := section{
		title: "Sweep over " + list(s.keys),
		intro: "Each variant is an experiment of its own. The order is the SDE's, with its 95% interval where it was " +
			"simulated, and the verdict counts the tests that reach it. The floor is TD's at the smallest stepsize " +
			"where it was measured. For feature maps it gives way to msve, the mean squared error of the values: " +
			"what is left at θ*, and what the noise is predicted to add.",
		figures: s.figures,
	}
	if s.variants[0].problem.Steps != nil {
		out.intro = "Each variant is an experiment of its own, with one number of steps for all its stepsizes. " +
			"sqerr is the mean of ‖θ − θ*‖² at the last step, and msve the mean squared error of the values."
	}
	test := s.commonTest(false)
	out.table.header = slices.Clone(s.keys)
	for _, name := range errorTests {
		out.table.header = append(out.table.header, "best α", "its "+name)
	}
	out.table.header = append(out.table.header, "verdict", "order on "+cmp.Or(test, "a test"), "ruled out")
	// The floor of θ does not compare across feature maps; the errors of the values do.
	floorHeader, floorCells := []string{"floor/α", "predicted"}, (*variant).floorCells
	if slices.ContainsFunc(s.keys, func(key string) bool { return strings.HasPrefix(key, "problem.features") }) {
		floorHeader, floorCells = []string{"msve at θ*", "its floor/α"}, (*variant).valueCells
	}
	out.table.header = append(out.table.header, floorHeader...)
	for _, v := range s.variants {
		row := collect(s.keys, func(key string) string { return sweptText(v.problem.Swept[key]) })
		out.table.add(slices.Concat(row, v.budgetCells(), v.verdictCells(test), floorCells(v))...)
	}
	return out
}

func (v *variant) budgetCells() []string {
	var cells []string
	for _, name := range errorTests {
		if r, ok := v.ranking(name); ok {
			cells = append(cells, stepsize(r.best().Alpha), r.value())
		} else {
			cells = append(cells, "", "")
		}
	}
	return cells
}

// commonTest returns a test of the first or the second order that every variant has, if any.
func (s sweep) commonTest(secondOrder bool) string {
	for _, test := range s.variants[0].tests {
		if len(s.names(func(v *variant) bool { return v.leadTest(test, secondOrder) != test })) == 0 {
			return test
		}
	}
	return ""
}

// leadTest returns the preferred test if the variant has it at that order, or else its first such test.
func (v *variant) leadTest(preferred string, secondOrder bool) string {
	tests := where(v.tests, func(test *string) bool { return v.secondOrder(*test) == secondOrder })
	if slices.Contains(tests, preferred) {
		return preferred
	}
	return cmp.Or(tests...)
}

func (v *variant) verdictCells(preferred string) []string {
	all := v.judge(sde)
	verdict, lead := overall(all), ""
	if n := len(withVerdict(all, verdict)); n > 0 {
		verdict += fmt.Sprintf(" %d/%d", n, len(all))
	}
	test := v.leadTest(preferred, false)
	if r := v.rate(sde, test, tables.Simulated); r.Order != nil && r.Low != nil && r.High != nil {
		lead = order(r.Order) + " ± " + order(new((*r.High-*r.Low)/2))
	} else if r := v.rate(sde, test, tables.Exact); r.Order != nil {
		lead = order(r.Order) + " exact"
	}
	run := where(v.models(), func(model *string) bool { return slices.Contains(rivals, *model) })
	out := strings.Join(where(run, func(model *string) bool { return len(v.refutations(v.judge(*model))) > 0 }), " ")
	if len(run) > 0 {
		out = cmp.Or(out, "none")
	}
	return []string{verdict, lead, out}
}

func (v *variant) floorCells() []string {
	r, _ := v.leadFloor()
	text := estimate(divide(r.MSE, r.Alpha), divide(r.Stderr, r.Alpha))
	if r.MSE == nil && r.Exact != nil {
		text = number(divide(r.Exact, r.Alpha)) + " exact"
	}
	return []string{text, number(v.problem.FloorPerAlpha)}
}

func (v *variant) valueCells() []string {
	return []string{number(approximationError(v.problem)), number(v.problem.ValueFloorPerAlpha)}
}

// approximationError is 0 for exact features, rather than its rounding error.
func approximationError(p tables.Problem) *float64 {
	if p.ExactFeatures && p.ApproximationError != nil {
		return new(0.0)
	}
	return p.ApproximationError
}

func (s sweep) checks() section {
	out := section{title: "Checks"}
	if passed := s.names(func(v *variant) bool { return v.checked() && !v.checkFailed() }); len(passed) > 0 {
		out.notes = []string{"Simulation and exact agree in " + outOf(len(passed), len(s.variants), "variant") + "."}
	}
	var notes groups
	for _, v := range s.variants {
		lines := append(v.cautions(), v.divergence()...)
		if !v.checked() || v.checkFailed() {
			lines = append(lines, v.selfCheck())
		}
		if all := v.judge(sde); overall(all) == unresolved {
			lines = append(lines, withVerdict(all, unresolved)[0].remedy())
		}
		if failed := withVerdict(v.judge(sde), inconsistent); len(failed) > 0 {
			lines = append(lines, "the SDE falls short on "+list(collect(failed, func(j judgement) string {
				return j.test + " (order " + j.evidence() + ")"
			})))
		}
		for _, r := range v.rankings() {
			lines = append(lines, collect(v.caveats(r), func(caveat string) string { return "for " + r.test + ", " + caveat })...)
		}
		for _, line := range lines {
			notes.add(line, v.problem.Variant)
		}
	}
	out.notes = append(out.notes, s.lines(notes)...)
	return out
}

func (s sweep) warnings() []string {
	var notes groups
	for _, v := range s.variants {
		for _, warning := range v.warnings() {
			notes.add("warning: "+warning, v.problem.Variant)
		}
	}
	return s.lines(notes)
}

// lines is notes.lines, without naming the variants where all are meant.
func (s sweep) lines(notes groups) []string {
	for text, names := range notes.items {
		if len(names) == len(s.variants) {
			notes.items[text] = []string{"Every variant"}
		}
	}
	return notes.lines()
}
