package sections

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/gist"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// A caution is a note that warns about a value, as opposed to one that only explains a null.
type caution struct {
	text, process string
	alpha         float64
}

// wording is the same for cautions that differ only in their numbers.
func (c caution) wording() string {
	if strings.Contains(c.text, " "+c.process) {
		return c.process + gist.Of(c.text)
	}
	return gist.Of(c.text)
}

// findCautions returns those of the last moments, the recursion's first, and of the SDE's weak errors.
func findCautions(v *view.Variant) (all []caution) {
	for _, process := range view.Processes() {
		for _, m := range lists.Filter(v.LastMoments(process), view.IsCaution) {
			all = append(all, caution{m.Note, process, m.Alpha})
		}
	}
	for _, test := range v.Tests {
		for _, r := range v.NonzeroWeakErrors(view.SDE, test) {
			lacksNothing := r.Stderr != nil && r.Predicted != nil && r.Exact != nil
			if lacksNothing && r.Note != "" {
				all = append(all, caution{r.Note, view.SDE, r.Alpha})
			}
		}
	}
	return all
}

// cautions gives each wording once, with the numbers of its first caution, and says where it applies.
func cautions(v *view.Variant) []string {
	lines := lists.Map(lists.GroupBy(findCautions(v), caution.wording), func(alike []caution) string {
		text := alike[0].text
		if slices.ContainsFunc(alike, func(c caution) bool { return c.text != text }) {
			text += " (the numbers vary from row to row)"
		}
		byProcess := lists.GroupBy(alike, func(c caution) string { return c.process })
		return words.Line(text, lists.Map(byProcess, func(own []caution) string {
			alphas := lists.Ascending(lists.Map(own, func(c caution) float64 { return c.alpha }))
			if len(alphas) == len(v.Alphas) && len(alphas) > 1 {
				return own[0].process
			}
			return own[0].process + " at α = " + largestFirst(v, alphas)
		}))
	})
	const most = 4
	if more := len(lines) - most; more > 1 {
		rest := words.Count(more, "more note") + " of this kind are in moments.parquet and weak_error.parquet."
		return append(lines[:most], rest)
	}
	return lines
}

// largestFirst writes ascending stepsizes as "2^-3 and 2^-4".
func largestFirst(v *view.Variant, alphas []float64) string {
	texts := lists.Map(alphas, v.Stepsize)
	slices.Reverse(texts)
	return words.List(texts)
}

func divergence(v *view.Variant) []string {
	var diverged words.Notes
	for _, process := range view.Processes() {
		diverged.Add(largestFirst(v, v.Diverged(process)), process)
	}
	return diverged.Write(func(alphas string, processes []string) string {
		return "Paths of " + words.List(processes) + " diverged at α = " + alphas + ", so no mean is given there."
	})
}

// stopping says what share of TD's paths the radius stopped.
func stopping(v *view.Variant) []string {
	var percentages []float64
	for _, m := range v.LastMoments(view.TD) {
		if m.Stopped != nil && m.Paths > 0 {
			percentages = append(percentages, 100*float64(*m.Stopped)/float64(m.Paths))
		}
	}
	if v.Radius == nil || len(percentages) == 0 {
		return nil
	}
	least, most := slices.Min(percentages), slices.Max(percentages)
	text := fmt.Sprintf("%.3g%% of the paths of td", most)
	if least < most {
		text = fmt.Sprintf("%.3g%% to %s, depending on the stepsize", least, text)
	}
	return []string{"The radius of " + words.Short(*v.Radius) + " stopped " + text + "."}
}
