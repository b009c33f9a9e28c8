// Package noise holds the theory of an update's noise Gₑ = Hₑ − F, which acts on x = (1, e). With πₑ the frequency
// of the transition e from s to s′, and Ḡ(s) the mean of Gₑ given s:
//
//	W − PW = Ḡ                    the Poisson equation (poisson.go)
//	Ξₑ = Gₑ + W(s′) − W(s)        the martingale increment
//	Γ(x) = Σ πₑ(Ξₑx)(Ξₑx)ᵀ        the long-run covariance, with the reward's noise added (covariance.go, sums_*.go)
//	B(x) = [N₁x … N_q x]          its affine factor, of Proposition 3.2 (modes.go, kicks.go)
//	C = Σ πₑW(s′)Gₑ               the drift of order α (correction.go, correction_trace.go)
//
// With a trace the state is (s, y), as package trace explains. visits.go has the covariance before the chain is
// stationary, and bounds.go the constants of Proposition 3.1.
//
// Begin with [Fluctuations] here, and then with [Noise] in covariance.go.
package noise

import (
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/dynamics"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/internal/trace"
	"github.com/tdsde/tdsde/model/internal/update"
)

// Fluctuations is what an update does beyond its mean. Each result is found when it is first asked for.
// It needs a trace, if there is one, to have a finite variance.
type Fluctuations struct {
	chain  *markov.Chain
	update *update.Update // on that chain, and with its origin at x*
	trace  *trace.Law     // nil without a trace
	// mean may be on another chain, since a sampling changes the order of the transitions but not their means.
	mean *dynamics.Maps
	n, d int // the number of states, and the length of e

	// generalPoint returns a new error e in general position, at which the noise that grows with e is not negligible.
	generalPoint func() []float64
	cache        *sync.Map // keeps the largest results, so that its owner can free them

	sums        sums
	noises      map[diffusion.Process]*Noise
	poissonMaps func() *mat.Dense
	correction  func() *mat.Dense
}

// New returns the fluctuations of an update whose mean dynamics are solved. The fields describe its arguments.
func New(
	c *markov.Chain, u *update.Update, law *trace.Law, mean *dynamics.Maps,
	generalPoint func() []float64, cache *sync.Map,
) *Fluctuations {
	f := &Fluctuations{
		chain: c, update: u, trace: law, mean: mean,
		n: c.N, d: u.Dimension(),
		generalPoint: generalPoint, cache: cache,
	}
	f.sums = f.chooseSums()
	f.noises = f.newNoises()
	f.poissonMaps = sync.OnceValue(func() *mat.Dense { return f.sums.poisson(f.unitPoints()) })
	f.correction = sync.OnceValue(f.findCorrection)
	return f
}

// sums adds up the noise at k points x = (1, e) at once, which are the rows of a matrix. Entry i of a vector
// at point j has the place i·k + j, so at the unit vectors the result is a D×(D+1) map, row by row.
type sums interface {
	// poisson returns the table W(s)x.
	poisson(points *mat.Dense) *mat.Dense
	// secondMoment returns E ξξᵀ, where ξ is Ξx in the long run and otherwise Gx. Row s of moments is E[yyᵀ; S = s],
	// which without a trace is the probability of s.
	secondMoment(points, moments *mat.Dense, longRun bool) *mat.SymDense
	// work returns about how many multiply-adds that takes at k points.
	work(k float64) float64
}

// chooseSums sums by state if each state moves x along one direction only.
func (f *Fluctuations) chooseSums() sums {
	terms := f.update.Terms
	oneDirection := len(terms) == 1 && len(terms[0].Write) == 1 && f.trace == nil
	oneMapPerState := len(f.mean.States) == f.n && f.mean.Chain.N == f.n
	if oneDirection && oneMapPerState {
		return sumsByState{f}
	}
	return sumsByTransition{f}
}

// onePoint returns the points that are x = (1, e) alone.
func onePoint(e []float64) *mat.Dense { return mat.NewDense(1, 1+len(e), numeric.Homogeneous(e)) }

// unitPoints returns the unit vectors as points.
func (f *Fluctuations) unitPoints() *mat.Dense { return linalg.Identity(f.d + 1) }

// stationaryMoments returns the table of m₂(s).
func (f *Fluctuations) stationaryMoments() *mat.Dense {
	if f.trace == nil {
		return linalg.Column(f.chain.Stationary)
	}
	return f.trace.Second()
}
