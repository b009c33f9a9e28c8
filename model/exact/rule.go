package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A scaleRule gives a stride where the integrator's bias cannot be computed. It
// compares the sizes of three relative errors in a variance:
//
//	splitting the drift     (h‖A‖)²/6
//	freezing Γ in a kick    αhn/2, where tr Γ grows as n‖e‖²
//	TD against the SDE      α‖C − F²/2‖/‖A‖, and no less than about α‖A‖
//
// Its factors are empirical, from exact biases on presets and random problems.
type scaleRule struct {
	system  *model.System
	process model.Process
	alpha   float64
}

func (r scaleRule) stride(degree int) float64 {
	type discrepancyKey struct{}
	type growthKey struct{ model.Process }
	s, a, pairs := r.system.Base, speedOf(r.system), float64(max(degree, 2))/2
	discrepancy := model.Derived(s, discrepancyKey{}, func() float64 { return discrepancy(s) })
	growth := model.Derived(s, growthKey{r.process}, func() float64 { return noiseGrowth(s, r.process) })
	h := 0.2 * math.Sqrt(r.alpha*max(discrepancy, a)/pairs) / a
	if growth > 0 {
		h = min(h, 0.025*max(discrepancy, a/4)/(growth*pairs))
	}
	if r.process.CorrectsDrift() { // its weak errors are smaller
		h /= 3
	}
	if schedule := r.system.Schedule; !schedule.Constant() { // the stepsize must hardly change within a substep
		h = min(h, r.alpha*math.Sqrt(schedule.Offset(r.alpha)/schedule.Power)/4)
	}
	return strideBelow(h / r.alpha)
}

// discrepancy uses Frobenius norms, which weigh all directions alike.
func discrepancy(s *model.System) float64 {
	excess := linalg.Product(s.A, s.A)
	excess.Scale(-0.5, excess)
	excess.Add(excess, s.Correction().Slice(1, s.D+1, 1, s.D+1))
	return mat.Norm(excess, 2) / mat.Norm(s.A, 2)
}

// noiseGrowth looks far out, in a direction in general position.
func noiseGrowth(s *model.System, process model.Process) float64 {
	if !process.Random() || process.Frozen() {
		return 0
	}
	far := 0x1p20 * typicalSize(s)
	e := make([]float64, s.D)
	for i := range e {
		e[i] = far * (math.Mod(float64((i+1)*(i+1))*math.Phi, 1) - 0.5)
	}
	return mat.Trace(s.Noise(process).Covariance(e)) / floats.Dot(e, e)
}
