package runner

import (
	"context"
	"sync"
	"time"

	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A lazySimulator is made by the first block that needs it.
type lazySimulator func(context.Context) (*sim.Simulator, error)

// A simulatorCache keeps simulators from one round to the next while they take
// little memory, or are slow to make. The others are made again.
type simulatorCache struct {
	mutex sync.Mutex
	kept  map[*job]*cachedSimulator
	bytes int
}

type cachedSimulator struct {
	mutex     sync.Mutex
	simulator *sim.Simulator // nil if it was not kept
}

const (
	cacheBytes     = 8 << 20
	slowCacheBytes = 768 << 20
	slowSetUp      = 100 * time.Millisecond
)

func (c *simulatorCache) get(j *job, kernel *vec.Kernel) lazySimulator {
	var once sync.Once
	var s *sim.Simulator
	var err error
	return func(ctx context.Context) (*sim.Simulator, error) {
		once.Do(func() { s, err = c.findOrMake(ctx, j, kernel) })
		return s, err
	}
}

func (c *simulatorCache) findOrMake(ctx context.Context, j *job, kernel *vec.Kernel) (*sim.Simulator, error) {
	c.mutex.Lock()
	entry, found := c.kept[j]
	if !found {
		entry = new(cachedSimulator)
		c.kept[j] = entry
	}
	c.mutex.Unlock()

	entry.mutex.Lock() // an earlier round may still be making it
	defer entry.mutex.Unlock()
	if entry.simulator != nil {
		return entry.simulator, nil
	}
	start := time.Now()
	s, err := sim.New(ctx, j.spec, kernel)
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if total := c.bytes + s.Bytes(); total <= cacheBytes || time.Since(start) > slowSetUp && total <= slowCacheBytes {
		entry.simulator, c.bytes = s, total
	}
	return s, nil
}
