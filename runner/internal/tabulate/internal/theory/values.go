package theory

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/tables"
)

// A curve has a value for each recorded step. It comes with the reason for those of its values that are NaN.

var (
	notWithRadius  = reason.NotComputed("exact and predicted values do not apply with a stopping radius")
	exactIsOff     = reason.NotComputed("no exact value (exact: false)")
	exactIsPending = reason.NotComputed("no exact value yet: the run is not finished")
)

// Explain turns the exact solver's reason into the tables'.
func Explain(why exact.Reason) reason.Reason {
	switch why.Kind {
	case exact.Known:
		return reason.None
	case exact.LostInRounding, exact.FewDigits:
		return reason.Reason{Code: tables.ReasonRounding, Words: why.String()}
	}
	return reason.NotComputed(why.String())
}

func (c *Cell) unknownCurve() []float64 { return slices.Repeat([]float64{math.NaN()}, len(c.Steps)) }

// noSolution says why a test has none.
func (c *Cell) noSolution(test int) reason.Reason {
	switch {
	case c.SolvesExactly() && !c.Tests[test].Polynomial:
		return Explain(exact.Reason{Kind: exact.NotPolynomial})
	case c.Exact == experiment.Off:
		return exactIsOff
	case c.Radius > 0:
		return notWithRadius
	}
	return exactIsPending
}

// Means returns the curve of a test's exact means, less its offset.
func (c *Cell) Means(process model.Process, test int) ([]float64, reason.Reason) {
	if c.solutions[test] == nil {
		return c.unknownCurve(), c.noSolution(test)
	}
	curve := c.solutions[test].Means[process][0]
	if curve.Values == nil {
		curve.Values = c.unknownCurve()
	}
	return curve.Values, Explain(curve.Reason)
}

// WeakError returns a model's exact weak error. Its Max is NaN if it is not known.
func (c *Cell) WeakError(process model.Process, test int) (exact.WeakError, reason.Reason) {
	if c.solutions[test] == nil {
		return exact.WeakError{Max: math.NaN()}, c.noSolution(test)
	}
	weakError := c.solutions[test].Errors[process][0]
	return weakError, Explain(weakError.Reason)
}

// SchemeBias returns the curve of what the integrator adds to a process's means.
func (c *Cell) SchemeBias(process model.Process, test int) ([]float64, reason.Reason) {
	switch {
	case process.Discrete(): // it has no integrator
		return make([]float64, len(c.Steps)), reason.None
	case c.Job(process, false) == nil:
		return c.unknownCurve(), reason.None
	case !process.Random() && c.System.DriftsCommute(process): // the integrator is exact
		return make([]float64, len(c.Steps)), reason.None
	}
	bias := c.processes[process].schemeBias[test]
	if bias == nil {
		bias = c.unknownCurve()
	}
	return bias, reason.NotComputed("the integrator's bias is not computed for this test")
}

// StationaryValue returns that of a floor test, or NaN.
func (c *Cell) StationaryValue(process model.Process, test int) (float64, reason.Reason) {
	floor, values := c.NoFloorOf(process), c.processes[process].stationary
	switch {
	case floor.Absent():
		return math.NaN(), reason.NotComputed(floor.String())
	case c.Exact == experiment.Off:
		return math.NaN(), exactIsOff
	case values == nil:
		return math.NaN(), exactIsPending
	}
	return values[test].Value, Explain(values[test].Reason)
}

// PredictedGaps returns the curve of the gap's leading term.
func (c *Cell) PredictedGaps(process model.Process, test int) ([]float64, reason.Reason) {
	gaps := c.unknownCurve()
	switch {
	case process != model.SDE:
		return gaps, reason.NotComputed("only sde has a predicted gap")
	case c.gaps == nil:
		return gaps, c.noPrediction()
	case !c.Tests[test].Kind.Distributional():
		floats.ScaleTo(gaps, c.Alpha, c.gaps[test])
	}
	return gaps, reason.NotComputed("only the mean or variance of a polynomial has a predicted gap")
}

// PredictedCovariance returns the leading term of an entry, counted as by sim.CovariancePairs, or NaN.
func (c *Cell) PredictedCovariance(step, entry int) (float64, reason.Reason) {
	if c.covariances == nil {
		return math.NaN(), c.noPrediction()
	}
	return c.Alpha * c.covariances[step][entry], c.noPrediction()
}

// noPrediction says why a cell lacks a predicted value.
func (c *Cell) noPrediction() reason.Reason {
	if c.predicted {
		return reason.NotComputed("the prediction is too costly")
	}
	return c.cannotPredict().Or(reason.NotComputed("no prediction yet: the run is not finished"))
}

// cannotPredict says why the first-order theory does not apply, if it does not.
func (c *Cell) cannotPredict() reason.Reason {
	switch {
	case c.Radius > 0:
		return notWithRadius
	case c.System.NoNoise != nil:
		return reason.NotComputed("there is no prediction without Γ")
	case c.System.ByEpisode:
		return reason.NotComputed("there is no prediction by episode")
	}
	return reason.None
}
