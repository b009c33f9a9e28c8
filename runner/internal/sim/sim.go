// Package sim turns a range of paths into sums: it steps TD(0) or one of its
// diffusions, subtracts the control variates, and records the tests.
//
// Each step is written once, over the primitives of package vec. What a path does
// depends on the [Spec] and its own index, and not on the kernel or on the paths
// beside it.
package sim

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// StreamVersion changes whenever a Spec's paths do, so that sums of two versions
// are never merged.
const StreamVersion = 1

// A Spec says what to simulate and what to record.
type Spec struct {
	System  *model.System
	Process model.Process
	Alpha   float64
	Seed    uint64
	// Mesh holds the recorded steps, from 0. Its Substeps matter only to a model
	// with noise, and with a Radius each is a multiple of its gap.
	Mesh  model.Mesh
	Tests []*observable.Test
	// Radius stops a path at the first step at which ‖θ‖ exceeds it. 0 is never.
	Radius            float64
	VarianceReduction bool
	Covariance        bool
	// KeepPaths keeps the paths with an index below it.
	KeepPaths int
	// Floor asks for one row of estimates, the tests' stationary values, from
	// paths of their own. It overrides Mesh and every field after Tests.
	Floor bool
}

// normalised clears the fields that do not apply.
func (spec Spec) normalised() Spec {
	if spec.Floor {
		return Spec{System: spec.System, Process: spec.Process, Alpha: spec.Alpha, Seed: spec.Seed, Tests: spec.Tests, Floor: true}
	}
	spec.VarianceReduction = spec.VarianceReduction && spec.Process != model.ODE && len(spec.Tests) > 0
	return spec
}

func (spec Spec) check() error {
	switch {
	case !slices.Contains(model.Processes, spec.Process):
		return fmt.Errorf("there is no process number %d", spec.Process)
	case !(spec.Alpha > 0) || math.IsInf(spec.Alpha, 0):
		return fmt.Errorf("the stepsize %g is not a positive number", spec.Alpha)
	case spec.System.N > vec.MaxStates || len(spec.System.Update.Transitions) > vec.MaxEntries:
		return fmt.Errorf("a chain may have %d states and %d outcomes at most", vec.MaxStates, vec.MaxEntries)
	case spec.Floor:
		return nil
	}
	return spec.checkMesh()
}

func (spec Spec) checkMesh() error {
	steps, substeps := spec.Mesh.Steps, spec.Mesh.Substeps
	if len(steps) == 0 || steps[0] != 0 {
		return errors.New("the recorded steps must start at 0")
	}
	for i := range len(steps) - 1 {
		switch gap := steps[i+1] - steps[i]; {
		case gap <= 0:
			return errors.New("the recorded steps must increase")
		case spec.Process == model.TD || spec.Process == model.ODE:
		case i >= len(substeps) || substeps[i] < 1:
			return errors.New("a model needs a substep between any two recorded steps")
		case spec.Radius > 0 && substeps[i]%gap != 0:
			return errors.New("with a radius, every step needs a whole number of substeps")
		}
	}
	return nil
}

// key names the family of random streams.
func (spec Spec) key() (key [4]uint64) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %x %s %t", spec.Seed, math.Float64bits(spec.Alpha), spec.Process, spec.Floor))
	for i := range key {
		key[i] = binary.LittleEndian.Uint64(digest[8*i:])
	}
	return key
}

// A process is the immutable tables of TD or of a diffusion.
type process interface {
	newStepper() stepper
	// newSpread returns a function to call for each stretch in turn, with θ̄ − θ*.
	// It gives the covariance of what the stretch adds to the control variate.
	newSpread() func(mean []float64, l *leg, units int) *mat.SymDense
	bytes() int
}

// A stepper moves the tiles of one block, and holds the scratch space for that.
type stepper interface {
	start(t *tile)
	advance(t *tile, l *leg, units int)
	// settle brings t.x up to date.
	settle(t *tile, l *leg)
	// knownSquares returns ‖θ‖² if the steps keep track of it, and otherwise nil.
	knownSquares(t *tile) *vec.Row
	// aim freezes the control variate's noise at x̄ = (1, θ̄ − θ*) for a stretch.
	aim(mean []float64, l *leg)
	// collect completes t.y at the end of a stretch.
	collect(t *tile, units int)
}

// A Simulator holds the tables for one Spec. It is safe for concurrent use.
type Simulator struct {
	spec    Spec
	kernel  *vec.Kernel
	key     [4]uint64
	block   int
	initial []float64 // x₀ = (1, e₀)
	flows   *flows
	legs    []*leg
	process process
	control *control // nil without control variates
	reach   float64  // with a radius, the farthest that one step inside the ball can go
}

// New builds the tables for spec, and gives up when ctx ends. The control variates of a large
// problem, or of very long paths, take seconds to prepare.
func New(ctx context.Context, spec Spec, kernel *vec.Kernel) (*Simulator, error) {
	spec = spec.normalised()
	if err := spec.check(); err != nil {
		return nil, err
	}
	drift, initial := spec.System.Drift(), spec.System.Initial
	if spec.Process != model.TD {
		diffusion := spec.System.Diffusion(spec.Process, spec.Alpha)
		drift, initial = diffusion.Drift, diffusion.Initial
	}
	p := newPlan(spec)
	if spec.Floor {
		initial = make([]float64, spec.System.D)
		p.intervals = floorIntervals(spec, burnIn(spec, drift))
	}
	s := &Simulator{
		spec: spec, kernel: kernel, key: spec.key(), block: BlockPaths(spec),
		initial: append([]float64{1}, initial...), flows: newFlows(drift, spec.Alpha),
	}
	if err := s.layLegs(p); err != nil {
		return nil, err
	}
	if spec.Process == model.TD {
		s.process = newTD(s)
	} else {
		s.process = newDiffusion(s)
	}
	if spec.Radius > 0 {
		s.reach = reach(spec)
	}
	if spec.VarianceReduction {
		s.control = newControl(ctx, s)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Bytes returns about how much memory the Simulator holds.
func (s *Simulator) Bytes() int {
	size := s.process.bytes() + s.flows.bytes()
	if s.control != nil {
		size += 8 * (len(s.legs) + 1) * len(s.spec.Tests) * (s.spec.System.D + 1)
	}
	return size
}

// Run simulates the paths first to first + count − 1.
func (s *Simulator) Run(ctx context.Context, first, count int) (*Sums, error) {
	if first < 0 || count < 1 {
		return nil, fmt.Errorf("cannot simulate %d paths from index %d", count, first)
	}
	if s.spec.Process == model.ODE {
		return s.runCopies(ctx, first, count)
	}
	var total *Sums
	for end := first + count; first < end; first += s.block {
		sums, err := newBlock(s, first, min(s.block, end-first)).run(ctx)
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

// runCopies lets one path of a deterministic process stand for all.
func (s *Simulator) runCopies(ctx context.Context, first, count int) (*Sums, error) {
	sums, err := newBlock(s, first, 1).run(ctx)
	if err != nil {
		return nil, err
	}
	sums.Paths = count
	for step := range sums.stopped {
		sums.stopped[step] *= int64(count)
		sums.diverged[step] *= int64(count)
	}
	sums.kept = slices.Repeat(sums.kept, s.keptOf(first, count))
	return sums, nil
}

// keptOf returns how many paths of a range are kept.
func (s *Simulator) keptOf(first, count int) int {
	return max(0, min(count, s.spec.KeepPaths-first))
}
