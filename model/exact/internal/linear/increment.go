package linear

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// One increment covers a time of up to longestIncrement/‖L‖, within which the terms of its series only fall.
const longestIncrement = 0.5

// increment sets sum to (e^{hL} − I)x by its Taylor series, to the rounding of each entry.
// It reports false if h is too long for that. The scratch is two vectors like x.
func (o *ODE) increment(sum, x []float64, h float64, scratch [][]float64) bool {
	const mostTerms = 64
	if h*o.Rate > longestIncrement {
		return false
	}
	term, previous := scratch[0], scratch[1]
	clear(sum)
	copy(previous, x)
	for j := 1; j <= mostTerms; j++ {
		o.Apply(term, previous)
		factor, converged := h/float64(j), true
		for i := range term {
			term[i] *= factor
			sum[i] += term[i]
			if converged && math.Abs(term[i]) > numeric.Epsilon*(math.Abs(sum[i])+math.Abs(x[i]))+linalg.Negligible {
				converged = false
			}
		}
		if converged {
			return true
		}
		term, previous = previous, term
	}
	return false
}

// stepChange returns the matrix e^{hL} − I, by scaling and squaring.
func (o *ODE) stepChange(h float64) *mat.Dense {
	scratch, converged := linalg.Table(2, len(o.Start)), true
	change := linalg.MatrixOf(len(o.Start), func(dst, x []float64) {
		converged = converged && o.increment(dst, x, h, scratch)
	})
	if converged {
		return change
	}
	return twice(o.stepChange(h / 2))
}
