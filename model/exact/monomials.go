package exact

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// monomials numbers the monomials of e up to some degree: 1, then e₁ … e_D, then
// e₁², e₁e₂, …. A vector of moments holds the mean of each. Those of a lower
// degree are a prefix, and no operation here lets a higher one change their bits.
type monomials struct {
	dim, degree int
	size        []int // size[j] counts those of degree at most j
	// Monomial a > 0 is monomial parent[a] times coordinate last[a].
	parent, last []int32
	// Monomial b times coordinate i is up[i][b], in which i has the power power[i][b].
	up    [][]int32
	power [][]float64
	// lanes is how many vectors of moments are worked on together. They are interleaved:
	// monomial a of lane l is at a·lanes + l.
	lanes int
}

// countMonomials returns C(dim + degree, degree).
func countMonomials(dim, degree int) float64 {
	if degree < 0 {
		return 0
	}
	count := 1.0
	for j := 1; j <= degree; j++ {
		count = count * float64(dim+j) / float64(j)
	}
	return count
}

func newMonomials(dim, degree int) *monomials {
	m := &monomials{dim: dim, degree: degree, size: []int{1}, parent: []int32{0}, last: []int32{0}, lanes: 1}
	below := int(countMonomials(dim, degree-1))
	for range dim {
		m.up, m.power = append(m.up, make([]int32, below)), append(m.power, make([]float64, below))
	}
	for j := range degree {
		for b := m.first(j); b < m.size[j]; b++ {
			for i := int(m.last[b]); i < dim; i++ {
				m.up[i][b] = int32(len(m.last))
				m.parent, m.last = append(m.parent, int32(b)), append(m.last, int32(i))
			}
		}
		for b := m.first(j); b < m.size[j]; b++ {
			m.linkEarlierCoordinates(b)
		}
		m.size = append(m.size, len(m.last))
	}
	return m
}

func (m *monomials) linkEarlierCoordinates(b int) {
	parent, last := m.parent[b], int(m.last[b])
	for i := range m.dim {
		m.power[i][b] = 1
		if b > 0 {
			m.power[i][b] = m.power[i][parent]
		}
		if i < last {
			m.up[i][b] = m.up[last][m.up[i][parent]]
		}
	}
	if b > 0 {
		m.power[last][b]++
	}
}

// first returns the number of the first monomial of degree j.
func (m *monomials) first(j int) int {
	if j == 0 {
		return 0
	}
	return m.size[j-1]
}

// count returns how many monomials there are.
func (m *monomials) count() int { return m.size[m.degree] }

// times returns the number of the product of two monomials.
func (m *monomials) times(a, b int) int {
	for ; b > 0; b = int(m.parent[b]) {
		a = int(m.up[m.last[b]][a])
	}
	return a
}

// at returns the moments of the point e.
func (m *monomials) at(e []float64) []float64 {
	moments := make([]float64, m.count())
	moments[0] = 1
	for a := 1; a < len(moments); a++ {
		moments[a] = moments[m.parent[a]] * e[m.last[a]]
	}
	return moments
}

// inLanes returns the same monomials, for so many interleaved vectors.
func (m *monomials) inLanes(lanes int) *monomials {
	wide := *m
	wide.lanes = lanes
	return &wide
}

// length returns that of the moments up to a degree, in all lanes.
func (m *monomials) length(degree int) int { return m.size[degree] * m.lanes }

// ladder returns scratch whose row j holds moments up to the degree less j.
func (m *monomials) ladder(degree int) [][]float64 {
	rows := make([][]float64, degree+1)
	for j := range rows {
		rows[j] = make([]float64, m.length(degree-j))
	}
	return rows
}

// contract sets dst[b] = E[(constant + v·e)·b], from moments of one degree more.
func (m *monomials) contract(dst, moments []float64, constant float64, v linalg.Sparse) {
	switch {
	case len(dst) == 1:
		total := constant * moments[0]
		for _, e := range v {
			total += e.Value * moments[1+e.Index]
		}
		dst[0] = total
	case m.lanes == 1:
		for b, x := range moments[:len(dst)] {
			dst[b] = constant * x
		}
		for _, e := range v {
			for b, a := range m.up[e.Index][:len(dst)] {
				dst[b] += e.Value * moments[a]
			}
		}
	default:
		floats.ScaleTo(dst, constant, moments[:len(dst)])
		for _, e := range v {
			for b, a := range m.up[e.Index][:len(dst)/m.lanes] {
				addScaled(dst[b*m.lanes:], e.Value, moments[int(a)*m.lanes:][:m.lanes])
			}
		}
	}
}

// raise adds scale·E[v·∇a] to dst[a], from moments of one degree less.
func (m *monomials) raise(dst, moments []float64, scale float64, v linalg.Sparse) {
	switch {
	case len(moments) == 1:
		for _, e := range v {
			dst[1+e.Index] += scale * e.Value * moments[0]
		}
	case m.lanes == 1:
		for _, e := range v {
			up, power, weight := m.up[e.Index][:len(moments)], m.power[e.Index][:len(moments)], scale*e.Value
			for b, x := range moments {
				dst[up[b]] += weight * power[b] * x
			}
		}
	default:
		for _, e := range v {
			for b, a := range m.up[e.Index][:len(moments)/m.lanes] {
				addScaled(dst[int(a)*m.lanes:], scale*e.Value*m.power[e.Index][b], moments[b*m.lanes:][:m.lanes])
			}
		}
	}
}

// translate turns the moments of e into those of e + v, by Horner's rule on
// Σⱼ (v·∇)ʲ/j!.
func (m *monomials) translate(moments []float64, v linalg.Sparse, ladder [][]float64) {
	for j := m.degree; j > 0; j-- {
		copy(ladder[j], moments)
		if j < m.degree {
			m.raise(ladder[j], ladder[j+1], 1/float64(j+1), v)
		}
	}
	m.raise(moments, ladder[1], 1, v)
}

// substitute returns the moments of new coordinates, each an affine function of the old ones.
func (m *monomials) substitute(moments []float64, to *monomials, rows []affineRow) []float64 {
	result, ladder := make([]float64, to.count()), m.ladder(m.degree)
	result[0] = moments[0]
	copy(ladder[0], moments)
	// Row depth of the ladder holds the means of a new monomial times each old one, and its multiples are found from there.
	var extend func(monomial, depth int)
	extend = func(monomial, depth int) {
		for i := int(to.last[monomial]); i < to.dim; i++ {
			product := int(to.up[i][monomial])
			m.contract(ladder[depth+1], ladder[depth], rows[i].constant, rows[i].slope)
			result[product] = ladder[depth+1][0]
			if depth+1 < m.degree {
				extend(product, depth+1)
			}
		}
	}
	extend(0, 0)
	return result
}

// substitutionCost is that of substitute with dense rows, by the numbers of old and new coordinates.
func substitutionCost(from, to, degree int) (total float64) {
	for j := 1; j <= degree; j++ {
		products := countMonomials(to, j) - countMonomials(to, j-1)
		total += products * (4*cost.Loop + float64(1+from)*entryCost(countMonomials(from, degree-j), 1))
	}
	return total
}

// addProduct adds to the polynomial dst the product of another with an affine function.
func (m *monomials) addProduct(dst, polynomial []float64, factor affineRow) {
	addScaled(dst, factor.constant, polynomial)
	for _, e := range factor.slope {
		for b, product := range m.up[e.Index][:len(polynomial)] {
			dst[product] += e.Value * polynomial[b]
		}
	}
}

// clearFrom turns the moments into those with the coordinates from first on set to 0.
func (m *monomials) clearFrom(moments []float64, first int) {
	for a := 1; a < m.count(); a++ {
		if int(m.last[a]) >= first {
			clear(moments[a*m.lanes:][:m.lanes])
		}
	}
}
