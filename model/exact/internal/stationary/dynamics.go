// Package stationary solves the linear equation of the stationary moments of one degree, for the recursion or a model.
// Its solution is a long-run value if the process is stable, and also decides whether it is.
//
// The unknowns are a table with a row for each site of package discrete: a state of the chain, with a monomial of the
// eligibility trace if there is one. A model has a single site.
//
// Begin with equation.go. precondition.go has the preconditioner for GMRES. dynamics.go says whose equation it is, and
// what it costs.
package stationary

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact/internal/continuous"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// Dynamics are the last iterate of one process at a constant stepsize, on the states and coordinates of
// [rankone.Recurrent]. Copies share what they have built, and are for one goroutine.
type Dynamics struct {
	*rankone.Update
	Recursion *discrete.Equations
	Models    *continuous.Equations

	Process     model.Process
	Alpha       float64
	NoiseScale  float64 // multiplies a model's covariance
	TraceDegree int     // at which the recursion's trace is truncated
}

// New returns the dynamics of a process.
func New(s *model.System, process model.Process, alpha float64) Dynamics {
	u := rankone.Recurrent(s)
	return Dynamics{
		Update: u, Recursion: discrete.New(u), Models: continuous.New(u), Process: process, Alpha: alpha, NoiseScale: 1,
	}
}

// HasTrace reports whether the moments are truncated. A model's never are.
func (p Dynamics) HasTrace() bool { return p.TraceDim > 0 && p.Process.Discrete() }

// IsDefined reports whether the process has equations. A model needs a noise that can be computed, and the recursion's
// trace, if it has one, must be bounded.
func (p Dynamics) IsDefined() bool {
	if p.Process.Discrete() {
		return !p.System.TraceIsUnbounded()
	}
	return p.Models.HasNoise(p.Process)
}

// RareRuns returns the search for the sequences of transitions that a truncated trace may miss in the long run.
func (p Dynamics) RareRuns() discrete.RareRuns { return p.Recursion.RareRuns(p.Alpha, 0, true) }

func (p Dynamics) truncation(degree int) discrete.Truncation {
	return discrete.Truncation{Degree: degree, TraceDegree: p.TraceDegree}
}

// Sites returns the number of sites.
func (p Dynamics) Sites() float64 {
	if p.Process.Discrete() {
		return p.Recursion.Sites(p.TraceDegree)
	}
	return 1
}

// Costs returns the costs of setting up the equation of a degree, and of one iteration of GMRES.
func (p Dynamics) Costs(degree int) (build, iteration float64) {
	sites, width := p.Sites(), p.MomentsOf(degree)
	if p.Process.Discrete() {
		build, iteration = p.recursionCosts(degree)
	} else {
		build, iteration = p.Models.NoiseCost(p.Process, degree)
		iteration += p.Models.DriftCost(p.Process, degree)
	}
	switch { // the three forms of meanInverse, of which the diagonal one is free
	case p.factorisesMean(degree):
		build += width * (p.Models.DriftCost(diffusion.ODE, degree) + cost.LaneFMA*width*width + 10*width)
		iteration += 3 * width * width
	case degree == 2: // Smith's method for a Lyapunov equation doubles its terms until they number ‖A‖/DecayRate
		d := float64(p.Dim)
		_, doublings := math.Frexp(p.System.NormA / p.System.DecayRate)
		iteration += linalg.ProductCost(d, d, d)*float64(10+doublings) + 30*d*d
	}
	// The rest is a fixed overhead and passes over the tables. GMRES keeps a table for each direction.
	build += 1e4 + 10*sites*p.Moments(degree)
	tablesKept := linalg.Directions(sites*width) + 12
	numbers := tablesKept*sites*p.Moments(degree) + p.TableSize(degree)
	return quota.IfFits(numbers, build), iteration + 500 + 3*sites*width
}

func (p Dynamics) recursionCosts(degree int) (build, iteration float64) {
	q, width := p.Recursion, p.MomentsOf(degree)
	if p.HasTrace() && !q.HasTransition(p.TraceDegree) {
		build = q.TransitionCost(p.TraceDegree)
	}
	step := q.OperatorCost(p.truncation(degree), 1)
	if p.OutpacesMixing(degree) {
		return build, sweeps * (step + 6*cost.Stream*p.Sites()*width)
	}
	return build, step + q.RoughPoissonCost(p.TraceDegree, width)
}

// SolveCost is the cost of solving the equation of a degree, in a typical number of iterations.
func (p Dynamics) SolveCost(degree int) float64 {
	build, iteration := p.Costs(degree)
	if degree > 2 && !p.factorisesMean(degree) { // the preconditioner is only diagonal, and so needs more
		return build + 100*iteration
	}
	return build + 25*iteration
}
