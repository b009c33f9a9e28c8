package model

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/dynamics"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/internal/update"
)

// largestScale keeps the squares of A, θ* and the residuals far from overflow.
const largestScale = 1e100

var (
	errOverflow = errors.New("the rewards, features or initial values are too large to compute with; rescale them")

	errNoFixedPoint = errors.New("the mean A is singular and Aθ = b has no solution, " +
		"so there is no θ* to measure from; check the updates")
)

// solveMeanDynamics finds A, b, x* and the rates of the mean dynamics, and moves the update's origin to x*.
func (s *System) solveMeanDynamics(setup Setup) (err error) {
	s.mean = dynamics.NewMaps(s.Chain, s.trace.MeanUpdate(s.Update))
	s.A = s.mean.A(s.Update.Common)
	s.Forcing = s.mean.Forcing()
	if !(mat.Norm(s.A, 2) < largestScale) {
		return errOverflow
	}
	if s.Restriction, err = dynamics.Restrict(s.Chain, s.Update, s.A); err != nil {
		return err
	}

	x0 := make([]float64, s.D)
	copy(x0, setup.Initial)
	if err := s.findFixedPoint(x0); err != nil {
		return err
	}
	s.Initial = make([]float64, s.D)
	if !setup.AtFixedPoint {
		floats.SubTo(s.Initial, x0, s.ThetaStar)
	}

	size := floats.Norm(s.ThetaStar, 2) + floats.Norm(s.Initial, 2)
	for _, t := range s.Update.Terms {
		size += floats.Norm(t.Constant, 2)
	}
	if !(size < largestScale) {
		return errOverflow
	}
	s.dropRoundingResiduals()
	s.mean.Update = s.trace.MeanUpdate(s.Update)
	return nil
}

// findFixedPoint takes Newton steps x ← x + A⁻¹(b − Ax) from x₀. One would do; the others carry the
// residuals along, so that these have mean 0 to their own rounding, not to that of large rewards.
func (s *System) findFixedPoint(x0 []float64) error {
	const newtonSteps = 3
	s.ThetaStar = make([]float64, s.D)
	switch {
	case s.Singular:
		s.moveOrigin(x0)
	case s.Rank < s.D: // only the part of x₀ outside the span survives in x*
		inSpan := linalg.Apply(s.Basis, linalg.Apply(s.Basis.T(), x0))
		s.moveOrigin(floats.SubTo(make([]float64, s.D), x0, inSpan))
	}
	before := floats.Norm(s.mean.Forcing(), 2)
	for range newtonSteps {
		s.moveOrigin(s.ApplyInverse(s.mean.Forcing()))
	}
	if !s.Singular {
		return nil
	}
	tolerance := numeric.RankTolerance * (before + floats.Norm(s.Forcing, 2))
	if floats.Norm(s.mean.Forcing(), 2) > tolerance {
		if s.Source.Features != nil {
			return numeric.ErrSingular
		}
		return errNoFixedPoint
	}
	return nil
}

// moveOrigin adds a step in θ to x*, and makes the update's constants the residuals there.
// The other blocks help θ to x*, and are 0 there.
func (s *System) moveOrigin(step []float64) {
	x := numeric.Homogeneous(step)
	clear(x[1+s.Width:])
	floats.Add(s.ThetaStar, x[1:])
	residuals := update.Coefficients(s.Update, x)
	s.Update = update.WithConstants(s.Update, residuals)
	s.mean.Update = update.WithConstants(s.mean.Update, residuals)
}

// residualRounding returns the size of the rounding error in the residuals, which is that of the products φ·θ*.
func (s *System) residualRounding() float64 {
	largest := 0.0
	for _, row := range dynamics.RowsUsed(s.Source.Chain, s.given, 0, func(t Term) []Part { return t.Read }) {
		size := 0.0
		for i, v := range s.given.Rows.RawRowView(row) {
			size += math.Abs(v * s.ThetaStar[i])
		}
		largest = max(largest, size)
	}
	return numeric.Rounding * largest
}

// largestResidual leaves out the transitions that do not recur, and a term where it moves nothing.
func (s *System) largestResidual() (largest float64) {
	u := s.mean.Update
	for _, t := range u.Terms {
		for e, c := range t.Constant {
			if math.Abs(c) <= largest || s.Frequency(e) == 0 {
				continue
			}
			if direction := update.Vector(u, 1, t.Write, e); floats.Norm(direction, 1) > 0 {
				largest = math.Abs(c)
			}
		}
	}
	return largest
}

// dropRoundingResiduals makes those that are only rounding exactly 0, so that
// where θ* fits every transition there is no noise.
func (s *System) dropRoundingResiduals() {
	rounding := s.residualRounding()
	if largest := s.largestResidual(); largest > rounding {
		rounding = numeric.Rounding * largest // dropping more than their own rounding would move their mean off 0
	}
	for j, t := range s.Update.Terms {
		for e, c := range t.Constant {
			if math.Abs(c) <= rounding {
				t.Constant[e] = 0
			}
		}
		hasResidual := slices.ContainsFunc(t.Constant, func(c float64) bool { return c != 0 })
		if !hasResidual && s.given.Terms[j].Constant == nil {
			s.Update.Terms[j].Constant = nil
		}
	}
}
