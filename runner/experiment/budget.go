package experiment

import (
	"regexp"
	"strings"
	"time"
)

// DefaultBudget keeps a run under a minute of one core, since nothing runs past twice its budget.
const DefaultBudget = 30 * time.Second

// MaxBudget is about ten years.
const MaxBudget = 100_000 * time.Hour

// longUnits shortens the units as people spell them to those that Go reads.
var longUnits = strings.NewReplacer(
	" ", "", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
	"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h", "hrs", "h", "hr", "h")

func (v *Variant) readBudget(n *node) (err error) {
	if n.Is("auto") {
		return nil
	}
	v.Budget, err = time.ParseDuration(longUnits.Replace(strings.ToLower(n.Text)))
	switch {
	case !n.IsScalar() || err != nil || v.Budget < 0:
		return n.Errorf("expected a CPU time in seconds, minutes or hours, such as 30s, 10m or 8h, not %s",
			n.Describe())
	case v.Budget > MaxBudget:
		return n.Errorf("%s is over the limit of %s", n.Text, BudgetText(MaxBudget))
	}
	return nil
}

// BudgetText writes a budget as an experiment has it: 30s, 10m or 8h.
func BudgetText(budget time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(budget.String())
}

var budgetLine = regexp.MustCompile(`(?m)^budget: (.*)\n`)

// RaisesOnlyBudget reports whether a resolved experiment is an earlier one with at least its budget.
func RaisesOnlyBudget(earlier, later string) bool {
	budgetOf := func(resolved string) (budget time.Duration) {
		if line := budgetLine.FindStringSubmatch(resolved); line != nil {
			budget, _ = time.ParseDuration(line[1]) // as BudgetText wrote it
		}
		return budget
	}
	restIsSame := budgetLine.ReplaceAllString(earlier, "") == budgetLine.ReplaceAllString(later, "")
	return restIsSame && budgetOf(earlier) <= budgetOf(later)
}
