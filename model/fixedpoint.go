package model

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

var (
	errOverflow     = errors.New("the rewards, features or initial values are too large to compute with; rescale them")
	errNoFixedPoint = errors.New("the mean A is singular and Aθ = b has no solution, so there is no θ* to measure from; check the updates")
)

// solveMeanDynamics finds A, b, x* and the rates of the mean dynamics, and moves the update's origin to x*.
func (s *System) solveMeanDynamics(setup Setup) error {
	s.mean = newMeanMaps(s.Chain, s.trace.meanUpdate(s.Update))
	s.A = s.mean.matrix()
	s.Forcing = s.mean.stationarySum(s.Update.coefficients(homogeneous(make([]float64, s.D))))
	if !(mat.Norm(s.A, 2) < largestScale) {
		return errOverflow
	}
	s.Basis = s.findBasis()
	if s.Basis == nil {
		return errors.New("the features are 0 on every recurrent state, so there is nothing to learn")
	}
	_, s.Rank = s.Basis.Dims()
	s.reducedA = s.reduce(s.A)
	a := invert(s.reducedA)
	if err := s.findFixedPoint(setup, a); err != nil {
		return err
	}
	s.mean.update = s.trace.meanUpdate(s.Update)
	return s.findRates(a)
}

// An inverse solves Ax = h. If A is singular it takes x in A's range, where the mean dynamics end.
type inverse struct {
	a        *mat.Dense
	rowScale []float64
	lu       linalg.LU
	square   *mat.SVD // of A², if A is singular
}

func invert(a *mat.Dense) *inverse {
	n, _ := a.Dims()
	inv := &inverse{a: a, rowScale: make([]float64, n)}
	for i := range n {
		inv.rowScale[i] = 1 / floats.Norm(a.RawRowView(i), math.Inf(1))
	}
	regular := finite(inv.rowScale...)
	if regular {
		scaled := linalg.ScaleRows(a, inv.rowScale)
		regular = wellPosed(scaled)
		inv.lu, _ = linalg.Factorise(scaled)
	}
	if !regular {
		inv.square = new(mat.SVD)
		inv.square.Factorize(linalg.Product(a, a), mat.SVDThin)
	}
	return inv
}

// wellPosed reports whether m is regular beyond rounding, whatever the units of its columns.
func wellPosed(m *mat.Dense) bool {
	columns := mat.DenseCopyOf(m.T())
	for i := range columns.RawMatrix().Rows {
		column := columns.RawRowView(i)
		floats.Scale(1/floats.Norm(column, math.Inf(1)), column)
	}
	lu, regular := linalg.Factorise(columns)
	return regular && finite(columns.RawMatrix().Data...) && lu.ReciprocalCondition() > epsilon
}

func (inv *inverse) singular() bool { return inv.square != nil }

// solve overwrites h with x.
func (inv *inverse) solve(h *mat.Dense) {
	if !inv.singular() {
		h.Copy(linalg.ScaleRows(h, inv.rowScale))
		inv.lu.Solve(h)
		return
	}
	rank := inv.square.Rank(rankTolerance * rankTolerance)
	if rank == 0 {
		h.Zero()
		return
	}
	var y mat.Dense
	inv.square.SolveTo(&y, h, rank)
	h.Mul(inv.a, &y)
}

// findFixedPoint takes Newton steps x ← x + A⁻¹h(x) from x₀. One would do; the others carry the
// residuals along, so that these have mean 0 to their own rounding, not to that of large rewards.
func (s *System) findFixedPoint(setup Setup, a *inverse) error {
	initial := make([]float64, s.D)
	copy(initial, setup.Initial)
	s.ThetaStar = make([]float64, s.D)
	switch {
	case a.singular():
		s.moveOrigin(initial)
	case s.Rank < s.D: // only the part of x₀ outside the span survives in x*
		s.moveOrigin(floats.SubTo(make([]float64, s.D), initial, linalg.Apply(s.Basis, linalg.Apply(s.Basis.T(), initial))))
	}
	first := floats.Norm(s.meanAtOrigin(), 2)
	for range 3 {
		step := linalg.Apply(s.Basis.T(), s.meanAtOrigin())
		a.solve(linalg.Column(step))
		s.moveOrigin(linalg.Apply(s.Basis, step))
	}
	if a.singular() && floats.Norm(s.meanAtOrigin(), 2) > rankTolerance*(first+floats.Norm(s.Forcing, 2)) {
		if s.Source.Features != nil {
			return errSingular
		}
		return errNoFixedPoint
	}
	s.Initial = make([]float64, s.D)
	if !setup.AtFixedPoint {
		floats.SubTo(s.Initial, initial, s.ThetaStar)
	}
	size := floats.Norm(s.ThetaStar, 2) + floats.Norm(s.Initial, 2)
	for _, t := range s.Update.Terms {
		size += floats.Norm(t.Constant, 2)
	}
	if !(size < largestScale) {
		return errOverflow
	}
	s.dropRoundingResidual()
	return nil
}

// meanAtOrigin returns the mean update where e = 0.
func (s *System) meanAtOrigin() []float64 {
	constants := make([][]float64, len(s.Update.Terms))
	for j, t := range s.Update.Terms {
		constants[j] = t.Constant
	}
	return s.mean.stationarySum(constants)
}

// moveOrigin adds a step in θ to x*. The other blocks help θ to x*, and are 0 there.
func (s *System) moveOrigin(step []float64) {
	x := homogeneous(step)
	clear(x[1+s.Width:])
	floats.Add(s.ThetaStar, x[1:])
	s.Update = s.Update.withConstants(s.Update.coefficients(x))
}

// residualRounding returns the size of the rounding error in the update's constants.
func (s *System) residualRounding() float64 {
	largest := 0.0
	for _, row := range s.rowsUsed(func(t Term) []Part { return t.Read }, 0) {
		size := 0.0
		for i, v := range s.given.Rows.RawRowView(row) {
			size += math.Abs(v * s.ThetaStar[i])
		}
		largest = max(largest, size)
	}
	return roundingUnits * epsilon * largest
}

// dropRoundingResidual makes constants that are only rounding exactly 0, so that where
// θ* fits every transition there is no noise. Those of a term that moves nothing do not count.
func (s *System) dropRoundingResidual() {
	u, mean, largest := s.Update, s.mean.update, 0.0
	for j, t := range u.Terms {
		for e, c := range t.Constant {
			if math.Abs(c) > largest && s.flow(e) > 0 && floats.Norm(mean.vector(1, mean.Terms[j].Write, e), 1) > 0 {
				largest = math.Abs(c)
			}
		}
	}
	rounding := s.residualRounding()
	if largest > rounding { // dropping more than their own rounding would move their mean off 0
		rounding = roundingUnits * epsilon * largest
	}
	for j, t := range u.Terms {
		for e, c := range t.Constant {
			if math.Abs(c) <= rounding {
				t.Constant[e] = 0
			}
		}
		if s.given.Terms[j].Constant == nil && !slices.ContainsFunc(t.Constant, func(c float64) bool { return c != 0 }) {
			u.Terms[j].Constant = nil
		}
	}
}
