package runner

import (
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/tables"
)

// A contest gathers what the ranking needs of each variant, as the rest of its rows pass on to the folder.
type contest struct{ entries []ranking.Entry }

func (c *contest) enter(v *experiment.Variant, rows *tables.Set) {
	candidates := lists.Filter(v.TestNames(), ranking.IsError)
	if v.RankBy != nil {
		candidates = []string{v.RankBy.Name}
	}
	for _, problem := range rows.Problems {
		c.entries = append(c.entries, ranking.NewEntry(problem, rows.Moments, candidates))
	}
}

// ranking returns the table of that name.
func (c *contest) ranking() []tables.Rank { return ranking.Rank(c.entries) }
