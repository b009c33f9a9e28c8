package experiment

import (
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/lists"
)

// TestNames returns the tests as they were typed.
func (v *Variant) TestNames() []string {
	return lists.Map(v.Tests, func(test *observable.Test) string { return test.Name })
}

// SetTests gives the variant the tests that have these texts, and the one that it is ranked by.
func (v *Variant) SetTests(texts []string) (err error) {
	v.Tests = make([]*observable.Test, len(texts))
	for i, text := range texts {
		if v.Tests[i], err = observable.New(text, v.System); err != nil {
			return err
		}
	}
	v.joinRankBy()
	return nil
}

func (v *Variant) joinRankBy() {
	if v.RankBy != nil && !slices.Contains(v.TestNames(), v.RankBy.Name) {
		v.Tests = append(v.Tests, v.RankBy)
	}
}

func (v *Variant) readTests(n *node) error {
	items := n.Listed()
	if len(items) == 0 || len(items) > maxTests {
		return n.Errorf("there are %d tests; give from 1 to %d, or remove the key for the default",
			len(items), maxTests)
	}
	seen := map[string]bool{}
	for _, item := range items {
		if !item.IsScalar() {
			return item.Errorf("a test is text, like theta1^2, not %s; put it in quotes", item.Describe())
		}
		if seen[item.Text] {
			v.Warnings = append(v.Warnings, item.Warning("%s is given twice, and runs once", item.Describe()))
			continue
		}
		test, err := observable.New(item.Text, v.System)
		if err != nil {
			return item.Wrap(err)
		}
		v.Tests = append(v.Tests, test)
		seen[item.Text] = true
	}
	v.joinRankBy()
	return nil
}

func (v *Variant) readRankBy(n *node) (err error) {
	const examples = "such as msve or auc(rms)"
	if !n.IsScalar() {
		return n.Errorf("expected one test, %s, not %s", examples, n.Describe())
	}
	if v.RankBy, err = observable.New(n.Text, v.System); err != nil {
		return n.Wrap(fmt.Errorf("this must be a test, %s: %w", examples, err))
	}
	if v.RankBy.Kind == observable.Law {
		return n.Errorf("a law is not one number, so it gives no order; rank by a test %s", examples)
	}
	return nil
}
