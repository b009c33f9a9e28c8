package report

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/runner/tables"
)

func (v *variant) checkSection() section {
	return section{
		title: "Checks",
		intro: "Simulation and exact calculation are independent, so each checks the other. " +
			"The limit allows for the number of values compared.",
		notes: slices.Concat([]string{v.selfCheck()}, v.cautions(), v.divergence(), v.stopping()),
	}
}

func (v *variant) checked() bool { return v.problem.CheckCount > 0 && v.problem.CheckLimit != nil }

// checkFailed takes a worst deviation that is null, being infinite, for a failure.
func (v *variant) checkFailed() bool {
	p := v.problem
	return v.checked() && (p.CheckWorst == nil || *p.CheckWorst > *p.CheckLimit)
}

// checkPassed reports whether the self-check passed on values of the recursion itself.
func (v *variant) checkPassed() bool {
	return v.checked() && !v.checkFailed() && valueOr(v.problem.CheckTD, 0) > 0
}

// simulated reports whether TD has any paths.
func (v *variant) simulated() bool {
	return slices.ContainsFunc(v.lastMoments(td), func(m *tables.Moment) bool { return m.Paths > 0 }) ||
		slices.ContainsFunc(v.WeakErrors, func(r tables.WeakError) bool { return r.Error != nil }) ||
		slices.ContainsFunc(v.Distributions, func(r tables.Distribution) bool { return r.Paths > 0 })
}

func (v *variant) selfCheck() string {
	p := v.problem
	switch {
	case !v.checked() && !v.simulated() && len(v.tests) > 0:
		return "No self-check: " + td + " was not simulated."
	case !v.checked():
		return "No self-check: no simulated value has both an error bar and an exact value to be compared with."
	}
	worst := "off beyond measure"
	if p.CheckWorst != nil {
		worst = digits(*p.CheckWorst, 3) + " standard errors off, once those allow for rounding and rare events"
	}
	worst = fmt.Sprintf("the worst is %s (limit %s)", worst, digits(*p.CheckLimit, 3))
	switch {
	case v.checkFailed():
		return sentence("Simulation and exact DISAGREE: of " + compared(v) + ", " + worst + ", at " + p.CheckWhere)
	case v.checkPassed():
		return "Simulation and exact agree on " + compared(v) + ": " + worst + "." + leftOut(v)
	case p.CheckTD == nil:
		return "The self-check compared " + compared(v) + ", and these tables do not say whose: " + worst + "."
	}
	return "The self-check says nothing of " + td + ". It compared " + compared(v) + ": " + worst + "." + leftOut(v)
}

// leftOut says how many values the variants' self-checks could not use, if any.
func leftOut(variants ...*variant) string {
	var n int64
	for _, v := range variants {
		n += valueOr(v.problem.CheckLeftOut, 0)
	}
	if n == 0 {
		return ""
	}
	return " The check left out " + count(n, "value") + " without an honest error bar."
}

// compared writes how many values the variants' self-checks compared, and whose they were.
func compared(variants ...*variant) string {
	var all, ofTD, ofSDE int64
	for _, v := range variants {
		all += v.problem.CheckCount
		ofTD += valueOr(v.problem.CheckTD, 0)
		ofSDE += valueOr(v.problem.CheckSDE, 0)
	}
	whose := func(n int64, process string) string {
		if n == 0 {
			return "none of " + process
		}
		return humanize.Comma(n) + " of " + process
	}
	switch {
	case variants[0].problem.CheckTD == nil:
		return count(all, "value")
	case !slices.ContainsFunc(variants, func(v *variant) bool { return v.has(sde) }):
		return count(all, "value") + " (" + whose(ofTD, td) + ")"
	}
	return count(all, "value") + " (" + whose(ofTD, td) + ", " + whose(ofSDE, sde) + ")"
}

// mostCautions is about how many are given. The recursion's come first.
const mostCautions = 4

var numerals = regexp.MustCompile(`\d[\d.,e+-]*`)

// cautions returns the notes that warn about a value, as opposed to those that only explain a null.
// Notes that differ only in their numbers are given once, with the first's.
func (v *variant) cautions() []string {
	type caution struct{ words, process string }
	var order []caution
	alphas, texts := map[caution][]float64{}, map[string][]string{}
	add := func(note, process string, alpha float64) {
		c := caution{numerals.ReplaceAllString(note, ""), process}
		order, alphas[c] = append(order, c), append(alphas[c], alpha)
		texts[c.words] = append(texts[c.words], note)
	}
	for _, process := range processes {
		for _, m := range v.lastMoments(process) {
			if isCaution(m) {
				add(m.Note, process, m.Alpha)
			}
		}
	}
	for _, test := range v.tests {
		for _, r := range v.weakErrors(sde, test) {
			lacksNothing := r.Stderr != nil && r.Predicted != nil && r.Exact != nil
			if lacksNothing && !v.vanishes(sde, test) {
				add(r.Note, sde, r.Alpha)
			}
		}
	}
	var notes groups
	for _, c := range distinct(order) {
		text := texts[c.words][0]
		if len(distinct(texts[c.words])) > 1 {
			text += " (the numbers vary from row to row)"
		}
		notes.add(text, c.process+v.atStepsizes(alphas[c]))
	}
	lines := notes.lines()
	if more := len(lines) - mostCautions; more > 1 {
		return append(lines[:mostCautions], count(more, "more note")+" of this kind are in moments.parquet and weak_error.parquet.")
	}
	return lines
}

// isCaution reports whether a simulated mean has a note that no missing exact value accounts for.
func isCaution(m *tables.Moment) bool {
	return m.Note != "" && m.Mean != nil && (m.Stderr == nil || m.Exact != nil)
}

// atStepsizes writes " at α = 2^-3 and 2^-4", or nothing if they are all of several.
func (v *variant) atStepsizes(alphas []float64) string {
	alphas = slices.Compact(slices.Sorted(slices.Values(alphas)))
	if len(alphas) == len(v.alphas) && len(alphas) > 1 {
		return ""
	}
	slices.Reverse(alphas)
	return " at α = " + list(collect(alphas, v.stepsize))
}

// vanishes reports whether a model's weak error is exactly zero, so that what simulation gives for it is noise.
func (v *variant) vanishes(model, test string) bool {
	return v.rate(model, test, tables.Exact).Verdict == vanishing
}

func (v *variant) divergence() []string {
	var diverged groups
	for _, process := range processes {
		alphas := v.diverged(process)
		slices.Reverse(alphas)
		diverged.add(list(collect(alphas, v.stepsize)), process)
	}
	return collect(diverged.texts, func(alphas string) string {
		return fmt.Sprintf("Paths of %s diverged at α = %s, so no mean is given there.", list(diverged.items[alphas]), alphas)
	})
}

// stopping says what share of TD's paths the radius stopped.
func (v *variant) stopping() []string {
	var shares []float64
	for _, m := range v.lastMoments(td) {
		if m.Stopped != nil && m.Paths > 0 {
			shares = append(shares, 100*float64(*m.Stopped)/float64(m.Paths))
		}
	}
	if v.problem.Radius == nil || len(shares) == 0 {
		return nil
	}
	text := fmt.Sprintf("%.3g%% of the paths of %s", slices.Max(shares), td)
	if least := slices.Min(shares); least < slices.Max(shares) {
		text = fmt.Sprintf("%.3g%% to %s, depending on the stepsize", least, text)
	}
	return []string{fmt.Sprintf("The radius of %s stopped %s.", short(*v.problem.Radius), text)}
}
