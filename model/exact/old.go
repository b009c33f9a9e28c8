package exact

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// PredictedGaps is on its way out, for PredictGaps.
func PredictedGaps(s *model.System, tests []*observable.Test, times []float64) [][]float64 {
	r := requestAt(s, times)
	r.Tests = tests
	gaps, _ := PredictGaps(context.Background(), r)
	for _, row := range gaps {
		if !s.Schedule.Constant() {
			copy(row, unknowns(len(row)))
		}
	}
	return gaps
}

// PredictedCovariance is on its way out, for PredictCovariances.
func PredictedCovariance(ctx context.Context, s *model.System, times []float64, budget float64) ([]*mat.SymDense, error) {
	if !s.Schedule.Constant() {
		return nil, nil
	}
	r := requestAt(s, times)
	r.Budget = budget
	return PredictCovariances(ctx, r)
}

func requestAt(s *model.System, times []float64) Request {
	r := Request{System: s, Alpha: times[1]}
	for _, t := range times {
		r.Steps = append(r.Steps, int(math.Round(t/r.Alpha)))
	}
	return r
}
