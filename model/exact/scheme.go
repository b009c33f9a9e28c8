package exact

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// SchemeBias returns what the integrator adds to a model's values on a mesh, by test and recorded step. It is NaN
// for a test that is not a polynomial, or whose degree costs more than the request's budget. It fails only if ctx ends.
func SchemeBias(ctx context.Context, r Request, process model.Process, mesh model.Mesh) ([][]float64, error) {
	f, bias := wholeFrame(r.System), make([][]float64, len(r.Tests))
	for t := range bias {
		bias[t] = unknowns(len(r.Steps))
	}
	for _, degree := range Degrees(r.Tests) {
		places := OfDegree(r.Tests, degree)
		switch price := f.schemeBiasCost(r, process, degree, mesh); {
		case !isBiased(r.System, process, degree):
			for _, t := range places {
				clear(bias[t])
			}
		case finite(price) && price <= r.Budget:
			for i, values := range f.schemeBias(ctx, r, process, mesh, r.OfDegree(degree).Tests) {
				bias[places[i]] = values
			}
		}
	}
	return bias, ctx.Err()
}

// SchemeBiasCost estimates the time of SchemeBias on the request's tests of one degree.
func SchemeBiasCost(r Request, process model.Process, degree int, mesh model.Mesh) float64 {
	return wholeFrame(r.System).schemeBiasCost(r, process, degree, mesh)
}

// isBiased reports whether the integrator has a bias on tests of a degree.
func isBiased(s *model.System, process model.Process, degree int) bool {
	return degree > 1 && process.Random() || !s.DriftsCommute(process)
}

func (f *frame) schemeBiasCost(r Request, process model.Process, degree int, mesh model.Mesh) float64 {
	if !isBiased(f.system, process, degree) {
		return 0
	}
	return f.modelCost(process, degree, r.run(float64(len(r.Steps)))) + f.splittingCost(process, degree, mesh)
}

// schemeBias is given tests of one degree. Once ctx has ended its values mean nothing.
func (f *frame) schemeBias(ctx context.Context, r Request, process model.Process, mesh model.Mesh, tests []*observable.Test) [][]float64 {
	scheme := newSplitting(f, process, r.Alpha, degreeOf(tests[0]))
	bias := scheme.values(ctx, r, mesh, tests)

	motion := f.modelMotion(process, scheme.single, r.Alpha)
	course := motion.follow(ctx, r.run(float64(len(r.Steps))))
	stateAt := func(i int) []float64 { return course.at(r.Steps[i]) }
	truth := r.recordedValues(f, scheme.single, tests, stateAt, func(step int) { motion.beginAverage(course, step) })
	for t := range tests {
		floats.Sub(bias[t], truth[t])
		for k, b := range bias[t] {
			if !finite(b) {
				bias[t][k] = math.NaN()
			}
		}
	}
	return bias
}

// recordedValues reads tests of one degree, by test and recorded step. stateAt gives the split
// state at the recorded step i, and beginAverage clears its sums at a step.
func (r Request) recordedValues(
	f *frame, m *monomials, tests []*observable.Test, stateAt func(i int) []float64, beginAverage func(step int),
) [][]float64 {
	values, i := table(len(tests), len(r.Steps)), 0
	for _, s := range r.stretches() {
		if s.averaged {
			beginAverage(s.from)
		}
		for reader := newSplitReader(f, m, tests, s.copies); i < len(r.Steps) && r.Steps[i] <= s.to; i++ {
			readAt(reader.parts, reader.vectors, stateAt(i))
			for t := range tests {
				values[t][i] = reader.reading(t, s.scale(r.Alpha, r.Steps[i])).value
			}
		}
	}
	return values
}
