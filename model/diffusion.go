package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A Diffusion is a model of the recursion at one stepsize:
//
//	dx = Drift·x dt + √α B(x) dW,  x = (1, e),  e(0) = Initial.
type Diffusion struct {
	Process Process
	Alpha   float64
	Drift   *mat.Dense // (D+1)×(D+1), with a top row of 0
	Noise   *Noise     // nil if there is none
	Initial []float64
}

// Diffusion returns the named model at the stepsize alpha.
func (s *System) Diffusion(model Process, alpha float64) *Diffusion {
	d := &Diffusion{Process: model, Alpha: alpha, Drift: s.Drift(), Noise: s.Noise(model), Initial: slices.Clone(s.Initial)}
	if model.CorrectsDrift() { // F + α(C − F²/2), from x₀ + αE[W(S₀)]x₀
		change := linalg.Product(d.Drift, d.Drift)
		change.Apply(func(i, j int, square float64) float64 { return alpha * (s.Correction().At(i, j) - square/2) }, change)
		d.Drift.Add(d.Drift, change)
		floats.AddScaled(d.Initial, alpha, s.StartShift())
	}
	return d
}

// Drift returns a new copy of the mean dynamics F, which maps x = (1, e) to (0, −Ae).
func (s *System) Drift() *mat.Dense {
	f := mat.NewDense(s.D+1, s.D+1, nil)
	f.Slice(1, s.D+1, 1, s.D+1).(*mat.Dense).Scale(-1, s.A)
	return f
}
