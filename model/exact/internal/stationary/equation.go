package stationary

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// An Equation is that of the stationary moments X of one degree, a table by site:
//
//	X = L₀X + DX + Y.
//
// L₀ moves between the sites, D is the effect of the updates, of order α, and Y is what D makes of the
// lower degrees. A model has one site, and D is α times its generator.
//
// Z, which solves the Poisson equation of L₀, gives the fast part of X. The slow part is ΣX, the sum over the
// states, and is given by the S that inverts the mean of −D. With R = DX + Y the equation becomes
//
//	X = ZR + Law ⊗ (SΣR + ΣX),
//
// whose matrix is close to the identity however small α is and however slowly the chain mixes.
type Equation struct {
	Monomials  *poly.Monomials
	Width      int // how many of them have exactly the degree
	Transition *discrete.TransitionOperator
	// Change sets dst to the top degree of D·src. The source has that degree alone, or all of them.
	Change func(dst, src []float64)
	// Step does the same with L₀ + D for the recursion, and is Change for a model.
	Step func(dst, src []float64)

	dynamics   Dynamics
	invertMean func(x []float64) // overwrites x with αSx
	r, sum     []float64         // scratch
}

// Equation returns that of a degree.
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

func (p Dynamics) modelChange(m *poly.Monomials) func(dst, src []float64) {
	d := p.System.Diffusion(p.Process, p.Alpha)
	d.Alpha *= p.Gain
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
