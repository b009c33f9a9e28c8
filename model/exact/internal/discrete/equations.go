// Package discrete holds the moment equations of the recursion. It is a Markov jump linear system, so the
// moments in each state, m(s) = E[monomials of e; S = s], obey a closed linear equation:
//
//	m′(s′) = Σₑ pₑ E[monomials of e + αHₑx; S = s],  over the transitions from any s to s′.
//
// A trace y joins the state. The moments are then kept for each site: a state, with a monomial of y. Without a trace
// a site is a state. A table by site is a flat slice with one row for each.
//
// A step is L = L₀ + D. The [TransitionOperator] L₀ only moves the state and the trace, and D, of order α,
// is what the updates add. An [Operator] applies L or D, and a [Stepper] follows the moments from their start.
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

// Equations are those of one update. They keep what they have built, and are for one goroutine.
type Equations struct {
	*rankone.Update
	transitions map[int]*TransitionOperator // by the degree of the trace
	lazyChains  map[bool]*linalg.Compressed // the chain of smooth, or with true its transpose
}

// New returns the equations of an update.
func New(u *rankone.Update) *Equations {
	return &Equations{u, map[int]*TransitionOperator{}, map[bool]*linalg.Compressed{}}
}

// Sites returns how many there are, with the monomials of y up to a degree.
func (q *Equations) Sites(traceDegree int) float64 {
	return q.Counts.States * q.sitesPerState(traceDegree)
}

func (q *Equations) sitesPerState(traceDegree int) float64 {
	return poly.Count(q.TraceDim, traceDegree)
}

// OperatorCost is that of applying an Operator once, to so many columns of moments.
func (q *Equations) OperatorCost(cut Truncation, columns float64) float64 {
	c, lanes := q.Counts, columns*q.sitesPerState(cut.TraceDegree)
	rowLength := q.Moments(cut.Degree) * lanes
	addRow := cost.Stream*rowLength + 2*cost.Loop
	lastDerivatives := c.Writes*(poly.EntryCost(q.Moments(cut.Degree-1), lanes)+1) + 2*cost.Loop*c.Terms
	total := c.Maps*q.seriesCost(cut.Degree, lanes) + c.GroupRows*addRow + c.MapRows*lastDerivatives

	numbers := 3*c.States*rowLength + q.TableSize(cut.Degree)
	if q.TraceDim > 0 {
		byVector, byTable := q.traceStepCosts(cut.TraceDegree, q.Moments(cut.Degree)*columns)
		total += c.Maps*min(byVector, byTable) + c.MapRows*addRow
		numbers += 4 * c.Groups * q.traceStepEntries(cut.TraceDegree)
	}
	return quota.IfFits(numbers, total)
}

// seriesCost is that of one map's Taylor series, in which each choice of n terms takes a contraction and a derivative.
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

// StepCost is that of a Stepper's step, which also centres each group's moments.
func (q *Equations) StepCost(cut Truncation) float64 {
	c, lanes := q.Counts, q.sitesPerState(cut.TraceDegree)
	centring := 2*cost.Stream*q.Moments(cut.Degree)*lanes + 8*cost.Loop
	for degree := range cut.Degree {
		centring += float64(q.Dim) * (poly.EntryCost(q.Moments(degree), lanes) + 1)
	}
	readsAtMean := 3 * c.Maps * (c.Reads + 4*c.Terms)
	return q.OperatorCost(cut, 1) + (c.Groups+1)*centring + readsAtMean
}
