package stability

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/vec"
)

// A trial is the outcome of a test at one stepsize.
type trial struct {
	alpha  float64
	status Status
	// margin is positive under the stability limit, and passes smoothly through 0 at it. It is NaN if there is none.
	margin   float64
	solution []float64 // the X of coneTest; nil if there is none
}

// coneTest is the exact test of an even degree. The moment matrix of a state is E[ab; S = s], for the monomials a and b
// of half the degree. The moments whose matrices are all positive semidefinite form a cone, which a step L maps into
// itself. So, as in Lyapunov's theorem, L is stable exactly if
//
//	X = LX + Y,  for a Y inside the cone,
//
// has its solution X inside too. Y has the moments N of a standard normal e in each state. X grows without bound as α
// nears the limit, so the margin is 1/(α·N·ΣX), where Σ sums over the states.
//
// The guesses are solutions at nearby stepsizes.
func (t tester) coneTest(degree int, guesses [][]float64) trial {
	const tolerance = 1e-10
	q := t.Equation(degree)
	m := q.Monomials
	law, perState := q.Transition.Law, q.Transition.PerState
	normal, y := m.Normal(), make([]float64, q.Unknowns())
	for site, weight := range law { // with a trace, e is independent of it in each state
		ofState := law[site-site%perState]
		linalg.AddScaled(y[site*q.Width:], weight/ofState, normal)
	}
	x, solved := q.Solve(y, tolerance, guesses, t.work)
	if !solved {
		return trial{t.Alpha, t.powerTest(degree), math.NaN(), nil}
	}

	sum := make([]float64, q.Width)
	q.Transition.AddSum(sum, 1, x)
	result := trial{t.Alpha, Stable, 1 / (t.Alpha * floats.Dot(sum, normal)), x}
	solverError, widened := 10*linalg.StalledTolerance*vec.Largest(x), make([]float64, q.Width)
	for site := 0; site < len(law); site += perState {
		ofState := x[site*q.Width:][:q.Width]
		if positiveDefinite(m.MomentMatrix(ofState)) {
			continue
		}
		result.status = Undecided // unless it is outside by more than the solver's error
		floats.AddScaledTo(widened, ofState, solverError, normal)
		if !positiveDefinite(m.MomentMatrix(widened)) {
			result.status = Unstable
			break
		}
	}
	return result
}

// positiveDefinite reads the upper triangle of m, and overwrites it.
func positiveDefinite(m *mat.Dense) bool {
	raw := m.RawMatrix()
	_, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: raw.Rows, Stride: raw.Stride, Data: raw.Data})
	return ok && numeric.Finite(mat.Trace(m))
}

// powerTest squares the matrix of a step on the top degree until it is clearly small or large, or has taken 2⁴⁸ steps.
// Eigenvalues would be inaccurate where they are repeated, as they are for a deterministic episode. Products are not,
// as they keep a triangular pattern of zeros.
func (t tester) powerTest(degree int) Status {
	const squarings = 48
	n := t.MomentsOf(degree) * t.Sites()
	build, column := t.Costs(degree)
	squaring := linalg.ProductCost(n, n, n) + 10*cost.Stream*n*n
	if !t.work.Spend(build + n*column + squarings*squaring) {
		return Undecided
	}
	q := t.Equation(degree)
	power := linalg.MatrixOf(q.Unknowns(), q.Step)
	if !t.Process.Discrete() { // it is a generator, so take its exponential over a short time
		power = model.Flow(power, 1/mat.Norm(power, 1))
	}
	for range squarings {
		switch largest := vec.Largest(power.RawMatrix().Data); {
		case largest*n < 0.5: // the left side bounds the norm
			return Stable
		case largest > 1e100: // more than a stable matrix grows on its way, and still safe to square
			return Unstable
		}
		linalg.Flush(power.RawMatrix().Data, math.Sqrt(linalg.Negligible))
		power = linalg.Product(power, power)
	}
	return Undecided
}
