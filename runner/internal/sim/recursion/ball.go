package recursion

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// SquaredNorm returns ‖θ‖² at the error e.
func SquaredNorm(s *model.System, e []float64) (square float64) {
	for i, star := range s.ThetaStar[:s.Width] {
		square += (star + e[i]) * (star + e[i])
	}
	return square
}

// A norm takes the first chunk of x to θ = centre + mask∘x.
type norm struct{ mask, centre []float64 }

func newNorm(s *model.System, width int) norm {
	n := norm{vec.Aligned(width), vec.Aligned(width)}
	floats.AddConst(1, n.mask[:s.Width])
	copy(n.centre, s.ThetaStar[:s.Width])
	return n
}

// SquaredNorms returns ‖θ‖² of each path, under Stops. The row is good until the Stepper's next call.
func (s *Stepper) SquaredNorms(p *Paths) *vec.Row {
	if p.squares != nil {
		return &p.squares[0]
	}
	s.kernel.SquaredNorms(&s.spare[0], p.x[0], s.norm.mask, s.norm.centre)
	return &s.spare[0]
}

// Reach bounds how far one step moves θ from inside the ball ‖θ‖ ≤ radius. That is
//
//	α·Σⱼ (|cⱼ − vⱼ·θ*| + |σⱼz| + ‖vⱼ‖·radius)·‖uⱼ‖ over the terms j of the worst transition,
//
// and infinite if the step depends on what the ball does not bound: a trace, or another block.
func Reach(spec Spec, radius float64) float64 {
	s, u := spec.System, spec.System.Update
	if u.Trace != nil || u.Blocks > 1 || u.Common != nil {
		return math.Inf(1)
	}
	largestNoise := math.Sqrt(3) // of a uniform z
	if s.Update.RewardNoise == model.Normal {
		largestNoise = vec.LargestNormal
	}
	norms, atStar := make([]float64, rowCount(u)), make([]float64, rowCount(u))
	for row := range norms {
		norms[row] = floats.Norm(u.Rows.RawRowView(row), 2)
		atStar[row] = floats.Dot(u.Rows.RawRowView(row), s.ThetaStar)
	}
	longest := 0.0
	for e := range u.Transitions {
		length := 0.0
		for _, term := range u.Terms {
			constant := term.ConstantAt(e)
			read := 0.0
			written := 0.0
			for _, part := range term.Read {
				constant -= part.Weight(e) * atStar[part.Row[e]]
				read += math.Abs(part.Weight(e)) * norms[part.Row[e]]
			}
			for _, part := range term.Write {
				written += math.Abs(part.Weight(e)) * norms[part.Row[e]]
			}
			length += (math.Abs(constant) + math.Abs(term.NoiseAt(e))*largestNoise + read*radius) * written
		}
		longest = max(longest, length)
	}
	const rounding = 1.01
	return rounding * spec.Alpha * longest
}
