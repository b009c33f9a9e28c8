package view

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/tables"
)

// A Ranking is rows of the table ranking, of one group, in the order of their ranks.
type Ranking []tables.Rank

// Test is the one by which they are ranked, or "" if there are none.
func (r Ranking) Test() string { return cmp.Or(r...).Test }

// Best returns the first row, or nil if that has neither an exact value nor an error bar.
func (r Ranking) Best() *tables.Rank {
	if len(r) == 0 || r[0].Low == nil {
		return nil
	}
	return &r[0]
}

// ByStepsize returns the rows by ascending stepsize.
func (r Ranking) ByStepsize() []tables.Rank {
	return lists.SortedBy(r, func(row tables.Rank) float64 { return row.Alpha })
}

// IsExact reports whether a row's value is known exactly: its interval is then one point.
func IsExact(row tables.Rank) bool { return row.Low != nil && *row.Low == *row.High }

// A Group is the settings that answer one question, and so are ranked against one another.
type Group struct {
	Name string // empty unless the problem or the length is swept
	Ranking
	Settings []RankedSetting // the best first
}

// A RankedSetting is the variants of a group that differ only in their seeds, with a row for each stepsize.
type RankedSetting struct {
	Ranking
	Variants []*Variant
}

// RankAnew works out the table ranking from the variants' last moments, by the first of their candidates
// that compares most widely.
func RankAnew(variants []*Variant, candidates func(*Variant) []string) []tables.Rank {
	return ranking.Rank(lists.Map(variants, func(v *Variant) ranking.Entry {
		return ranking.NewEntry(v.Problem, v.lastOfTD(), candidates(v))
	}))
}

func (v *Variant) lastOfTD() []tables.Moment {
	return lists.Map(v.LastMoments(TD), func(m *tables.Moment) tables.Moment { return *m })
}

// findGroups goes by the table, but ranks each set of features apart if the test does not compare across them.
func (s *Sweep) findGroups(problems []tables.Problem) {
	s.GroupKeys = lists.Filter(s.Keys, ranking.IsGroupKey)
	s.Groups = s.groupsOf(s.Ranking, s.Variants)
	for _, change := range ranking.FindChanges(problems, ranking.IsSettingKey).Obstacles(s.RankBy()) {
		if change.Own() == "features" && s.hasTest(s.RankBy()) {
			s.GroupKeys, s.RanksAnew = append(s.GroupKeys, change.Key), true
		}
	}
	if s.RanksAnew {
		s.Groups = s.groupsBy(s.RankBy())
	}
}

// GroupName names that of a variant.
func (s Sweep) GroupName(v *Variant) string {
	return ranking.Name(v.Swept, func(key string) bool { return slices.Contains(s.GroupKeys, key) })
}

// VariedGroupKeys are those that tell the groups apart.
func (s Sweep) VariedGroupKeys() []string {
	return lists.Filter(s.GroupKeys, func(key string) bool { return len(s.Values(key)) > 1 })
}

// SettingKeys are those whose values are ranked against one another.
func (s Sweep) SettingKeys() []string {
	return lists.Filter(s.Keys, func(key string) bool {
		return ranking.IsSettingKey(key) && !slices.Contains(s.GroupKeys, key)
	})
}

// groupsBy ranks each group anew, by a test.
func (s Sweep) groupsBy(test string) []Group {
	return lists.FlatMap(lists.GroupBy(s.Variants, s.GroupName), func(members []*Variant) []Group {
		return s.groupsOf(RankAnew(members, func(*Variant) []string { return []string{test} }), members)
	})
}

// groupsOf returns those that have ranks in a table, in the order of their variants.
func (s Sweep) groupsOf(table []tables.Rank, variants []*Variant) (groups []Group) {
	rowsOf := map[string]Ranking{}
	for _, row := range table {
		rowsOf[row.Group] = append(rowsOf[row.Group], row)
	}
	settingKeys := s.SettingKeys()
	isSettingKey := func(key string) bool { return slices.Contains(settingKeys, key) }
	for _, members := range lists.GroupBy(variants, s.GroupName) {
		g := Group{Name: s.GroupName(members[0]), Ranking: slices.Clone(rowsOf[ranking.Group(members[0].Swept)])}
		variantsOf := map[string][]*Variant{}
		for _, v := range members {
			setting := ranking.Setting(v.Swept)
			variantsOf[setting] = append(variantsOf[setting], v)
		}
		for _, rows := range lists.GroupBy(g.Ranking, func(row tables.Rank) string { return row.Setting }) {
			if own := variantsOf[rows[0].Setting]; own != nil {
				g.Settings = append(g.Settings, RankedSetting{rows, own})
			}
		}
		for i, row := range g.Ranking { // the group's name has the rest
			if own := variantsOf[row.Setting]; own != nil {
				g.Ranking[i].Setting = ranking.Name(own[0].Swept, isSettingKey)
			}
		}
		if g.Settings != nil {
			groups = append(groups, g)
		}
	}
	return groups
}

// RanksBy returns the rows of each variant's setting, in a ranking by a test.
func (s Sweep) RanksBy(test string) map[*Variant]Ranking {
	if test == s.RankBy() {
		return ranksIn(s.Groups)
	}
	return ranksIn(s.groupsBy(test))
}

func ranksIn(groups []Group) map[*Variant]Ranking {
	ranks := map[*Variant]Ranking{}
	for _, g := range groups {
		for _, setting := range g.Settings {
			for _, v := range setting.Variants {
				ranks[v] = setting.Ranking
			}
		}
	}
	return ranks
}

// hasTest is false of RankBy in a choice that leaves it out. A sweep that has no moments yet may have any test.
func (s Sweep) hasTest(test string) bool {
	tests := TestsOf(s.Variants)
	return len(tests) == 0 || slices.Contains(tests, test)
}

// RankedTests returns RankBy if it is shown, and then the other errors by which the variants are.
func (s Sweep) RankedTests() []string {
	if s.Groups == nil {
		return nil
	}
	return lists.Filter(lists.Distinct(slices.Concat([]string{s.RankBy()}, s.Errors)), s.hasTest)
}

// AllRanks ranks the variant's own stepsizes by a test. It is empty without a fixed length.
func (v *Variant) AllRanks(test string) Ranking {
	alone := v.Problem
	alone.Swept = nil
	return ranking.Rank([]ranking.Entry{ranking.NewEntry(alone, v.lastOfTD(), []string{test})})
}

// Ranking is AllRanks, but empty if no row has a value.
func (v *Variant) Ranking(test string) Ranking {
	if rows := v.AllRanks(test); cmp.Or(rows...).Mean != nil {
		return rows
	}
	return nil
}

// Rankings returns that by the test of its Ranks, and then those by the other errors, leaving out the empty ones.
func (v *Variant) Rankings() []Ranking {
	tests := lists.Distinct(slices.Insert(ranking.ErrorsAmong(v.Tests), 0, v.Ranks.Test()))
	return lists.Filter(lists.Map(tests, v.Ranking), func(r Ranking) bool { return len(r) > 0 })
}

// DecidedRankings returns those that have a best stepsize.
func (v *Variant) DecidedRankings() []Ranking {
	return lists.Filter(v.Rankings(), func(r Ranking) bool { return r.Best() != nil })
}

// Value prefers the exact value, which sees the rare large paths that a simulation misses.
func Value(m *tables.Moment) *float64 { return cmp.Or(m.Exact, m.Mean) }
