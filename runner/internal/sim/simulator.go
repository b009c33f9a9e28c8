package sim

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/vec"
)

// A dynamics is the tables of the recursion or of a diffusion, which never change.
type dynamics interface {
	newStepper() stepper
	// newCovariances returns a function to call for each stretch in turn, with the mean error there.
	// It gives the covariance of what the stretch adds to the first coordinates of the control variate.
	newCovariances() func(s stretch, mean []float64) *mat.SymDense
	// reach bounds how far one unit moves θ from inside the ball.
	reach() float64
}

// A stepper moves the tiles of one block, and holds the scratch space for that.
type stepper interface {
	start(t *tile)
	// prepare is called before any tile crosses a stretch. mean is x̄ there, or nil without control variates.
	prepare(s stretch, mean []float64)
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

// A Simulator holds the tables for one Spec. It is safe for concurrent use.
type Simulator struct {
	*plan
	kernel   *vec.Kernel
	key      [4]uint64
	initial  []float64 // x₀
	unit     float64   // the size of e
	flows    *flows    // nil for a recursion without control variates
	dynamics dynamics
	control  *control  // nil without control variates
	laws     []lawBins // in the order of the Sums
	onlyPath *Sums     // of a process without noise
}

// New builds the tables for spec, and gives up when ctx ends. The control variates of a large
// problem, or of very long paths, take seconds to prepare.
func New(ctx context.Context, spec Spec, kernel *vec.Kernel) (*Simulator, error) {
	spec = spec.normalised()
	err := spec.check()
	if err != nil {
		return nil, err
	}
	s, err := newControlled(ctx, spec, kernel)
	if err != nil {
		return nil, err
	}
	s.laws, err = chooseBins(ctx, spec, kernel)
	if err == nil && !spec.Process.Random() {
		s.onlyPath, err = newBlock(s, 0, 1).run(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// newControlled returns a Simulator that lacks only its bins.
func newControlled(ctx context.Context, spec Spec, kernel *vec.Kernel) (*Simulator, error) {
	p, key := newPlan(spec), spec.key("paths")
	if spec.Floor {
		p.layOut(floorIntervals(spec, burnIn(spec)))
		key = spec.key("floor")
	}
	s, err := newSimulator(p, kernel, key)
	if err != nil || p.level == noControl {
		return s, err
	}
	s.control = newControl(ctx, s)
	if ctx.Err() != nil || s.control != nil {
		return s, ctx.Err()
	}
	return newSimulator(planAt(spec, noControl), kernel, key) // x̄ leaves the ball
}

// newSimulator returns a Simulator that has no control variates or bins yet.
func newSimulator(p *plan, kernel *vec.Kernel, key [4]uint64) (*Simulator, error) {
	spec := p.spec
	if slices.ContainsFunc(p.intervals, func(in interval) bool { return !(in.units <= maxUnits) }) {
		return nil, fmt.Errorf("a path of %s at the stepsize %g needs over %.0e steps, too many to simulate",
			spec.Process, spec.Alpha, float64(maxUnits))
	}
	s := &Simulator{plan: p, kernel: kernel, key: key, initial: initialPoint(spec), unit: errorUnit(spec.System)}
	if !spec.Process.Discrete() || p.level > noControl {
		s.flows = newFlows(spec, kernel)
	}
	if spec.Process.Discrete() {
		s.dynamics = newDiscrete(s)
	} else {
		s.dynamics = newDiffusion(s)
	}
	return s, nil
}

func initialPoint(spec Spec) []float64 {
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
	for end := first + count; first < end; first += s.blockPaths {
		sums, err := newBlock(s, first, min(s.blockPaths, end-first)).run(ctx)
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
