package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// surelyStable tries conditions that imply the stability of an even degree, and
// whose cost does not grow with it. False means only that none of them held.
func (p process) surelyStable(degree int, work *meter) bool {
	if p.name == model.TD {
		return p.alpha < p.averagingLimit() || p.contracts(degree, work)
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
func (p process) shrinksBall(work *meter) bool {
	build, noise := p.noiseCost(p.name, 2)
	d := float64(p.dim)
	if !work.spend(within(8*p.tables(2), build+noise+p.driftCost(p.name, 2)+streamCost*d*d*d)) {
		return false
	}
	b := p.balance(2)
	b.topEffect(b.change, b.normalMoments(), false)
	floats.Scale(-1, b.change)
	return positiveDefinite(b.momentMatrix(b.change))
}

// averagingLimit returns a stepsize under which TD with tabular or aggregated
// features is stable at every degree, and 0 for other features. Under it an
// update replaces one value by a weighted mean of itself and a discounted value.
func (f *frame) averagingLimit() float64 {
	scales, limit := make([]float64, f.system.D), math.Inf(1)
	for _, st := range f.states {
		features := sparseOf(f.system.Features.RawRowView(st.number))
		for _, e := range features {
			if len(features) > 1 || (scales[e.index] != 0 && scales[e.index] != e.weight) {
				return 0
			}
			scales[e.index], limit = e.weight, min(limit, 1/(e.weight*e.weight))
		}
	}
	return limit
}

// contracts looks for quadratic forms Vₛ(e) = eᵀPₛe whose power degree/2 falls in
// the mean at every step of TD. It takes Pₛ = P + α·(the Poisson solution that
// cancels the state's own drift of V), with P = I or AᵀP + PA = I.
func (p process) contracts(degree int, work *meter) bool {
	t, d := p.tally, float64(p.dim)
	cost := within(3*t.states*d*d, t.outcomes*(2e3+d*d*(10+3*streamCost*d))+streamCost*t.states*d*d*(t.states+3*d))
	identity := mat.NewSymDense(p.dim, nil)
	for i := range p.dim {
		identity.SetSym(i, i, 1)
	}
	if !work.spend(cost) {
		return false
	}
	return p.contractsFrom(identity, degree) ||
		(work.spend(cost) && p.contractsFrom(p.reduce(p.system.LyapunovTransposed(p.expand(identity))), degree))
}

func (p process) contractsFrom(base mat.Matrix, degree int) bool {
	n, d := len(p.states), p.dim
	drifts := mat.NewDense(n, d*d, nil)
	for s, st := range p.states {
		addUpdate(mat.NewDense(d, d, drifts.RawRowView(s)), base, st.features, sparseOf(p.meanError(st)[1:]), p.alpha, 0)
	}
	corrections := product(p.fundamental(), drifts)
	forms := make([]*mat.Dense, n)
	for s := range forms {
		forms[s] = mat.NewDense(d, d, corrections.RawRowView(s))
		forms[s].Add(forms[s], base)
	}
	for s := range forms {
		if !p.contractsAt(s, forms, degree/2) {
			return false
		}
	}
	return true
}

// addUpdate adds first·(Pφψᵀ + ψφᵀP) + second·(φᵀPφ)ψψᵀ to dst. With α and α²
// that is what the update I + αφψᵀ adds to the form P.
func addUpdate(dst *mat.Dense, form mat.Matrix, phi, psi sparse, first, second float64) {
	d, _ := dst.Dims()
	image := make([]float64, d)
	for _, e := range phi {
		addScaled(image, e.weight, mat.Row(nil, e.index, form))
	}
	square := phi.dot(image)
	floats.Scale(first, image)
	psi.addTo(image, second*square/2)
	for _, e := range psi {
		addScaled(dst.RawRowView(e.index), e.weight, image)
	}
	for i, v := range image {
		psi.addTo(dst.RawRowView(i), v)
	}
}

// contractsAt checks one state. A step multiplies V by 1 + x with x = eᵀΔe/V, and
//
//	(1 + x)^q ≤ 1 + qx + C(q, 2)·max(1, 1 + x)^(q−2)·x²,  x² ≤ eᵀΔPₛ⁻¹Δe/V,
//
// so it is enough that a mean of such matrices be negative definite.
func (p process) contractsAt(s int, forms []*mat.Dense, q int) bool {
	var cholesky mat.Cholesky
	var reciprocal mat.SymDense
	if !cholesky.Factorize(mat.NewSymDense(p.dim, forms[s].RawMatrix().Data)) || cholesky.InverseTo(&reciprocal) != nil {
		return false
	}
	st, fall, weighted := p.states[s], mat.NewDense(p.dim, p.dim, nil), mat.DenseCopyOf(&reciprocal)
	var delta, relative, square mat.Dense
	for _, b := range st.branches {
		for to, probability := range b.successors {
			delta.Sub(forms[to], forms[s])
			addUpdate(&delta, forms[to], st.features, b.slope, p.alpha, p.alpha*p.alpha)
			floats.AddScaled(fall.RawMatrix().Data, -probability, delta.RawMatrix().Data)
			if q == 1 {
				continue
			}
			relative.Mul(weighted, &delta)
			square.Mul(&delta, &relative)
			// |x| is at most the root of tr (Pₛ⁻¹Δ)².
			growth := 1 + math.Sqrt(math.Abs(floats.Dot(weighted.RawMatrix().Data, square.RawMatrix().Data)))
			weight := probability * float64(q-1) / 2 * math.Pow(growth, float64(q-2))
			floats.AddScaled(fall.RawMatrix().Data, -weight, square.RawMatrix().Data)
		}
	}
	return positiveDefinite(fall)
}
