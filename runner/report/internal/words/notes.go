package words

import "github.com/tdsde/tdsde/runner/internal/lists"

// Notes collects texts about subjects, so that a text is given once for all the subjects that it applies to.
type Notes []note

type note struct{ text, subject string }

// Add ignores an empty text.
func (n *Notes) Add(text, subject string) {
	if text != "" {
		*n = append(*n, note{text, subject})
	}
}

// Write returns a line for each text, in the order in which they were first added.
func (n Notes) Write(line func(text string, subjects []string) string) []string {
	byText := lists.GroupBy(lists.Distinct(n), func(n note) string { return n.text })
	return lists.Map(byText, func(alike []note) string {
		return line(alike[0].text, lists.Map(alike, func(n note) string { return n.subject }))
	})
}

// Line writes "a and b: Text. More text.".
func Line(text string, subjects []string) string { return List(subjects) + ": " + Sentences(text) }
