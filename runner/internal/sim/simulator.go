package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
)

// A dynamics is the tables of the recursion or of a diffusion, which never change.
type dynamics interface {
	newStepper() stepper
	// newCovariances returns a function to call for each stretch in turn, with the mean error there.
	// It gives the covariance of what the stretch adds to the first coordinates of the control variate.
	newCovariances() func(s job.Stretch, mean []float64) *mat.SymDense
}

// A stepper moves the tiles of one block, and holds the scratch space for that.
type stepper interface {
	start(t *tile)
	// prepare is called before any tile crosses a stretch. mean is x̄ there, or nil without control variates.
	prepare(s job.Stretch, mean []float64)
	// advance takes count units of the stretch, of which the tile has done some.
	advance(t *tile, done, count int)
	// finish completes t.y at the end of the stretch.
	finish(t *tile)
	// read returns e, a row for each coordinate. It is good until the next call.
	read(t *tile) []vec.Row
	// clearSums sets the sums of an average to 0.
	clearSums(t *tile)
	// squaredNorms returns ‖θ‖², which is good until the next call.
	squaredNorms(t *tile) *vec.Row
}

// A Simulator holds the tables for one job. It is safe for concurrent use.
type Simulator struct {
	spec      job.Spec
	method    job.Method
	intervals []job.Interval

	kernel    *vec.Kernel
	key       [4]uint64
	initial   []float64   // x₀
	errorUnit float64     // the problem's own size of e
	reach     float64     // bounds how far one unit moves θ from inside the ball
	flows     *flow.Cache // nil for a recursion without control variates
	dynamics  dynamics
	control   []controlStep // by recorded step; nil without control variates
	laws      []lawBins     // in the order of the Sums
	onlyPath  *Sums         // of a process without noise
}

// New builds the tables for a job, and gives up when ctx ends. The control variates of a large problem, or of very
// long paths, take seconds to prepare. bins may be nil; sharing one saves choosing the bins of the laws again.
func New(ctx context.Context, j job.Job, bins *Bins, kernel *vec.Kernel) (*Simulator, error) {
	if err := j.Check(); err != nil {
		return nil, err
	}
	s, err := newControlled(ctx, j, kernel)
	if err != nil {
		return nil, err
	}
	s.laws, err = cmp.Or(bins, new(Bins)).choose(ctx, j, kernel)
	if err == nil && !j.Spec.Process.Random() {
		s.onlyPath, err = newBlock(s, 0, 1).run(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// newControlled returns a Simulator that lacks only its bins.
func newControlled(ctx context.Context, j job.Job, kernel *vec.Kernel) (*Simulator, error) {
	purpose := "paths"
	if j.Spec.Floor {
		purpose = "floor"
	}
	s, err := newSimulator(j, purpose, kernel)
	if err != nil || !j.Method.Controlled() {
		return s, err
	}
	s.control = newControl(ctx, s)
	switch {
	case ctx.Err() != nil || s.control != nil:
		return s, ctx.Err()
	case j.Method.Plain == nil:
		return nil, errors.New("the mean path leaves the ball, and the job has no method without control variates")
	}
	j.Method = *j.Method.Plain
	return newSimulator(j, purpose, kernel)
}

// newSimulator returns one that has no control variates or bins yet. Each purpose has random streams of its own.
func newSimulator(j job.Job, purpose string, kernel *vec.Kernel) (_ *Simulator, err error) {
	spec := j.Spec
	s := &Simulator{
		spec:      spec,
		method:    j.Method,
		intervals: j.Intervals(),
		kernel:    kernel,
		key:       streamKey(spec, purpose),
		initial:   initialPoint(spec),
		errorUnit: errorUnit(spec.System),
		reach:     math.Inf(1),
	}
	if slices.ContainsFunc(s.intervals, func(in job.Interval) bool { return !(in.Units <= job.MaxUnits) }) {
		return nil, fmt.Errorf("a path of %s at the stepsize %g needs over %.0e steps, too many to simulate",
			spec.Process, spec.Alpha, float64(job.MaxUnits))
	}
	if !spec.Process.Discrete() || j.Method.Controlled() {
		s.flows = flow.NewCache(spec, kernel)
	}
	if spec.Process.Discrete() {
		s.dynamics, err = newDiscrete(s)
	} else {
		s.dynamics, err = newContinuous(s)
	}
	return s, err
}

func initialPoint(spec job.Spec) []float64 {
	x := make([]float64, 1+spec.System.D)
	x[0] = 1
	if spec.Floor {
		return x
	}
	copy(x[1:], spec.System.InitialOf(spec.Process, spec.Alpha))
	return x
}

// Run simulates the paths first to first + count − 1.
func (s *Simulator) Run(ctx context.Context, first, count int) (*Sums, error) {
	if first < 0 || count < 1 {
		return nil, fmt.Errorf("cannot simulate %d paths from index %d", count, first)
	}
	if s.onlyPath != nil {
		return s.onlyPath.repeated(count, s.keptOf(first, count)), ctx.Err()
	}
	var total *Sums
	for end := first + count; first < end; first += s.method.BlockPaths {
		sums, err := newBlock(s, first, min(s.method.BlockPaths, end-first)).run(ctx)
		if err != nil {
			return nil, err
		}
		if total != nil {
			sums = Merge(total, sums)
		}
		total = sums
	}
	return total, nil
}

// keptOf returns how many paths of a range are kept.
func (s *Simulator) keptOf(first, count int) int {
	return max(0, min(count, s.spec.KeepPaths-first))
}
