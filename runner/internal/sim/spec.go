package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
)

// StreamVersion changes whenever a Spec's paths do, so that sums of two versions
// are never merged.
const StreamVersion = 3

// A Spec says what to simulate and what to record.
type Spec struct {
	System  *model.System
	Process model.Process
	Alpha   float64 // the first stepsize
	Seed    uint64
	// Mesh holds the recorded steps or episodes, from 0, with the start of an average among them.
	// Its Pieces matter only to a model, and with a Radius each is a multiple of its gap.
	Mesh  model.Mesh
	Tests []*observable.Test
	// Radius stops a path at the first step at which ‖θ‖ exceeds it. 0 is never.
	Radius float64
	// VarianceReduction allows control variates. They are used where they exist and pay.
	VarianceReduction bool
	Covariance        bool
	// KeepPaths keeps the paths with an index below it.
	KeepPaths int
	// Bins, if the processes of a stepsize share one, saves each from choosing the bins of the laws again.
	Bins *Bins
	// Floor asks for one row of estimates, the tests' stationary values under the plain algorithm,
	// from paths of their own. A law or a skewness has none. It overrides Mesh and every field after Tests.
	Floor bool
}

// normalised clears the fields that do not apply.
func (spec Spec) normalised() Spec {
	if spec.Floor {
		return Spec{System: spec.System.Base, Process: spec.Process, Alpha: spec.Alpha, Seed: spec.Seed, Tests: spec.Tests, Floor: true}
	}
	return spec
}

func (spec Spec) check() error {
	s := spec.System
	switch {
	case spec.Process.String() == "":
		return fmt.Errorf("there is no process number %d", spec.Process)
	case !(spec.Alpha > 0) || math.IsInf(spec.Alpha, 0):
		return fmt.Errorf("the stepsize %g is not a positive number", spec.Alpha)
	case s.N > vec.MaxStates || len(s.Update.Transitions) > vec.MaxEntries:
		return fmt.Errorf("a chain may have %d states and %d outcomes at most", vec.MaxStates, vec.MaxEntries)
	case !spec.Process.Discrete() && s.Base.NoModels() != nil:
		return fmt.Errorf("there is no model %s: %w", spec.Process, s.Base.NoModels())
	case spec.Floor && (!s.Stable || !s.Schedule.Constant()):
		return errors.New("a floor needs a stable A and a constant stepsize")
	case spec.Floor:
		return nil
	case spec.Radius > 0 && (s.Iterate != model.Last || s.ByEpisode):
		return errors.New("a radius cannot stop an average, or a run by episode")
	}
	return spec.checkMesh()
}

func (spec Spec) checkMesh() error {
	steps, pieces := spec.Mesh.Steps, spec.Mesh.Pieces
	if len(steps) == 0 || steps[0] != 0 {
		return errors.New("the recorded steps must start at 0")
	}
	if !slices.Contains(steps, spec.averageStart()) {
		return errors.New("the start of the average must be a recorded step")
	}
	for i := range len(steps) - 1 {
		gap := steps[i+1] - steps[i]
		switch {
		case gap <= 0:
			return errors.New("the recorded steps must increase")
		case !spec.hasKicks():
		case i >= len(pieces) || pieces[i] < 1:
			return errors.New("a model needs a piece between any two recorded steps")
		case spec.Radius > 0 && pieces[i]%gap != 0:
			return errors.New("with a radius, every step needs a whole number of pieces")
		}
	}
	return nil
}

// hasKicks reports whether the process is a diffusion with noise.
func (spec Spec) hasKicks() bool { return !spec.Process.Discrete() && spec.Process.Random() }

func (spec Spec) hasTest(is func(*observable.Test) bool) bool {
	return slices.ContainsFunc(spec.Tests, is)
}

func (spec Spec) lastStep() int { return spec.Mesh.Steps[len(spec.Mesh.Steps)-1] }

// averageStart returns the step at which the sums of an average are cleared, or 0 if they never are.
func (spec Spec) averageStart() int {
	if spec.System.Iterate == model.Last {
		return 0
	}
	return spec.System.AverageStart(spec.lastStep())
}

// readout returns the map from x to the iterate at the end of so many intervals.
func (spec Spec) readout(intervals int) model.Readout {
	if spec.Floor {
		return model.Readout{1}
	}
	return spec.System.Readout(spec.Alpha, spec.Mesh.Steps[intervals], spec.lastStep())
}

// copies returns how many copies of the plain algorithm move in x. Copy c runs at 2ᶜα.
func (spec Spec) copies() int { return spec.System.Moving() / spec.System.Base.D }

// key names a family of random streams. The stepsize enters in the unit of the update's rows,
// so a problem whose features are scaled by a power of two has the same paths.
func (spec Spec) key(purpose string) (key [4]uint64) {
	fraction, exponent := math.Frexp(spec.Alpha)
	exponent += 2 * math.Ilogb(rowUnit(spec.System))
	name := fmt.Appendf(nil, "%d %x %d %s %s", spec.Seed, math.Float64bits(fraction), exponent, spec.Process, purpose)
	digest := sha256.Sum256(name)
	for i := range key {
		key[i] = binary.LittleEndian.Uint64(digest[8*i:])
	}
	return key
}

// rowUnit returns the size of the entries of the update's rows, as a power of two.
func rowUnit(s *model.System) float64 { return model.PowerOfTwoBelow(largest(elements(s.Update.Rows))) }

// errorUnit returns the size of e that the start, the fixed point and the rewards suggest.
func errorUnit(s *model.System) float64 {
	unit, row := max(largest(s.Initial), largest(s.ThetaStar)), rowUnit(s)
	for _, term := range s.Update.Terms {
		unit = max(unit, largest(term.Constant)/row, largest(term.Noise)/row)
	}
	return model.PowerOfTwoBelow(unit)
}

func largest(values []float64) float64 { return floats.Norm(values, math.Inf(1)) }
