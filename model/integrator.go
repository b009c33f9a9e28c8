package model

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/integrator"
)

// How a model is taken through the steps. Package [integrator] describes it.
type (
	// A Schedule lowers the stepsize as αₖ = α(1 + k/k₀)^−Power, with k₀ = Steps or Time/α.
	// Its zero value keeps α constant.
	Schedule = integrator.Schedule
	// A Span is a run of steps, with the sums of αₖ and αₖ² over it.
	Span = integrator.Span
	// A Generator is the drift of a process at every step.
	Generator = integrator.Generator
	// A Splitting is the models' integrator: exact drift, with two kicks of noise in each piece.
	Splitting = integrator.Splitting
)

// The constants of a Splitting.
const (
	GaussNode = integrator.GaussNode
	Echo      = integrator.Echo
)

// Flow returns e^{t·drift}, the solution of x′ = drift·x over the time t, whatever the units of the coordinates.
func Flow(drift mat.Matrix, t float64) *mat.Dense { return integrator.Flow(drift, t) }

// A Mesh lays the integrator's pieces between the recorded steps:
// Pieces[i] equal ones lead from Steps[i] to Steps[i+1].
type Mesh struct {
	Steps, Pieces []int
}

// NewMesh returns the mesh whose pieces are at most stride steps long.
func NewMesh(steps []int, stride float64) Mesh {
	m := Mesh{Steps: steps, Pieces: make([]int, len(steps)-1)}
	for i := range m.Pieces {
		m.Pieces[i] = max(1, int(math.Ceil(float64(steps[i+1]-steps[i])/stride)))
	}
	return m
}

// Length returns the number of pieces in a path.
func (m Mesh) Length() int {
	total := 0
	for _, n := range m.Pieces {
		total += n
	}
	return total
}

// Splitting returns the integrator from the recorded step mesh.Steps[i] to the next.
func (s *System) Splitting(alpha float64, mesh Mesh, i int) Splitting {
	from, to := float64(mesh.Steps[i]), float64(mesh.Steps[i+1])
	return Splitting{Schedule: s.Schedule, Alpha: alpha, From: from, Steps: to - from, Pieces: mesh.Pieces[i]}
}

// Generator returns the drift of a process whose first stepsize is alpha. That of the recursion is F.
func (s *System) Generator(p Process, alpha float64) *Generator {
	return &Generator{
		Alpha: alpha, Moving: s.Moving(),
		F: s.Drift(), G: s.driftCorrection(p), Commutes: s.DriftsCommute(p),
	}
}

// Moving returns how many of the first coordinates follow the schedule: all but an average's sums S.
func (s *System) Moving() int {
	if s.Iterate == Last {
		return s.D
	}
	return s.D - s.Base.D
}

// Copies returns how many copies of the plain algorithm x holds: two if it extrapolates. Copy c runs at 2ᶜα.
func (s *System) Copies() int { return s.Moving() / s.Base.D }

// DriftsCommute reports whether the drifts of a process at all the steps commute. Then its mean is integrated exactly.
func (s *System) DriftsCommute(p Process) bool {
	multiplesOfF := s.Iterate == Last && !p.CorrectsDrift()
	return multiplesOfF || s.Schedule.Constant()
}
