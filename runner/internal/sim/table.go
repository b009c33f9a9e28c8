package sim

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A linearTable is a table whose entries are linear in x̄ = (1, θ̄ − θ*), stored so
// that 64 entries are evaluated at a time.
type linearTable struct {
	rows  []vec.Row // for each 64 entries, one row for each coordinate of x̄
	width int
}

// newLinearTable takes width coefficients for each entry, and multiplies them by scale.
func newLinearTable(coefficients []float64, width int, scale float64) linearTable {
	entries := len(coefficients) / width
	t := linearTable{make([]vec.Row, (entries+vec.Lanes-1)/vec.Lanes*width), width}
	for i := range entries {
		for j, c := range coefficients[i*width:][:width] {
			t.rows[i/vec.Lanes*width+j][i%vec.Lanes] = scale * c
		}
	}
	return t
}

// newValues returns room for the table's values.
func (t linearTable) newValues() []vec.Row { return make([]vec.Row, len(t.rows)/t.width) }

func (t linearTable) evaluate(k *vec.Kernel, dst []vec.Row, x []float64) {
	for i := range dst {
		k.Mul(dst[i:i+1], x, t.rows[i*t.width:][:t.width])
	}
}

func (t linearTable) bytes() int { return 8 * vec.Lanes * len(t.rows) }

// elements returns a matrix's entries by rows, in its own memory if that has no gaps.
func elements(m *mat.Dense) []float64 {
	raw := m.RawMatrix()
	if raw.Stride != raw.Cols {
		return mat.DenseCopyOf(m).RawMatrix().Data
	}
	return raw.Data[:raw.Rows*raw.Cols]
}

// addErrorMap adds weight times the map x ↦ δₑ to dst, of length D + 1.
func addErrorMap(dst []float64, s *model.System, e int, weight float64) {
	o := s.Outcomes[e]
	dst[0] += weight * s.Residual[e]
	floats.AddScaled(dst[1:], weight*o.Discount, s.Features.RawRowView(o.To))
	floats.AddScaled(dst[1:], -weight, s.Features.RawRowView(o.From))
}

// meanErrorMaps returns the N×(D+1) matrix that takes x to each state's mean TD error δ̄(s).
func meanErrorMaps(s *model.System) *mat.Dense {
	maps := mat.NewDense(s.N, s.D+1, nil)
	for e, o := range s.Outcomes {
		addErrorMap(maps.RawRowView(o.From), s, e, o.Probability)
	}
	return maps
}

// nonzeroFeatures returns the most features that are not zero in one state.
func nonzeroFeatures(s *model.System) int {
	most := 1
	for state := range s.N {
		most = max(most, floats.Count(func(v float64) bool { return v != 0 }, s.Features.RawRowView(state)))
	}
	return most
}
