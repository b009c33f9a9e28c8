package propagate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/vec"
)

// A subspace is an invariant subspace of the step L = L₀ + D. It has the basis V, in which the step is I + R:
//
//	LV = V(I + R).
//
// So moments Vx, a table by site, move by x ← x + Rx. The first coordinates in x are the moments summed over the
// states, and the slow subspace has no others.
type subspace struct {
	transition *discrete.TransitionOperator // L₀
	v, r       *mat.Dense
}

// wholeSpace returns the subspace of all moments. A table is written as Law ⊗ sums + differences, where Law is the
// stationary law of the sites, and x is (sums, differences). So R is of order α in the sums, as in the slow subspace,
// and rounding cannot leak probability.
func (p Plan) wholeSpace() subspace {
	transition := p.equations.Transition(p.trunc.TraceDegree)
	sums := int(p.doubled.Moments(p.trunc.Degree))
	differences := transition.Sites() * sums
	size := sums + differences

	v := mat.NewDense(differences, size, nil) // (Law ⊗ I, I)
	for i := range differences {
		v.Set(i, i%sums, transition.Law[i/sums])
		v.Set(i, sums+i, 1)
	}
	// R has two parts. The first is DV, with each column written as sums and differences.
	r := mat.NewDense(size, size, nil)
	ofSums, ofDifferences := r.RawMatrix().Data[:sums*size], r.RawMatrix().Data[sums*size:]
	p.doubled.NewOperator(p.trunc, size, p.alpha).Change(ofDifferences, v.RawMatrix().Data)
	copy(ofSums, transition.RemoveSum(ofDifferences))
	// The second is L₀ − I, which is 0 on Law ⊗ sums and so acts on the differences alone.
	for from, column := range transition.Columns() {
		for _, to := range column {
			for a := range sums {
				r.RawRowView(sums + to.Index*sums + a)[sums+from*sums+a] += to.Value
			}
		}
	}
	return subspace{transition, v, r}
}

// conserve corrects R, or a doubling of it, so that the differences still sum to 0 over the states after it. The slow
// subspace has none.
func (s subspace) conserve(change *mat.Dense) {
	rows, size := s.v.Dims()
	if sums := rows / s.transition.Sites(); size > sums {
		s.transition.RemoveSum(change.RawMatrix().Data[sums*size:])
	}
}

// coordinates returns the x of a table by site.
func (s subspace) coordinates(moments []float64) []float64 {
	_, size := s.v.Dims()
	differences := slices.Clone(moments)
	sums := s.transition.RemoveSum(differences)
	return append(sums, differences[:size-len(sums)]...)
}

// distance returns how far a table by site lies from the subspace, with each monomial in units of its size. It takes
// the worst over the sites of 1 and of each coordinate of the trace, since the trace may still remember its start when
// the state does not.
func (s subspace) distance(moments, sizes []float64, traceDim int) (worst float64) {
	x := s.coordinates(moments)
	for ofTrace := range 1 + traceDim {
		misses, mass := make([]float64, len(sizes)), 0.0
		for site := ofTrace; site < s.transition.Sites(); site += s.transition.PerState {
			mass += math.Abs(s.transition.Law[site])
			for a, size := range sizes {
				i := site*len(sizes) + a
				misses[a] += math.Abs(moments[i]-floats.Dot(s.v.RawRowView(i), x)) / (size + linalg.Negligible)
			}
		}
		worst = max(worst, vec.Largest(misses)/max(1, mass))
	}
	return worst
}
