package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"
)

// Flow returns e^{t·drift}, the solution of x′ = drift·x over the time t.
//
// An exponential is accurate only relative to the norm of its matrix, so each coordinate is first
// given a unit that balances it against the others. The units are powers of two, and change no digit.
func Flow(drift mat.Matrix, t float64) *mat.Dense {
	var exponent, flow mat.Dense
	exponent.Scale(t, drift)
	n, _ := exponent.Dims()
	if !finite(exponent.RawMatrix().Data...) {
		return mat.NewDense(n, n, unknown(n*n))
	}
	units, still, unread := balance(&exponent)
	flow.Exp(&exponent)
	flow.Apply(func(i, j int, v float64) float64 {
		switch {
		case !still[i] && !unread[j]:
			return math.Ldexp(v, units[i]-units[j])
		case i == j:
			return 1
		}
		return 0
	}, &flow)
	return &flow
}

// balance replaces entry (i, j) of m by its value times 2^(units[j] − units[i]). A coordinate that
// is still, like the 1 of (1, e), or unread, like an average's sum, enters the exponential only
// linearly. Its unit makes it too small to count in the norm, whatever the size of the rewards.
func balance(m *mat.Dense) (units []int, still, unread []bool) {
	const negligible = -32
	n, _ := m.Dims()
	units, still, unread = make([]int, n), make([]bool, n), make([]bool, n)
	for i := range n {
		row, column := floats.Norm(m.RawRowView(i), math.Inf(1)), mat.Norm(m.ColView(i), math.Inf(1))
		still[i], unread[i] = row == 0, column == 0
		switch {
		case still[i] && !unread[i]:
			units[i] = negligible - math.Ilogb(column)
		case unread[i] && !still[i]:
			units[i] = math.Ilogb(row) - negligible
		}
		for j := 0; units[i] != 0 && j < n; j++ {
			m.Set(j, i, math.Ldexp(m.At(j, i), units[i]))
			m.Set(i, j, math.Ldexp(m.At(i, j), -units[i]))
		}
	}
	raw, scales := m.RawMatrix(), make([]float64, n)
	gonum.Implementation{}.Dgebal(lapack.Scale, n, raw.Data, raw.Stride, scales)
	for i, scale := range scales {
		units[i] += math.Ilogb(scale)
	}
	return units, still, unread
}
