package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/diffusion"
)

// A Process is the recursion itself, or one of the models of package diffusion.
type Process = diffusion.Process

// The two processes that the paper compares. TD stands for the recursion, whatever its algorithm.
const (
	TD  = diffusion.Recursion
	SDE = diffusion.SDE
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

// Diffusion returns a model at the stepsize alpha.
func (s *System) Diffusion(p Process, alpha float64) *Diffusion {
	drift := s.Drift()
	if correction := s.driftCorrection(p); correction != nil {
		drift.Apply(func(i, j int, f float64) float64 { return f + alpha*correction.At(i, j) }, drift)
	}
	return &Diffusion{Process: p, Alpha: alpha, Drift: drift, Noise: s.Noise(p), Initial: s.InitialOf(p, alpha)}
}

// InitialOf returns a new copy of the error e₀ from which a process starts.
func (s *System) InitialOf(p Process, alpha float64) []float64 {
	initial := slices.Clone(s.Initial)
	if shift := p.Model().StartCorrection; shift != nil {
		floats.AddScaled(initial, alpha, shift(s))
	}
	return initial
}

// driftCorrection returns the G of a process whose drift is F + αG, or nil if that is 0.
func (s *System) driftCorrection(p Process) *mat.Dense {
	if !p.CorrectsDrift() {
		return nil
	}
	type key struct{ Process }
	return Derived(s, key{p}, func() *mat.Dense { return p.Model().DriftCorrection(s) })
}

// Drift returns a new copy of the mean dynamics F, which maps x = (1, e) to (0, −Ae).
func (s *System) Drift() *mat.Dense {
	f := mat.NewDense(s.D+1, s.D+1, nil)
	f.Slice(1, s.D+1, 1, s.D+1).(*mat.Dense).Scale(-1, s.A)
	return f
}
