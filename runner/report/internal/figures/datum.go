package figures

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// A datum is a quantity at one x. Its point is what was simulated, and has no value if nothing was.
type datum struct {
	chart.Point
	exact *float64
}

func (d datum) simulatedPoint() chart.Point { return d.Point }
func (d datum) exactPoint() chart.Point     { return point(d.X, d.exact) }

// exactly is a datum that was not simulated.
func exactly(x float64, y *float64) datum { return datum{point(x, nil), y} }

func momentDatum(x float64, m *tables.Moment) datum {
	return datum{estimated(x, m.Mean, m.Stderr, m.Low, m.High), m.Exact}
}

// point has no value where y is null.
func point(x float64, y *float64) chart.Point {
	return chart.Point{X: x, Y: lists.ValueOr(y, math.NaN())}
}

// interval is a point with a bar, if both its ends are known.
func interval(x float64, y, low, high *float64) chart.Point {
	p := point(x, y)
	if low != nil && high != nil {
		p.Low, p.High = *low, *high
	}
	return p
}

// measured is a mean with its 95% interval. One that has none is hollow, or it would pass for a very precise one.
func measured(x float64, mean, stderr *float64) chart.Point {
	p := point(x, mean)
	if mean == nil || stderr == nil {
		p.Hollow = mean != nil
		return p
	}
	halfWidth := words.Z95 * *stderr
	p.Low, p.High = *mean-halfWidth, *mean+halfWidth
	return p
}

// estimated is a mean with its own interval. Tables of format 1 have only the standard error.
func estimated(x float64, mean, stderr, low, high *float64) chart.Point {
	if low == nil || high == nil {
		return measured(x, mean, stderr)
	}
	return interval(x, mean, low, high)
}

// A hollow marker has one of two meanings.
func isUnresolved(p chart.Point) bool  { return p.Hollow && p.HasBar() }
func lacksErrorBar(p chart.Point) bool { return p.Hollow && !p.HasBar() }

func isKnown(p chart.Point) bool          { return !math.IsNaN(p.Y) }
func hasValues(points []chart.Point) bool { return slices.ContainsFunc(points, isKnown) }

func xOf(p chart.Point) float64 { return p.X }
