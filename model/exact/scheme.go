package exact

import (
	"context"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/integrator"
)

// SchemeBias returns what the integrator adds to a model's values on a mesh, by test and recorded step. It is NaN for
// a test that is not a polynomial, or whose degree costs more than the request's budget. It fails only if ctx ends.
func SchemeBias(ctx context.Context, r Request, process model.Process, mesh model.Mesh) ([][]float64, error) {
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
			for i, values := range integrator.Bias(ctx, part, testsOfDegree(r.Tests, degree)) {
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
