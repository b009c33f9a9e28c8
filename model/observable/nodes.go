package observable

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// Products are converted with float64() so that no compiler fuses them.

// A linear is the function v·e of a sparse vector v.
type linear model.Sparse

func sparse(weights []float64) linear { return linear(linalg.SparseOf(weights)) }

// coordinate returns the function eᵢ.
func coordinate(i int) linear { return linear{{Index: i, Value: 1}} }

func (l linear) dot(x []float64) float64 { return model.Sparse(l).Dot(x) }

// addTo adds weight·v to dst.
func (l linear) addTo(dst []float64, weight float64) { model.Sparse(l).AddTo(dst, weight) }

// plus returns l + c·m. It merges the two lists of entries, and drops those that cancel.
func (l linear) plus(c float64, m linear) linear {
	total := make(linear, 0, len(l)+len(m))
	for _, next := range m {
		for len(l) > 0 && l[0].Index < next.Index {
			total = append(total, l[0])
			l = l[1:]
		}
		next.Value = float64(c * next.Value)
		if len(l) > 0 && l[0].Index == next.Index {
			next.Value += l[0].Value
			l = l[1:]
		}
		if next.Value != 0 {
			total = append(total, next)
		}
	}
	return append(total, l...)
}

// values sets dst from the first entry, and adds the others two at a time, which halves the passes over dst.
func (l linear) values(dst []float64, e, _ [][]float64) {
	switch {
	case len(l) == 0:
		clear(dst)
		return
	case l[0].Value == 1:
		copy(dst, e[l[0].Index])
	default:
		weight := l[0].Value
		for p, v := range e[l[0].Index][:len(dst)] {
			dst[p] = weight * v
		}
	}
	for l = l[1:]; len(l) >= 2; l = l[2:] {
		a, b := l[0].Value, l[1].Value
		x, y := e[l[0].Index][:len(dst)], e[l[1].Index][:len(dst)]
		for p := range dst {
			dst[p] += float64(a*x[p]) + float64(b*y[p])
		}
	}
	if len(l) == 1 {
		addScaled(dst, l[0].Value, e[l[0].Index])
	}
}

func addScaled(dst []float64, c float64, x []float64) {
	for p, v := range x[:len(dst)] {
		dst[p] += float64(c * v)
	}
}

// A quadratic is Σᵢ eᵢ·(slope + form(e)), with one row for each i.
type quadratic []quadraticRow

type quadraticRow struct {
	slope float64
	form  linear
}

func (q quadratic) values(dst []float64, e, scratch [][]float64) {
	clear(dst)
	for i, row := range q {
		y, weight := scratch[0][:len(dst)], 1.0 // the form is weight·y
		if len(row.form) == 1 {
			y, weight = e[row.form[0].Index][:len(dst)], row.form[0].Value
		} else {
			row.form.values(y, e, nil)
		}
		x, slope := e[i][:len(dst)], row.slope
		for p := range dst {
			dst[p] += float64(x[p] * (slope + float64(weight*y[p])))
		}
	}
}

// A sum is Σ weight·x, where each x is the change in an expr.
type sum []summand

type summand struct {
	weight float64
	expr
}

func (s sum) values(dst []float64, e, scratch [][]float64) {
	clear(dst)
	for _, part := range s {
		part.values(scratch[0][:len(dst)], e, scratch[1:])
		addScaled(dst, part.weight, scratch[0])
	}
}

// A product is (x₀ + x)(y₀ + y) − x₀y₀ = x₀y + x(y₀ + y).
type product struct{ x, y expr }

func (m product) values(dst []float64, e, scratch [][]float64) {
	m.x.values(dst, e, scratch)
	y := scratch[0][:len(dst)]
	m.y.values(y, e, scratch[1:])
	x0, y0 := m.x.offset, m.y.offset
	for p, x := range dst {
		dst[p] = float64(x0*y[p]) + float64(x*(y0+y[p]))
	}
}

// A power is (x₀ + x)ⁿ − x₀ⁿ, built as n − 1 products.
type power struct {
	x expr
	n int
}

func (w power) values(dst []float64, e, scratch [][]float64) {
	base := scratch[0][:len(dst)]
	w.x.values(base, e, scratch[1:])
	x0 := w.x.offset
	previous, offset := base, x0 // the last power's change and its offset
	for range w.n - 1 {
		for p, v := range previous[:len(dst)] {
			dst[p] = float64(offset*base[p]) + float64(v*(x0+base[p]))
		}
		previous, offset = dst, offset*x0
	}
}

// A magnitude is |x₀ + x| − |x₀|. With the sign of x₀ taken out, that is the
// larger of x and −2x₀ − x.
type magnitude struct{ x expr }

func (m magnitude) values(dst []float64, e, scratch [][]float64) {
	m.x.values(dst, e, scratch)
	sign, mirror := math.Copysign(1, m.x.offset), -2*math.Abs(m.x.offset)
	for p, x := range dst {
		x = float64(sign * x)
		dst[p] = max(x, mirror-x)
	}
}

// A root is √(x₀ + x) − √x₀ = x/(√(x₀ + x) + √x₀), or √(x₀ + x) if x₀ ≤ 0.
type root struct{ x expr }

func (r root) values(dst []float64, e, scratch [][]float64) {
	r.x.values(dst, e, scratch)
	x0 := r.x.offset
	if x0 <= 0 {
		for p, x := range dst {
			dst[p] = math.Sqrt(x0 + x)
		}
		return
	}
	root0 := math.Sqrt(x0)
	for p, x := range dst {
		dst[p] = x / (math.Sqrt(x0+x) + root0)
	}
}

// An indicator is 1 where x₀ + x is positive and 0 elsewhere. Unlike the other nodes it need
// not be 0 at e = 0, so it is never part of a larger expression.
type indicator struct{ x expr }

func (n indicator) values(dst []float64, e, scratch [][]float64) {
	n.x.values(dst, e, scratch)
	for p, x := range dst {
		var bit uint8 // set so, it needs no branch
		if x > -n.x.offset {
			bit = 1
		}
		if !math.IsNaN(x) {
			dst[p] = float64(bit)
		}
	}
}
