package exact

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

type verdict int

const (
	undecided verdict = iota
	stable
	unstable
)

// stableCap bounds the work of Stable, in nanoseconds.
const stableCap = 1.5e9

// Stable reports whether the moments of a process up to a degree stay bounded
// at a stepsize. Known is false if that could not be settled in a second or so.
func Stable(s *model.System, process string, alpha float64, degree int) (isStable, known bool) {
	v := newProcess(recurrentFrame(s), process, alpha).stability(degree, &meter{context.Background(), stableCap})
	return v == stable, v != undecided
}

// alwaysStable reports whether the noise, if any, leaves the mean dynamics to decide.
func (p process) alwaysStable(degree int) bool {
	return degree < 1 || p.name == model.ODE || p.name == model.OU ||
		(degree == 1 && (p.name == model.SDE || p.name == model.IID))
}

// stability tries a sufficient condition, the exact test and, failing both, the
// lower degrees, whose instability spreads upwards.
func (p process) stability(degree int, work *meter) verdict {
	if p.alwaysStable(degree) || p.surelyStable(degree+degree%2, work) {
		return stable
	}
	if degree%2 == 1 {
		return p.oddStability(degree, work)
	}
	if work.affords(p.solveCost(degree)) {
		if v, _ := p.evenStability(degree, work); v != undecided {
			return v
		}
	}
	if p.stability(degree-2, work) == unstable {
		return unstable
	}
	return undecided
}

// evenStability is the exact test of an even degree. A step maps the cone of
// moments with positive semidefinite moment matrices into itself, so it contracts
// exactly if the balance for a Y inside the cone has its solution X inside too.
// The margin, 1/(α·ΣX) over the even powers, passes through 0 at the limit.
func (p process) evenStability(degree int, work *meter) (v verdict, margin float64) {
	b := p.balance(degree)
	inside := b.normalMoments()
	x, ok := b.solve(slices.Repeat(inside, len(b.law)), work)
	if !ok {
		return undecided, math.NaN()
	}
	size, slack := 0.0, 10*stalledTolerance*largest(x)
	v = stable
	for row := range slices.Chunk(x, b.width) {
		size += floats.Dot(row, inside)
		if v == unstable || positiveDefinite(b.momentMatrix(row)) {
			continue
		}
		v = undecided // unless it is outside by more than the solver's error
		if floats.AddScaled(row, slack, inside); !positiveDefinite(b.momentMatrix(row)) {
			v = unstable
		}
	}
	return v, 1 / (p.alpha * size)
}

// normalMoments returns the top-degree moments of a standard normal vector.
func (m *monomials) normalMoments() []float64 {
	moments := make([]float64, m.count())
	moments[0] = 1
	for a := m.size[1]; a < len(moments); a++ {
		if i, b := m.last[a], m.parent[a]; m.last[b] == i { // E zⁿ = (n − 1)·E zⁿ⁻²
			moments[a] = (m.power[i][b] - 1) * moments[m.parent[b]]
		}
	}
	return moments[m.first(m.degree):]
}

// momentMatrix returns E[ab] for the monomials a and b of half the degree.
func (m *monomials) momentMatrix(top []float64) *mat.Dense {
	first, offset := m.first(m.degree/2), m.first(m.degree)
	n := m.size[m.degree/2] - first
	matrix := mat.NewDense(n, n, nil)
	for a := range n {
		for b := a; b < n; b++ {
			matrix.Set(a, b, top[m.times(first+a, first+b)-offset])
		}
	}
	return matrix
}

// oddStability has no cone to work with. It takes the eigenvalues where they are
// affordable, and otherwise the verdict of the degrees on either side.
func (p process) oddStability(degree int, work *meter) verdict {
	below := p.stability(degree-1, work)
	if below != stable {
		return below
	}
	if work.spend(p.eigenCost(degree)) {
		return p.balance(degree).eigenStability()
	}
	if p.stability(degree+1, work) == stable {
		return stable
	}
	return undecided
}

func (p process) eigenCost(degree int) float64 {
	n := p.moments(degree) - p.moments(degree-1)
	if p.name == model.TD {
		n *= p.tally.states
	}
	build, apply := p.balanceCost(degree)
	return build + n*(apply+15*n*n)
}

func (b *balance) eigenStability() verdict {
	var eigen mat.Eigen
	step := matrixOf(b.unknowns(), func(dst, x []float64) { b.topEffect(dst, x, true) })
	if !finite(largest(step.RawMatrix().Data)) || !eigen.Factorize(step, mat.EigenNone) {
		return undecided
	}
	for _, value := range eigen.Values(nil) {
		if (b.jump != nil && cmplx.Abs(value) >= 1) || (b.jump == nil && real(value) >= 0) {
			return unstable
		}
	}
	return stable
}
