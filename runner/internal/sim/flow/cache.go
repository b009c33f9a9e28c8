package flow

import (
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

const (
	exactTolerance = 0x1p-54 // of a model's drift
	roughTolerance = 0.03    // of the weights of the recursion's control variate
	cacheBytes     = 8 << 20 // of the flows that are kept under a schedule, where no two are alike
)

// A Cache makes the flows of a process as they are asked for. It is safe for concurrent use.
// A constant stepsize needs only a few, however long the run is.
type Cache struct {
	spec      job.Spec
	kernel    *vec.Kernel
	generator *model.Generator

	mutex  sync.RWMutex
	bySpan map[model.Span]Flow
	held   int // bytes
}

// NewCache returns a Cache that holds no flow yet.
func NewCache(spec job.Spec, kernel *vec.Kernel) *Cache {
	generator := spec.System.Generator(spec.Process, spec.Alpha)
	return &Cache{spec: spec, kernel: kernel, generator: generator, bySpan: map[model.Span]Flow{}}
}

// tolerance returns the relative error that a flow may have. The recursion uses flows only to weigh its
// control variate, whose mean is zero whatever the weights are.
func tolerance(spec job.Spec) float64 {
	if spec.Process.Discrete() {
		return roughTolerance
	}
	return exactTolerance
}

// Over returns the flow over some steps from a given one.
func (c *Cache) Over(from, steps float64) Flow {
	return c.Across(c.spec.System.Schedule.Span(c.spec.Alpha, from, steps))
}

// Across returns the flow across a span.
func (c *Cache) Across(span model.Span) Flow {
	c.mutex.RLock()
	known := c.bySpan[span]
	c.mutex.RUnlock()
	if known != nil {
		return known
	}
	made := exponential(c.kernel, c.generator.Exponent(span), c.spec.System.Moving(), tolerance(c.spec))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.spec.System.Schedule.Constant() || c.held < cacheBytes {
		const bookkeeping = 100
		c.bySpan[span] = made
		c.held += bookkeeping + made.bytes()
	}
	return made
}
