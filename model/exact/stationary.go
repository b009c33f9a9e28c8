package exact

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// A StationaryValue is the long-run mean of a test, or NaN and the reason.
type StationaryValue struct {
	Value  float64
	Reason Reason
}

func missing(reason Reason) StationaryValue { return StationaryValue{math.NaN(), reason} }

// Stationary returns the long-run value of each test under a process, from θ* at a constant stepsize. An average tends to
// a point, the stationary mean, and an extrapolation to a blend of two such means; their tests are read there.
// A test whose degree is unstable has no value, although the equations then have a finite solution.
// Tests whose degree costs more than the budget are skipped. It fails only if ctx ends.
func Stationary(
	ctx context.Context, s *model.System, process model.Process, alpha float64, tests []*observable.Test, budget float64,
) ([]StationaryValue, error) {
	values := slices.Repeat([]StationaryValue{missing(Reason{Kind: NotPolynomial})}, len(tests))
	work := newAllowance(ctx, budget)
	var copies []*equilibrium
	for c := range s.Iterate.Blend() {
		copies = append(copies, &equilibrium{dynamics: newDynamics(recurrentFrame(s), process, math.Ldexp(alpha, c)), ctx: ctx, work: work})
	}
	for _, degree := range Degrees(tests) {
		if ctx.Err() != nil {
			break
		}
		law, reason := longRunLaw(s.Iterate, copies, degree, budget)
		for _, t := range OfDegree(tests, degree) {
			values[t] = missing(reason)
			if reason.Kind == Known {
				values[t] = copies[0].value(law, tests[t])
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return values, nil
}

// longRunLaw returns the moments of an iterate up to a degree, given the equilibrium of each copy of the recursion.
func longRunLaw(iterate model.Iterate, copies []*equilibrium, degree int, budget float64) (*snapshot, Reason) {
	if iterate == model.Last {
		return copies[0].lawTo(degree, budget)
	}
	point := newSnapshot(newMonomials(copies[0].dim, degree))
	for c, weight := range iterate.Blend() {
		law, reason := copies[c].lawTo(degree, budget)
		if reason.Kind != Known {
			return nil, reason
		}
		addScaled(point.centre, weight, law.raw[1:1+len(point.centre)])
	}
	point.central[0] = 1
	point.complete()
	return point, Reason{}
}

// StationaryCost estimates the time of Stationary, on tests up to a degree.
func StationaryCost(s *model.System, process model.Process, alpha float64, degree int) float64 {
	return float64(len(s.Iterate.Blend())) * newDynamics(recurrentFrame(s), process, alpha).stationaryCost(degree)
}

// stationaryCost is that of the moments up to a degree.
func (p dynamics) stationaryCost(degree int) float64 {
	total := 0.0
	if p.hasTrace() && p.endlessRuns(true) {
		return 0
	}
	if p.hasTrace() && p.traceDegree == 0 {
		p.traceDegree = p.firstTruncation(degree, p.alpha).finer().traceDegree
		total = p.rareRunsCost(p.alpha, 0, true)
	}
	for j := 1; j <= degree; j++ {
		price := p.solveCost(j)
		if p.sweeps(j) > 0 {
			price *= sweptSlowdown
		}
		total += price
	}
	return total
}

// An equilibrium holds stationary moments, found degree by degree.
type equilibrium struct {
	dynamics
	ctx     context.Context
	work    *allowance
	basis   *monomials
	moments []float64 // by site
	law     *snapshot
}

// lawTo returns the moments up to a degree, or why it cannot.
func (e *equilibrium) lawTo(degree int, budget float64) (*snapshot, Reason) {
	reason := Reason{Process: e.process, Degree: degree}
	if !e.process.Discrete() && !e.hasNoise(e.process) {
		reason.Kind = NoNoise
		return nil, reason
	}
	if e.hasTrace() && e.endlessRuns(true) {
		return nil, Reason{Kind: RareRuns}
	}
	price := e.stationaryCost(degree)
	if costly := overBudget(degree, price, budget); costly.Kind != Known && e.system.Stable {
		return nil, costly
	}
	// Whether the moments exist may take several times as long to settle as they take to find.
	v := e.stability(degree, e.work.upTo(max(stableCap, 8*price)))
	switch {
	case v == unstable:
		reason.Kind = Unstable
	case v == undecided && e.work.left < price:
		reason.Kind = TooCostly
	case v == undecided:
		reason.Kind = Unsettled
	case e.hasTrace():
		return e.lawWithTrace(degree, budget)
	case e.reach(degree):
		return e.law, Reason{}
	case e.work.left < price:
		reason.Kind = TooCostly
	default:
		reason.Kind = NotConverged
	}
	return nil, reason
}

// lawWithTrace raises the trace's degree until that no longer changes the moments.
func (e *equilibrium) lawWithTrace(degree int, budget float64) (*snapshot, Reason) {
	var coarse *snapshot
	for cut := e.firstTruncation(degree, e.alpha); cut.traceDegree <= highestTraceDegree; cut = cut.finer() {
		fine := &equilibrium{dynamics: e.dynamics, ctx: e.ctx, work: e.work}
		fine.traceDegree = cut.traceDegree
		if reason := overBudget(degree, fine.stationaryCost(degree), budget); reason.Kind != Known {
			return nil, reason
		}
		if !fine.isDefined() || !fine.reach(degree) {
			break
		}
		if coarse != nil && e.agree(fine.law, coarse) {
			if e.rareRunsFrom(e.ctx, e.alpha, 0, degree, true) != neverRare {
				return nil, Reason{Kind: RareRuns}
			}
			return fine.law, Reason{}
		}
		coarse = fine.law
	}
	return nil, Reason{Kind: NotTruncated, Degree: degree}
}

// agree compares two truncations. A stationary moment of degree j is of order α^⌈j/2⌉, unless it is 0.
func (e *equilibrium) agree(a, b *snapshot) bool {
	pace := min(1, e.alpha*e.speed())
	for j := 1; j <= a.degree; j++ {
		first, second := a.raw[a.first(j):a.size[j]], b.raw[a.first(j):a.size[j]]
		rounding := lastPlaces * epsilon * math.Pow(typicalSize(e.system), float64(j)) * math.Pow(pace, float64(j/2))
		if !(floats.Distance(first, second, math.Inf(1)) <= traceTolerance*largest(first)+rounding) {
			return false
		}
	}
	return true
}

// reach finds the moments up to a degree.
func (e *equilibrium) reach(degree int) (ok bool) {
	for e.basis == nil || e.basis.degree < degree {
		if !e.extend() {
			return false
		}
	}
	return true
}

// extend finds the moments of the next degree.
func (e *equilibrium) extend() (ok bool) {
	degree := 1
	if e.basis != nil {
		degree += e.basis.degree
	}
	b := e.balance(degree)
	known, below := e.moments, b.first(degree)
	if degree == 1 {
		known = b.law
	}
	moments := make([]float64, len(b.law)*b.count())
	for site := range b.law {
		copy(moments[site*b.count():], known[site*below:][:below])
	}
	top, ok := b.solve(b.forcing(moments), goal{tolerance: stationaryTolerance, work: e.work})
	if !ok {
		return false
	}
	for site := range b.law {
		copy(moments[site*b.count()+below:], top[site*b.width:][:b.width])
	}
	e.basis, e.moments, e.law = b.monomials, moments, newSnapshot(b.monomials)
	b.addTotal(e.law.central, 1, moments)
	e.law.complete()
	return true
}

func (e *equilibrium) value(law *snapshot, test *observable.Test) StationaryValue {
	r := newReadout(e.frame, law.monomials, test, model.Readout{1}).of(law, 1)
	if test.Kind != observable.Mean && e.process.Random() {
		r = r.withRounding(test, model.Last, e.momentSizes(law, e.alpha))
	}
	switch {
	case r.noSpread:
		return missing(Reason{Kind: NoSpread, Process: e.process})
	case !finite(r.value):
		return missing(Reason{Kind: Overflow})
	case r.isLost(test.Kind):
		return missing(Reason{Kind: FewDigits})
	default:
		return StationaryValue{Value: r.value}
	}
}
