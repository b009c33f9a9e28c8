package stability

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// surelyStable tries conditions that imply the stability of an even degree without a trace, and
// whose cost does not grow with it. False means only that none of them held.
func (t tester) surelyStable(degree int) bool {
	if t.Process.Discrete() {
		return t.Alpha < averagingLimit(t.System) || t.hasLyapunovFunction(degree)
	}
	// By Itô's formula and Cauchy–Schwarz, for a positive definite P the mean of (eᵀPe)^(degree/2) falls if that of
	// eᵀPe does under degree − 1 times the covariance. So it is enough to test degree 2 with that noise.
	t.NoiseScale *= float64(degree - 1)
	if t.fallsFromIdentity() {
		return true
	}
	return degree > 2 && t.affordsSolve(2) && t.coneTest(2, nil).status == Stable
}

// fallsFromIdentity reports whether a model's E eeᵀ has a negative definite rate of change where it equals I. That
// makes it stable: the equation keeps the order of positive semidefinite matrices, and any start is under a multiple of
// I.
func (t tester) fallsFromIdentity() bool {
	build, noise := t.Models.NoiseCost(t.Process, 2)
	d := float64(t.Dim)
	price := build + noise + t.Models.DriftCost(t.Process, 2) + cost.Stream*d*d*d
	if !t.work.Spend(quota.IfFits(8*t.TableSize(2), price)) {
		return false
	}
	q := t.Equation(2)
	fall := make([]float64, q.Width)
	q.Change(fall, q.Monomials.Normal())
	floats.Scale(-1, fall)
	return positiveDefinite(q.Monomials.MomentMatrix(fall))
}

// averagingLimit returns a stepsize under which the recursion is stable at every degree because each update
// replaces one value by a weighted mean of the values and 0, as TD's does with tabular or aggregated
// features. It is 0 for any other update.
func averagingLimit(s *model.System) float64 {
	u := s.Update
	hasOneWrite := len(u.Terms) == 1 && len(u.Terms[0].Write) == 1 && u.Common == nil
	if !hasOneWrite || u.Blocks > 1 || u.Trace != nil {
		return 0
	}
	rows, aggregated := aggregatedRows(u)
	if !aggregated {
		return 0
	}
	// An update multiplies the written value by 1 + α·φ²·own, and adds α·φ²·weight times each other value, where φ is
	// its feature. That is a weighted mean if no coefficient is negative and their sum is at most 1.
	limit, write := math.Inf(1), u.Terms[0].Write[0]
	for e, t := range u.Transitions {
		written := rows[write.Row[e]]
		if s.Stationary[t.From] == 0 || written.Value == 0 {
			continue
		}
		var own, others float64 // the weight of the written value, and the sum of the others'
		for _, p := range u.Terms[0].Read {
			read, weight := rows[p.Row[e]], write.Weight(e)*p.Weight(e)
			switch {
			case read.Value == 0:
			case read.Index == written.Index:
				own += weight
			case weight < 0:
				return 0
			default:
				others += weight
			}
		}
		if own+others > 0 {
			return 0
		}
		limit = min(limit, 1/(math.Abs(own)*written.Value*written.Value))
	}
	return limit
}

// aggregatedRows reports whether the features aggregate states: no row has two entries, and no column has two that
// differ. If so it returns the only entry of each row.
func aggregatedRows(u *model.Update) (entries []linalg.Entry, ok bool) {
	n, width := u.Rows.Dims()
	entries = make([]linalg.Entry, n)
	ofColumn := make([]float64, width)
	for i := range entries {
		row := u.SparseRow(i)
		for _, e := range row {
			differs := ofColumn[e.Index] != 0 && ofColumn[e.Index] != e.Value
			if len(row) > 1 || differs {
				return nil, false
			}
			entries[i], ofColumn[e.Index] = e, e.Value
		}
	}
	return entries, true
}
