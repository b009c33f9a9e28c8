package integrator

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A Generator is the drift of a process at every step. At step k it is F + αₖG for the time αₖ,
// except that the rows of an average's sum S run for the time α.
type Generator struct {
	Alpha    float64    // the first stepsize
	Moving   int        // how many coordinates of e come before S
	F, G     *mat.Dense // G is nil unless the process corrects its drift
	Commutes bool       // the drifts of all the steps commute
}

// Exponent returns the matrix by which x = (1, e) crosses a span, as x ← exp(Exponent)·x. Where the drifts of all
// the steps commute it is their sum, and exact. Otherwise the span's tilts add the second term of Magnus's series,
// a commutator, which leaves an error of fourth order in the span's length.
func (g *Generator) Exponent(span Span) *mat.Dense {
	exponent := g.sum(span)
	if span.TimeTilt == 0 || g.Commutes {
		return exponent
	}
	whole := mat.DenseCopyOf(exponent)
	tilt := g.sum(Span{Time: span.TimeTilt, Squares: span.SquaresTilt})
	linalg.AddProduct(exponent, 1, tilt, whole)
	linalg.AddProduct(exponent, -1, whole, tilt)
	return exponent
}

// sum returns the drift summed over a span.
func (g *Generator) sum(span Span) *mat.Dense {
	size, _ := g.F.Dims()
	sum := mat.NewDense(size, size, nil)
	for i := 1; i < size; i++ {
		ofF, ofG := span.Time, span.Squares
		if i > g.Moving {
			ofF, ofG = g.Alpha*span.Steps, g.Alpha*span.Time
		}
		floats.ScaleTo(sum.RawRowView(i), ofF, g.F.RawRowView(i))
		if g.G != nil {
			floats.AddScaled(sum.RawRowView(i), ofG, g.G.RawRowView(i))
		}
	}
	return sum
}
