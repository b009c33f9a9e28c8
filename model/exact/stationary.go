package exact

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// A StationaryValue is the long-run mean of a test, or NaN and the reason.
type StationaryValue struct {
	Value  float64
	Note   string
	Reason Reason
}

func missing(reason Reason) StationaryValue {
	return StationaryValue{math.NaN(), reason.String(), reason}
}

// Stationary returns the long-run mean of each test under a process that starts
// at θ*. A test whose degree is unstable has none, although the equations then
// have a finite solution. Tests whose degree costs more than the budget are
// skipped. It fails only if ctx ends.
func Stationary(ctx context.Context, s *model.System, process model.Process, alpha float64, tests []*observable.Test, budget float64) ([]StationaryValue, error) {
	p := newDynamics(recurrentFrame(s), process, alpha)
	values := make([]StationaryValue, len(tests))
	for t := range values {
		values[t] = missing(Reason{Kind: NotPolynomial})
	}
	e := equilibrium{dynamics: p, work: newAllowance(ctx, math.Inf(1))}
	for _, degree := range degrees(tests) {
		reason := overBudget(degree, p.stationaryCost(degree), budget)
		if reason.Kind == Known {
			reason = e.reach(degree)
		}
		for t, test := range tests {
			if !test.Polynomial || degreeOf(test) != degree {
				continue
			}
			values[t] = missing(reason)
			if reason.Kind == Known {
				values[t] = e.value(test)
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return values, nil
}

func (p dynamics) stationaryCost(degree int) float64 {
	total := 0.0
	for j := 1; j <= degree; j++ {
		total += p.solveCost(j)
	}
	return total
}

// An equilibrium holds stationary moments, found degree by degree.
type equilibrium struct {
	dynamics
	work    *allowance
	basis   *monomials
	moments [][]float64 // by state
}

// reach finds the moments up to a degree, or returns why it cannot.
func (e *equilibrium) reach(degree int) Reason {
	// Whether the moments exist may take as long to settle as they take to find.
	switch e.stability(degree, newAllowance(e.work.ctx, stableCap+8*e.stationaryCost(degree))) {
	case unstable:
		return Reason{Kind: Unstable, Process: e.name, Degree: degree}
	case undecided:
		return Reason{Kind: Unsettled, Process: e.name, Degree: degree}
	case stable:
	}
	for e.basis == nil || e.basis.degree < degree {
		if !e.extend() {
			return Reason{Kind: NotConverged, Process: e.name, Degree: degree}
		}
	}
	return Reason{}
}

// extend finds the moments of the next degree.
func (e *equilibrium) extend() bool {
	degree := 1
	if e.basis != nil {
		degree += e.basis.degree
	}
	b := e.balance(degree)
	moments := table(len(b.law), b.count())
	for s, row := range moments {
		if row[0] = b.law[s]; e.moments != nil {
			copy(row, e.moments[s])
		}
	}
	forcing := make([]float64, b.unknowns())
	b.effect(forcing, moments, false)
	top, ok := b.solve(forcing, goal{tolerance: 1e-13, work: e.work})
	if !ok {
		return false
	}
	for s, row := range moments {
		copy(row[b.first(degree):], top[s*b.width:])
	}
	e.basis, e.moments = b.monomials, moments
	return true
}

func (e *equilibrium) value(test *observable.Test) StationaryValue {
	total := make([]float64, e.basis.count())
	for _, row := range e.moments {
		addScaled(total, 1, row)
	}
	if value := newReadout(e.frame, e.basis, test).of(total); finite(value) {
		return StationaryValue{Value: value}
	}
	return missing(Reason{Kind: Overflow})
}
