package exact

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/longrun"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	"github.com/tdsde/tdsde/model/exact/internal/stationary"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/observable"
)

// A StationaryValue is the long-run mean of a test, or NaN and the reason.
type StationaryValue struct {
	Value  float64
	Reason Reason
}

func missing(why Reason) StationaryValue { return StationaryValue{math.NaN(), why} }

// Stationary returns the long-run value of each test under a process, from θ* at a constant stepsize. An average tends
// to a point, the stationary mean, and an extrapolation to twice the mean at α less that at 2α. Their tests are read at
// that point.
//
// A test whose degree is unstable has no value, although the equations then have a finite solution. Tests whose degree
// costs more than the budget are skipped. It fails only if ctx ends.
func Stationary(
	ctx context.Context, s *model.System, process model.Process, alpha float64,
	tests []*observable.Test, budget float64,
) ([]StationaryValue, error) {
	values := slices.Repeat([]StationaryValue{missing(Reason{Kind: NotPolynomial})}, len(tests))
	work := quota.New(ctx, budget)
	var copies []*longrun.Solver
	for c := range s.Iterate.Blend() {
		copies = append(copies, longrun.New(stationary.New(s, process, math.Ldexp(alpha, c)), work))
	}
	for _, degree := range Degrees(tests) {
		if ctx.Err() != nil {
			break
		}
		law, why := longRunLaw(s.Iterate, copies, degree, budget)
		for _, t := range OfDegree(tests, degree) {
			values[t] = missing(why)
			if why.Kind == Known {
				values[t] = readStationary(copies[0].Dynamics, law, tests[t])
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
	return float64(len(s.Iterate.Blend())) * longrun.Cost(stationary.New(s, process, alpha), degree)
}

// longRunLaw returns the moments of an iterate up to a degree, given a solver for each copy of the recursion: one at α,
// and for an extrapolation another at 2α. Only the last iterate of a process with noise keeps a spread.
func longRunLaw(iterate model.Iterate, copies []*longrun.Solver, degree int, budget float64) (*poly.Law, Reason) {
	if iterate == model.Last && copies[0].Process.Random() {
		return copies[0].Law(degree, budget)
	}
	centre := make([]float64, copies[0].Dim)
	for c, weight := range iterate.Blend() {
		law, why := copies[c].Law(degree, budget)
		if why.Kind != Known {
			return nil, why
		}
		linalg.AddScaled(centre, weight, law.Part(law.Raw, 1))
	}
	point := poly.NewLaw(poly.New(len(centre), degree))
	point.Centre, point.Central[0] = centre, 1
	point.Complete()
	return point, Reason{}
}

func readStationary(p stationary.Dynamics, law *poly.Law, test *observable.Test) StationaryValue {
	tests, values := []*observable.Test{test}, make([]readout.Value, 1)
	readout.NewReader(p.Update, law.Monomials, tests, model.Readout{1}).ReadLaw(values, law, 1)
	if test.Kind != observable.Mean {
		readout.SizesOf(p.Update, law, p.Alpha).AddRounding(values, tests)
	}
	switch v := values[0]; {
	case v.NoSpread:
		return missing(Reason{Kind: NoSpread, Process: p.Process})
	case !numeric.Finite(v.Value):
		return missing(Reason{Kind: Overflow})
	case v.IsLost(test.Kind):
		return missing(Reason{Kind: FewDigits})
	default:
		return StationaryValue{Value: v.Value}
	}
}
