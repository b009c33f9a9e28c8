package stability

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// hasLyapunovFunction looks for quadratic forms Vₛ(e) = eᵀPₛe, one for each state s, whose power degree/2 falls in the
// mean at every step of the recursion.
//
// One form eᵀPe seldom does, since the updates of some states enlarge it. So it tries Pₛ = P + αWₛ, where W solves the
// Poisson equation of the change that each state's mean update makes to P. To first order every state then has the mean
// change, −α(AᵀP + PA). It tries P = I, and then the P with AᵀP + PA = I.
func (t tester) hasLyapunovFunction(degree int) bool {
	c, d := t.Counts, float64(t.Dim)
	// Each transition takes a few products of matrices, and each state an inverse.
	checks := c.Successors * (2e3 + d*d*(10+3*cost.Stream*d))
	inverses := cost.Stream * c.States * d * d * 3 * d
	price := quota.IfFits(3*c.States*d*d, checks+inverses+2*t.Recursion.RoughPoissonCost(0, d*d))
	if !t.work.Spend(price) {
		return false
	}
	identity := linalg.SymmetricPart(linalg.Identity(t.Dim))
	if t.fallsWithBase(identity, degree) {
		return true
	}
	return t.work.Spend(price) && t.fallsWithBase(t.Reduce(t.System.LyapunovTransposed(t.Expand(identity))), degree)
}

// fallsWithBase tries one P.
func (t tester) fallsWithBase(base mat.Matrix, degree int) bool {
	t.FindTerms()
	table := mat.NewDense(len(t.States), t.Dim*t.Dim, nil)
	// The forms are the rows of the table. They hold in turn each state's change to P, then αWₛ, then Pₛ.
	forms := make([]*mat.Dense, len(t.States))
	for s := range forms {
		forms[s] = mat.NewDense(t.Dim, t.Dim, table.RawRowView(s))
	}
	for s, g := range t.AllGroups {
		means := make([]rankone.Read, len(g.Writes))
		for k := range means {
			means[k].Affine = t.MeanRead(g, k)
		}
		addChangeOfForm(forms[s], base, means, g.Writes, t.Alpha, 0)
	}
	t.Recursion.RoughPoisson(table)
	for _, form := range forms {
		form.Add(form, base)
	}
	for s := range forms {
		if !t.fallsInState(s, forms, degree/2) {
			return false
		}
	}
	return true
}

// addChangeOfForm adds first·(PH + HᵀP) + second·HᵀPH to dst, for H = Σⱼ uⱼvⱼᵀ. With α and α²
// that is what the update I + αH adds to the form P.
func addChangeOfForm(
	dst *mat.Dense, form mat.Matrix, reads []rankone.Read, writes []rankone.Write, first, second float64,
) {
	d, _ := dst.Dims()
	pu, half := make([]float64, d), make([]float64, d)
	for j, w := range writes {
		clear(pu)
		for _, e := range w.Vector {
			linalg.AddScaled(pu, e.Value, mat.Row(nil, e.Index, form))
		}
		// The term adds vⱼ·halfᵀ and its transpose, with half = first·Puⱼ + second·HᵀPuⱼ/2.
		floats.ScaleTo(half, first, pu)
		for k, other := range writes {
			reads[k].Slope.AddTo(half, second*other.Vector.Dot(pu)/2)
		}
		for _, e := range reads[j].Slope {
			linalg.AddScaled(dst.RawRowView(e.Index), e.Value, half)
		}
		for i, v := range half {
			reads[j].Slope.AddTo(dst.RawRowView(i), v)
		}
	}
}

// fallsInState checks that V^q falls in the mean over the transitions from a state s. A transition to s′ with the
// update H changes the form by Δ = (I + αH)ᵀPₛ′(I + αH) − Pₛ, and so multiplies V by 1 + x with x = eᵀΔe/V. Since
//
//	(1 + x)^q ≤ 1 + qx + C(q, 2)·max(1, 1 + x)^(q−2)·x²,  x² ≤ eᵀΔPₛ⁻¹Δe/V,
//
// it is enough that the mean of Δ + (q − 1)/2·max(1, 1 + x)^(q−2)·ΔPₛ⁻¹Δ be negative definite.
func (t tester) fallsInState(s int, forms []*mat.Dense, q int) bool {
	var cholesky mat.Cholesky
	var symmetricInverse mat.SymDense
	if !cholesky.Factorize(mat.NewSymDense(t.Dim, forms[s].RawMatrix().Data)) {
		return false
	}
	if cholesky.InverseTo(&symmetricInverse) != nil {
		return false
	}
	inverse := mat.DenseCopyOf(&symmetricInverse)
	zeros := func() *mat.Dense { return mat.NewDense(t.Dim, t.Dim, nil) }
	fall := zeros()     // the negative of that mean
	delta := zeros()    // Δ
	relative := zeros() // Pₛ⁻¹Δ
	square := zeros()   // ΔPₛ⁻¹Δ
	for _, g := range t.States[s].Groups {
		for _, h := range g.Maps {
			for to, probability := range rankone.Successors(h.Targets) {
				delta.Sub(forms[to], forms[s])
				addChangeOfForm(delta, forms[to], h.Reads, g.Writes, t.Alpha, t.Alpha*t.Alpha)
				floats.AddScaled(fall.RawMatrix().Data, -probability, delta.RawMatrix().Data)
				if q == 1 {
					continue
				}
				linalg.SetProduct(relative, inverse, delta)
				linalg.SetProduct(square, delta, relative)
				// |x| is at most the root of tr (Pₛ⁻¹Δ)².
				largestX := math.Sqrt(math.Abs(floats.Dot(inverse.RawMatrix().Data, square.RawMatrix().Data)))
				weight := probability * float64(q-1) / 2 * math.Pow(1+largestX, float64(q-2))
				floats.AddScaled(fall.RawMatrix().Data, -weight, square.RawMatrix().Data)
			}
		}
	}
	return positiveDefinite(fall)
}
