package update

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A term is the map x ↦ ((c, v)·x)·u of x = (1, e). The functions of this file leave out the parts that use the trace.

// Vector returns scale times the sum of the parts on transition e.
func Vector(u *Update, scale float64, parts []Part, e int) []float64 {
	v := make([]float64, u.Dimension())
	u.AddParts(v, scale, parts, e, nil)
	return v
}

// Coordinate returns entry i of the sum of the parts on transition e.
func Coordinate(u *Update, parts []Part, e, i int) (total float64) {
	block, place := i/u.Width(), i%u.Width()
	for _, p := range parts {
		if p.Block == block && p.Row != nil {
			total += p.Weight(e) * u.Rows.RawRowView(int(p.Row[e]))[place]
		}
	}
	return total
}

// StoreForm stores in dst the linear form (c, v) of a term on transition e.
func StoreForm(dst []float64, u *Update, t Term, e int) {
	clear(dst)
	dst[0] = t.ConstantAt(e)
	u.AddParts(dst[1:], 1, t.Read, e, nil)
}

// Coefficients returns (c, v)·x, by term and transition. For TD these are the TD errors at x.
func Coefficients(u *Update, x []float64) [][]float64 {
	values := make([][]float64, u.Blocks) // the product of each row with each block
	for b := range values {
		values[b] = linalg.Apply(u.Rows, u.Block(x[1:], b))
	}
	all := make([][]float64, len(u.Terms))
	for j, t := range u.Terms {
		all[j] = make([]float64, len(u.Transitions))
		for _, p := range t.Read {
			for e, row := range p.Row {
				all[j][e] += p.Weight(e) * values[p.Block][row]
			}
		}
		if t.Constant != nil {
			floats.AddScaled(all[j], x[0], t.Constant)
		}
	}
	return all
}

// WithConstants returns the update with other constants c, by term and transition.
func WithConstants(u *Update, constants [][]float64) *Update {
	changed := *u
	changed.Terms = slices.Clone(u.Terms)
	for j := range changed.Terms {
		changed.Terms[j].Constant = constants[j]
	}
	return &changed
}
