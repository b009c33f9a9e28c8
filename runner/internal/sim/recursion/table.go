package recursion

import (
	"github.com/tdsde/tdsde/model/vec"
)

// A linearTable is a table whose entries are linear in x̄, stored so that 64 entries are evaluated at a time.
type linearTable struct {
	rows  []vec.Row // for each 64 entries, one row for each coordinate of x̄
	width int
}

// newLinearTable takes width coefficients for each entry.
func newLinearTable(coefficients []float64, width int) linearTable {
	entries := len(coefficients) / width
	t := linearTable{make([]vec.Row, (entries+vec.Lanes-1)/vec.Lanes*width), width}
	for i := range entries {
		for j, c := range coefficients[i*width:][:width] {
			t.rows[i/vec.Lanes*width+j][i%vec.Lanes] = c
		}
	}
	return t
}

// evaluate stores the entries at x in dst, for which it finds room the first time.
func (t linearTable) evaluate(k *vec.Kernel, dst *[]float64, x []float64) {
	if *dst == nil {
		*dst = vec.Aligned(len(t.rows) / t.width * vec.Lanes)
	}
	values := vec.Rows(*dst)
	for i := range values {
		k.Mul(values[i:i+1], x, t.rows[i*t.width:][:t.width])
	}
}
