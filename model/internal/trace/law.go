// Package trace finds the stationary law of an eligibility trace, as far as the theory needs it.
//
// A trace never reads x, so it counts as part of the chain's state. With g and c as in [update.Trace],
// and y = (1, g, c), a transition is
//
//	y ← Tₑy,  x ← x + α·Hₑ[y]·x,
//
// where Tₑ is lower triangular and Hₑ[y] is linear in y. So F needs only the first moments m₁(s) = E[y; S = s],
// and Γ and C only the second, m₂(s) = E[yyᵀ; S = s].
//
// Begin with [Law] in law.go. moments.go solves for m₁ and m₂, mean.go puts m₁ into the update, and tails.go says
// which moments exist.
package trace

import (
	"errors"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/internal/update"
)

// The places of the three parts of y.
const (
	ConstantAt = iota // the 1
	FollowOnAt        // g
	CarriedAt         // where c begins, if there is a c
)

// A Law is the stationary law of a trace. A nil one stands for no trace, with y = (1).
type Law struct {
	*update.Trace
	// Survival holds I − M for g and for c, by their places. M is the transition matrix, with each
	// probability multiplied by the share of that part which survives the transition.
	Survival [CarriedAt + 1]*linalg.Solver
	First    *mat.Dense // row s is m₁(s)

	chain *markov.Chain
	rows  *mat.Dense // the update's
	size  int        // of y

	second    func() *mat.Dense
	lifetime  func() float64
	unbounded func() bool
}

var errNoMean = errors.New("under the target policy the trace never decays, so it has no mean; " +
	"lower lambda or the discount")

// NewLaw returns the law of an update's trace, or nil if it has none.
func NewLaw(c *markov.Chain, u *update.Update) (*Law, error) {
	if u.Trace == nil {
		return nil, nil
	}
	l := &Law{Trace: u.Trace, chain: c, rows: u.Rows, size: CarriedAt}
	if l.Decay != nil {
		l.size += u.Width()
	}
	l.second = sync.OnceValue(l.findSecond)
	l.lifetime = sync.OnceValue(l.findLifetime)
	l.unbounded = sync.OnceValue(l.findUnbounded)
	return l, l.findFirst()
}

// Len returns the length of y.
func (l *Law) Len() int {
	if l == nil {
		return 1
	}
	return l.size
}

// share returns the diagonal entry of Tₑ at the place of g or of c.
func (l *Law) share(place, e int) float64 {
	if place == FollowOnAt {
		return l.FollowOnShare(e)
	}
	return l.CarriedShare(e)
}

// emphasis returns the multiple of its row that a transition adds to the trace.
func (l *Law) emphasis(y []float64) float64 { return y[ConstantAt] + l.Emphasis*y[FollowOnAt] }

// Value returns the trace z of transition e, which is linear in y, in the memory of dst. It is nil without a trace.
func (l *Law) Value(dst, y []float64, e int) []float64 {
	if l == nil {
		return nil
	}
	floats.ScaleTo(dst, l.emphasis(y), l.rows.RawRowView(int(l.Row[e])))
	if l.Decay != nil {
		floats.Add(dst, y[CarriedAt:])
	}
	floats.Scale(l.Ratio[e], dst)
	return dst
}

// Advance overwrites y with Tₑy.
func (l *Law) Advance(y []float64, e int) {
	if l == nil {
		return
	}
	if l.Decay != nil {
		carried := y[CarriedAt:]
		floats.AddScaled(carried, l.emphasis(y), l.rows.RawRowView(int(l.Row[e])))
		floats.Scale(l.CarriedShare(e), carried)
	}
	y[FollowOnAt] = l.FollowOnShare(e) * (y[FollowOnAt] + y[ConstantAt])
}

// Lifetime returns about how many steps the trace remembers, beyond the one that it is made in.
func (l *Law) Lifetime() float64 {
	if l == nil {
		return 0
	}
	return l.lifetime()
}

// findLifetime returns the mean of (M + M² + …)1 under μ, for g or for c, whichever is larger.
func (l *Law) findLifetime() (steps float64) {
	for _, survival := range l.Survival[FollowOnAt:] {
		lifetimes := linalg.Column(numeric.Ones(l.chain.N))
		survival.Solve(lifetimes)
		steps = max(steps, markov.Mean(lifetimes, l.chain.Stationary)[0]-1)
	}
	return steps
}
