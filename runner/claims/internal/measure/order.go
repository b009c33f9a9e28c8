package measure

import (
	"fmt"
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/tables"
)

// An Order is how fast an error falls with the stepsize. Its verdict is package verdict's, as in a run.
type Order struct {
	verdict.Series
	// rate is the row of the run that simulated the error, if a run did. It has then judged the simulated errors.
	rate *tables.Rate
}

// OrderOf holds some errors to the least order that confirms a claim. For weak errors, see [Trial.Order].
func (s *Study) OrderOf(errors []verdict.Error, least float64) Order {
	expectation := verdict.Expectation{Order: least + estimators.Slack, RefutableFrom: s.RefutableStepsize}
	return Order{Series: verdict.Series{Expectation: expectation, Errors: errors}}
}

// Least returns the lowest measured order that confirms the expected one.
func (o Order) Least() float64 { return verdict.LeastOrder(o.Order) }

// Confirmed reports whether the error has the order, or is 0.
func (o Order) Confirmed() bool { return verdict.Agrees(o.Verdict()) }

// Refuted reports whether the error has a lower order.
func (o Order) Refuted() bool { return o.Verdict() == estimators.Inconsistent }

// Verdict joins the simulated and the exact verdict.
func (o Order) Verdict() estimators.Verdict {
	if o.rate != nil {
		return o.VerdictGiven(estimators.Verdict(o.rate.Verdict))
	}
	return o.Series.Verdict()
}

// String gives the exact order, or else the simulated one with its 95% interval.
func (o Order) String() string {
	text, _ := o.describe()
	return text
}

// Beside is String for a sentence that has named some stepsizes, or none. It adds those of the fit if they differ.
func (o Order) Beside(named []float64) string {
	text, fitted := o.describe()
	if fitted == nil || named != nil && RangeText(fitted) == RangeText(named) {
		return text
	}
	return text + " over " + RangeText(fitted)
}

// describe also returns the largest and the smallest stepsize of the fit, if there is one.
func (o Order) describe() (text string, fitted []float64) {
	const withInterval = "%.2f (%.2f to %.2f)"
	ends := func(fit *estimators.Fit) []float64 { return []float64{last(fit.Points).Alpha, fit.Points[0].Alpha} }
	exact, simulated := o.Exact(), o.Simulated().Fit
	switch {
	case exact.Verdict == estimators.Vanishing:
		return "no error", nil
	case exact.Fit != nil:
		return fmt.Sprintf("%.2f", exact.Fit.Order), ends(exact.Fit)
	case simulated == nil:
		return "not resolved", nil
	case o.rate != nil && o.rate.Order != nil:
		return fmt.Sprintf(withInterval, *o.rate.Order, orNaN(o.rate.Low), orNaN(o.rate.High)), ends(simulated)
	}
	return fmt.Sprintf(withInterval, simulated.Order, simulated.Low, simulated.High), ends(simulated)
}

// Resolved returns the simulated errors that are resolved, by falling stepsize.
func (o Order) Resolved() (points []estimators.Point) {
	for _, e := range o.Errors {
		if e.Simulated.Error > 0 {
			points = append(points, e.Simulated)
		}
	}
	return points
}

// RangeText writes the ends of some stepsizes, which are powers of two.
func RangeText(stepsizes []float64) string {
	return "α = " + PowerText(stepsizes[0]) + " to " + PowerText(last(stepsizes))
}

// PowerText writes a power of two as one.
func PowerText(alpha float64) string { return fmt.Sprintf("2^%d", math.Ilogb(alpha)) }

// PlotExpected draws the line of the expected order, through the first simulated error that is resolved.
func (o Order) PlotExpected(f *finding.Finding, series string) {
	resolved := o.Resolved()
	if len(resolved) == 0 {
		return
	}
	for _, e := range o.Errors {
		f.PlotTheory(series, e.Alpha, resolved[0].Error*math.Pow(e.Alpha/resolved[0].Alpha, o.Order))
	}
}
