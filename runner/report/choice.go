package report

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// A Choice is the part of some results to report. An empty list stands for all, and an item may hold
// several names with commas between them.
type Choice struct {
	Tests  []string
	Models []string // the recursion is always shown, and "td" or "none" shows it alone
	// Settings names variants by some or all of their swept values: "algorithm=tdc,algorithm.lambda=0.5", or "tdc".
	Settings []string
}

// IsAll reports whether nothing is left out.
func (c Choice) IsAll() bool { return len(c.Tests)+len(c.Models)+len(c.Settings) == 0 }

// alerts tells the reader of a report that it is not the whole.
func (c Choice) alerts() []string {
	if c.IsAll() {
		return nil
	}
	chosen := strings.Join(slices.Concat(c.Tests, c.Models, c.Settings), "; ")
	return []string{"This is only a part of the results (" + chosen + "). Ranks and verdicts are of that part."}
}

// Of returns the chosen rows of a source, ranked among themselves by the run's own test, chosen or not.
// It refuses a name that the source lacks.
func (c Choice) Of(source tables.Source) (tables.Source, error) {
	if c.IsAll() {
		return source, nil
	}
	brief, err := ReadBrief(source)
	if err != nil {
		return nil, err
	}
	s := view.NewSweep(brief)
	part := &chosenSource{Source: source}
	if part.tests, err = chooseNames("test", c.Tests, view.TestsOf(s.Variants)); err != nil {
		return nil, err
	}
	if part.processes, err = chooseProcesses(c.Models, s); err != nil {
		return nil, err
	}
	variants, err := chooseVariants(c.Settings, s)
	if err != nil {
		return nil, err
	}
	part.variants = names(variants)
	part.ranking = view.RankAnew(variants, func(v *view.Variant) []string { return []string{v.Ranks.Test()} })
	return part, nil
}

// splitNames parts some lists at their commas, but not within brackets.
func splitNames(given ...string) (all []string) {
	for _, list := range given {
		depth, start := 0, 0
		for i, r := range list + "," {
			switch {
			case r == '(' || r == '[':
				depth++
			case r == ')' || r == ']':
				depth--
			case r == ',' && (depth <= 0 || i == len(list)):
				all, start = append(all, strings.TrimSpace(list[start:i])), i+1
			}
		}
	}
	return all
}

func sameName(a, b string) bool {
	if x, err := strconv.ParseFloat(a, 64); err == nil {
		a = tables.SweptName(x)
	}
	return strings.ReplaceAll(a, " ", "") == strings.ReplaceAll(b, " ", "")
}

func unknown(noun, name string, valid []string) error {
	const mostListed = 60
	if len(valid) == 0 {
		return refusal.New("these results have no %ss to choose from; leave out --%[1]ss", noun)
	}
	if more := len(valid) - mostListed; more > 0 {
		valid = append(slices.Clone(valid[:mostListed]), words.Count(more, "other"))
	}
	return refusal.New("these results have no %s %q; the choices are %s", noun, name, strings.Join(valid, ", "))
}

// chooseNames returns the given names as the tables spell them, or all the valid ones if none is given.
func chooseNames(noun string, given, valid []string) (chosen []string, err error) {
	if len(given) == 0 {
		return valid, nil
	}
	for _, name := range splitNames(given...) {
		i := slices.IndexFunc(valid, func(other string) bool { return sameName(name, other) })
		if i < 0 {
			return nil, unknown(noun, name, valid)
		}
		chosen = append(chosen, valid[i])
	}
	return chosen, nil
}

func chooseProcesses(given []string, s view.Sweep) ([]string, error) {
	if len(given) == 0 {
		return view.Processes(), nil
	}
	present := lists.Filter(view.Processes(), func(name string) bool {
		return name == view.TD || s.Any(func(v *view.Variant) bool { return v.Has(name) })
	})
	chosen, err := chooseNames("model", given, append(present, "none"))
	return append(chosen, view.TD), err
}

// sweptParts returns a variant's values, each as key=value.
func sweptParts(v *view.Variant, keys []string) []string {
	keys = lists.Filter(keys, func(key string) bool { return v.Swept[key] != nil })
	return lists.Map(keys, func(key string) string { return key + "=" + tables.SweptName(v.Swept[key]) })
}

// chooseVariants returns those that have all the values of one of the given settings.
func chooseVariants(given []string, s view.Sweep) ([]*view.Variant, error) {
	if len(given) == 0 {
		return s.Variants, nil
	}
	partsOf := func(v *view.Variant) []string { return sweptParts(v, s.Keys) }
	chosen := map[*view.Variant]bool{}
	for _, setting := range lists.FlatMap(given, splitSettings) {
		matches := s.Those(func(v *view.Variant) bool {
			return !slices.ContainsFunc(setting, func(wanted string) bool { return !hasPart(partsOf(v), wanted) })
		})
		if matches == nil {
			valid := lists.Distinct(lists.FlatMap(s.Variants, partsOf))
			return nil, unknown("setting", strings.Join(setting, ","), lists.SortedBy(valid, keyOf))
		}
		for _, v := range matches {
			chosen[v] = true
		}
	}
	return s.Those(func(v *view.Variant) bool { return chosen[v] }), nil
}

func hasPart(parts []string, wanted string) bool {
	return slices.ContainsFunc(parts, func(part string) bool {
		key, value, _ := strings.Cut(part, "=")
		return sameName(strings.TrimPrefix(wanted, key+"="), value)
	})
}

// keyOf is empty for a value that stands alone.
func keyOf(part string) string {
	if key, _, hasKey := strings.Cut(part, "="); hasKey && !strings.ContainsAny(key, "([") {
		return key
	}
	return ""
}

// splitSettings returns the parts of each setting in a list. A new one begins where a key comes again.
func splitSettings(list string) (settings [][]string) {
	for _, part := range splitNames(list) {
		last := len(settings) - 1
		if last < 0 || slices.Contains(lists.Map(settings[last], keyOf), keyOf(part)) {
			settings, last = append(settings, nil), last+1
		}
		settings[last] = append(settings[last], part)
	}
	return settings
}

// A chosenSource is a source without the rows of other tests, processes and variants.
type chosenSource struct {
	tables.Source
	tests, processes, variants []string
	ranking                    []tables.Rank
}

func (c *chosenSource) Select(selection tables.Selection) (*tables.Set, error) {
	if selection.Variants == nil && c.variants[0] != "" {
		selection.Variants = c.variants
	}
	set, err := c.Source.Select(selection)
	if err != nil {
		return nil, err
	}
	for _, table := range reflect.ValueOf(set).Elem().Fields() {
		if table.Kind() == reflect.Slice && table.Len() > 0 {
			keepRows(table, "Test", c.tests)
			keepRows(table, "Process", c.processes)
			keepRows(table, "Model", c.processes)
		}
	}
	if selection.Tables == nil || slices.Contains(selection.Tables, "ranking") {
		set.Ranking = slices.Clone(c.ranking)
	}
	return set, nil
}

// keepRows drops those rows of a table that have a column, and none of the names in it.
func keepRows(table reflect.Value, column string, names []string) {
	field, hasColumn := table.Type().Elem().FieldByName(column)
	if !hasColumn {
		return
	}
	kept := 0
	for i := range table.Len() {
		if row := table.Index(i); slices.Contains(names, row.FieldByIndex(field.Index).String()) {
			table.Index(kept).Set(row)
			kept++
		}
	}
	table.SetLen(kept)
}
