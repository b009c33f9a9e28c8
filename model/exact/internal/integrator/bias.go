// Package integrator finds the exact moments of the numerical scheme by which the models are simulated, and so its
// bias.
//
// That scheme is a [model.Splitting]. A mesh cuts the run into pieces, and a piece alternates exact drift with two
// kicks: random increments whose covariance is a multiple of Γ.
//
// Begin with splitting.go, which follows the moments through the scheme. kick.go has what a kick does to them.
package integrator

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/continuous"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/observable"
)

// Bias returns what the scheme on a mesh adds to a model's tests of one degree, by test and recorded step.
// Once ctx has ended the values mean nothing.
func Bias(ctx context.Context, r Request, tests []*observable.Test) [][]float64 {
	q := continuous.New(rankone.Whole(r.System))
	scheme := newSplitting(ctx, q, r)
	truth := q.ODE(r.Process, scheme.single, r.Alpha).Solve(ctx, r.Horizon(float64(len(r.Steps))))

	bias := scheme.values(scheme, tests)
	for t, values := range scheme.values(truth, tests) {
		for k, value := range values {
			bias[t][k] -= value
			if !numeric.Finite(bias[t][k]) {
				bias[t][k] = math.NaN()
			}
		}
	}
	return bias
}

// A Request asks about the moments of one model, up to a degree.
type Request struct {
	readout.Recording
	Process model.Process
	Degree  int
	Mesh    model.Mesh // between the recorded steps
}

func (r Request) feelsNoise() bool { return r.Process.Random() && r.Degree > 1 }

// IsBiased reports whether the bias can be other than 0. The scheme gives a mean exactly, unless a schedule gives the
// steps drifts that do not commute.
func (r Request) IsBiased() bool { return r.feelsNoise() || !r.System.DriftsCommute(r.Process) }

// Cost is the cost of Bias, or 0 if there is no need for it.
func (r Request) Cost() float64 {
	if !r.IsBiased() {
		return 0
	}
	q := continuous.New(rankone.Whole(r.System))
	return q.Cost(r.Process, r.Degree, r.Horizon(float64(len(r.Steps)))) + splittingCost(q, r)
}

// values reads some tests along a trajectory of split states, by test and recorded step.
func (s *splitting) values(trajectory readout.Trajectory, tests []*observable.Test) [][]float64 {
	values, now := linalg.Table(len(tests), len(s.Steps)), make([]readout.Value, len(tests))
	var reader *readout.Reader
	averaged := false
	s.Follow(trajectory, func(place int, stretch readout.Stretch, x []float64) {
		if reader == nil || stretch.Averaged != averaged {
			reader = readout.NewReader(s.update, s.single, tests, stretch.Weights)
			averaged = stretch.Averaged
		}
		linalg.Multiply(reader.Products, reader.SplitParts, x)
		reader.ReadSplit(now, s.Scale(stretch, s.Steps[place]))
		for t, v := range now {
			values[t][place] = v.Value
		}
	})
	return values
}
