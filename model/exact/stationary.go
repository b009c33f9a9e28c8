package exact

import (
	"context"
	"fmt"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// A StationaryValue is the long-run mean of a test, or NaN and the reason.
type StationaryValue struct {
	Value float64
	Note  string
}

// Stationary returns the long-run mean of each test under a process that starts
// at θ*. A test whose degree is unstable has none, although the equations then
// have a finite solution. Tests whose degree costs more than the budget are
// skipped. It fails only if ctx ends.
func Stationary(ctx context.Context, s *model.System, process model.Process, alpha float64, tests []*observable.Test, budget float64) ([]StationaryValue, error) {
	p := newProcess(recurrentFrame(s), process, alpha)
	values := make([]StationaryValue, len(tests))
	for t := range values {
		values[t] = StationaryValue{math.NaN(), notPolynomial}
	}
	e := equilibrium{process: p, work: newMeter(ctx, math.Inf(1))}
	for _, degree := range degrees(tests) {
		note := overBudget(degree, p.stationaryCost(degree), budget)
		if note == "" {
			note = e.reach(degree)
		}
		for t, test := range tests {
			if !test.Polynomial || degreeOf(test) != degree {
				continue
			}
			if values[t].Note = note; note == "" {
				values[t] = e.value(test)
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return values, nil
}

func (p process) stationaryCost(degree int) float64 {
	total := 0.0
	for j := 1; j <= degree; j++ {
		total += p.solveCost(j)
	}
	return total
}

// An equilibrium holds stationary moments, found degree by degree.
type equilibrium struct {
	process
	work    *meter
	basis   *monomials
	moments [][]float64 // by state
}

// reach finds the moments up to a degree, or returns why it cannot.
func (e *equilibrium) reach(degree int) (note string) {
	// Whether the moments exist may take as long to settle as they take to find.
	switch e.stability(degree, newMeter(e.work.ctx, stableCap+8*e.stationaryCost(degree))) {
	case unstable:
		return fmt.Sprintf("the moments of degree %d of %s are unstable at this stepsize, so there is no stationary value", degree, e.name)
	case undecided:
		return fmt.Sprintf("it could not be settled whether the moments of degree %d of %s are stable at this stepsize", degree, e.name)
	case stable:
	}
	for e.basis == nil || e.basis.degree < degree {
		if !e.extend() {
			return fmt.Sprintf("the stationary equations of degree %d could not be solved to full precision", degree)
		}
	}
	return ""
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
	return StationaryValue{math.NaN(), "the stationary value is too large for a 64-bit number"}
}
