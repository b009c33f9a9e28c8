package integrator

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// Flow returns e^{t·drift}, the solution of x′ = drift·x over the time t.
//
// An exponential is accurate only relative to the norm of its matrix, so each coordinate is first
// given a unit that balances it against the others. The units are powers of two, and change no digit.
func Flow(drift mat.Matrix, t float64) *mat.Dense {
	var exponent, flow mat.Dense
	exponent.Scale(t, drift)
	if !numeric.Finite(exponent.RawMatrix().Data...) {
		n, _ := exponent.Dims()
		return mat.NewDense(n, n, numeric.NaNs(n*n))
	}
	coordinates := balance(&exponent)
	flow.Exp(&exponent)
	flow.Apply(func(i, j int, v float64) float64 {
		switch {
		case !coordinates[i].constant && !coordinates[j].unread:
			return math.Ldexp(v, coordinates[i].unit-coordinates[j].unit)
		case i == j: // that row or column is exactly the identity's
			return 1
		}
		return 0
	}, &flow)
	return &flow
}

// A coordinate is one of a linear ODE.
type coordinate struct {
	unit     int  // as a power of two
	constant bool // its row is 0, as for the 1 of (1, e)
	unread   bool // its column is 0, as for an average's sum
}

// balance chooses the units, and multiplies entry (i, j) of m by 2^(unit j − unit i). A coordinate that is constant or
// unread enters the exponential only linearly. Its unit makes it too small to count in the norm, whatever the size of
// the rewards. LAPACK balances the rest.
func balance(m *mat.Dense) []coordinate {
	const negligible = -32
	n, _ := m.Dims()
	coordinates := make([]coordinate, n)
	for i := range coordinates {
		row := floats.Norm(m.RawRowView(i), math.Inf(1))
		column := mat.Norm(m.ColView(i), math.Inf(1))
		c := coordinate{constant: row == 0, unread: column == 0}
		switch {
		case c.constant && !c.unread:
			c.unit = negligible - math.Ilogb(column)
		case c.unread && !c.constant:
			c.unit = math.Ilogb(row) - negligible
		}
		if c.unit != 0 {
			for j := range n {
				m.Set(j, i, math.Ldexp(m.At(j, i), c.unit))
				m.Set(i, j, math.Ldexp(m.At(i, j), -c.unit))
			}
		}
		coordinates[i] = c
	}
	raw := m.RawMatrix()
	scales := make([]float64, n)
	gonum.Implementation{}.Dgebal(lapack.Scale, n, raw.Data, raw.Stride, scales)
	for i, scale := range scales {
		coordinates[i].unit += math.Ilogb(scale)
	}
	return coordinates
}
