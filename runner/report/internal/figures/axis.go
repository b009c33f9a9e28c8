package figures

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// gridAxis is logarithmic where the values span a wide range,
// and leave no larger hole on that scale than on a linear one.
func gridAxis(label string, values []float64) chart.Axis {
	const leastRatio = 8
	values = lists.Ascending(values)
	axis := chart.Axis{Label: label, Binary: words.AllBinary(values...)}
	if len(values) > 1 && values[0] > 0 && lists.Last(values) >= leastRatio*values[0] {
		axis.Log = largestHole(lists.Map(values, math.Log)) <= largestHole(values)
	}
	return axis
}

// largestHole returns the largest gap between ascending values, as a share of their range.
func largestHole(values []float64) (share float64) {
	for i := 1; i < len(values); i++ {
		share = max(share, (values[i]-values[i-1])/(lists.Last(values)-values[0]))
	}
	return share
}

func stepsizeAxis(v *view.Variant) chart.Axis {
	axis := chart.Axis{Label: "stepsize α", Log: true, Binary: words.AllBinary(v.Alphas...)}
	if v.SchedulePower != nil {
		axis.Label = "first stepsize α"
	}
	return axis
}

func timeAxis(v *view.Variant) chart.Axis {
	if v.SchedulePower != nil {
		return chart.Axis{Label: "time t = Σ αₖ"}
	}
	return chart.Axis{Label: "time t = kα"}
}

const stepLabel = "step k"

// stepAxis is the horizontal axis of a run of fixed length.
func stepAxis(v *view.Variant) chart.Axis {
	if v.ByEpisode() {
		return chart.Axis{Label: "episode"}
	}
	return chart.Axis{Label: stepLabel, Log: true}
}

// valueRange returns the least and the largest value that is neither zero nor a guide's.
func valueRange(series []chart.Series) (low, high float64, hasZero bool) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, p := range pointsOf(withoutGuides(series)) {
		if p.Y == 0 {
			hasZero = true
		} else if isKnown(p) {
			low, high = min(low, p.Y), max(high, p.Y)
		}
	}
	return low, high, hasZero
}

func withoutGuides(series []chart.Series) []chart.Series {
	return lists.Filter(series, func(s chart.Series) bool { return !s.Guide })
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

// errorRange is how many times the least error an axis may show, lest an exploding one flatten the minimum.
const errorRange = 1e4

// curveAxis is the vertical axis of curves against the step: logarithmic, like the steps, if it can be.
func curveAxis(v *view.Variant, test string, series []chart.Series) chart.Axis {
	if v.ByEpisode() {
		return valueAxis(notation.Mean(test), series)
	}
	axis := logAxis(notation.Mean(test), series)
	// The theory applies late in a run, so the end of its line is kept in view unless that is far from the curves.
	low, high, _ := valueRange(series)
	for _, s := range series {
		if !s.Guide || len(s.Points) == 0 {
			continue
		}
		if end := lists.Last(s.Points).Y; low/errorRange < end && end < high*errorRange {
			axis.Include = append(axis.Include, end)
		}
	}
	return followingLaterSteps(axis, series)
}

// followingLaterSteps gives a logarithmic axis a floor, a little under what the curves do in the later
// half of the logarithmic steps. A curve that starts at 0 has only rounding in its first steps.
func followingLaterSteps(axis chart.Axis, series []chart.Series) chart.Axis {
	const earlyRange = 10 // how far below the later values the first ones are followed
	later := slices.Clone(axis.Include)
	for _, s := range withoutGuides(series) {
		for _, p := range s.Points {
			if p.Y > 0 && p.X*p.X >= lists.Last(s.Points).X {
				later = append(later, p.Y)
			}
		}
	}
	if axis.Log && len(later) > 0 {
		axis.Floor = slices.Min(later) / earlyRange
	}
	return axis
}
