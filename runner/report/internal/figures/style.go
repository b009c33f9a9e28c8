package figures

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

func rgb(hex uint32) color.Color {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

var (
	black = rgb(0x000000)
	grey  = rgb(0x888888)
	// seriesColors are for series that are no process, from Tol's muted palette.
	seriesColors = [view.DrawnSettings + 1]color.Color{
		rgb(0x332288), rgb(0xcc6677), rgb(0x44aa99), rgb(0x999933),
		rgb(0x882255), rgb(0x66b5dd), rgb(0x117733), rgb(0xaa4499), rgb(0xddaa33),
	}
	// processColors go to the processes in order: Okabe and Ito's palette for colour-blind readers, and then Tol's.
	processColors = append([]color.Color{
		black, rgb(0x0072b2), rgb(0xe69f00), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0x56b4e9),
	}, seriesColors[:]...)
)

func marker(i int) chart.Marker { return chart.Circle + chart.Marker(i%chart.Markers) }

// seriesStyle is the colour and the marker of the i-th series of a panel.
func seriesStyle(i int, label string) chart.Series {
	return chart.Series{Label: label, Color: seriesColors[i%len(seriesColors)], Marker: marker(i)}
}

// processStyle is the same for a process in every figure. It goes by its place among those registered.
func processStyle(process string) chart.Series {
	i := slices.Index(view.Processes(), process)
	style := seriesStyle(i, view.Process(process).Model().DisplayName)
	style.Color = processColors[i%len(processColors)]
	return style
}

// styleOf is that of a process as the tests see it. A saved figure has no caption, so its label names an average.
func styleOf(v *view.Variant, process string) chart.Series {
	style := lastIterateStyle(v, process)
	if process == view.TD && v.Averaged() {
		style.Label += " (" + v.Iterate + ")"
	}
	return style
}

// lastIterateStyle is processStyle, with the recursion under its algorithm's name.
func lastIterateStyle(v *view.Variant, process string) chart.Series {
	style := processStyle(process)
	if name := v.AlgorithmName(); process == view.TD && name != "TD(0)" {
		style.Label = strings.TrimPrefix(name, "the linear ")
	}
	return style
}

// greyLine is the style of what the theory gives without a run.
func greyLine(label string, line chart.Line) chart.Series {
	return chart.Series{Label: label, Color: grey, Line: line}
}

// guide is a greyLine through y(x) at the given places, which does not widen the axes.
func guide(label string, line chart.Line, xs []float64, y func(x float64) float64) chart.Series {
	s := greyLine(label, line)
	s.Guide = true
	s.Points = lists.Map(xs, func(x float64) chart.Point { return chart.Point{X: x, Y: y(x)} })
	return s
}

// randomProcesses are those that have a law, and a floor above 0.
func randomProcesses() []string { return lists.Filter(view.Processes(), view.IsRandom) }

// tdAndSDE are the processes of the figures over time, which more would crowd.
var tdAndSDE = []string{view.TD, view.SDE}

// stepsizeLabel writes "α = 2⁻³".
func stepsizeLabel(alpha float64, grid []float64) string {
	return "α = " + stepsizeSymbol(alpha, grid)
}

func stepsizeSymbol(alpha float64, grid []float64) string {
	if words.ReadsAsPower(alpha, grid) {
		return chart.Power(2, math.Ilogb(alpha))
	}
	return notation.Text(words.Short(alpha))
}
