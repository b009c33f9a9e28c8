package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// The rule for the length h of a model's pieces. With a = ‖A‖₂, and with tr Γ growing as ν‖e‖², the integrator's
// relative errors in a variance are about (ha)⁴ and αν/a·(ha)², while the recursion is αa from the SDE. So
//
//	h·(a + αν) ≤ min(longestPiece, pieceScale·(αa)^¼).
//
// A piece also ends at each recorded step. `go run ./scripts/study integrator` measures the bias that this leaves.
const (
	longestPiece = 1.0 / 8
	pieceScale   = 0.35
	// The third and fourth moments of the kicks are right only to first order in h. A test that sees them takes shorter pieces.
	shapePiece = 1.0 / 96
	// A test that sees nothing else has a gap that comes from single steps, and takes pieces of at most this many steps.
	flatPiece = 1.0 / 8
	// Under a schedule a piece spans at most this share of k₀ + k, the steps over which the stepsize changes.
	scheduleShare = 1.0 / 8
	// No piece is shorter than this many steps. Only a stepsize at which the model is unstable asks for less.
	shortestPiece = 1.0 / 64
	// A floor is held to a fixed share of itself, and not of a gap. Its pieces are as long as these over a + αν.
	floorPiece, floorShapePiece = 1.0 / 4, 1.0 / 32
)

// NewMesh returns the mesh on which the spec's process passes through the recorded steps.
func NewMesh(spec Spec, steps []int) model.Mesh {
	if spec.Process.Discrete() {
		return model.NewMesh(steps, 1)
	}
	mesh, longest := model.Mesh{Steps: steps}, math.Inf(1)
	if spec.hasKicks() && spec.hasTest(spec.seesOnlyShape) {
		longest = flatPiece
	}
	for i, from := range steps[:len(steps)-1] {
		stride, gap := min(longest, spec.pieceSteps(from)), float64(steps[i+1]-from)
		pieces := math.Ceil(gap / stride)
		if spec.Radius > 0 { // the ball is tested at every step, so the pieces must end there
			pieces = gap * max(1, math.Ceil(1/stride))
		}
		mesh.Pieces = append(mesh.Pieces, max(1, int(pieces)))
	}
	return mesh
}

// pieceSteps returns the most steps in a piece that begins at a step.
func (spec Spec) pieceSteps(step int) float64 {
	s := spec.System
	if !spec.hasKicks() && s.DriftsCommute(spec.Process) {
		return math.Inf(1)
	}
	alpha := math.Ldexp(s.Schedule.Stepsize(spec.Alpha, step), spec.copies()-1) // of the fastest copy
	turn := min(longestPiece, pieceScale*math.Sqrt(math.Sqrt(alpha*s.Rate())))
	if spec.hasKicks() && spec.hasTest(seesShape) {
		turn = min(turn, shapePiece)
	}
	steps := spec.stepsToTurn(turn, alpha)
	if !s.Schedule.Constant() {
		steps = min(steps, max(1, scheduleShare*(s.Schedule.Offset(spec.Alpha)+float64(step))))
	}
	return steps
}

// floorStride returns the steps in a unit of the floor's paths.
func floorStride(spec Spec) float64 {
	switch {
	case spec.Process.Discrete() || spec.System.Rank == 0 || spec.System.NoNoise != nil:
		return 1
	case !spec.Process.Random():
		return math.Inf(1)
	case spec.hasTest(func(t *observable.Test) bool { return !t.Polynomial || t.Degree > 2 }):
		return spec.stepsToTurn(floorShapePiece, spec.Alpha)
	}
	return spec.stepsToTurn(floorPiece, spec.Alpha)
}

// stepsToTurn returns the steps h/α for which h·(a + αν) is the given turn.
func (spec Spec) stepsToTurn(turn, alpha float64) float64 {
	rate := spec.System.Rate()
	if spec.hasKicks() && spec.System.NoNoise == nil {
		rate += alpha * spec.System.Base.Noise(spec.Process).Growth()
	}
	return max(turn/(alpha*rate), shortestPiece)
}

// seesShape reports whether a test's gap can rest on moments above the second.
func seesShape(t *observable.Test) bool { return t.Polynomial && t.Degree > 2 }

// seesOnlyShape reports whether a polynomial is flat to second order along the mean path, as err1^4 is from θ*.
func (spec Spec) seesOnlyShape(t *observable.Test) bool {
	if !isMean(t) || !seesShape(t) {
		return false
	}
	base := spec.System.Base
	var drift mat.VecDense
	drift.MulVec(base.A, mat.NewVecDense(base.D, base.Initial))
	later := floats.AddScaledTo(make([]float64, base.D), base.Initial, -1/(2*base.Rate()), drift.RawVector().Data)
	return !slices.ContainsFunc([][]float64{base.Initial, later}, func(e []float64) bool {
		return largest(t.Gradient(e)) > 0 || mat.Norm(t.Hessian(e), 1) > 0
	})
}
