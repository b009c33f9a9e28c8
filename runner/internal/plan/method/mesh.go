package method

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// The rule for the length h of a model's pieces. With a = ‖A‖₂, and with tr Γ growing as ν‖θ − θ*‖², the integrator's
// relative errors in a variance are about (ha)⁴ and αν/a·(ha)². They must stay well under the gap between the recursion
// and the SDE, which is about αa. So
//
//	h·(a + αν) ≤ min(longestPiece, pieceScale·(αa)^¼).
//
// A piece also ends at each recorded step. `go run ./scripts/study integrator` measures the bias that this leaves.
const (
	longestPiece = 1.0 / 8
	pieceScale   = 0.35
	// The third and fourth moments of the kicks are right only to first order in h. A test that sees
	// them takes shorter pieces.
	shapePiece = 1.0 / 96
	// A test that sees nothing else has a gap that comes from single steps, and takes pieces
	// of at most this many steps.
	flatPiece = 1.0 / 8
	// Under a schedule a piece spans at most this share of k₀ + k, the steps over which the stepsize changes.
	scheduleShare = 1.0 / 8
	// No piece is shorter than this many steps. Only a stepsize at which the model is unstable asks for less.
	shortestPiece = 1.0 / 64
	// A floor is held to a fixed share of itself, and not of a gap. Its pieces are as long as these over a + αν.
	floorPiece, floorShapePiece = 1.0 / 4, 1.0 / 32
)

// Discretize returns the spec with its integrator's steps. Unless it is a floor's, its paths are recorded at the
// given steps.
func Discretize(spec job.Spec, steps []int) job.Spec {
	switch {
	case spec.Floor:
		spec.FloorStride = floorStride(spec)
	case spec.Process.Discrete():
		spec.Mesh = model.NewMesh(steps, 1)
	default:
		spec.Mesh = model.Mesh{Steps: steps, Pieces: choosePieces(spec, steps)}
	}
	return spec
}

// choosePieces returns how many pieces a diffusion takes between each recorded step and the next.
func choosePieces(spec job.Spec, steps []int) (counts []int) {
	longest := math.Inf(1)
	if spec.HasKicks() && spec.HasTest(func(t *observable.Test) bool { return seesOnlyShape(spec.System.Base, t) }) {
		longest = flatPiece
	}
	for i, from := range steps[:len(steps)-1] {
		stride := min(longest, pieceSteps(spec, from))
		length := float64(steps[i+1] - from)
		pieces := math.Ceil(length / stride)
		if spec.Radius > 0 { // the ball is tested at every step, so the pieces must end there
			pieces = length * max(1, math.Ceil(1/stride))
		}
		counts = append(counts, max(1, int(pieces)))
	}
	return counts
}

// pieceSteps returns the most steps in a piece that begins at a step.
func pieceSteps(spec job.Spec, step int) float64 {
	s := spec.System
	if !spec.HasKicks() && s.DriftsCommute(spec.Process) {
		return math.Inf(1)
	}
	alpha := spec.FastestStepsize(step)
	bound := min(longestPiece, pieceScale*math.Sqrt(math.Sqrt(alpha*s.Rate())))
	if spec.HasKicks() && spec.HasTest(seesShape) {
		bound = min(bound, shapePiece)
	}
	steps := stepsWithin(spec, bound, alpha)
	if !s.Schedule.Constant() {
		decaySteps := s.Schedule.Offset(spec.Alpha) + float64(step)
		steps = min(steps, max(1, scheduleShare*decaySteps))
	}
	return steps
}

// floorStride returns the most steps in a piece of the floor's paths.
func floorStride(spec job.Spec) float64 {
	switch {
	case spec.Process.Discrete() || spec.System.Rank == 0 || spec.System.NoNoise != nil:
		return 1
	case !spec.Process.Random(): // the drift is exact, however long the piece
		return math.MaxFloat64
	case spec.HasTest(func(t *observable.Test) bool { return !t.Polynomial || t.Degree > 2 }):
		return stepsWithin(spec, floorShapePiece, spec.Alpha)
	}
	return stepsWithin(spec, floorPiece, spec.Alpha)
}

// stepsWithin returns the steps h/α for which h·(a + αν) is at a bound.
func stepsWithin(spec job.Spec, bound, alpha float64) float64 {
	rate := spec.System.Rate()
	if spec.HasKicks() && spec.System.NoNoise == nil {
		rate += alpha * spec.System.Base.Noise(spec.Process).Growth()
	}
	return max(bound/(alpha*rate), shortestPiece)
}

// seesShape reports whether a test's gap can rest on moments above the second.
func seesShape(t *observable.Test) bool { return t.Polynomial && t.Degree > 2 }

// seesOnlyShape reports whether a polynomial is flat to second order along the mean path, as err1^4 is from θ*.
// It looks at the start, and at the point that half a relaxation time of the mean dynamics leads to.
func seesOnlyShape(s *model.System, t *observable.Test) bool {
	if !job.IsMean(t) || !seesShape(t) {
		return false
	}
	isFlat := func(e []float64) bool { return floats.Norm(t.Gradient(e), 1) == 0 && mat.Norm(t.Hessian(e), 1) == 0 }
	var decay mat.VecDense
	decay.MulVec(s.A, mat.NewVecDense(s.D, s.Initial))
	later := floats.AddScaledTo(make([]float64, s.D), s.Initial, -1/(2*s.Rate()), decay.RawVector().Data)
	return isFlat(s.Initial) && isFlat(later)
}
