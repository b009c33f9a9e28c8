package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/tables"
)

// The most variants of a sweep that the page gives a full account of, and that it draws curves over the steps from.
const (
	detailedVariants = 3
	comparedVariants = 64
)

// sweep is the variants of a run, in the order of their values under keys.
type sweep struct {
	keys     []string
	variants []*variant
	changes  []change // none if the variants have one θ*
	errors   []string // the error tests by which they are shown
}

func newSweep(set *tables.Set, variants []*variant) sweep {
	s := sweep{keys: set.SweptKeys(), variants: variants}
	s.changes = s.findChanges()
	s.errors = s.withoutUnlikeErrors(errorsAmong(s.tests()))
	return s
}

// tests returns those that any variant has.
func (s sweep) tests() []string {
	return distinct(slices.Concat(collect(s.variants, func(v *variant) []string { return v.tests })...))
}

func (s sweep) document() document {
	var d document
	if s.fixedLength() {
		d.headline, d.tone = s.budgetHeadline()
	} else {
		d.headline, d.tone = orderHeadline(s.variants...)
	}
	if failed := s.those((*variant).checkFailed); len(failed) > 0 {
		d.alerts = []string{"The self-check failed for " + list(collect(failed, (*variant).name)) + ": simulation and exact values disagree."}
		d.tone = undecided
	}
	d.remarks = append(s.lines((*variant).departures), glossary(s.variants...))
	detailed := s.detailed()
	d.sections = []section{s.overview(), s.finalSection(), s.checkSection(), {
		title: "Variants in full", pageOnly: true,
		notes: append(
			[]string{"Below is a full account of " + outOf(len(detailed), len(s.variants), "variant") + ". The tables hold every one."},
			s.lines(func(v *variant) []string {
				return collect(v.warnings(), func(text string) string { return "warning: " + text })
			})...),
	}}
	for i, v := range detailed {
		suffix := ""
		if i > 0 {
			suffix = fmt.Sprintf("-variant-%d", slices.Index(s.variants, v)+1)
		}
		d.sections = append(d.sections, v.account(suffix)...)
	}
	return d
}

// account returns the variant's own sections for a sweep's page, with suffix on the names of their figures.
func (v *variant) account(suffix string) []section {
	d := v.document()
	sections := []section{{title: "Variant " + v.name(), pageOnly: true, major: true, notes: append(d.alerts, d.headline)}}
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

func (s sweep) fixedLength() bool { return s.variants[0].fixedLength() }

// length returns the fixed length that all the variants have, or "" if they differ.
func (s sweep) length() string {
	if lengths := distinct(collect(s.variants, (*variant).length)); len(lengths) == 1 {
		return lengths[0]
	}
	return ""
}

// end writes "after 1,000 steps", or "at the end" if the variants' lengths differ.
func (s sweep) end() string {
	if s.length() == "" {
		return "at the end"
	}
	return "after " + s.length()
}

func (s sweep) detailed() []*variant { return spread(s.variants, detailedVariants) }

// DrawnInFull names the variants of which the page gives a full account, sample paths and all.
// It needs only their names and swept values.
func DrawnInFull(problems []tables.Problem) []string {
	set := &tables.Set{Problems: problems}
	return collect(newSweep(set, split(set)).detailed(), (*variant).name)
}

// compared returns the settings whose curves are drawn together, each with the seeds that it is drawn from.
func (s sweep) compared() []setting {
	if !s.fixedLength() {
		return nil
	}
	settings := spread(s.settings(""), len(seriesColors))
	for i := range settings {
		settings[i].variants = spread(settings[i].variants, comparedVariants/len(settings))
	}
	return settings
}

func (s sweep) those(keep func(*variant) bool) []*variant {
	return where(s.variants, func(v **variant) bool { return keep(*v) })
}

// lines gives each text that a variant has once, after the variants that have it.
func (s sweep) lines(texts func(*variant) []string) []string {
	var notes groups
	for _, v := range s.variants {
		for _, text := range texts(v) {
			notes.add(text, v.name())
		}
	}
	for text, names := range notes.items {
		if len(names) == len(s.variants) {
			notes.items[text] = []string{"Every variant"}
		}
	}
	return notes.lines()
}

// values returns those of a key, in order.
func (s sweep) values(key string) []any {
	values := distinct(collect(s.variants, func(v *variant) any { return v.problem.Swept[key] }))
	slices.SortFunc(values, compareSwept)
	return values
}

func isSeed(key string) bool { return key == "seed" || strings.HasSuffix(key, ".seed") }

// variedKeys returns the keys that take several values, seeds aside.
func (s sweep) variedKeys() []string {
	return where(s.keys, func(key *string) bool { return !isSeed(*key) && len(s.values(*key)) > 1 })
}

// seeds returns how many variants differ in nothing but their seeds.
func (s sweep) seeds() int { return len(s.settings("")[0].variants) }

// A setting is the variants that are drawn as one series.
type setting struct {
	label    string
	variants []*variant
}

// settings groups the variants that differ only in their seeds and under the key along, which may be empty.
func (s sweep) settings(along string) []setting {
	keys := slices.DeleteFunc(s.variedKeys(), func(key string) bool { return key == along })
	var all []setting
	places := map[string]int{}
	for _, v := range s.variants {
		label := strings.Join(collect(keys, func(key string) string { return settingLabel(key, v.problem.Swept[key], len(keys) == 1) }), ", ")
		if _, seen := places[label]; !seen {
			places[label], all = len(all), append(all, setting{label: label})
		}
		all[places[label]].variants = append(all[places[label]].variants, v)
	}
	return all
}

// settingLabel writes "γ = 0.9". A name that is alone in its label needs no key.
func settingLabel(key string, value any, alone bool) string {
	text := sweptText(value)
	_, isNumber := value.(float64)
	switch {
	case isNumber:
		return notation.Setting(key, text)
	case alone && text != "true" && text != "false":
		return notation.Value(text)
	}
	return notation.Key(key) + ": " + notation.Value(text)
}

func sweptText(value any) string {
	if x, ok := value.(float64); ok {
		return fmt.Sprintf("%.12g", x)
	}
	text := fmt.Sprint(value)
	if inner, isMap := strings.CutPrefix(text, "("); isMap { // its brackets matter only within a variant's name
		return strings.TrimSuffix(inner, ")")
	}
	return text
}

var numbersAndWords = regexp.MustCompile(`\d+(\.\d+)?|\D+`)

// compareSwept puts numbers in order, then text. Numbers within text count by their size: order=2 comes before order=10.
func compareSwept(a, b any) int {
	x, aIsNumber := a.(float64)
	y, bIsNumber := b.(float64)
	switch {
	case a == b:
		return 0
	case aIsNumber && bIsNumber:
		return cmp.Compare(x, y)
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	parts := func(value any) []string { return numbersAndWords.FindAllString(sweptText(value), -1) }
	byParts := slices.CompareFunc(parts(a), parts(b), func(p, q string) int {
		x, _ := strconv.ParseFloat(p, 64) // 0 for a word
		y, _ := strconv.ParseFloat(q, 64)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(p, q))
	})
	return cmp.Or(byParts, cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)))
}
