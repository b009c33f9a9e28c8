package observable

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
)

// A Term is Coefficient·Π e[i] over i in Factors, which are sorted.
type Term struct {
	Coefficient float64
	Factors     []int
}

// Terms expands Value into monomials in e, in a fixed order and with no
// constant. There can be C(D + Degree, Degree) of them, so the caller checks
// that first. It returns nil unless the test is Polynomial.
func (t *Test) Terms() []Term {
	if !t.Polynomial {
		return nil
	}
	return t.root.terms()
}

func (x expr) terms() []Term {
	total := polynomial{}
	switch n := x.node.(type) {
	case linear:
		for _, term := range n {
			total.add(term.Value, term.Index)
		}
	case quadratic:
		for i, row := range n {
			total.add(row.slope, i)
			for _, term := range row.form {
				total.add(term.Value, i, term.Index)
			}
		}
	case sum:
		for _, part := range n {
			total.addScaled(part.weight, part.terms())
		}
	case product:
		return expandProduct(n.x.offset, n.x.terms(), n.y.offset, n.y.terms())
	case power:
		base := n.x.terms()
		terms, offset := base, n.x.offset
		for range n.n - 1 {
			terms = expandProduct(offset, terms, n.x.offset, base)
			offset *= n.x.offset
		}
		return terms
	}
	return total.sorted()
}

// expandProduct returns x₀y + y₀x + xy.
func expandProduct(x0 float64, x []Term, y0 float64, y []Term) []Term {
	total := polynomial{}
	total.addScaled(x0, y)
	total.addScaled(y0, x)
	for _, a := range x {
		for _, b := range y {
			total.add(a.Coefficient*b.Coefficient, slices.Concat(a.Factors, b.Factors)...)
		}
	}
	return total.sorted()
}

// A polynomial collects like terms, under keys that encode their factors.
type polynomial map[string]Term

func (p polynomial) add(coefficient float64, factors ...int) {
	if coefficient == 0 {
		return
	}
	slices.Sort(factors)
	key := make([]byte, 0, 2*maxDegree)
	for _, i := range factors {
		key = binary.AppendUvarint(key, uint64(i))
	}
	p[string(key)] = Term{Coefficient: p[string(key)].Coefficient + coefficient, Factors: factors}
}

func (p polynomial) addScaled(c float64, terms []Term) {
	for _, term := range terms {
		p.add(c*term.Coefficient, term.Factors...)
	}
}

func (p polynomial) sorted() []Term {
	maps.DeleteFunc(p, func(_ string, term Term) bool { return term.Coefficient == 0 })
	return slices.SortedFunc(maps.Values(p), func(a, b Term) int {
		return cmp.Or(cmp.Compare(len(a.Factors), len(b.Factors)), slices.Compare(a.Factors, b.Factors))
	})
}
