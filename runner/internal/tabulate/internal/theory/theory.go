// Package theory holds what is calculated for a variant without any path: its exact moments, the integrator's bias,
// and the terms of first order in α. Where a value is missing, it says why.
//
// [Variant.Tasks], in tasks.go, does the work that the plan has bought. values.go reads the results.
package theory

import (
	"context"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

// A Variant is the theory of one variant.
type Variant struct {
	*plan.Variant
	Cells []*Cell // by falling stepsize

	// These are worked out when first needed.
	MeanTransient      func() [][]float64 // what the chain's start adds to the mean at θ₀
	VarianceTransient  []func() []float64 // and to the variance along each test's gradient at θ₀
	refutableFrom      []func() float64   // the stepsize below which a low order counts against a model, by test
	predictedVariances map[model.Process]func() [][]float64
}

// A Cell is the theory at one stepsize. Each task fills in a part of its own, so none needs a lock.
type Cell struct {
	*plan.Variant
	*plan.Cell

	solutions []*exact.Solution // by test, each holding that test alone; nil if there is none
	processes map[model.Process]*processValues
	// ForPrecision has the moments by which a precision knows which errors are 0, if the tables are to have none.
	ForPrecision *exact.Solution

	// The terms of first order, over α.
	predicted   bool        // whether the task has finished; they may still be nil, if they were too costly
	gaps        [][]float64 // by test, then recorded step
	covariances [][]float64 // by recorded step, then entry
}

type processValues struct {
	schemeBias [][]float64             // by test, then recorded step
	stationary []exact.StationaryValue // by floor test
}

// New returns a variant's theory before any of its Tasks has run.
func New(planned *plan.Variant) *Variant {
	system, start := planned.System, planned.System.Base.Initial
	v := &Variant{
		Variant:            planned,
		MeanTransient:      sync.OnceValue(func() [][]float64 { return system.MeanTransient(start) }),
		predictedVariances: map[model.Process]func() [][]float64{},
	}
	for _, cell := range planned.Cells {
		v.Cells = append(v.Cells, newCell(planned, cell))
	}
	for _, test := range v.Tests {
		transient := func() []float64 { return system.VarianceTransient(test.Gradient(start)) }
		v.VarianceTransient = append(v.VarianceTransient, sync.OnceValue(transient))
		question := plan.Question(v.Variant.Variant)
		question.Test = test
		v.refutableFrom = append(v.refutableFrom, sync.OnceValue(question.RefutableFrom))
	}
	for _, process := range diffusion.Models() {
		v.predictedVariances[process] = sync.OnceValue(func() [][]float64 {
			request := v.Smallest().ExactRequest(0, v.RivalsBudget())
			variances, _ := exact.PredictVariances(context.Background(), request, process) // only a context fails it
			return variances
		})
	}
	return v
}

func newCell(v *plan.Variant, planned *plan.Cell) *Cell {
	c := &Cell{
		Variant:   v,
		Cell:      planned,
		solutions: make([]*exact.Solution, len(v.Tests)),
		processes: map[model.Process]*processValues{},
	}
	for _, process := range v.Processes {
		c.processes[process] = &processValues{schemeBias: make([][]float64, len(v.Tests))}
	}
	return c
}

// Smallest returns the cell of the smallest stepsize.
func (v *Variant) Smallest() *Cell { return v.Cells[len(v.Cells)-1] }

// Expectation returns the order expected of a model on a test, with its guards.
func (v *Variant) Expectation(process model.Process, test int) verdict.Expectation {
	q := plan.Question(v.Variant.Variant)
	q.Model, q.Test = process, v.Tests[test]
	q.Steps = v.Smallest().Steps
	q.PredictedVariance = func(of model.Process) []float64 {
		if byTest := v.predictedVariances[of](); byTest != nil {
			return byTest[test]
		}
		return nil
	}
	expectation := q.Expectation()
	expectation.RefutableFrom = v.refutableFrom[test] // the same, worked out once for all the models
	return expectation
}
