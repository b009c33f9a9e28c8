package sim

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// A flow is the mean dynamics over some steps, a linear map exp(M) of x = (1, e).
type flow interface {
	// move stores the flow of x in dst, whose first row must be that of x already. spare is scratch space as long as x.
	move(k *vec.Kernel, dst, x, spare []vec.Row)
	// movePoint does the same for one x.
	movePoint(dst, x []float64)
	// pullBack turns a gradient with respect to e after the flow into one before it.
	pullBack(gradient []float64) []float64
	bytes() int
}

// A matrixFlow holds the matrix. Nothing reads the sums of an average but themselves,
// so their columns are those of the identity and are not stored.
type matrixFlow struct {
	entries []float64 // by rows, one for each coordinate of e
	columns int       // for 1 and the moving coordinates
}

func (f *matrixFlow) row(i int) []float64 { return f.entries[i*f.columns:][:f.columns] }

func (f *matrixFlow) move(k *vec.Kernel, dst, x, _ []vec.Row) {
	k.Mul(dst[1:], f.entries, x[:f.columns])
	if len(x) > f.columns {
		floats.Add(vec.Flat(dst[f.columns:]), vec.Flat(x[f.columns:]))
	}
}

func (f *matrixFlow) movePoint(dst, x []float64) {
	dst[0] = x[0]
	for i := range dst[1:] {
		dst[1+i] = floats.Dot(f.row(i), x[:f.columns])
	}
	floats.Add(dst[f.columns:], x[f.columns:])
}

func (f *matrixFlow) pullBack(gradient []float64) []float64 {
	moving := f.columns - 1
	before := slices.Concat(make([]float64, moving), gradient[moving:])
	for i, g := range gradient {
		if g != 0 {
			floats.AddScaled(before[:moving], g, f.row(i)[1:])
		}
	}
	return before
}

func (f *matrixFlow) bytes() int { return 8 * len(f.entries) }

// A seriesFlow sums Taylor's series for a sparse M afresh at each use, as x + M(x + M/2·(x + …)).
// It holds the factors … M/2, M, without their top row of 0.
type seriesFlow []operator

func (f seriesFlow) move(k *vec.Kernel, dst, x, spare []vec.Row) {
	if len(f)%2 == 0 { // so that the last sum is in dst
		dst, spare = spare, dst
	}
	inner := x
	for _, factor := range f {
		copy(dst, x)
		factor.addTo(k, dst[1:], inner)
		inner, dst, spare = dst, spare, dst
	}
}

func (f seriesFlow) movePoint(dst, x []float64) {
	copy(dst, x)
	for _, factor := range f {
		inner := slices.Clone(dst)
		copy(dst, x)
		factor.eachEntry(func(i, j int, value float64) { dst[1+i] += value * inner[j] })
	}
}

func (f seriesFlow) pullBack(gradient []float64) []float64 {
	sum := gradient
	for _, factor := range f {
		inner, next := sum, slices.Concat([]float64{0}, gradient)
		factor.eachEntry(func(i, j int, value float64) { next[j] += value * inner[i] })
		sum = next[1:]
	}
	return sum
}

func (f seriesFlow) bytes() int { return 8 * len(f[0].values) * (len(f) + 1) }

// flows makes the flows of a process as they are asked for. It is safe for concurrent use.
// A constant stepsize needs only a few, however long the run is.
type flows struct {
	spec      Spec
	kernel    *vec.Kernel
	generator *model.Generator

	mutex  sync.RWMutex
	bySpan map[model.Span]flow
	held   int // bytes
}

func newFlows(spec Spec, kernel *vec.Kernel) *flows {
	return &flows{spec: spec, kernel: kernel, generator: spec.System.Generator(spec.Process, spec.Alpha), bySpan: map[model.Span]flow{}}
}

// flowTolerance returns the relative error that a flow may have. The recursion uses flows only to weigh its
// control variate, whose mean is zero whatever the weights are.
func flowTolerance(spec Spec) float64 {
	if spec.Process.Discrete() {
		return roughFlow
	}
	return exactFlow
}

// over returns the flow over some steps from a given one.
func (f *flows) over(from, steps float64) flow {
	return f.across(f.spec.System.Schedule.Span(f.spec.Alpha, from, steps))
}

func (f *flows) across(span model.Span) flow {
	f.mutex.RLock()
	known := f.bySpan[span]
	f.mutex.RUnlock()
	if known != nil {
		return known
	}
	made := exponential(f.kernel, f.generator.Exponent(span), f.spec.System.Moving(), flowTolerance(f.spec))
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.spec.System.Schedule.Constant() || f.held < flowCache {
		const bookkeeping = 100
		f.bySpan[span], f.held = made, f.held+bookkeeping+made.bytes()
	}
	return made
}
