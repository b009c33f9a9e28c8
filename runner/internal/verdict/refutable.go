package verdict

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
)

// How small a stepsize must be for the leading term of a weak error to lead. These were
// set by scripts/study, on queues, rare rewards, slow chains and small radii.
const (
	// mixingsPerRelaxation is how many times τ_corr must fit into the steps in which the mean moves.
	mixingsPerRelaxation = 32
	// largestMixedStep bounds α·τ_corr·maxₑ‖Âₑ‖₂. Slopes are near their limits under 2, and mislead at 7.
	largestMixedStep = 2
	// incrementsPerRelaxation is how many of the increments that carry the noise must fall in those steps.
	incrementsPerRelaxation = 32
	// incrementsToTheEdge is how many of the largest increment must fit between θ₀ and the edge of the ball.
	incrementsToTheEdge = 8
)

// RefutableFrom returns the stepsize from which down a low order counts against a model. Above it a true model can
// show one, since θ has not yet averaged over the chain. That takes mixing which is fast beside the mean step and
// beside the largest one. With a radius, or a test that is not the mean or the variance of a polynomial, it also takes
// many increments of the noise, each of them small.
//
// It needs only System, Horizon, Radius and Test. A nil test stands for any polynomial.
func (q Question) RefutableFrom() float64 {
	base, rate := q.System.Base, q.System.Rate()
	if q.Horizon > 0 {
		rate = max(rate, 1/q.Horizon)
	}
	tau := base.Mixing().Scale
	alpha := min(1/(mixingsPerRelaxation*tau*rate), largestMixedStep/(tau*base.StepNorm()))

	var rough model.Gradient
	if q.Test != nil && (!q.Test.Polynomial || q.Test.Kind.Distributional()) {
		rough = q.Test.Gradient
	}
	if rough != nil || q.Radius > 0 {
		stepsPerIncrement := kurtosis(base, base.IncrementSizes(rough)[0].ByTransition)
		alpha = min(alpha, 1/(incrementsPerRelaxation*rate*stepsPerIncrement))
	}

	width := q.System.Width
	theta0 := floats.AddTo(make([]float64, width), base.ThetaStar[:width], base.Initial[:width])
	room := q.Radius - floats.Norm(theta0, 2)
	if q.Radius > 0 && room >= 0 {
		if largest := floats.Max(base.IncrementSizes(nil)[0].ByTransition); largest > 0 {
			alpha = min(alpha, room/(incrementsToTheEdge*largest))
		}
	}
	return alpha / q.System.Iterate.Fastest() // an extrapolation's second copy takes twice the stepsize
}

// kurtosis returns E ξ⁴/(E ξ²)², given the size of the increment ξ by transition. It is
// about the number of steps between two of the increments that carry the noise.
func kurtosis(s *model.System, sizes []float64) float64 {
	largest := floats.Max(sizes)
	var squares, fourths float64
	for e, size := range sizes {
		relative := size / largest
		square := relative * relative
		squares += s.Frequency(e) * square
		fourths += s.Frequency(e) * square * square
	}
	if !(squares > 0) {
		return 1
	}
	return fourths / squares / squares
}
