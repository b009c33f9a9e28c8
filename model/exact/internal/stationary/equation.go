package stationary

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// An Equation is the equation of the stationary moments X of one degree, a table by site:
//
//	X = L₀X + DX + Y.
//
// L₀ moves between the sites, D is the effect of the updates, of order α, and Y is what D makes of the lower degrees.
// For a model L₀ = I, and D is α times its generator.
//
// It is ill conditioned at a small α, so GMRES is given another with the same solution. Let Σ sum over the states, let
// Z solve the Poisson equation of L₀, and let Law be the stationary law of the sites. With R = DX + Y the equation says
//
//	X = ZR + Law ⊗ ΣX,  ΣR = 0.
//
// ZR is called the fast part of X, and ΣX the slow part. Let S be the inverse of −D for the mean dynamics e′ = −Ae.
// Adding SΣR to the slow part nearly brings ΣR to 0, so the two conditions are joined as
//
//	X = ZR + Law ⊗ (SΣR + ΣX).
//
// The matrix of this equation is close to the identity, however small α is.
type Equation struct {
	Monomials  *poly.Monomials
	Width      int // how many of them have exactly the degree: the length of a row of X
	Transition *discrete.TransitionOperator
	// Change sets dst to the top degree of D·src. The source has that degree alone, or all of them.
	Change func(dst, src []float64)
	// Step does the same with L₀ + D for the recursion, and is Change for a model.
	Step func(dst, src []float64)

	dynamics   Dynamics
	invertMean func(x []float64) // overwrites x with αSx
	r, sum     []float64         // scratch
}

// Equation returns the equation of a degree.
func (p Dynamics) Equation(degree int) *Equation {
	m := poly.New(p.Dim, degree)
	q := &Equation{Monomials: m, Width: m.Len() - m.First(degree), dynamics: p}
	if p.Process.Discrete() {
		operator := p.Recursion.NewOperator(p.truncation(degree), 1, p.Alpha)
		q.Transition = p.Recursion.Transition(p.TraceDegree)
		q.Change, q.Step = operator.Change, operator.Step
	} else {
		q.Transition = discrete.OneState()
		q.Change = p.modelChange(m)
		q.Step = q.Change
	}
	q.r, q.sum = make([]float64, q.Unknowns()), make([]float64, q.Width)
	return q
}

// modelChange returns the Change of a model.
func (p Dynamics) modelChange(m *poly.Monomials) func(dst, src []float64) {
	d := p.System.Diffusion(p.Process, p.Alpha)
	d.Alpha *= p.NoiseScale
	generator := p.Models.NewGenerator(m, d)
	moments, rates := make([]float64, m.Len()), make([]float64, m.Len())
	return func(dst, src []float64) {
		clear(moments)
		copy(moments[len(moments)-len(src):], src)
		generator.Apply(rates, moments)
		floats.ScaleTo(dst, p.Alpha, m.Part(rates, m.Degree))
	}
}

// Unknowns returns the length of X.
func (q *Equation) Unknowns() int { return q.Transition.Sites() * q.Width }

// Solve returns the X for a Y, to a relative residual. The guesses are solutions of nearby equations.
func (q *Equation) Solve(y []float64, tolerance float64, guesses [][]float64, work *quota.Allowance) ([]float64, bool) {
	build, iteration := q.dynamics.Costs(q.Monomials.Degree)
	if !work.Spend(build) {
		return nil, false
	}
	q.invertMean = q.meanInverse()
	// improve is affine in X, so its fixed point solves X − improve(X, 0) = improve(0, Y).
	right := make([]float64, len(y))
	q.improve(right, make([]float64, len(y)), y)
	solver := linalg.GMRES{
		Tolerance: tolerance,
		Guesses:   guesses,
		Apply: func(dst, x []float64) {
			q.improve(dst, x, nil)
			floats.SubTo(dst, x, dst)
		},
		Spend: func(iterations, multiplyAdds float64) bool {
			return work.Spend(iterations*iteration + cost.Stream*multiplyAdds)
		},
	}
	return solver.Solve(right)
}
