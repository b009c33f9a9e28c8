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

// contracts looks for a Lyapunov function of the recursion: quadratic forms Vₛ(e) = eᵀPₛe whose power degree/2
// falls in the mean at every step. It tries Pₛ = P + αWₛ, where W solves the Poisson equation that
// cancels the state's own drift of V, with P = I and then with AᵀP + PA = I.
func (t tester) contracts(degree int) bool {
	c, d := t.Counts, float64(t.Dim)
	checks := c.Successors * (2e3 + d*d*(10+3*cost.Stream*d))
	inverses := cost.Stream * c.States * d * d * 3 * d
	price := quota.IfFits(3*c.States*d*d, checks+inverses+2*t.Recursion.RoughPoissonCost(0, d*d))
	if !t.work.Spend(price) {
		return false
	}
	identity := linalg.SymmetricPart(linalg.Identity(t.Dim))
	if t.contractsFrom(identity, degree) {
		return true
	}
	return t.work.Spend(price) && t.contractsFrom(t.Reduce(t.System.LyapunovTransposed(t.Expand(identity))), degree)
}

// contractsFrom tries one P.
func (t tester) contractsFrom(base mat.Matrix, degree int) bool {
	t.FindTerms()
	table := mat.NewDense(len(t.States), t.Dim*t.Dim, nil)
	forms := make([]*mat.Dense, len(t.States)) // the rows of the table: at first the drifts of V, then αWₛ, then Pₛ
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
		if !t.contractsAt(s, forms, degree/2) {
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

// contractsAt checks the power q of V at one state. A step adds Δ to the form, and so multiplies V by 1 + x
// with x = eᵀΔe/V. Since
//
//	(1 + x)^q ≤ 1 + qx + C(q, 2)·max(1, 1 + x)^(q−2)·x²,  x² ≤ eᵀΔPₛ⁻¹Δe/V,
//
// it is enough that the mean of Δ + (q − 1)/2·max(1, 1 + x)^(q−2)·ΔPₛ⁻¹Δ be negative definite.
func (t tester) contractsAt(s int, forms []*mat.Dense, q int) bool {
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
	fall := zeros() // the negative of that mean
	delta, relative, square := zeros(), zeros(), zeros()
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
