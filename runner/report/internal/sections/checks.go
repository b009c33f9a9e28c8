package sections

import (
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

func checkSection(v *view.Variant) document.Section {
	return document.Section{
		Title: "Checks",
		Intro: "Simulation and exact calculation are independent, so each checks the other. This is the self-check. " +
			"Its limit allows for the number of values compared.",
		Notes: slices.Concat([]string{selfCheck(v)}, cautions(v), divergence(v), stopping(v)),
	}
}

func checkFailed(v *view.Variant) bool { return verdict.SelfCheckFailed(v.Problem) }

// checkPassed reports whether the self-check passed on values of the recursion itself.
func checkPassed(v *view.Variant) bool {
	return v.CheckCount > 0 && lists.ValueOr(v.CheckTD, 0) > 0 && !checkFailed(v)
}

// wasSimulated reports whether TD has any paths.
func wasSimulated(v *view.Variant) bool {
	return slices.ContainsFunc(v.LastMoments(view.TD), func(m *tables.Moment) bool { return m.Paths > 0 }) ||
		slices.ContainsFunc(v.WeakErrors, func(r tables.WeakError) bool { return r.Error != nil }) ||
		slices.ContainsFunc(v.Distributions, func(r tables.Distribution) bool { return r.Paths > 0 })
}

func selfCheck(v *view.Variant) string {
	switch {
	case v.CheckCount == 0 && !wasSimulated(v) && len(v.Tests) > 0:
		return "No self-check, since td was not simulated."
	case v.CheckCount == 0:
		return "No self-check, since no simulated value has both an error bar and an exact value to be compared with."
	}
	worst := "The worst is off beyond measure"
	if v.CheckWorst != nil {
		worst = "The worst is " + words.Digits(*v.CheckWorst, 3) + " standard errors off"
	}
	if v.CheckLimit != nil {
		worst += ", and the limit is " + words.Digits(*v.CheckLimit, 3)
	}
	worst += ". A standard error here allows for rounding and rare events."
	switch {
	case checkFailed(v):
		return "Simulation and exact calculation DISAGREE at " + v.CheckWhere + ". The self-check compared " +
			compared(v) + ". " + worst
	case checkPassed(v):
		return "Simulation and exact calculation agree on " + compared(v) + ". " + worst + leftOut(v)
	case v.CheckTD == nil:
		return "The self-check compared " + compared(v) + ", and these tables do not say whose. " + worst
	}
	return "The self-check says nothing of td. It compared " + compared(v) + ". " + worst + leftOut(v)
}

// leftOut says how many values the variants' self-checks could not use, if any.
func leftOut(variants ...*view.Variant) string {
	var n int64
	for _, v := range variants {
		n += lists.ValueOr(v.CheckLeftOut, 0)
	}
	if n == 0 {
		return ""
	}
	return " The check left out " + words.Count(n, "value") + " that had no error bar."
}

// compared writes how many values the variants' self-checks compared, and whose they were.
func compared(variants ...*view.Variant) string {
	var all, ofTD, ofSDE int64
	for _, v := range variants {
		all += v.CheckCount
		ofTD += lists.ValueOr(v.CheckTD, 0)
		ofSDE += lists.ValueOr(v.CheckSDE, 0)
	}
	howMany := func(n int64) string {
		if n == 0 {
			return "none"
		}
		return humanize.Comma(n)
	}
	text := words.Count(all, "value")
	switch {
	case variants[0].CheckTD == nil:
		return text
	case anyHas(variants, view.SDE):
		return text + " (" + howMany(ofTD) + " of td, " + howMany(ofSDE) + " of sde)"
	}
	return text + " (" + howMany(ofTD) + " of td)"
}
