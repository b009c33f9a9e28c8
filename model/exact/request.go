package exact

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/observable"
)

// A Request asks for the moments of the recursion and some models at one stepsize.
type Request struct {
	System *model.System
	Alpha  float64 // the first, under a schedule
	Steps  []int   // the recorded steps or episodes, increasing
	Tests  []*observable.Test
	Models []model.Process
	// Budget is in nanoseconds. Tests whose degree costs more are skipped, with a reason.
	Budget float64
}

func (r Request) recording() readout.Recording {
	return readout.Recording{System: r.System, Alpha: r.Alpha, Steps: r.Steps}
}

func (r Request) affords(price float64) bool { return numeric.Finite(price) && price <= r.Budget }

// unknowns returns NaN for each test and recorded step.
func (r Request) unknowns() [][]float64 {
	values := make([][]float64, len(r.Tests))
	for t := range values {
		values[t] = numeric.NaNs(len(r.Steps))
	}
	return values
}

// OfDegree returns the request for its polynomial tests of one degree.
func (r Request) OfDegree(degree int) Request {
	var tests []*observable.Test
	for _, i := range OfDegree(r.Tests, degree) {
		tests = append(tests, r.Tests[i])
	}
	r.Tests = tests
	return r
}

// degreeOf returns the degree of the moments that a test needs.
func degreeOf(t *observable.Test) int { return max(1, t.Degree) }

// Degrees returns the distinct degrees of the polynomial tests, in order.
func Degrees(tests []*observable.Test) []int {
	var found []int
	for _, t := range tests {
		if t.Polynomial {
			found = append(found, degreeOf(t))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// OfDegree returns the indices of the polynomial tests of a degree.
func OfDegree(tests []*observable.Test, degree int) (places []int) {
	for i, t := range tests {
		if t.Polynomial && degreeOf(t) == degree {
			places = append(places, i)
		}
	}
	return places
}
