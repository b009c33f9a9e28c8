// Package poly numbers the monomials of a random vector e, and works on its moments: the vector that holds the mean of
// each monomial, in that order. The letters a and b stand for monomials or for their numbers.
//
// Two operations on moments are enough for all that an affine map of e does to them:
//
//	the contraction with an affine function f,  E[b] ↦ E[f(e)·b],  which needs moments of one degree more;
//	the derivative along a vector v,            E[a] ↦ E[v·∇a],    which needs moments of one degree less.
//
// Begin with [Monomials]. moments.go has those operations, polynomial.go has products of polynomials, and a [Law] keeps
// moments about a centre.
package poly

import "github.com/tdsde/tdsde/model/internal/linalg"

// Monomials numbers the monomials of e up to some degree: 1, then e₁, e₂, …, then e₁², e₁e₂, …. Those of a lower degree
// come first, and no operation here gives them other bits when Degree is higher.
type Monomials struct {
	Dim, Degree int
	// Lanes is how many vectors of moments are interleaved in one slice, to be worked on together. Monomial a of vector
	// l is at a·Lanes + l.
	Lanes int

	upTo []int // upTo[j] counts those of degree at most j
	// Monomial a > 0 is monomial parent[a] times e[last[a]], its highest coordinate.
	parent, last []int32
	// Monomial b times e[i] is monomial up[i][b], in which e[i] has the power power[i][b].
	up    [][]int32
	power [][]float64
}

// Count returns how many monomials there are up to a degree: C(dim + degree, degree).
func Count(dim, degree int) float64 {
	if degree < 0 {
		return 0
	}
	count := 1.0
	for j := 1; j <= degree; j++ {
		count = count * float64(dim+j) / float64(j)
	}
	return count
}

// New numbers the monomials of dim coordinates, in one lane.
func New(dim, degree int) *Monomials {
	below := int(Count(dim, degree-1))
	m := &Monomials{
		Dim: dim, Degree: degree, Lanes: 1,
		upTo: []int{1}, parent: []int32{0}, last: []int32{0}, power: linalg.Table(dim, below),
	}
	for range dim {
		m.up = append(m.up, make([]int32, below))
	}
	for j := range degree {
		for b := m.First(j); b < m.upTo[j]; b++ {
			for i := int(m.last[b]); i < dim; i++ {
				m.up[i][b] = int32(len(m.last))
				m.parent = append(m.parent, int32(b))
				m.last = append(m.last, int32(i))
			}
		}
		for b := m.First(j); b < m.upTo[j]; b++ {
			m.completeMultiples(b)
		}
		m.upTo = append(m.upTo, len(m.last))
	}
	return m
}

// completeMultiples fills in power[i][b] for every i, and up[i][b] for the i below b's highest coordinate, which New
// has not numbered. Those follow from b·e[i] = (parent·e[i])·e[last].
func (m *Monomials) completeMultiples(b int) {
	parent, last := m.Factors(b)
	for i := range m.Dim {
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

// InLanes returns the same monomials, for so many interleaved vectors.
func (m Monomials) InLanes(lanes int) *Monomials {
	m.Lanes = lanes
	return &m
}

// Len returns how many monomials there are.
func (m *Monomials) Len() int { return m.upTo[m.Degree] }

// UpTo returns the length of the moments up to a degree, in all lanes.
func (m *Monomials) UpTo(degree int) int { return m.upTo[degree] * m.Lanes }

// First returns the index at which the moments of a degree begin.
func (m *Monomials) First(degree int) int {
	if degree == 0 {
		return 0
	}
	return m.UpTo(degree - 1)
}

// Part returns the moments of exactly one degree.
func (m *Monomials) Part(moments []float64, degree int) []float64 {
	return moments[m.First(degree):m.UpTo(degree)]
}

// Factors splits monomial a > 0 into another and its highest coordinate.
func (m *Monomials) Factors(a int) (parent, coordinate int) { return int(m.parent[a]), int(m.last[a]) }

// Multiples returns the number of b·e[i], for each monomial b under the top degree.
func (m *Monomials) Multiples(i int) []int32 { return m.up[i] }

// Square returns the number of e[i]².
func (m *Monomials) Square(i int) int { return int(m.up[i][1+i]) }

// Times returns the number of the product of two monomials.
func (m *Monomials) Times(a, b int) int {
	for ; b > 0; b = int(m.parent[b]) {
		a = int(m.up[m.last[b]][a])
	}
	return a
}

// Within reports whether monomial a has only the first n coordinates.
func (m *Monomials) Within(a, n int) bool { return a == 0 || int(m.last[a]) < n }

// Join numbers the monomials of a pair of vectors (x, y) by their two factors, each of which is one of m's. Entry
// [a][b] of the result is the number of a(x)·b(y) in pair.
func (m *Monomials) Join(pair *Monomials) [][]int32 {
	joined := make([][]int32, m.Len())
	for degree := range m.Degree + 1 {
		for a := m.First(degree); a < m.upTo[degree]; a++ {
			row := make([]int32, m.upTo[m.Degree-degree])
			if a > 0 {
				row[0] = pair.up[m.last[a]][joined[m.parent[a]][0]]
			}
			for b := 1; b < len(row); b++ {
				parent, i := m.Factors(b)
				row[b] = pair.up[m.Dim+i][row[parent]]
			}
			joined[a] = row
		}
	}
	return joined
}
