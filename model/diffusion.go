package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Diffusion is a model of TD at one stepsize:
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
		change := product(d.Drift, d.Drift)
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

// StartShift returns E[W(S₀)]x₀. TD moves by α times this, beyond the mean
// dynamics, while the chain forgets its start.
func (s *System) StartShift() []float64 {
	if s.StationaryStart {
		return make([]float64, s.D)
	}
	return apply(s.Poisson(s.Initial).T(), s.Start)
}

// Correction returns C = Σ πₑW(s′)Gₑ, the drift that TD gains, per unit of α,
// because its updates are correlated. It acts on x = (1, e).
func (s *System) Correction() *mat.Dense { return s.correction() }

// W is centred, so Hₑ = φ(s) ⊗ δₑ may stand for Gₑ. The sum can then be taken
// feature by feature or state by state; the cheaper order is used.
func (s *System) findCorrection() *mat.Dense {
	c := mat.NewDense(s.D+1, s.D+1, nil)
	lower := c.Slice(1, s.D+1, 0, s.D+1).(*mat.Dense)
	n, d, outcomes := float64(s.N), float64(s.D), float64(len(s.Outcomes))
	if d*d*(n*n+n*d+outcomes) <= n*(n*n+4*outcomes) {
		lower.Copy(s.correctionByFeature())
	} else {
		lower.Copy(s.correctionByState())
	}
	return c
}

// correctionByFeature sums, over i, column i of W(s′) times row i of Hₑ.
func (s *System) correctionByFeature() *mat.Dense {
	c := mat.NewDense(s.D, s.D+1, nil)
	deltas, delta := s.errorMaps(), make([]float64, s.D+1)
	for i := range s.D {
		w := s.solvePoisson(scaleRows(s.Features, mat.Col(nil, i, s.slopes)))
		arrivals := mat.NewDense(s.N, s.D+1, nil)
		for e, o := range s.Outcomes {
			if weight := s.Stationary[o.From] * o.Probability * s.Features.At(o.From, i); weight != 0 {
				deltas.outcome(delta, e)
				floats.AddScaled(arrivals.RawRowView(o.To), weight, delta)
			}
		}
		c.Add(c, product(w.T(), arrivals))
	}
	return c
}

// correctionByState writes W(s′) as Σₜ Z(s′, t) φ(t) ⊗ δ̄(t), with Z the
// fundamental matrix, and sums over t.
func (s *System) correctionByState() *mat.Dense {
	z := s.Fundamental()
	response := product(s.slopes, s.Features.T()) // how an update at s moves δ̄(t)
	constant, onValues := make([]float64, s.N), mat.NewDense(s.N, s.N, nil)
	visits := make([]float64, s.N)
	for t := range s.N {
		mat.Col(visits, t, z)
		moved, row := response.RawRowView(t), onValues.RawRowView(t)
		for e, o := range s.Outcomes {
			weight := s.Stationary[o.From] * o.Probability * visits[o.To] * moved[o.From]
			constant[t] += weight * s.Residual[e]
			row[o.To] += weight * o.Discount
			row[o.From] -= weight
		}
	}
	var maps mat.Dense
	maps.Augment(column(constant), product(onValues, s.Features))
	return product(s.Features.T(), &maps)
}

// Flow returns e^{t·drift}, the solution of x′ = drift·x over the time t.
func Flow(drift mat.Matrix, t float64) *mat.Dense {
	var scaled, flow mat.Dense
	scaled.Scale(t, drift)
	flow.Exp(&scaled)
	return &flow
}
