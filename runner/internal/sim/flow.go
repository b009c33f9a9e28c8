package sim

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A flow is the mean dynamics over some steps, a linear map of x = (1, e). Nothing reads the
// sums of an average but themselves, so their columns are those of the identity and are not stored.
type flow struct {
	entries []float64 // by rows, one for each coordinate of e
	columns int       // for 1 and the moving coordinates
}

func (f *flow) row(i int) []float64 { return f.entries[i*f.columns:][:f.columns] }

// move stores the flow of x in dst, but for the first row.
func (f *flow) move(k *vec.Kernel, dst, x []vec.Row) {
	k.Mul(dst[1:], f.entries, x[:f.columns])
	if len(x) > f.columns {
		floats.Add(vec.Flat(dst[f.columns:]), vec.Flat(x[f.columns:]))
	}
}

// movePoint stores the flow of one x in dst.
func (f *flow) movePoint(dst, x []float64) {
	dst[0] = x[0]
	for i := range dst[1:] {
		dst[1+i] = floats.Dot(f.row(i), x[:f.columns])
	}
	floats.Add(dst[f.columns:], x[f.columns:])
}

// pullBack turns a gradient with respect to e after the flow into one before it.
func (f *flow) pullBack(gradient []float64) []float64 {
	moving := f.columns - 1
	before := slices.Concat(make([]float64, moving), gradient[moving:])
	for i, g := range gradient {
		if g != 0 {
			floats.AddScaled(before[:moving], g, f.row(i)[1:])
		}
	}
	return before
}

// flows makes the flows of a process as they are asked for. It is safe for concurrent use.
// A constant stepsize needs only a few, however long the run is.
type flows struct {
	spec      Spec
	kernel    *vec.Kernel
	generator *model.Generator

	mutex  sync.RWMutex
	bySpan map[model.Span]*flow
}

func newFlows(spec Spec, kernel *vec.Kernel) *flows {
	return &flows{spec: spec, kernel: kernel, generator: spec.System.Generator(spec.Process, spec.Alpha), bySpan: map[model.Span]*flow{}}
}

// over returns the flow over some steps from a given one.
func (f *flows) over(from, steps float64) *flow {
	return f.across(f.spec.System.Schedule.Span(f.spec.Alpha, from, steps))
}

func (f *flows) across(span model.Span) *flow {
	f.mutex.RLock()
	known := f.bySpan[span]
	f.mutex.RUnlock()
	if known != nil {
		return known
	}
	made := exponential(f.kernel, f.generator.Exponent(span), f.spec.System.Moving())
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.spec.System.Schedule.Constant() || len(f.bySpan)*f.flowBytes() < flowCache {
		f.bySpan[span] = made
	}
	return made
}

func (f *flows) flowBytes() int {
	const bookkeeping = 100
	return bookkeeping + 8*f.spec.System.D*(1+f.spec.System.Moving())
}

func (f *flows) bytes() int {
	f.mutex.RLock()
	defer f.mutex.RUnlock()
	return (2 + len(f.bySpan)) * f.flowBytes()
}

// A meanPath is x̄ as it follows the flows. Like the control variate, it rests at the middle of the last stretch.
type meanPath struct {
	flows    *flows
	x, spare []float64
	behind   float64 // the steps from there to the stretch's end
	tiny     float64
}

func (s *Simulator) newMeanPath() *meanPath {
	return &meanPath{flows: s.flows, x: slices.Clone(s.initial), spare: make([]float64, len(s.initial)), tiny: negligible * s.unit}
}

// enter moves on to the middle of the next stretch, and returns the flow that leads there.
func (m *meanPath) enter(s stretch) *flow {
	half := s.steps() / 2
	f := m.flows.over(s.from()-m.behind, m.behind+half)
	m.move(f)
	m.behind = half
	return f
}

// onward returns the flow to the end of the last stretch, which is at the given step.
func (m *meanPath) onward(end float64) *flow { return m.flows.over(end-m.behind, m.behind) }

// restartAverage moves on to the end of the last stretch and clears the sums there. It returns the flow that leads there.
func (m *meanPath) restartAverage(end float64) *flow {
	f := m.onward(end)
	m.move(f)
	m.behind = 0
	clear(m.x[f.columns:])
	return f
}

func (m *meanPath) move(f *flow) {
	f.movePoint(m.spare, m.x)
	m.x, m.spare = m.spare, m.x
	for i, v := range m.x[1:] {
		if math.Abs(v) < m.tiny {
			m.x[1+i] = 0
		}
	}
}
