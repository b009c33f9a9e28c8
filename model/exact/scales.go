package exact

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// speedOf returns ‖A‖₂, and stepNormOf maxₑ‖Âₑ‖₂, for the fastest copy.
func speedOf(s *model.System) float64 { return s.Iterate.Fastest() * s.Base.NormA }

func stepNormOf(s *model.System) float64 { return s.Iterate.Fastest() * s.Base.StepNorm() }

func (f *frame) speed() float64 { return speedOf(f.system) }

// typicalSize returns a power of two of about the size of e, in its units: that of the start, or of a step at α = 1/‖A‖.
func typicalSize(s *model.System) float64 {
	size, rowSize := largest(s.Initial), max(mat.Max(s.Update.Rows), -mat.Min(s.Update.Rows))
	for _, t := range s.Base.Update.Terms {
		size = max(size, (largest(t.Constant)+largest(t.Noise))*rowSize/s.Base.NormA)
	}
	return model.PowerOfTwoBelow(size)
}
