package figures

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// Claim plots those of the points that belong to a claim.
func Claim(c tables.Claim, all []tables.ClaimPoint) []chart.Figure {
	points := lists.Filter(all, func(r tables.ClaimPoint) bool { return r.Variant == c.Variant && r.Claim == c.Claim })
	x := func(r tables.ClaimPoint) float64 { return r.X }
	series := lists.Map(lists.GroupBy(lists.SortedBy(points, x), func(r tables.ClaimPoint) string { return r.Series }),
		newClaimSeries)
	slices.SortFunc(series, compareClaimSeries)

	binary := words.AllBinary(lists.Map(points, x)...)
	p := newPanel("", chart.Axis{Label: notation.Text(c.XLabel), Log: c.XLog, Binary: binary})
	p.Y = chart.Axis{Label: notation.Text(c.YLabel), Log: c.YLog}
	f := chart.Figure{Name: c.Claim, Caption: "Points are measurements, with 95% intervals where they are random."}
	theories := 0
	for i, style := range claimStyles(series) {
		switch s := series[i]; {
		case hasValues(s.values):
			p.addMarkedLine(style, chart.Thin, s.values)
			if hasValues(s.bounds) {
				style.Label, style.Part = "", style.Label+", theory"
				p.line(style, chart.Dashed, s.bounds)
				f.Key = []chart.Series{greyLine("exact value, bound or prediction", chart.Dashed)}
			}
		case s.process != "": // the theory of a process has its marker
			style.Small = true
			p.addMarkedLine(style, chart.Dashed, s.bounds)
		default: // and any other a pattern of its own
			p.line(style, []chart.Line{chart.Dotted, chart.DashDotted}[theories%2], s.bounds)
			theories++
		}
	}
	if f.Key != nil {
		f.Caption += " A dashed line without a name is the exact value, or what the theory gives, " +
			"for the points of its colour."
	}
	if c.XLabel == stepLabel {
		p.Y = followingLaterSteps(p.Y, p.Series)
	}
	f.Panels = []chart.Panel{p.Panel}
	return []chart.Figure{f}
}

// A claimSeries is the points of a claim that have one name.
type claimSeries struct {
	name           string
	process        string // that the name starts with, if any
	values, bounds []chart.Point
}

func newClaimSeries(rows []tables.ClaimPoint) claimSeries {
	s := claimSeries{name: rows[0].Series}
	end := strings.IndexFunc(s.name+" ", func(r rune) bool { return !unicode.IsLetter(r) })
	if word := strings.ToLower(s.name[:end]); slices.Contains(view.Processes(), word) {
		s.process = word
	}
	for _, r := range rows {
		s.values = append(s.values, interval(r.X, r.Y, r.Low, r.High))
		s.bounds = append(s.bounds, point(r.X, r.Bound))
	}
	return s
}

// compareClaimSeries puts measurements before what is theory alone, and then goes by process and by name.
func compareClaimSeries(a, b claimSeries) int {
	processes := append(view.Processes(), "")
	rank := func(s claimSeries) int {
		if hasValues(s.values) {
			return slices.Index(processes, s.process)
		}
		return len(processes) + slices.Index(processes, s.process)
	}
	return cmp.Or(rank(a)-rank(b), view.CompareSwept(a.name, b.name))
}

// claimStyles gives the first series of each process that process's style,
// and every other a colour and a marker that are free.
func claimStyles(series []claimSeries) []chart.Series {
	styles := make([]chart.Series, len(series))
	taken := map[chart.Marker]bool{}
	for _, process := range view.Processes() {
		if i := slices.IndexFunc(series, func(s claimSeries) bool { return s.process == process }); i >= 0 {
			styles[i] = processStyle(process)
			taken[styles[i].Marker] = true
		}
	}
	others, next := 0, 0
	for i, s := range series {
		if styles[i].Color == nil {
			others++ // the first colour is too near TD's
			for taken[marker(next)] && len(taken) < chart.Markers {
				next++
			}
			styles[i] = seriesStyle(others, "")
			styles[i].Marker = marker(next)
			next++
		}
		styles[i].Label = s.label()
	}
	return styles
}

// label writes "sde: var(theta1)" as "SDE: Var(θ₁)".
func (s claimSeries) label() string {
	name := s.name
	if s.process != "" {
		name = processStyle(s.process).Label + name[len(s.process):]
	}
	return strings.Join(lists.Map(strings.Split(name, ": "), notation.Text), ": ")
}
