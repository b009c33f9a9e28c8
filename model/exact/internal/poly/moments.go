package poly

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// At returns the moments of the point e.
func (m *Monomials) At(e []float64) []float64 {
	moments := make([]float64, m.Len())
	moments[0] = 1
	for a := 1; a < len(moments); a++ {
		moments[a] = moments[m.parent[a]] * e[m.last[a]]
	}
	return moments
}

// AtSize returns the moments of the point whose coordinates all have one size.
func (m *Monomials) AtSize(size float64) []float64 {
	return m.At(slices.Repeat([]float64{size}, m.Dim))
}

// Normal returns the moments of the top degree of a standard normal vector, by E zⁿ = (n − 1)·E zⁿ⁻².
func (m *Monomials) Normal() []float64 {
	moments := make([]float64, m.Len())
	moments[0] = 1
	for a := m.upTo[1]; a < len(moments); a++ {
		if b, i := m.Factors(a); int(m.last[b]) == i {
			moments[a] = (m.power[i][b] - 1) * moments[m.parent[b]]
		}
	}
	return m.Part(moments, m.Degree)
}

// MomentMatrix returns the upper triangle of E[ab], for the monomials a and b of half the top degree. top holds the
// moments of the top degree alone.
func (m *Monomials) MomentMatrix(top []float64) *mat.Dense {
	first, firstOfTop := m.First(m.Degree/2), m.First(m.Degree)
	n := m.upTo[m.Degree/2] - first
	matrix := mat.NewDense(n, n, nil)
	for a := range n {
		for b := a; b < n; b++ {
			matrix.Set(a, b, top[m.Times(first+a, first+b)-firstOfTop])
		}
	}
	return matrix
}

// Scratch returns rows of which row j has room for the moments up to degree − j.
func (m *Monomials) Scratch(degree int) [][]float64 {
	rows := make([][]float64, degree+1)
	for j := range rows {
		rows[j] = make([]float64, m.UpTo(degree-j))
	}
	return rows
}

// Contract sets dst[b] = E[f(e)·b] for each monomial b that dst has room for. The moments must reach one degree higher.
func (m *Monomials) Contract(dst, moments []float64, f Affine) {
	switch {
	case len(dst) == 1:
		total := f.Constant * moments[0]
		for _, e := range f.Slope {
			total += e.Value * moments[1+e.Index]
		}
		dst[0] = total
	case m.Lanes == 1:
		for b, x := range moments[:len(dst)] {
			dst[b] = f.Constant * x
		}
		for _, e := range f.Slope {
			for b, a := range m.up[e.Index][:len(dst)] {
				dst[b] += e.Value * moments[a]
			}
		}
	default:
		floats.ScaleTo(dst, f.Constant, moments[:len(dst)])
		for _, e := range f.Slope {
			for b, a := range m.up[e.Index][:len(dst)/m.Lanes] {
				linalg.AddScaled(dst[b*m.Lanes:], e.Value, moments[int(a)*m.Lanes:][:m.Lanes])
			}
		}
	}
}

// AddDerivative adds scale·E[v·∇a] to dst[a], for each monomial a up to one degree higher than the moments reach.
func (m *Monomials) AddDerivative(dst, moments []float64, scale float64, v linalg.Sparse) {
	switch {
	case len(moments) == 1:
		for _, e := range v {
			dst[1+e.Index] += scale * e.Value * moments[0]
		}
	case m.Lanes == 1:
		for _, e := range v {
			up, power := m.up[e.Index][:len(moments)], m.power[e.Index][:len(moments)]
			weight := scale * e.Value
			for b, x := range moments {
				dst[up[b]] += weight * power[b] * x
			}
		}
	default:
		for _, e := range v {
			for b, a := range m.up[e.Index][:len(moments)/m.Lanes] {
				weight := scale * e.Value * m.power[e.Index][b]
				linalg.AddScaled(dst[int(a)*m.Lanes:], weight, moments[b*m.Lanes:][:m.Lanes])
			}
		}
	}
}

// AddSecondDerivative adds scale·E[∂ᵢ∂ⱼa] to dst[a], for each monomial a up to two degrees higher than the moments
// reach. It needs Lanes = 1.
func (m *Monomials) AddSecondDerivative(dst, moments []float64, scale float64, i, j int) {
	for b, x := range moments {
		once := m.up[i][b]
		dst[m.up[j][once]] += scale * m.power[i][b] * m.power[j][once] * x
	}
}

// EntryCost is the cost of Contract or AddDerivative on so many monomials, for each entry of the slope or of v.
func EntryCost(monomials, lanes float64) float64 {
	switch {
	case lanes > 1:
		return monomials * (2*cost.Loop + cost.Stream*lanes)
	case monomials > 1:
		return cost.Loop + cost.Gather*monomials
	}
	return cost.Gather
}

// Translate turns the moments of e into those of e + v, by Horner's rule on Σⱼ (v·∇)ʲ/j!.
// The scratch is that of [Monomials.Scratch].
func (m *Monomials) Translate(moments []float64, v linalg.Sparse, scratch [][]float64) {
	for j := m.Degree; j > 0; j-- {
		copy(scratch[j], moments)
		if j < m.Degree {
			m.AddDerivative(scratch[j], scratch[j+1], 1/float64(j+1), v)
		}
	}
	m.AddDerivative(moments, scratch[1], 1, v)
}

// Substitute returns the moments of new coordinates, each an affine function of the old ones.
func (m *Monomials) Substitute(moments []float64, to *Monomials, coordinates []Affine) []float64 {
	result := make([]float64, to.Len())
	result[0] = moments[0]
	// While a new monomial a of degree j is visited, mixed[j][b] is E[a·b] for each old monomial b.
	mixed := m.Scratch(m.Degree)
	copy(mixed[0], moments)
	var visitMultiples func(a, j int)
	visitMultiples = func(a, j int) {
		for i := int(to.last[a]); i < to.Dim; i++ {
			multiple := int(to.up[i][a])
			m.Contract(mixed[j+1], mixed[j], coordinates[i])
			result[multiple] = mixed[j+1][0]
			if j+1 < m.Degree {
				visitMultiples(multiple, j+1)
			}
		}
	}
	visitMultiples(0, 0)
	return result
}

// SubstituteCost is the cost of Substitute with dense functions, by the numbers of old and new coordinates.
func SubstituteCost(from, to, degree int) (total float64) {
	for j := 1; j <= degree; j++ {
		contractions := Count(to, j) - Count(to, j-1)
		total += contractions * (4*cost.Loop + float64(1+from)*EntryCost(Count(from, degree-j), 1))
	}
	return total
}

// ClearFrom turns the moments into those with the coordinates from first on set to 0.
func (m *Monomials) ClearFrom(moments []float64, first int) {
	for a := range m.Len() {
		if !m.Within(a, first) {
			clear(moments[a*m.Lanes:][:m.Lanes])
		}
	}
}
