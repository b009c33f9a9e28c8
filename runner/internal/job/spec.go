package job

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
)

// A Spec says what to simulate and what to record.
type Spec struct {
	System  *model.System
	Process model.Process
	Alpha   float64 // the first stepsize
	Seed    uint64
	Tests   []*observable.Test

	// Mesh holds the recorded steps or episodes, from 0, with the start of an average among them. Its Pieces are the
	// steps of a diffusion's integrator, and with a Radius each step has a whole number of them.
	Mesh model.Mesh
	// Radius stops a path at the first step at which ‖θ‖ exceeds it. 0 is never.
	Radius float64
	// VarianceReduction allows a method to have control variates.
	VarianceReduction bool
	Covariance        bool
	// KeepPaths keeps the paths with an index below it.
	KeepPaths int

	// Floor asks for one row of estimates, the tests' stationary values under the plain algorithm, from paths of their
	// own. A law or a skewness has none. The fields from Mesh to KeepPaths are then left out.
	Floor bool
	// FloorStride is the most steps in one piece of a floor's integrator.
	FloorStride float64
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
	case spec.Floor && (s != s.Base || !(spec.FloorStride > 0)):
		return errors.New("a floor needs the plain algorithm, and a stride")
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
	if !slices.Contains(steps, spec.AverageStart()) {
		return errors.New("the start of the average must be a recorded step")
	}
	for i := range len(steps) - 1 {
		length := steps[i+1] - steps[i]
		switch {
		case length <= 0:
			return errors.New("the recorded steps must increase")
		case !spec.HasKicks():
		case i >= len(pieces) || pieces[i] < 1:
			return errors.New("a model needs a piece between any two recorded steps")
		case spec.Radius > 0 && pieces[i]%length != 0:
			return errors.New("with a radius, every step needs a whole number of pieces")
		}
	}
	return nil
}

// HasKicks reports whether the process is a diffusion with noise.
func (spec Spec) HasKicks() bool { return !spec.Process.Discrete() && spec.Process.Random() }

// HasTest reports whether some test satisfies a condition.
func (spec Spec) HasTest(is func(*observable.Test) bool) bool {
	return slices.ContainsFunc(spec.Tests, is)
}

// IsMean reports whether a test's estimate can have the linear term of the control variate.
func IsMean(t *observable.Test) bool { return t.Kind == observable.Mean }

// IsCurved reports whether it can have the quadratic term too. Near a kink that would do harm.
func IsCurved(t *observable.Test) bool { return IsMean(t) && t.Polynomial && t.Degree > 1 }

// NeedsCovariance reports whether a test can use the covariance of the control variate.
func NeedsCovariance(t *observable.Test) bool { return t.Kind == observable.Variance || IsCurved(t) }

// lastStep returns the length of a path.
func (spec Spec) lastStep() int { return spec.Mesh.Steps[len(spec.Mesh.Steps)-1] }

// AverageStart returns the step at which the sums of an average are cleared, or 0 if they never are.
func (spec Spec) AverageStart() int {
	if spec.System.Iterate == model.Last {
		return 0
	}
	return spec.System.AverageStart(spec.lastStep())
}

// Readout returns the map from x to the iterate at the end of so many intervals.
func (spec Spec) Readout(intervals int) model.Readout {
	if spec.Floor {
		return model.Readout{1}
	}
	return spec.System.Readout(spec.Alpha, spec.Mesh.Steps[intervals], spec.lastStep())
}

// FastestStepsize returns that of the last copy at a step.
func (spec Spec) FastestStepsize(step int) float64 {
	return math.Ldexp(spec.System.Schedule.Stepsize(spec.Alpha, step), spec.System.Copies()-1)
}

// NoiseSystem returns the smallest system that has all the noise of the spec's: the sums of an average have none.
func (spec Spec) NoiseSystem() *model.System {
	if spec.System.Copies() == 1 {
		return spec.System.Base
	}
	return spec.System
}

// maxFullCovariance is the largest dimension for which more than the diagonal of the covariance is recorded.
const maxFullCovariance = 16

// HasFullCovariance reports whether the entries off the diagonal are recorded in d dimensions.
func HasFullCovariance(d int) bool { return d <= maxFullCovariance }

// CovarianceEntries counts the entries i ≤ j of the covariance that are recorded in d dimensions.
func CovarianceEntries(d int) int {
	if HasFullCovariance(d) {
		return d * (d + 1) / 2
	}
	return d
}
