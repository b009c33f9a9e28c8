package exact

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
)

// A splitting follows the moments of the integrator itself: half a step of exact
// drift, a normal kick with the covariance αhΓ(x), and half a step of drift.
type splitting struct {
	*generator
	frame     *frame
	diffusion *model.Diffusion
	flows     map[float64][]affineRow // by time
	ladder    [][]float64
}

func newSplitting(f *frame, degree int, d *model.Diffusion) *splitting {
	m := newMonomials(f.dim, degree)
	return &splitting{newGenerator(f, m, d), f, d, map[float64][]affineRow{}, m.ladder(degree)}
}

// means returns the mean of each readout at each recorded step.
func (s *splitting) means(ctx context.Context, mesh model.Mesh, readouts []readout) ([][]float64, error) {
	x := s.split(s.diffusion.Initial)
	path, excess := halves(x)
	means := table(len(readouts), len(mesh.Steps))
	for k := range mesh.Steps {
		if k > 0 {
			n := mesh.Substeps[k-1]
			h := s.diffusion.Alpha * float64(mesh.Steps[k]-mesh.Steps[k-1]) / float64(n)
			for i, drift := 0, h/2; i < n; i, drift = i+1, h { // two halves in a row are one whole
				s.flow(x, drift)
				s.kick(excess, floats.AddTo(s.whole, path, excess), s.degree, s.strength*h, 1)
			}
			s.flow(x, h/2)
			flush(x, negligible)
		}
		for i, r := range readouts {
			means[i][k] = r.ofSplit(x)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return means, nil
}

// flow moves both halves of a split state along the drift for a time.
func (s *splitting) flow(x []float64, time float64) {
	if s.flows[time] == nil {
		s.flows[time] = s.frame.affineRows(model.Flow(s.diffusion.Drift, time))
	}
	path, excess := halves(x)
	for _, moments := range [][]float64{path, excess} {
		copy(s.ladder[0], moments)
		s.substitute(moments, s.flows[time], 0, 0)
	}
}

// substitute fills in the moments of the new coordinates, which are the given
// affine functions of the old. Row depth of the ladder holds the means of the new
// monomial times each old one, and its multiples are found from there.
func (s *splitting) substitute(dst []float64, rows []affineRow, monomial, depth int) {
	for i := int(s.last[monomial]); i < s.dim; i++ {
		next, a := s.ladder[depth+1], s.up[i][monomial]
		s.contract(next, s.ladder[depth], rows[i].constant, rows[i].slope)
		if dst[a] = next[0]; depth+1 < s.degree {
			s.substitute(dst, rows, int(a), depth+1)
		}
	}
}

// kick adds to dst what a kick of covariance size·Γ(x) adds to the moments,
// Σₖ (½size·Γ:∇²)ᵏ/k! by Horner's rule from the given order on. Γ is taken before
// the kick, so the derivatives do not act on it.
func (s *splitting) kick(dst, moments []float64, degree int, size float64, order int) {
	fields := s.noiseFields(moments, degree)
	if degree >= 4 {
		for _, field := range fields {
			s.kick(field, field, degree-2, size, order+1)
		}
	}
	s.addNoise(dst, fields, size/float64(order))
}

// splittingCost is that of one step of a splitting.
func (f *frame) splittingCost(name model.Process, degree int) float64 {
	d, total, calls := float64(f.dim), 0.0, 1.0
	for j := 1; j <= degree; j++ {
		total += 2 * f.width(j) * (d + 1) * (cost.Gather*f.moments(degree-j) + cost.Loop/2)
	}
	for j := degree; j >= 2; j -= 2 {
		_, noise := f.noiseCost(name, j)
		total += calls * noise
		calls *= d * (d + 1) / 2
	}
	return total
}
