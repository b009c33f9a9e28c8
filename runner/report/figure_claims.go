package report

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/tables"
)

func claimFigure(c tables.Claim, all []tables.ClaimPoint) figure {
	points := where(all, func(p *tables.ClaimPoint) bool { return p.Variant == c.Variant && p.Claim == c.Claim })
	// Measurements come before the series that are theory alone.
	isMeasured := map[string]int{}
	for _, r := range where(points, func(r *tables.ClaimPoint) bool { return r.Y != nil }) {
		isMeasured[r.Series] = 1
	}
	slices.SortStableFunc(points, func(a, b tables.ClaimPoint) int {
		return cmp.Or(isMeasured[b.Series]-isMeasured[a.Series], processRank(a.Series)-processRank(b.Series),
			compareSwept(a.Series, b.Series), cmp.Compare(a.X, b.X))
	})
	binary := allBinary(collect(points, func(p tables.ClaimPoint) float64 { return p.X }))
	p := newPanel("", chart.Axis{Label: notation.Text(c.XLabel), Log: c.XLog, Binary: binary})
	p.Y = chart.Axis{Label: notation.Text(c.YLabel), Log: c.YLog}
	f := figure{name: c.Claim, caption: "Points are measurements, with 95% intervals where they are random."}
	names := slices.Compact(collect(points, func(p tables.ClaimPoint) string { return p.Series }))
	for i, style := range claimStyles(names) {
		rows := where(points, func(r *tables.ClaimPoint) bool { return r.Series == names[i] })
		values := collect(rows, func(r tables.ClaimPoint) chart.Point { return interval(r.X, r.Y, r.Low, r.High) })
		bounds := collect(rows, func(r tables.ClaimPoint) chart.Point { return point(r.X, r.Bound) })
		if !hasValues(values) {
			p.addTheory(style, processRank(names[i]) < len(processes), bounds)
			continue
		}
		p.line(style, chart.Thin, values)
		p.markers(style, values)
		if hasValues(bounds) {
			style.Label = ""
			p.line(style, chart.Dashed, bounds)
			f.Key = []chart.Series{theoryStyle("exact value, bound or prediction")}
		}
	}
	if f.Key != nil {
		f.caption += " A dashed line without a name is the exact value, or what the theory gives, for the " +
			"points of its colour."
	}
	if c.XLabel == stepLabel {
		p.Y = followingLaterSteps(p.Y, p.Series)
	}
	f.Panels = []chart.Panel{p.Panel}
	return f
}

// addTheory draws a series that is theory alone. A process has its marker, and any other a pattern of its own.
func (p *panel) addTheory(style chart.Series, isProcess bool, points []chart.Point) {
	if isProcess {
		p.line(style, chart.Dashed, points)
		style.Small = true
		p.markers(style, points)
		return
	}
	unmarked := where(p.Series, func(s *chart.Series) bool { return s.Line > chart.Dashed })
	p.line(style, []chart.Line{chart.Dotted, chart.DashDotted}[len(unmarked)%2], points)
}

// processRank is the place in processes of the one that a series' name starts with, and len(processes) if there is none.
func processRank(name string) int {
	end := strings.IndexFunc(name+" ", func(r rune) bool { return !unicode.IsLetter(r) })
	if i := slices.Index(processes, strings.ToLower(name[:end])); i >= 0 {
		return i
	}
	return len(processes)
}

// claimStyles gives the first series of each process that process's style, and every other a colour and a marker that are free.
func claimStyles(names []string) []chart.Series {
	ranks := collect(names, processRank)
	var freeMarkers []int
	for i := range chart.Markers {
		if i >= len(processes) || !slices.Contains(ranks, i) {
			freeMarkers = append(freeMarkers, i)
		}
	}
	styles := make([]chart.Series, len(names))
	others := 0
	for i, name := range names {
		if rank := ranks[i]; rank < len(processes) && slices.Index(ranks, rank) == i {
			styles[i] = processStyle(processes[rank])
		} else {
			styles[i] = seriesStyle(others+1, "") // the first colour is too near TD's
			styles[i].Marker = marker(freeMarkers[others%len(freeMarkers)])
			others++
		}
		styles[i].Label = seriesLabel(name)
	}
	return styles
}

// seriesLabel writes "sde: var(theta1)" as "SDE: Var(θ₁)".
func seriesLabel(name string) string {
	if rank := processRank(name); rank < len(processes) {
		name = processStyle(processes[rank]).Label + name[len(processes[rank]):]
	}
	return strings.Join(collect(strings.Split(name, ": "), notation.Text), ": ")
}
