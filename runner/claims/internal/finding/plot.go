package finding

import (
	"math"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/tables"
)

// Plot adds a calculated value to the figure.
func (f *Finding) Plot(series string, x, y float64) { f.PlotAgainst(series, x, y, math.NaN()) }

// PlotTheory adds a bound or a prediction.
func (f *Finding) PlotTheory(series string, x, theory float64) {
	f.PlotAgainst(series, x, math.NaN(), theory)
}

// PlotAgainst adds a calculated value, and what the theory gives for it.
func (f *Finding) PlotAgainst(series string, x, y, theory float64) {
	f.PlotInterval(series, x, y, math.NaN(), math.NaN(), theory)
}

// PlotEstimate adds a simulated mean with its 95% interval, and what the theory gives for it.
func (f *Finding) PlotEstimate(series string, x float64, y estimators.Estimate, theory float64) {
	const z95 = 1.96
	interval := y.Within(z95)
	f.PlotInterval(series, x, y.Mean, interval.Low, interval.High, theory)
}

// PlotInterval adds a value, its interval and what the theory gives for it. Those that are not known are NaN.
func (f *Finding) PlotInterval(series string, x, y, low, high, theory float64) {
	p := tables.ClaimPoint{Series: series, X: x, Y: cell(y), Low: cell(low), High: cell(high), Bound: cell(theory)}
	var missing []string
	if p.Y == nil {
		missing = append(missing, "no measurement here")
	} else if p.Low == nil {
		missing = append(missing, "calculated, so no interval")
	}
	if p.Bound == nil {
		missing = append(missing, "no bound or prediction here")
	}
	p.Note = strings.Join(missing, "; ")
	f.Points = append(f.Points, p)
}

// cell returns a value for a table, which holds null in place of NaN and ±Inf.
func cell(v float64) *float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return &v
}
