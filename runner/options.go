package runner

import (
	"io"
	"runtime"
	"time"

	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/refusal"
)

// Options says where and how to run. The zero value runs silently, in memory, on every core.
type Options struct {
	// Dir receives the tables, the report and a checkpoint. Work that is already
	// there is reused. If Dir is empty nothing is written.
	Dir string
	// Force replaces another experiment's results in Dir.
	Force bool
	// NoReport leaves out the page and its figures, which Report can draw later.
	NoReport bool
	// Workers is the size of the pool; 0 means one for each core.
	Workers int
	// Kernel is auto (or empty), avx2, avx512, neon or portable.
	Kernel string
	// Warnings and Progress, if not nil, receive those as lines of text. On a terminal
	// Progress gets a bar, and otherwise plain lines.
	Warnings, Progress io.Writer
	// OnProgress, if not nil, is called a few times a second in place of that bar.
	OnProgress func(share float64, left time.Duration)
}

const maxWorkers = 4096

// Resolve checks the options and fills in their defaults.
func (o Options) Resolve() (Options, error) {
	if o.Workers < 0 || o.Workers > maxWorkers {
		return o, refusal.New("workers is %d; give 1 to %d, or 0 for one on each core", o.Workers, maxWorkers)
	}
	if o.Workers == 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	if o.Kernel == "" {
		o.Kernel = "auto"
	}
	if _, err := vec.Select(o.Kernel); err != nil {
		return o, refusal.New("%w", err)
	}
	if o.Warnings == nil {
		o.Warnings = io.Discard
	}
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	return o, nil
}
