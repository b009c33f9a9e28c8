package sim

import (
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// maxUnits keeps counts of steps exact in a float64.
const maxUnits = 1 << 53

// A flow is the mean dynamics over some time, a (D+1)×(D+1) matrix on x = (1, e).
type flow struct {
	*mat.Dense
	lower []float64 // the rows that give e
}

// linear returns the part that acts on e.
func (f *flow) linear() mat.Matrix {
	size, _ := f.Dims()
	return f.Slice(1, size, 1, size)
}

// apply returns the flow of x in dst.
func (f *flow) apply(dst, x []float64) []float64 {
	for i := range dst {
		dst[i] = floats.Dot(f.RawRowView(i), x)
	}
	dst[0] = x[0]
	return dst
}

// flows makes each flow once. A schedule needs only a few, however long it is.
type flows struct {
	drift   *mat.Dense
	alpha   float64
	bySteps map[float64]*flow
}

func newFlows(drift *mat.Dense, alpha float64) *flows {
	return &flows{drift, alpha, map[float64]*flow{}}
}

// over returns the flow over the time steps·α.
func (f *flows) over(steps float64) *flow {
	if known := f.bySteps[steps]; known != nil {
		return known
	}
	const costlyExponential = 32
	size, _ := f.drift.Dims()
	m := new(mat.Dense)
	if half := f.bySteps[steps/2]; half != nil && size > costlyExponential {
		m.Mul(half.Dense, half.Dense)
	} else {
		m.CloneFrom(model.Flow(f.drift, steps*f.alpha))
	}
	f.bySteps[steps] = &flow{m, m.RawMatrix().Data[size : size*size]}
	return f.bySteps[steps]
}

func (f *flows) bytes() int {
	size, _ := f.drift.Dims()
	return 8 * size * size * (1 + len(f.bySteps))
}

// A leg is an interval cut into stretches.
type leg struct {
	interval
	stretches []stretches
	// A diffusion's drift over half a substep and a whole one, and its kick's αh.
	halfDrift, drift *flow
	kickVariance     float64
}

// stretches is a number of like stretches in a row. The control variate lives at
// their midpoints, and lead takes it to each from the one before.
type stretches struct {
	count, units int
	lead         *flow
}

// layLegs cuts the plan's intervals into stretches.
func (s *Simulator) layLegs(p plan) error {
	for _, in := range p.intervals {
		if !(in.units <= maxUnits) {
			return fmt.Errorf("a path of %s at the stepsize %g needs over %.0e steps, too many to simulate",
				s.spec.Process, s.spec.Alpha, float64(maxUnits))
		}
		l := &leg{interval: in}
		units, length := int(in.units), p.stretch(in, s.block)
		for _, group := range []stretches{
			{count: min(1, units/length), units: length},
			{count: units/length - 1, units: length},
			{count: min(1, units%length), units: units % length},
		} {
			if group.count > 0 {
				l.stretches = append(l.stretches, group)
			}
		}
		s.legs = append(s.legs, l)
	}
	return nil
}
