package diffusion

import "gonum.org/v1/gonum/mat"

// Corrected is the SDE with the terms of order α in its drift and its start, which give it weak order 2:
//
//	dx = (F + α(C − F²/2))x dt + √α B(x) dW,  x(0) = x₀ + αE[W(S₀)]x₀.
//
// C comes from the chain's memory, and −F²/2 from the difference between a step of Euler's method and the flow.
const Corrected Process = 5

func init() {
	Register(Corrected, Model{
		Name:            "corrected",
		DisplayName:     "corrected",
		Meaning:         "a finer model: the SDE with a drift of order α added",
		Noise:           LongRun,
		DriftCorrection: secondOrderDrift,
		StartCorrection: Expansion.StartShift,
		WeakOrder:       2,
	})
}

// secondOrderDrift returns C − F²/2.
func secondOrderDrift(recursion Expansion) *mat.Dense {
	F := recursion.Drift()
	var G mat.Dense
	G.Mul(F, F)
	G.Scale(-0.5, &G)
	G.Add(&G, recursion.Correction())
	return &G
}
