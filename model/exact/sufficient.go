package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// surelyStable tries conditions that imply the stability of an even degree, and
// whose cost does not grow with it. False means only that none of them held.
func (p dynamics) surelyStable(degree int, work *allowance) bool {
	if p.process.Discrete() {
		return p.traceDim == 0 && (p.alpha < p.averagingLimit() || p.contracts(degree, work))
	}
	// By Itô's formula and Cauchy–Schwarz, (eᵀPe)^(degree/2) falls in the mean if
	// eᵀPe does under degree − 1 times the covariance.
	p.gain *= float64(degree - 1)
	if p.shrinksBall(work) {
		return true
	}
	if degree == 2 || !work.affords(p.solveCost(2)) {
		return false
	}
	return p.evenStability(2, nil, work).verdict == stable
}

// shrinksBall reports whether a model's second moment falls from the identity in
// every direction. It then falls from anywhere.
func (p dynamics) shrinksBall(work *allowance) bool {
	build, noise := p.noiseCost(p.process, 2)
	d := float64(p.dim)
	if !work.spend(within(8*p.tables(2), build+noise+p.driftCost(p.process, 2)+cost.Stream*d*d*d)) {
		return false
	}
	b := p.balance(2)
	b.topEffect(b.change, b.normalMoments(), false)
	floats.Scale(-1, b.change)
	return positiveDefinite(b.momentMatrix(b.change))
}

// averagingLimit returns a stepsize under which the recursion is stable at every degree because each update
// replaces one value by a weighted mean of the values and 0, as TD's does with tabular or aggregated
// features. It is 0 for any other update.
func (f *frame) averagingLimit() float64 {
	u := f.system.Update
	if len(u.Terms) > 1 || len(u.Terms[0].Write) > 1 || u.Blocks > 1 || u.Common != nil || u.Trace != nil {
		return 0
	}
	rows, ok := aggregatedRows(u)
	if !ok {
		return 0
	}
	limit, written := math.Inf(1), u.Terms[0].Write[0]
	for e, t := range u.Transitions {
		value := rows[written.Row[e]]
		if f.system.Stationary[t.From] == 0 || value.Value == 0 {
			continue
		}
		own, others := 0.0, 0.0 // the weights in the change of the value
		for _, p := range u.Terms[0].Read {
			switch read, weight := rows[p.Row[e]], written.Weight(e)*p.Weight(e); {
			case read.Value == 0:
			case read.Index == value.Index:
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
		limit = min(limit, 1/(math.Abs(own)*value.Value*value.Value))
	}
	return limit
}

// aggregatedRows returns the only entry of each row, if no row has two and no column has two that differ.
func aggregatedRows(u *model.Update) (entries []linalg.Entry, ok bool) {
	n, width := u.Rows.Dims()
	entries, scales := make([]linalg.Entry, n), make([]float64, width)
	for i := range entries {
		row := u.SparseRow(i)
		for _, e := range row {
			if len(row) > 1 || (scales[e.Index] != 0 && scales[e.Index] != e.Value) {
				return nil, false
			}
			entries[i], scales[e.Index] = e, e.Value
		}
	}
	return entries, true
}

// contracts looks for quadratic forms Vₛ(e) = eᵀPₛe whose power degree/2 falls in
// the mean at every step of TD. It takes Pₛ = P + α·(the Poisson solution that
// cancels the state's own drift of V), with P = I or AᵀP + PA = I.
func (p dynamics) contracts(degree int, work *allowance) bool {
	t, d := p.tally, float64(p.dim)
	price := within(3*t.states*d*d, t.outcomes*(2e3+d*d*(10+3*cost.Stream*d))+cost.Stream*t.states*d*d*3*d+2*p.poissonCost(0, d*d))
	identity := mat.NewSymDense(p.dim, nil)
	for i := range p.dim {
		identity.SetSym(i, i, 1)
	}
	if !work.spend(price) {
		return false
	}
	return p.contractsFrom(identity, degree) ||
		(work.spend(price) && p.contractsFrom(p.reduce(p.system.LyapunovTransposed(p.expand(identity))), degree))
}

func (p dynamics) contractsFrom(base mat.Matrix, degree int) bool {
	p.findTerms()
	n, d := len(p.states), p.dim
	drifts := mat.NewDense(n, d*d, nil)
	for s, g := range p.allGroups {
		means := make([]read, len(g.writes))
		for k := range means {
			means[k].affineRow = affineRowOf(p.meanRead(g, k))
		}
		addUpdate(mat.NewDense(d, d, drifts.RawRowView(s)), base, means, g.writes, p.alpha, 0)
	}
	p.roughPoisson(drifts)
	forms := make([]*mat.Dense, n)
	for s := range forms {
		forms[s] = mat.NewDense(d, d, drifts.RawRowView(s))
		forms[s].Add(forms[s], base)
	}
	for s := range forms {
		if !p.contractsAt(s, forms, degree/2) {
			return false
		}
	}
	return true
}

// addUpdate adds first·(PH + HᵀP) + second·HᵀPH to dst, for H = Σⱼ uⱼvⱼᵀ. With α and α²
// that is what the update I + αH adds to the form P.
func addUpdate(dst *mat.Dense, form mat.Matrix, reads []read, writes []write, first, second float64) {
	d, _ := dst.Dims()
	moved, image := make([]float64, d), make([]float64, d)
	for j, w := range writes {
		clear(moved)
		for _, e := range w.vector {
			addScaled(moved, e.Value, mat.Row(nil, e.Index, form))
		}
		floats.ScaleTo(image, first, moved)
		for k, other := range writes {
			reads[k].slope.AddTo(image, second*other.vector.Dot(moved)/2)
		}
		for _, e := range reads[j].slope {
			addScaled(dst.RawRowView(e.Index), e.Value, image)
		}
		for i, v := range image {
			reads[j].slope.AddTo(dst.RawRowView(i), v)
		}
	}
}

// contractsAt checks one state. A step multiplies V by 1 + x with x = eᵀΔe/V, and
//
//	(1 + x)^q ≤ 1 + qx + C(q, 2)·max(1, 1 + x)^(q−2)·x²,  x² ≤ eᵀΔPₛ⁻¹Δe/V,
//
// so it is enough that a mean of such matrices be negative definite.
func (p dynamics) contractsAt(s int, forms []*mat.Dense, q int) bool {
	var cholesky mat.Cholesky
	var reciprocal mat.SymDense
	if !cholesky.Factorize(mat.NewSymDense(p.dim, forms[s].RawMatrix().Data)) || cholesky.InverseTo(&reciprocal) != nil {
		return false
	}
	fall, weighted := mat.NewDense(p.dim, p.dim, nil), mat.DenseCopyOf(&reciprocal)
	delta, relative, square := mat.DenseCopyOf(fall), mat.DenseCopyOf(fall), mat.DenseCopyOf(fall)
	addBranch := func(b *branch, writes []write) {
		for to, probability := range successors(b.targets) {
			delta.Sub(forms[to], forms[s])
			addUpdate(delta, forms[to], b.reads, writes, p.alpha, p.alpha*p.alpha)
			floats.AddScaled(fall.RawMatrix().Data, -probability, delta.RawMatrix().Data)
			if q == 1 {
				continue
			}
			linalg.SetProduct(relative, weighted, delta)
			linalg.SetProduct(square, delta, relative)
			// |x| is at most the root of tr (Pₛ⁻¹Δ)².
			growth := 1 + math.Sqrt(math.Abs(floats.Dot(weighted.RawMatrix().Data, square.RawMatrix().Data)))
			weight := probability * float64(q-1) / 2 * math.Pow(growth, float64(q-2))
			floats.AddScaled(fall.RawMatrix().Data, -weight, square.RawMatrix().Data)
		}
	}
	for _, g := range p.states[s].groups {
		for i := range g.branches {
			addBranch(&g.branches[i], g.writes)
		}
	}
	return positiveDefinite(fall)
}
