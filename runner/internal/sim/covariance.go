package sim

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// A covariance is V, that of the control variate Y, with the scratch space to move it.
type covariance struct {
	kernel             *vec.Kernel
	v, half            *mat.Dense
	tile, moved, spare []vec.Row
}

func newCovariance(k *vec.Kernel, d int) *covariance {
	return &covariance{
		kernel: k,
		v:      mat.NewDense(d, d, nil),
		half:   mat.NewDense(d, d, nil),
		tile:   lanes.New(1 + d),
		moved:  lanes.New(1 + d),
		spare:  lanes.New(1 + d),
	}
}

// move takes V to EVEᵀ, where E is the flow's linear part.
func (c *covariance) move(f flow.Flow) { c.moveTo(c.v, f) }

func (c *covariance) moveTo(dst *mat.Dense, f flow.Flow) {
	c.transposedProduct(c.half, f, c.v)
	c.transposedProduct(dst, f, c.half)
}

// transposedProduct stores (E·src)ᵀ in dst, taking the columns of src through the flow as paths.
func (c *covariance) transposedProduct(dst *mat.Dense, f flow.Flow, src *mat.Dense) {
	d := len(c.tile) - 1
	for first := 0; first < d; first += vec.Lanes {
		for i := range d {
			copy(c.tile[1+i][:], src.RawRowView(i)[first:])
		}
		f.Move(c.kernel, c.moved, c.tile, c.spare)
		for lane := range min(vec.Lanes, d-first) {
			row := dst.RawRowView(first + lane)
			for i := range row {
				row[i] = c.moved[1+i][lane]
			}
		}
	}
}

// add adds a covariance of the first coordinates.
func (c *covariance) add(increment *mat.SymDense) {
	for i := range increment.SymmetricDim() {
		row := c.v.RawRowView(i)
		for j := range increment.SymmetricDim() {
			row[j] += increment.At(i, j)
		}
	}
}

// clearFrom sets the coordinates from first on to 0.
func (c *covariance) clearFrom(first int) {
	for i := range len(c.tile) - 1 {
		if i < first {
			clear(c.v.RawRowView(i)[first:])
		} else {
			clear(c.v.RawRowView(i))
		}
	}
}

// along returns gᵀVg.
func (c *covariance) along(g []float64) (variance float64) {
	for i, weight := range g {
		variance += weight * floats.Dot(c.v.RawRowView(i), g)
	}
	return variance
}

// ofIterate returns the covariance of the iterate that is read out after a flow.
func (c *covariance) ofIterate(f flow.Flow, readout model.Readout) *mat.Dense {
	d := len(c.tile) - 1
	whole, width := mat.NewDense(d, d, nil), d/len(readout)
	c.moveTo(whole, f)
	part := mat.NewDense(width, width, nil)
	for i := range d {
		floats.AddScaled(part.RawRowView(i%width), readout[i/width], readout.Apply(whole.RawRowView(i)))
	}
	return part
}

func scaled(factor float64, m *mat.SymDense) *mat.SymDense {
	var product mat.SymDense
	product.ScaleSym(factor, m)
	return &product
}
