// Package kick draws a diffusion's noise, the kicks size·B(x)z, for a tile of paths. B is the factor of Γ, x = (1, e)
// holds the error e, and z has mean 0 and covariance I. There are two engines:
//
//   - a table holds matrices Mⱼ, and a kick is ±Mⱼx with j and the sign drawn at random;
//   - matrix-free draws one normal for each transition, and forms neither Γ nor a table. It is
//     for hundreds of features or thousands of transitions.
//
// Begin with table.go, the simpler.
package kick

import (
	"fmt"

	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// A Source holds the tables of one engine.
type Source interface {
	NewSampler(k *vec.Kernel) Sampler
}

// A Sampler draws kicks for one goroutine.
type Sampler interface {
	// Linearize sets the mean error ē and the size at which the control variate takes the next kicks.
	Linearize(mean []float64, size float64)
	// Kick adds size·B(1, at)z to dst, which must not overlap at.
	// Unless control is nil, it gains the kick at ē with the same z.
	Kick(dst, control, at []vec.Row, streams *vec.Streams, size float64)
}

// NewSource returns the plain algorithm's noise under a diffusion, or nil if it has none.
func NewSource(spec job.Spec, engine job.Engine) (source Source, err error) {
	system := spec.System.Base
	switch {
	case !spec.HasKicks():
	case engine == job.KickTable:
		source = tableOf(system, system.Noise(spec.Process))
	case engine == job.MatrixFree:
		source = newMatrixFree(system, system.Noise(spec.Process))
	default:
		err = fmt.Errorf("the engine %q cannot draw the noise of %s", engine, spec.Process)
	}
	return source, err
}
