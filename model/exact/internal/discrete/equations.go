// Package discrete holds the moment equations of the recursion. As in package rankone, e is the error, x = (1, e), and
// a transition of the chain takes e to e + αHx. That is a Markov jump linear system, so the moments in each state,
// m(s) = E[monomials of e; S = s], obey a closed linear recursion:
//
//	m(s′) ← Σ p·E[monomials of e + αHx; S = s],  over the transitions s → s′, each with its probability p and its H.
//
// With an eligibility trace y, the moments E[a(e)·b(y); S = s] are needed for all monomials a and b. A pair of a state
// s and a monomial b is called a site, so without a trace a site is a state. A table by site is a flat slice with a row
// of moments of e for each site.
//
// One step of those moments is the linear map L = L₀ + D. The [TransitionOperator] L₀ only moves the state and the
// trace, and D, of order α, is what the updates add. An [Operator] applies L or D, and a [Stepper] follows the moments
// from their start.
//
// Begin with worker.go, which has the arithmetic of a step. trace.go and rareruns.go deal with a trace.
package discrete

import (
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// Equations are the moment equations of one update. They keep what they have built, and are for one goroutine.
type Equations struct {
	*rankone.Update
	transitions map[int]*TransitionOperator // by the degree of the trace
	lazyChains  map[bool]*linalg.Compressed // the results of lazyChain, by whether they are transposed
}

// New returns the equations of an update.
func New(u *rankone.Update) *Equations {
	return &Equations{u, map[int]*TransitionOperator{}, map[bool]*linalg.Compressed{}}
}

// Sites returns the number of sites, with the monomials of y up to a degree.
func (q *Equations) Sites(traceDegree int) float64 {
	return q.Counts.States * q.sitesPerState(traceDegree)
}

func (q *Equations) sitesPerState(traceDegree int) float64 {
	return poly.Count(q.TraceDim, traceDegree)
}

// OperatorCost is the cost of applying an Operator once, to so many columns of moments.
func (q *Equations) OperatorCost(trunc Truncation, columns float64) float64 {
	c, lanes := q.Counts, columns*q.sitesPerState(trunc.TraceDegree)
	rowLength := q.Moments(trunc.Degree) * lanes
	addRow := cost.Stream*rowLength + 2*cost.Loop
	lastDerivatives := c.Writes*(poly.EntryCost(q.Moments(trunc.Degree-1), lanes)+1) + 2*cost.Loop*c.Terms
	total := c.Maps*q.seriesCost(trunc.Degree, lanes) + c.GroupRows*addRow + c.MapRows*lastDerivatives

	numbers := 3*c.States*rowLength + q.TableSize(trunc.Degree) // the source, the result and rangeDifferences
	if q.TraceDim > 0 {
		byVector, byTable := q.traceStepCosts(trunc.TraceDegree, q.Moments(trunc.Degree)*columns)
		total += c.Maps*min(byVector, byTable) + c.MapRows*addRow
		numbers += 4 * c.Groups * q.traceStepEntries(trunc.TraceDegree)
	}
	return quota.IfFits(numbers, total)
}

// seriesCost is the cost of [worker.series] for one map. Each choice of n of its terms, with repeats, takes one
// contraction and one derivative.
func (q *Equations) seriesCost(degree int, lanes float64) (total float64) {
	c := q.Counts
	// With a trace, a term has entries for each coordinate of y, and the moments are weighted by each.
	reads := c.Reads/c.Terms + 1 + 4*float64(q.TraceDim)
	for n := 1; n <= degree; n++ {
		entries := reads
		if n > 1 { // the last derivative is priced apart
			entries += c.Writes / c.Terms
		}
		choices := poly.Count(int(c.Terms)-1, n)
		total += choices * (entries*poly.EntryCost(q.Moments(degree-n), lanes) + 5*cost.Loop)
	}
	return total
}

// StepCost is the cost of [Stepper.Step], which also translates each group's moments and evaluates each read at the
// mean.
func (q *Equations) StepCost(trunc Truncation) float64 {
	c, lanes := q.Counts, q.sitesPerState(trunc.TraceDegree)
	centring := 2*cost.Stream*q.Moments(trunc.Degree)*lanes + 8*cost.Loop
	for degree := range trunc.Degree {
		centring += float64(q.Dim) * (poly.EntryCost(q.Moments(degree), lanes) + 1)
	}
	readsAtMean := 3 * c.Maps * (c.Reads + 4*c.Terms)
	return q.OperatorCost(trunc, 1) + (c.Groups+1)*centring + readsAtMean
}
