// Package ranking answers which setting and stepsize are best, for a run with a number of steps or episodes.
// It works from the tables alone, so the run and the report give one answer.
//
// The swept keys are of three kinds (keys.go). Some change the question, and make a group. Seeds are pooled. The others
// are ways to answer the question, and make a setting. Each setting has a row for each stepsize, and the rows of a
// group are ranked by one test, least first.
//
// Begin with [Rank]. score.go pools the seeds, ties.go and pairing.go say which rows may be the best, and
// comparable.go which errors compare between settings.
package ranking

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/tables"
)

// An Entry is all that a ranking needs of one variant.
type Entry struct {
	problem    tables.Problem
	candidates []string
	scores     map[string]map[float64]score // by candidate and stepsize
}

// NewEntry is given a variant's moments, of which it reads the recursion's last, and the tests that it may be ranked
// by, the preferred one first. It keeps none of the moments.
func NewEntry(problem tables.Problem, moments []tables.Moment, candidates []string) Entry {
	e := Entry{problem: problem, candidates: candidates, scores: map[string]map[float64]score{}}
	for _, test := range candidates {
		e.scores[test] = map[float64]score{}
	}
	for i := range moments { // each curve's steps ascend, so its last one stays
		if m := &moments[i]; m.Process == "td" && e.scores[m.Test] != nil {
			e.scores[m.Test][m.Alpha] = newScore(m)
		}
	}
	return e
}

// Rank returns the table ranking. It is nil unless the variants have a number of steps or episodes,
// and has no rows for a group that has no test to be ranked by.
func Rank(entries []Entry) (table []tables.Rank) {
	entries = lists.Filter(entries, func(e Entry) bool { return cmp.Or(e.problem.Steps, e.problem.Episodes) != nil })
	if entries != nil {
		table = []tables.Rank{}
	}
	entries = lists.SortedBy(entries, func(e Entry) string { return e.problem.Variant }) // so that sums round one way
	for _, group := range lists.GroupBy(entries, func(e Entry) string { return Group(e.problem.Swept) }) {
		table = append(table, rankGroup(group)...)
	}
	return lists.SortedBy(table, func(r tables.Rank) string { return r.Group })
}

// A row is one setting at one stepsize.
type row struct {
	tables.Rank
	pooled    score
	byProblem []score // in one order for all the rows of a group
}

func rankGroup(group []Entry) []tables.Rank {
	problems := lists.Map(group, func(e Entry) tables.Problem { return e.problem })
	changes := FindChanges(problems, IsSettingKey)
	test := cmp.Or(changes.MostComparable(group[0].candidates)...)
	if test == "" {
		return nil
	}
	rows := newRows(group, test)
	slices.SortStableFunc(rows, func(a, b *row) int { return a.pooled.compare(b.pooled) })
	markTies(rows)
	markBestStepsizes(rows)
	table := make([]tables.Rank, len(rows))
	for i, r := range rows {
		table[i] = r.Rank
		table[i].Rank = int64(i + 1)
		table[i].Note = cmp.Or(r.Note, changes.Caveat(test))
	}
	return table
}

// newRows returns a row for each setting, at each stepsize that it has on any problem.
func newRows(group []Entry, test string) (rows []*row) {
	problemOf := func(e Entry) string { return ProblemSeeds(e.problem.Swept) }
	problems := lists.Distinct(lists.Map(group, problemOf))
	for _, setting := range lists.GroupBy(group, func(e Entry) string { return Setting(e.problem.Swept) }) {
		scores := map[float64]map[string][]score{} // by stepsize and problem, one for each seed of the paths
		var stepsizes []float64
		for _, e := range setting {
			problem := problemOf(e)
			for alpha, s := range e.scores[test] {
				if scores[alpha] == nil {
					scores[alpha], stepsizes = map[string][]score{}, append(stepsizes, alpha)
				}
				scores[alpha][problem] = append(scores[alpha][problem], s)
			}
		}
		swept := setting[0].problem.Swept
		for _, alpha := range lists.Ascending(stepsizes) {
			r := &row{Rank: tables.Rank{Group: Group(swept), Setting: Setting(swept), Alpha: alpha, Test: test}}
			r.byProblem = lists.Map(problems, func(problem string) score { return poolPaths(scores[alpha][problem]) })
			r.pool()
			rows = append(rows, r)
		}
	}
	return rows
}

// pool fills in the row's value over all the problems.
func (r *row) pool() {
	r.pooled = poolProblems(r.byProblem)
	r.Problems, r.Note = int64(len(r.byProblem)), r.pooled.note
	if r.pooled.hasValue() {
		r.Mean = new(r.pooled.value)
	}
	if r.pooled.hasErrorBar() {
		r.Low, r.High = new(r.pooled.low), new(r.pooled.high)
		if IsError(r.Test) {
			*r.Low = max(*r.Low, min(*r.Mean, 0))
		}
	}
}

// markBestStepsizes is given the rows in the order of their ranks.
func markBestStepsizes(rows []*row) {
	for _, setting := range lists.GroupBy(rows, func(r *row) string { return r.Setting }) {
		if best := setting[0]; best.pooled.hasValue() {
			stepsizes := lists.Map(setting, func(r *row) float64 { return r.Alpha })
			best.Best = true
			best.AtEdge = best.Alpha == slices.Min(stepsizes) || best.Alpha == slices.Max(stepsizes)
		}
	}
}
