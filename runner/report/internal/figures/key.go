package figures

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
)

// newFigure makes a figure of panels, with a key to their marks.
func newFigure(name, caption string, panels ...chart.Panel) chart.Figure {
	return chart.Figure{Name: name, Caption: caption, Panels: panels, Key: keyTo(panels...)}
}

// noted adds notes to a figure. A saved figure has no caption, so it must say itself what it leaves out.
func noted(f chart.Figure, notes ...[]string) chart.Figure {
	f.Notes = slices.Concat(f.Notes, slices.Concat(notes...))
	return f
}

const simulatedKey = "simulated"

// keyTo explains those of the marks of panel.add that the panels have.
func keyTo(panels ...chart.Panel) (key []chart.Series) {
	series := lists.Filter(seriesOf(panels), func(s chart.Series) bool { return hasValues(s.Points) })
	simulated := lists.FlatMap(panels, func(p chart.Panel) []chart.Point {
		isInView := func(at chart.Point) bool { return p.Y.Ceiling <= 0 || at.Y <= p.Y.Ceiling }
		return lists.Filter(pointsOf(lists.Filter(p.Series, isSimulated)), isInView)
	})
	circle := func(label string, hollow bool) {
		sample := []chart.Point{{Hollow: hollow}}
		key = append(key, chart.Series{Label: label, Color: grey, Marker: chart.Circle, Points: sample})
	}
	if slices.ContainsFunc(simulated, chart.Point.HasBar) {
		circle(simulatedKey+" (95% bars)", false)
	} else if len(simulated) > 0 {
		circle(simulatedKey, false)
	}

	var hollow []string
	if slices.ContainsFunc(simulated, lacksErrorBar) {
		hollow = append(hollow, "no error bar")
	}
	if slices.ContainsFunc(simulated, isUnresolved) {
		hollow = append(hollow, "inconclusive")
	}
	if hollow != nil {
		circle(strings.Join(hollow, " or "), true)
	}

	exact := greyLine("exact", chart.Solid)
	if slices.ContainsFunc(series, func(s chart.Series) bool { return s.Small }) {
		exact.Marker, exact.Small = chart.Circle, true
	}
	if exact.Small || slices.ContainsFunc(series, func(s chart.Series) bool { return s.Line == chart.Solid }) {
		key = append(key, exact)
	}
	return key
}

func isSimulated(s chart.Series) bool { return s.Marker != chart.NoMarker && !s.Small }

func seriesOf(panels []chart.Panel) []chart.Series {
	return lists.FlatMap(panels, func(p chart.Panel) []chart.Series { return p.Series })
}

func pointsOf(series []chart.Series) []chart.Point {
	return lists.FlatMap(series, func(s chart.Series) []chart.Point { return s.Points })
}
