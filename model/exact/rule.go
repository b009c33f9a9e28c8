package exact

import (
	"math"
	"sync"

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
	system *model.System
	name   model.Process
	alpha  float64
	rates  func() (discrepancy, growth float64) // ‖C − F²/2‖/‖A‖, and n
}

func newScaleRule(s *model.System, name model.Process, alpha float64) scaleRule {
	return scaleRule{s, name, alpha, sync.OnceValues(func() (float64, float64) { return discrepancy(s), noiseGrowth(s, name) })}
}

func (r scaleRule) stride(degree int) float64 {
	a, pairs := r.system.NormA, float64(max(degree, 2))/2
	discrepancy, growth := r.rates()
	h := 0.2 * math.Sqrt(r.alpha*max(discrepancy, a)/pairs) / a
	if growth > 0 {
		h = min(h, 0.025*max(discrepancy, a/4)/(growth*pairs))
	}
	if r.name == model.Corrected { // its weak errors are smaller
		h /= 3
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
func noiseGrowth(s *model.System, name model.Process) float64 {
	if s.Noise(name).Frozen {
		return 0
	}
	far := 1e6 * (1 + largest(s.Update.Terms[0].Constant)) / math.Sqrt(s.NormA)
	e := make([]float64, s.D)
	for i := range e {
		e[i] = far * (math.Mod(float64((i+1)*(i+1))*math.Phi, 1) - 0.5)
	}
	return mat.Trace(s.Noise(name).Covariance(e)) / floats.Dot(e, e)
}
