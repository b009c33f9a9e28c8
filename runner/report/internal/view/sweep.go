package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/tables"
)

const (
	// detailedVariants is the most variants of a sweep that the page gives a full account of.
	detailedVariants = 3
	// DrawnSettings is the most settings that a figure tells apart by colour, beside TD(0).
	DrawnSettings = 8
	// comparedVariants is about the most variants whose curves over the steps are drawn, in comparedGroups at most.
	comparedVariants, comparedGroups = 256, 6
)

// A Sweep is the variants of a run, in the order of their values under Keys.
type Sweep struct {
	Keys     []string
	Variants []*Variant
	Errors   []string // the error tests by which the variants are shown
	Ranking  []tables.Rank
	Groups   []Group // those of a fixed length that have ranks
	// GroupKeys make the groups. RanksAnew says that those are not as in a stored ranking, and so need the moments.
	GroupKeys []string
	RanksAnew bool

	stepsizes []float64
	changes   ranking.Changes // none if the variants have one θ*
}

// IsSweep reports whether the run swept any key, if only over one value.
func IsSweep(set *tables.Set) bool {
	isNamed := func(p tables.Problem) bool { return p.Variant != "" }
	return len(set.Problems) > 1 || slices.ContainsFunc(set.Problems, isNamed)
}

// NewSweep returns all the variants of set.
func NewSweep(set *tables.Set) Sweep {
	s := Sweep{Keys: set.SweptKeys(), Variants: Split(set)}
	s.stepsizes = lists.Ascending(lists.FlatMap(s.Variants, func(v *Variant) []float64 { return v.Alphas }))
	s.Ranking = set.Ranking
	if s.Ranking == nil { // as in the tables of format 3 and before
		s.Ranking = RankAnew(s.Variants, func(v *Variant) []string { return ranking.ErrorsAmong(v.Tests) })
	}
	s.findGroups(set.Problems)
	s.RanksAnew = s.RanksAnew || set.Ranking == nil && len(s.Variants) > 0 && s.FixedLength()
	for v, ranks := range ranksIn(s.Groups) {
		v.Ranks = ranks
	}
	// A ranking pools the seeds, so that its settings meet the same problems.
	isApart := func(key string) bool { return s.Groups == nil || !ranking.IsSeedKey(key) }
	s.changes = ranking.FindChanges(set.Problems, isApart)
	s.Errors = s.WithoutUnlikeErrors(ranking.ErrorsAmong(TestsOf(s.Variants)))
	return s
}

// TestsOf returns the tests that any of the variants has.
func TestsOf(variants []*Variant) []string {
	return lists.Distinct(lists.FlatMap(variants, func(v *Variant) []string { return v.Tests }))
}

// Stepsizes returns those that any variant has, ascending.
func (s Sweep) Stepsizes() []float64 { return s.stepsizes }

// Those returns the variants that pass keep.
func (s Sweep) Those(keep func(*Variant) bool) []*Variant { return lists.Filter(s.Variants, keep) }

// Any reports whether a variant matches.
func (s Sweep) Any(matches func(*Variant) bool) bool { return slices.ContainsFunc(s.Variants, matches) }

// FixedLength reports whether the variants have one, which they all do or none.
func (s Sweep) FixedLength() bool { return s.Variants[0].FixedLength() }

// Length writes the fixed length that all the variants have, or "" if they differ.
func (s Sweep) Length() string {
	if lengths := lists.Distinct(lists.Map(s.Variants, (*Variant).Length)); len(lengths) == 1 {
		return lengths[0]
	}
	return ""
}

// End writes "after 1,000 steps", or "at the end" if the variants' lengths differ.
func (s Sweep) End() string {
	if s.Length() == "" {
		return "at the end"
	}
	return "after " + s.Length()
}

// ComparesStepsizes reports whether any variant has more than one.
func (s Sweep) ComparesStepsizes() bool {
	return s.Any(func(v *Variant) bool { return len(v.Alphas) > 1 })
}

// RankBy returns the test by which the first group is ranked, or "" if there is none.
func (s Sweep) RankBy() string {
	if s.Groups == nil {
		return ""
	}
	return s.Groups[0].Test()
}

// Detailed returns the variants of which the page gives a full account.
func (s Sweep) Detailed() []*Variant { return lists.Spread(s.Variants, detailedVariants) }

// Values returns those of a key, in order. The first is nil if some variants' algorithm lacks it.
func (s Sweep) Values(key string) []any {
	values := lists.Distinct(lists.Map(s.Variants, func(v *Variant) any { return v.Swept[key] }))
	slices.SortFunc(values, CompareSwept)
	return values
}

// VariedKeys returns the keys that take several values, but for seeds and for the given key, which may be empty.
func (s Sweep) VariedKeys(except string) []string {
	return lists.Filter(s.Keys, func(key string) bool {
		return !ranking.IsSeedKey(key) && key != except && len(s.Values(key)) > 1
	})
}

// A Setting is the variants that are drawn as one series.
type Setting = []*Variant

// Settings groups the variants that have the same values under some keys.
func (s Sweep) Settings(keys []string) []Setting {
	return lists.GroupBy(s.Variants, func(v *Variant) string { return strings.Join(v.SweptTexts(keys), "\n") })
}

// Seeds returns how many variants differ in nothing but their seeds.
func (s Sweep) Seeds() int { return len(s.Settings(s.VariedKeys(""))[0]) }

// Drawn returns as many of the settings as a figure tells apart, in their order. If they are ranked, those are the
// best, and then the paper's TD(0) too, from which a reader measures them. Otherwise they are evenly spaced.
func (s Sweep) Drawn(settings []Setting) []Setting {
	if s.Groups == nil || len(settings) <= DrawnSettings {
		return lists.Spread(settings, DrawnSettings)
	}
	bestRank := func(setting Setting) int64 {
		return slices.Min(lists.Map(setting, func(v *Variant) int64 {
			return cmp.Or(cmp.Or(v.Ranks...).Rank, math.MaxInt64)
		}))
	}
	ranked := lists.SortedBy(settings, bestRank)
	best := slices.Clone(ranked[:DrawnSettings])
	if i := slices.IndexFunc(ranked, isPlainTD); i >= DrawnSettings {
		best = append(best, ranked[i])
	}
	return lists.Filter(settings, func(setting Setting) bool {
		return slices.ContainsFunc(best, func(other Setting) bool { return other[0] == setting[0] })
	})
}

func isPlainTD(setting Setting) bool {
	return strings.TrimPrefix(setting[0].RecursionName(), "off-policy ") == "TD(0)"
}

// ComparedKeys are those whose values get a curve each, in a panel for one group.
func (s Sweep) ComparedKeys() []string {
	return lists.Filter(s.VariedKeys(""), func(key string) bool { return !slices.Contains(s.GroupKeys, key) })
}

// ComparedGroups returns the variants of the groups that get a panel.
func (s Sweep) ComparedGroups() [][]*Variant {
	return lists.Spread(lists.GroupBy(s.Variants, s.GroupName), comparedGroups)
}

// Compared returns the variants whose curves over the steps are drawn: some seeds of some settings in some groups.
func (s Sweep) Compared() (all []*Variant) {
	if !s.FixedLength() {
		return nil
	}
	settings, groups := s.Drawn(s.Settings(s.ComparedKeys())), s.ComparedGroups()
	seeds := max(2, comparedVariants/len(settings)/len(groups))
	for _, setting := range settings {
		for _, group := range groups {
			all = append(all, lists.Spread(onePerProblem(s.InGroupOf(group[0], setting)), seeds)...)
		}
	}
	return all
}

// onePerProblem returns the seeds of a setting that are independent trials: one for each problem, if there are several.
func onePerProblem(seeds []*Variant) []*Variant {
	byProblem := lists.GroupBy(seeds, func(v *Variant) string { return ranking.ProblemSeeds(v.Swept) })
	if len(byProblem) == 1 {
		return seeds
	}
	return lists.Map(byProblem, func(alike []*Variant) *Variant { return alike[0] })
}

// InGroupOf returns those of some variants that are in one group with another.
func (s Sweep) InGroupOf(member *Variant, variants []*Variant) []*Variant {
	name := s.GroupName(member)
	return lists.Filter(variants, func(v *Variant) bool { return s.GroupName(v) == name })
}
