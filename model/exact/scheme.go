package exact

import (
	"context"
	"errors"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/integrator"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
)

// SchemeBias returns what simulating a model on a mesh of time steps adds to its values, by test and recorded step. It
// is NaN for a test that is not a polynomial, or whose degree costs more than the request's budget.
//
// The mesh must have the request's Steps, and among them the step at which an average begins.
// Otherwise SchemeBias fails only if ctx ends.
func SchemeBias(ctx context.Context, r Request, process model.Process, mesh model.Mesh) ([][]float64, error) {
	lacksStart := func(s readout.Stretch) bool { return s.Averaged && !slices.Contains(mesh.Steps, s.From) }
	if !slices.Equal(r.Steps, mesh.Steps) || slices.ContainsFunc(r.recording().Stretches(), lacksStart) {
		return nil, errors.New("the mesh must have the recorded steps, and the start of an average among them")
	}
	bias := r.unknowns()
	for _, degree := range Degrees(r.Tests) {
		part := integrator.Request{Recording: r.recording(), Process: process, Degree: degree, Mesh: mesh}
		places := OfDegree(r.Tests, degree)
		switch {
		case !part.IsBiased():
			for _, t := range places {
				clear(bias[t])
			}
		case r.affords(part.Cost()):
			for i, values := range integrator.Bias(ctx, part, r.OfDegree(degree).Tests) {
				r.Tests[places[i]].FinishCurve(r.Steps, values)
				bias[places[i]] = values
			}
		}
	}
	return bias, ctx.Err()
}

// SchemeBiasCost estimates the time of SchemeBias on the request's tests of one degree.
func SchemeBiasCost(r Request, process model.Process, degree int, mesh model.Mesh) float64 {
	return integrator.Request{Recording: r.recording(), Process: process, Degree: degree, Mesh: mesh}.Cost()
}
