package report

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
)

func rgb(hex uint32) color.Color {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

var (
	black = rgb(0x000000)
	grey  = rgb(0x777777)
	// processColors follows the order of the processes, in Okabe and Ito's palette for colour-blind readers.
	processColors = []color.Color{black, rgb(0x0072b2), rgb(0xe69f00), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0x56b4e9)}
	// seriesColors are for series that are no process, from Tol's muted palette.
	seriesColors = []color.Color{
		rgb(0x332288), rgb(0xcc6677), rgb(0x44aa99), rgb(0x999933), rgb(0x882255), rgb(0x66b5dd), rgb(0x117733), rgb(0xaa4499),
	}
)

func marker(i int) chart.Marker { return chart.Circle + chart.Marker(i%chart.Markers) }

// seriesStyle is the colour and the marker of the i-th series of a panel.
func seriesStyle(i int, label string) chart.Series {
	return chart.Series{Label: label, Color: seriesColors[i%len(seriesColors)], Marker: marker(i)}
}

// processStyle is the same for a process in every figure.
func processStyle(process string) chart.Series {
	i := slices.Index(processes, process)
	label := processNamed(process).Model().DisplayName
	return chart.Series{Label: label, Color: processColors[i%len(processColors)], Marker: marker(i)}
}

// style is that of a process as the tests see it. A saved figure has no caption, so its label names an average.
func (v *variant) style(process string) chart.Series {
	style := v.lastIterateStyle(process)
	if process == td && averaged(v.problem) {
		style.Label += " (" + v.problem.Iterate + ")"
	}
	return style
}

// lastIterateStyle is processStyle, with the recursion under its algorithm's name.
func (v *variant) lastIterateStyle(process string) chart.Series {
	style := processStyle(process)
	if name := algorithmName(v.problem); process == td && name != "TD(0)" {
		style.Label = strings.TrimPrefix(name, "the linear ")
	}
	return style
}

// theoryStyle is for what the paper predicts without a run.
func theoryStyle(label string) chart.Series {
	return chart.Series{Label: label, Color: grey, Line: chart.Dashed}
}

// keyed makes a figure of panels, with a key to those of the usual marks that they have.
func keyed(panels ...chart.Panel) chart.Figure {
	var bars, plain, exact, small bool
	var hollow []string
	for _, p := range panels {
		for _, s := range where(p.Series, func(s *chart.Series) bool { return hasValues(s.Points) }) {
			simulated := s.Marker != chart.NoMarker && !s.Small
			bars = bars || simulated && slices.ContainsFunc(s.Points, func(p chart.Point) bool { return p.Low < p.High })
			plain = plain || simulated
			for _, at := range where(s.Points, func(p *chart.Point) bool { return p.Hollow }) {
				hollow = append(hollow, hollowMeaning(at))
			}
			exact = exact || s.Line == chart.Solid || s.Small
			small = small || s.Small
		}
	}
	f := chart.Figure{Panels: panels}
	if bars {
		f.Key = append(f.Key, chart.Series{Label: "simulated (95% bars)", Color: grey, Marker: chart.Circle})
	} else if plain {
		f.Key = append(f.Key, chart.Series{Label: "simulated", Color: grey, Marker: chart.Circle})
	}
	if len(hollow) > 0 {
		label := strings.Join(slices.Compact(slices.Sorted(slices.Values(hollow))), " or ")
		sample := []chart.Point{{Hollow: true}}
		f.Key = append(f.Key, chart.Series{Label: label, Color: grey, Marker: chart.Circle, Points: sample})
	}
	if exact {
		entry := chart.Series{Label: "exact", Color: grey, Line: chart.Solid}
		if small {
			entry.Marker, entry.Small = chart.Circle, true
		}
		f.Key = append(f.Key, entry)
	}
	return f
}

func hollowMeaning(p chart.Point) string {
	if p.Low < p.High {
		return "unresolved"
	}
	return "no error bar"
}

func allBinary(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool {
		fraction, _ := math.Frexp(x)
		return fraction != 0.5
	})
}

// gridAxis is logarithmic where the values span a wide range, and leave no larger hole on that scale than on a linear one.
func gridAxis(label string, values []float64) chart.Axis {
	const leastRatio = 8
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	axis := chart.Axis{Label: label, Binary: allBinary(values)}
	if len(values) > 1 && values[0] > 0 && values[len(values)-1] >= leastRatio*values[0] {
		axis.Log = largestHole(collect(values, math.Log)) <= largestHole(values)
	}
	return axis
}

// largestHole returns the largest gap between ascending values, as a share of their range.
func largestHole(values []float64) (share float64) {
	for i := 1; i < len(values); i++ {
		share = max(share, (values[i]-values[i-1])/(values[len(values)-1]-values[0]))
	}
	return share
}

func (v *variant) stepsizeName() string {
	if v.problem.SchedulePower != nil {
		return "first stepsize α"
	}
	return "stepsize α"
}

func (v *variant) stepsizeAxis() chart.Axis {
	return chart.Axis{Label: v.stepsizeName(), Log: true, Binary: allBinary(v.alphas)}
}

func (v *variant) timeAxis() chart.Axis {
	if v.problem.SchedulePower != nil {
		return chart.Axis{Label: "time t = Σ αₖ"}
	}
	return chart.Axis{Label: "time t = kα"}
}

const stepLabel = "step k"

// stepAxis is the horizontal axis of a run of fixed length.
func (v *variant) stepAxis() chart.Axis {
	if v.byEpisode() {
		return chart.Axis{Label: "episode"}
	}
	return chart.Axis{Label: stepLabel, Log: true}
}

// valueRange returns the least and the largest value that is neither zero nor a guide's.
func valueRange(series []chart.Series) (low, high float64, hasZero bool) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, s := range where(series, func(s *chart.Series) bool { return !s.Guide }) {
		for _, p := range s.Points {
			if p.Y == 0 {
				hasZero = true
			} else if !math.IsNaN(p.Y) {
				low, high = min(low, p.Y), max(high, p.Y)
			}
		}
	}
	return low, high, hasZero
}

// wideRange is the ratio of values from which an axis is logarithmic.
const wideRange = 20

// valueAxis is logarithmic where the series are positive and span a wide range.
func valueAxis(label string, series []chart.Series) chart.Axis {
	low, high, hasZero := valueRange(series)
	return chart.Axis{Label: label, Log: !hasZero && low > 0 && high > wideRange*low}
}

// logAxis is logarithmic unless the series have a negative value, or nothing but zeros.
func logAxis(label string, series []chart.Series) chart.Axis {
	low, high, _ := valueRange(series)
	return chart.Axis{Label: label, Log: low > 0 && high > 0}
}

func (v *variant) stepsizeLabel(alpha float64) string {
	return "α = " + stepsizeSymbol(alpha, v.alphas)
}

// stepsizeSymbol writes α for a figure: as a power of two only in a grid of those.
func stepsizeSymbol(alpha float64, grid []float64) string {
	if k, ok := binaryExponent(alpha); ok && allBinary(grid) {
		return chart.Power(2, k)
	}
	return notation.Text(short(alpha))
}
