package sim

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// A noiseSource holds the tables for one way to draw a diffusion's noise.
type noiseSource interface {
	newSampler(k *vec.Kernel) sampler
}

// A sampler draws kicks for one goroutine. The size of a kick is the s in s·B(x)z.
type sampler interface {
	// linearize sets the mean error ē and the size at which the control variate takes the next kicks.
	linearize(mean []float64, size float64)
	// kick adds size·B(1, at)z to dst, which must not overlap at. Unless y is nil, it gains the kick at ē with the same z.
	kick(dst, y, at []vec.Row, streams *vec.Streams, size float64)
}

// noiseSystem returns the smallest system that has all the noise of the spec's: the sums of an average have none.
func noiseSystem(spec Spec) *model.System {
	if spec.copies() == 1 {
		return spec.System.Base
	}
	return spec.System
}

// usesTable reports whether kicks come from a table. The other way, matrix-free, is for hundreds of features or thousands of transitions.
func usesTable(s *model.System, noise *model.Noise) bool {
	return noise.AffordsModes() || noise.KickTableSize() <= largestTable && tablePrices(s, noise).step < matrixFreePrices(s, noise).step
}

// newNoise returns the plain algorithm's noise under a process, or nil if it has none.
func newNoise(spec Spec) noiseSource {
	system := spec.System.Base
	switch noise := system.Noise(spec.Process); {
	case !spec.hasKicks():
		return nil
	case usesTable(system, noise):
		return tableOf(system, noise)
	default:
		return newMatrixFree(system, noise)
	}
}

// diffusionPrices returns the prices of one kick for each copy of the recursion.
func diffusionPrices(spec Spec) (p prices) {
	system := spec.System.Base
	switch noise := system.Noise(spec.Process); {
	case !spec.hasKicks() || system.NoNoise != nil:
	case usesTable(system, noise):
		p = tablePrices(system, noise)
	default:
		p = matrixFreePrices(system, noise)
	}
	copies := float64(spec.copies())
	p.depth, p.step, p.controlStep, p.linearize = 1, copies*p.step, copies*p.controlStep, copies*p.linearize
	return p
}
