package exact

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

type verdict int

const (
	undecided verdict = iota
	stable
	unstable
)

// Stable reports whether the moments of a process's last iterate, up to a degree, stay bounded at
// a constant stepsize. Known is false if that could not be settled in a second or two.
func Stable(s *model.System, process model.Process, alpha float64, degree int) (isStable, known bool) {
	found := StableWithin(s, process, alpha, degree, stableCap)
	return found.Stable, found.Known
}

// A Stability says whether some moments stay bounded, and what it cost to find that out.
type Stability struct {
	Stable, Known bool
	Spent         float64
}

// StableWithin is Stable on a budget.
func StableWithin(s *model.System, process model.Process, alpha float64, degree int, budget float64) Stability {
	type key struct { // the variants of a sweep often share a system, and ask the same
		process       model.Process
		alpha, budget float64
		degree        int
	}
	return model.Derived(s.Base, key{process, alpha, budget, degree}, func() Stability {
		work := newAllowance(context.Background(), budget)
		v := newDynamics(recurrentFrame(s), process, alpha).stability(degree, work)
		return Stability{Stable: v == stable, Known: v != undecided, Spent: work.spent}
	})
}

// stability tries a sufficient condition, then the lower degrees, whose instability spreads
// upwards, and then the exact tests.
func (p dynamics) stability(degree int, work *allowance) verdict {
	switch {
	case !p.system.Stable && degree > 0:
		return unstable
	case p.alwaysStable(degree):
		return stable
	case degree%2 == 1:
		return p.oddStability(degree, work)
	case p.hasTrace():
		return p.stabilityWithTrace(degree, work)
	case !p.isDefined():
		return undecided
	case p.surelyStable(degree, work):
		return stable
	case p.stability(degree-2, work) == unstable || p.explodes(degree, work):
		return unstable
	case !work.affords(p.solveCost(degree)):
		return undecided
	}
	return p.evenStability(degree, nil, work).verdict
}

// stabilityWithTrace is the verdict on an even degree on which two truncations agree.
func (p dynamics) stabilityWithTrace(degree int, work *allowance) verdict {
	coarse, second := trial{}, p
	p.traceDegree, second.traceDegree = 2, 4
	if !p.isDefined() || !work.affords(p.solveCost(degree)+second.solveCost(degree)) { // one alone settles nothing
		return undecided
	}
	for ; p.traceDegree <= highestTraceDegree/2 && work.affords(p.solveCost(degree)); p.traceDegree += 2 {
		fine := p.evenStability(degree, nil, work)
		if fine.verdict == coarse.verdict && math.Abs(fine.margin-coarse.margin) <= marginAgreement*math.Abs(fine.margin) {
			return p.vouchFor(fine.verdict, degree, work)
		}
		coarse = fine
	}
	return undecided
}

// isDefined reports whether the process has equations to test: a noise, or a trace that is bounded.
func (p dynamics) isDefined() bool {
	if p.process.Discrete() {
		return !p.system.TraceIsUnbounded()
	}
	return p.hasNoise(p.process)
}

// alwaysStable reports whether the noise, if any, leaves the mean dynamics to decide.
func (p dynamics) alwaysStable(degree int) bool {
	plainDrift := !p.process.Discrete() && !p.process.CorrectsDrift()
	return degree < 1 || (plainDrift && (degree == 1 || !p.process.Random() || p.process.Model().Frozen))
}

// A trial is the outcome of the exact test at one stepsize.
type trial struct {
	alpha   float64
	verdict verdict
	// margin passes through 0 at the stability limit. It is NaN if there is none.
	margin   float64
	solution []float64
}

// evenStability is the exact test of an even degree. A step maps the cone of
// moments with positive semidefinite moment matrices into itself, so it contracts
// exactly if the balance for a Y inside the cone has its solution X inside too.
// The margin is 1/(α·X·Y).
func (p dynamics) evenStability(degree int, guesses [][]float64, work *allowance) trial {
	b := p.balance(degree)
	inside := b.normalMoments()
	y := b.inEachState(inside)
	x, ok := b.solve(y, goal{stabilityTolerance, guesses, work})
	if !ok {
		return trial{p.alpha, p.powerStability(degree, work), math.NaN(), nil}
	}
	total := make([]float64, b.width)
	b.addTotal(total, 1, x)
	t := trial{p.alpha, stable, 1 / (p.alpha * floats.Dot(total, inside)), x}
	slack, widened := 10*linalg.StalledTolerance*largest(x), make([]float64, b.width)
	for site := 0; site < len(b.law); site += b.perState {
		row := x[site*b.width:][:b.width]
		if positiveDefinite(b.momentMatrix(row)) {
			continue
		}
		t.verdict = undecided // unless it is outside by more than the solver's error
		if !positiveDefinite(b.momentMatrix(floats.AddScaledTo(widened, row, slack, inside))) {
			t.verdict = unstable
			break
		}
	}
	return t
}

// inEachState returns the moments of an e that has the given ones in each state, whatever the trace.
func (b *balance) inEachState(moments []float64) []float64 {
	rows := make([]float64, b.unknowns())
	for site, weight := range b.law {
		addScaled(rows[site*b.width:], weight/b.law[site-site%b.perState], moments)
	}
	return rows
}

// explodes reports whether the recursion's moments grow a millionfold in each of three
// stretches of steps. So far past the limit, the balance is too hard to solve.
func (p dynamics) explodes(degree int, work *allowance) bool {
	const stretches, steps, growth = 3, 100, 1e6
	price := within(8*p.tally.states*p.moments(degree)+p.tables(degree), steps*p.jumpCost(truncation{degree: degree}, 1))
	if p.sweeps(degree) == 0 || !work.affords(stretches*price) {
		return false
	}
	b := p.balance(degree)
	x := slices.Repeat(b.normalMoments(), len(b.law))
	for range stretches {
		total := 1.0
		for range steps {
			before := largest(x)
			b.topEffect(x, x, true)
			after := largest(x)
			floats.Scale(1/after, x)
			total *= after / before
		}
		if !work.spend(price) || !(total > growth) {
			return false
		}
	}
	return true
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

// oddStability has no cone to work with. It takes the verdict of the degrees on
// either side, and between those powers where they are affordable.
func (p dynamics) oddStability(degree int, work *allowance) verdict {
	switch {
	case p.stability(degree+1, work) == stable:
		return stable
	case p.hasTrace() || !p.isDefined():
		return undecided
	}
	if below := p.stability(degree-1, work); below != stable {
		return below
	}
	return p.powerStability(degree, work)
}

// powerStability squares the matrix of a step on the top degree until it has
// taken 2⁴⁸ steps. Unlike eigenvalues, products keep a triangular pattern of
// zeros, and so resolve the repeated roots of a deterministic episode.
func (p dynamics) powerStability(degree int, work *allowance) verdict {
	const squarings = 48
	n := p.width(degree)
	if p.process.Discrete() {
		n *= p.sites(p.traceDegree)
	}
	if build, apply := p.balanceCost(degree); !work.spend(build + n*apply + squarings*(linalg.ProductCost(n, n, n)+10*cost.Stream*n*n)) {
		return undecided
	}
	power := p.balance(degree).stepMatrix()
	if !p.process.Discrete() {
		power = model.Flow(power, 1/mat.Norm(power, 1))
	}
	for range squarings {
		switch norm := largest(power.RawMatrix().Data); {
		case norm*n < 0.5:
			return stable
		case norm > 1e100:
			return unstable
		}
		flush(power.RawMatrix().Data, math.Sqrt(negligible))
		power = linalg.Product(power, power)
	}
	return undecided
}

// stepMatrix returns the recursion's step, or α times a model's generator, on the top degree.
func (b *balance) stepMatrix() *mat.Dense {
	return matrixOf(b.unknowns(), func(dst, x []float64) { b.topEffect(dst, x, true) })
}
