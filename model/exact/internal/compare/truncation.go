package compare

import (
	"math"

	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/vec"
)

// distanceFrom returns the largest relative difference from the moments of another truncation of the trace, over the
// recorded steps. A raw moment of degree j is measured against (mean + spread)ʲ, and a central one against spreadʲ.
// An average's sum is left out.
func (c *comparison) distanceFrom(other *comparison) float64 {
	m, sizes := c.law.Monomials, c.rounding.sizes()
	distance := func(own, others [][]float64, size float64) (worst float64) {
		for a, scale := range m.AtSize(size) {
			if a == 0 || !m.Within(a, c.System.Moving()) {
				continue
			}
			for k := range own {
				worst = max(worst, math.Abs(own[k][a]-others[k][a])/(scale+linalg.Negligible))
			}
		}
		return worst
	}
	// The spread is widened so that rounding errors alone stay within the tolerance.
	spread := vec.Largest(sizes.spreads) + vec.Largest(sizes.errors)/discrete.TraceTolerance
	worst := distance(c.raw, other.raw, vec.Largest(sizes.means)+spread)
	if poly.HasCumulants(m.Degree) {
		worst = max(worst, distance(c.central, other.central, spread))
	}
	return worst
}
