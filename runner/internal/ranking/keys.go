package ranking

import (
	"maps"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// isUnder reports whether a dotted key is parent, or one of its parts.
func isUnder(key, parent string) bool { return key == parent || strings.HasPrefix(key, parent+".") }

// IsSeedKey reports whether a key only draws other paths, or another problem or features of the same kind.
func IsSeedKey(key string) bool { return key == "seed" || strings.HasSuffix(key, ".seed") }

// IsGroupKey reports whether a key changes the question, so that nothing is ranked across its values.
func IsGroupKey(key string) bool {
	changesProblem := isUnder(key, "problem") && !isUnder(key, "problem.features") && !IsSeedKey(key)
	return changesProblem || key == "steps" || key == "episodes" || key == "rank_by"
}

// IsSettingKey reports whether a key's values are ways to answer one question.
func IsSettingKey(key string) bool { return !IsGroupKey(key) && !IsSeedKey(key) }

// Group names the group of a variant that has these swept values.
func Group(swept map[string]any) string { return Name(swept, IsGroupKey) }

// Setting names its setting.
func Setting(swept map[string]any) string { return Name(swept, IsSettingKey) }

// ProblemSeeds names its problem, among those that are pooled.
func ProblemSeeds(swept map[string]any) string {
	return Name(swept, func(key string) bool { return IsSeedKey(key) && key != "seed" })
}

// Name writes the values of some keys as a variant's name has them.
func Name(swept map[string]any, chosen func(key string) bool) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(swept)) {
		if chosen(key) {
			parts = append(parts, key+"="+tables.SweptName(swept[key]))
		}
	}
	return strings.Join(parts, ",")
}
