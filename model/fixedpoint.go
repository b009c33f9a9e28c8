package model

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	epsilon = 0x1p-52
	// rankTolerance is the relative singular value under which features count as
	// dependent. A has their condition number squared, so nothing below it can be solved for.
	rankTolerance = 1e-7
	// largestScale keeps the squares of A, θ* and the TD errors far from overflow.
	largestScale = 1e100
)

var errOverflow = errors.New("the rewards, features or initial values are too large to compute with; rescale them")

// solveMeanDynamics finds A, b, θ* and the rates of the mean dynamics.
func (s *System) solveMeanDynamics(setup Setup) error {
	s.slopes = mat.NewDense(s.N, s.D, nil)
	rewards := make([]float64, len(s.Outcomes))
	slope := make([]float64, s.D)
	for e, o := range s.Outcomes {
		floats.AddScaled(s.slopes.RawRowView(o.From), o.Probability, s.slope(slope, o))
		rewards[e] = o.Reward
	}
	s.A = product(scaleRows(s.Features, s.Stationary).T(), s.slopes)
	s.A.Apply(func(_, _ int, v float64) float64 { return 0 - v }, s.A) // 0 − v gives no −0
	s.B = s.meanUpdate(rewards)
	if !(mat.Norm(s.A, 2) < largestScale) {
		return errOverflow
	}

	if s.Basis = featureSpan(selectRows(s.Features, s.recurrent)); s.Basis == nil {
		return errors.New("the features are 0 on every recurrent state, so there is nothing to learn")
	}
	_, s.Rank = s.Basis.Dims()
	s.reducedA = s.reduce(s.A)
	if err := s.findFixedPoint(setup, rewards); err != nil {
		return err
	}

	var svd mat.SVD
	var eigen mat.Eigen
	if !svd.Factorize(s.reducedA, mat.SVDNone) || !eigen.Factorize(s.reducedA, mat.EigenNone) {
		return errSingular
	}
	s.NormA, s.DecayRate = svd.Values(nil)[0], math.Inf(1)
	for _, v := range eigen.Values(nil) {
		s.DecayRate = min(s.DecayRate, real(v))
	}
	// On the span A is positive definite, so only rounding puts λ at or below 0.
	s.DecayRate = max(s.DecayRate, epsilon*epsilon*s.NormA)
	return nil
}

// slope stores γφ(s′) − φ(s), the gradient of an outcome's TD error, in dst.
func (s *System) slope(dst []float64, o Outcome) []float64 {
	floats.ScaleTo(dst, o.Discount, s.Features.RawRowView(o.To))
	floats.Sub(dst, s.Features.RawRowView(o.From))
	return dst
}

// stateMeans averages one number per outcome over each state's outcomes.
func (s *System) stateMeans(perOutcome []float64) []float64 {
	means := make([]float64, s.N)
	for e, o := range s.Outcomes {
		means[o.From] += o.Probability * perOutcome[e]
	}
	return means
}

// meanUpdate returns Σ πₑδₑφ(s).
func (s *System) meanUpdate(deltas []float64) []float64 {
	weights := s.stateMeans(deltas)
	floats.Mul(weights, s.Stationary)
	return apply(s.Features.T(), weights)
}

// findFixedPoint takes Newton steps θ ← θ + A⁻¹h(θ) from θ₀. One would do; the
// others carry the TD errors along, so that these have mean 0 to their own
// rounding, not to that of large rewards.
func (s *System) findFixedPoint(setup Setup, rewards []float64) error {
	rowScale := make([]float64, s.Rank)
	for i := range rowScale {
		rowScale[i] = 1 / floats.Norm(s.reducedA.RawRowView(i), math.Inf(1))
	}
	a, err := factorise(scaleRows(s.reducedA, rowScale))
	if err != nil || !finite(rowScale...) {
		return errSingular
	}
	initial := make([]float64, s.D)
	copy(initial, setup.Initial)
	// Only the part of θ₀ outside the span survives in θ*.
	s.ThetaStar = make([]float64, s.D)
	if s.Rank < s.D {
		floats.SubTo(s.ThetaStar, initial, apply(s.Basis, apply(s.Basis.T(), initial)))
	}
	s.Residual = rewards
	s.Residual = s.TDErrors(s.ThetaStar)
	for range 3 {
		step := apply(s.Basis.T(), s.meanUpdate(s.Residual))
		floats.Mul(step, rowScale)
		a.solve(column(step))
		step = apply(s.Basis, step)
		floats.Add(s.ThetaStar, step)
		s.Residual = s.TDErrors(step)
	}
	s.Initial = make([]float64, s.D)
	if !setup.AtFixedPoint {
		floats.SubTo(s.Initial, initial, s.ThetaStar)
	}
	if !(floats.Norm(s.ThetaStar, 2)+floats.Norm(s.Initial, 2)+floats.Norm(s.Residual, 2) < largestScale) {
		return errOverflow
	}
	s.dropRoundingResidual()
	return nil
}

// residualRounding returns the size of the rounding error in Residual.
func (s *System) residualRounding() float64 {
	largest := 0.0
	for _, state := range s.recurrent {
		size := 0.0
		for i, phi := range s.Features.RawRowView(state) {
			size += math.Abs(phi * s.ThetaStar[i])
		}
		largest = max(largest, size)
	}
	return 32 * epsilon * largest
}

// dropRoundingResidual makes TD errors that are only rounding exactly 0, so that
// where θ* fits every outcome there is no noise. A state whose features are all 0
// makes no update, so its TD errors do not count.
func (s *System) dropRoundingResidual() {
	largest := 0.0
	for _, state := range s.recurrent {
		if floats.Norm(s.Features.RawRowView(state), 1) > 0 {
			largest = max(largest, floats.Norm(s.Residual[s.First[state]:s.First[state+1]], math.Inf(1)))
		}
	}
	rounding := s.residualRounding()
	if largest > rounding { // dropping more than their own rounding would move their mean off 0
		rounding = 32 * epsilon * largest
	}
	for e, delta := range s.Residual {
		if math.Abs(delta) <= rounding {
			s.Residual[e] = 0
		}
	}
}

// ExactFeatures reports whether Φθ* is the true value function.
func (s *System) ExactFeatures() bool {
	tolerance := s.residualRounding() + 1e-10*floats.Norm(s.Residual, math.Inf(1))
	means := s.stateMeans(s.Residual)
	return !slices.ContainsFunc(s.recurrent, func(state int) bool { return math.Abs(means[state]) > tolerance })
}

// featureSpan returns an orthonormal basis of the span of the rows, made of unit
// vectors where those will do, or nil if the rows are all 0.
func featureSpan(features *mat.Dense) *mat.Dense {
	n, d := features.Dims()
	var used []int
	var norms []float64
	nonzero := make([]int, n)
	for i := range d {
		values := mat.Col(nil, i, features)
		if norm := floats.Norm(values, 2); norm > 0 {
			used, norms = append(used, i), append(norms, norm)
		}
		for state, v := range values {
			if v != 0 {
				nonzero[state]++
			}
		}
	}
	if len(used) == 0 {
		return nil
	}
	axes := mat.DenseCopyOf(selectRows(identity(d), used).T())
	if slices.Max(nonzero) == 1 { // no two features overlap
		return axes
	}

	// Rank must not depend on the features' units, so they are scaled to length 1.
	scaled := mat.NewDense(n, len(used), nil)
	scaled.Apply(func(state, i int, _ float64) float64 { return features.At(state, used[i]) / norms[i] }, scaled)
	var svd mat.SVD
	svd.Factorize(scaled, mat.SVDNone)
	rank := svd.Rank(rankTolerance)
	if rank == len(used) {
		return axes
	}
	var directions, basis mat.Dense
	svd.Factorize(scaled, mat.SVDThinV)
	svd.VTo(&directions)
	svd.Factorize(scaleRows(&directions, norms).Slice(0, len(used), 0, rank), mat.SVDThinU)
	svd.UTo(&basis)
	return product(axes, &basis)
}

// scaleRows returns diag(weights)·m.
func scaleRows(m *mat.Dense, weights []float64) *mat.Dense {
	scaled := mat.DenseCopyOf(m)
	for i, weight := range weights {
		floats.Scale(weight, scaled.RawRowView(i))
	}
	return scaled
}

// reduce returns a D×D matrix in the basis of the span, and expand goes back.
func (s *System) reduce(m mat.Matrix) *mat.Dense {
	if s.Rank == s.D {
		return mat.DenseCopyOf(m)
	}
	return product(s.Basis.T(), product(m, s.Basis))
}

func (s *System) expand(m *mat.Dense) *mat.Dense {
	if s.Rank == s.D {
		return m
	}
	return product(s.Basis, product(m, s.Basis.T()))
}
