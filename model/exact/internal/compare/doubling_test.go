package compare

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
)

// request asks for some tests of any degrees, under all the models.
func request(t *testing.T, s *model.System, alpha, horizon float64, texts ...string) Request {
	recording := readout.Recording{System: s, Alpha: alpha, Steps: RecordedSteps(s, alpha, horizon)}
	return Request{Recording: recording, Tests: ParseTests(t, s, texts...), Models: diffusion.Models()}
}

// checkAgainstSteps compares doubling with the recursion and the models looked at after every step.
func checkAgainstSteps(t *testing.T, name string, all Request, wholeSpace bool) {
	t.Helper()
	solver, byDegree := NewSolver(all.System), map[int][]*observable.Test{}
	for _, test := range all.Tests {
		byDegree[test.Degree] = append(byDegree[test.Degree], test)
	}
	for degree, tests := range byDegree {
		r := Request{all.Recording, degree, tests, all.Models}
		stepping := solver.plan(r, solver.recursion.FirstTruncation(degree, r.Alpha))
		doubling := stepping
		stepping.Slow, stepping.Whole = math.Inf(1), math.Inf(1)
		doubling.Stepping = math.MaxFloat64
		if wholeSpace {
			doubling.Slow = math.Inf(1)
		} else {
			doubling.Whole = math.Inf(1)
		}
		want, _ := solver.compare(stepping, r, quota.New(t.Context(), math.Inf(1)))
		got, _ := solver.compare(doubling, r, quota.New(t.Context(), math.Inf(1)))
		if got.gaps[0].samples == 0 || want.gaps[0].samples > 0 { // only doubling takes samples
			t.Fatalf("%s, degree %d: there was no doubling", name, degree)
		}
		for i, test := range tests {
			first := slices.IndexFunc(r.Steps, func(step int) bool { return step >= test.FirstStep(r.Last()) })
			a, b := got.recursion.curves[i].Values[first:], want.recursion.curves[i].Values[first:]
			for len(b) > 1 && (b[0] == 0 || math.IsNaN(b[0])) { // a variance of 0 may be lost in rounding
				a, b = a[1:], b[1:]
			}
			if miss := floats.Distance(a, b, math.Inf(1)) / vec.Largest(b); !(miss < 1e-11) {
				t.Errorf("%s, %s: doubling is off by %g", name, test.Name, miss)
			}
		}
		for i, g := range got.gaps {
			a, b := got.weakError(g), want.weakError(want.gaps[i])
			if a.Reason != b.Reason || math.Abs(a.Max-b.Max) > b.Bound+1e-9*b.Max {
				t.Errorf("%s, %s, %s: by doubling %+v, by steps %+v", name, tests[g.test].Name, g.model.process, a, b)
			}
		}
	}
}

func TestDoublingMatchesSteps(t *testing.T) {
	t.Parallel()
	texts := []string{"theta1", "var(theta1)", "sqerr", "skew(theta2)", "theta2^4"}
	checkAgainstSteps(t, "three-state", request(t, ThreeState(t), 0x1p-9, 8, texts...), false)
	checkAgainstSteps(t, "periodic", request(t, Periodic(t), 0x1p-9, 8, texts[:3]...), true)
	SkipIfShort(t)
	checkAgainstSteps(t, "slow chain", request(t, TwoState(t, 1e-5), 0x1p-9, 16, "theta1", "var(theta1)", "theta1^4"),
		true)
	checkAgainstSteps(t, "queue", request(t, System(t, Queue(8, 0.9), model.Setup{}), 0x1p-17, 0x1p-3, texts[:3]...),
		false)
	checkAgainstSteps(t, "queue with large steps", request(t, System(t, Queue(12, 0.9), model.Setup{}), 0x1p-14, 0.25,
		texts[:2]...), false)
	late := Varied(t, algorithm.TD{}, model.Setup{Iterate: model.Extrapolated, AverageFrom: 0.3})
	checkAgainstSteps(t, "late average", request(t, late, 0x1p-7, 24, texts[:2]...), false)
	checkAgainstSteps(t, "trace", request(t, Varied(t, algorithm.ETD{Lambda: 0.5}, model.Setup{}), 0x1p-9, 3,
		texts[:2]...), false)
	checkAgainstSteps(t, "gtd2", request(t, Varied(t, algorithm.GTD2{Eta: 1}, model.Setup{}), 0x1p-7, 32, texts[:2]...),
		false)
}
