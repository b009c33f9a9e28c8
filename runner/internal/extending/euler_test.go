package extending

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/diffusion"
)

// euler is the modified equation of Euler's method, with the noise of one step at θ*:
//
//	dx = (F − αF²/2)x dt + √α B(x*) dW.
const euler diffusion.Process = 100

func init() {
	diffusion.Register(euler, diffusion.Model{
		Name:            "euler",
		DisplayName:     "Euler's equation",
		Meaning:         "the modified equation of Euler's method",
		Noise:           diffusion.OneStep,
		Frozen:          true,
		DriftCorrection: eulerDrift,
		WeakOrder:       1,
	})
}

func eulerDrift(recursion diffusion.Expansion) *mat.Dense {
	F := recursion.Drift()
	var G mat.Dense
	G.Mul(F, F)
	G.Scale(-0.5, &G)
	return &G
}
