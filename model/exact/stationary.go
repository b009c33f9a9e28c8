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

// Stationary returns the long-run value of each test under a process's last iterate, from θ* at a constant
// stepsize. A test whose degree is unstable has none, although the equations then have a finite solution.
// Tests whose degree costs more than the budget are skipped. It fails only if ctx ends.
func Stationary(
	ctx context.Context, s *model.System, process model.Process, alpha float64, tests []*observable.Test, budget float64,
) ([]StationaryValue, error) {
	values := slices.Repeat([]StationaryValue{missing(Reason{Kind: NotPolynomial})}, len(tests))
	work := newAllowance(ctx, budget)
	e := &equilibrium{dynamics: newDynamics(recurrentFrame(s), process, alpha), ctx: ctx, work: work}
	for _, degree := range Degrees(tests) {
		if ctx.Err() != nil {
			break
		}
		law, reason := e.lawTo(degree, budget)
		for _, t := range OfDegree(tests, degree) {
			values[t] = missing(reason)
			if reason.Kind == Known {
				values[t] = e.value(law, tests[t])
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return values, nil
}

// StationaryCost estimates the time of Stationary, on tests up to a degree.
func StationaryCost(s *model.System, process model.Process, alpha float64, degree int) float64 {
	return newDynamics(recurrentFrame(s), process, alpha).stationaryCost(degree)
}

// stationaryCost is that of the moments up to a degree.
func (p dynamics) stationaryCost(degree int) float64 {
	if p.hasTrace() && p.traceDegree == 0 {
		p.traceDegree = p.firstTruncation(degree, p.alpha).finer().traceDegree
	}
	total := 0.0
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
	switch r := newReadout(e.frame, law.monomials, test, model.Readout{1}).of(law, 1); {
	case r.noSpread:
		return missing(Reason{Kind: NoSpread, Process: e.process})
	case !finite(r.value):
		return missing(Reason{Kind: Overflow})
	default:
		return StationaryValue{Value: r.value}
	}
}
