package exact

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
)

func request(t testing.TB, s *model.System, alpha, horizon float64, texts ...string) Request {
	return Request{s, alpha, RecordedSteps(s, alpha, horizon), ParseTests(t, s, texts...), diffusion.Models(),
		math.Inf(1)}
}

func solved(t testing.TB, r Request) *Solution {
	t.Helper()
	solution, err := Solve(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return solution
}

func stationaryOf(t testing.TB, s *model.System, process model.Process, alpha float64,
	texts ...string) []StationaryValue {
	t.Helper()
	values, err := Stationary(t.Context(), s, process, alpha, ParseTests(t, s, texts...), math.Inf(1))
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func predictedGaps(t testing.TB, r Request) [][]float64 {
	t.Helper()
	gaps, err := PredictGaps(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return gaps
}

func final(c Curve) float64 { return c.Values[len(c.Values)-1] }
