package exact

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/observable"
)

// A splitting follows the moments of the integrator itself, [model.Splitting]: exact drift,
// and normal kicks whose covariance is a multiple of Γ(x).
type splitting struct {
	*generator
	Request
	frame   *frame
	process model.Process
	drift   *model.Generator
	// With a constant stepsize few spans occur, so what they do is kept.
	flows    map[model.Span][]affineRow
	substeps map[model.Span]*doubling
	ladder   [][]float64
}

func newSplitting(f *frame, r Request, process model.Process, degree int) *splitting {
	m := newMonomials(f.dim, degree)
	return &splitting{
		generator: newGenerator(f, m, f.system.Diffusion(process, r.Alpha)), Request: r, frame: f, process: process,
		drift: f.system.Generator(process, r.Alpha), flows: map[model.Span][]affineRow{}, substeps: map[model.Span]*doubling{},
		ladder: m.ladder(degree),
	}
}

// recordedValues reads tests of one degree, by test and recorded step. stateAt gives the split
// state at the recorded step i, and beginAverage clears its sums at a step.
func (r Request) recordedValues(
	f *frame, m *monomials, tests []*observable.Test, stateAt func(i int) []float64, beginAverage func(step int),
) [][]float64 {
	values, i := table(len(tests), len(r.Steps)), 0
	for _, s := range r.stretches() {
		if s.averaged {
			beginAverage(s.from)
		}
		for reader := newSplitReader(f, m, tests, s.copies); i < len(r.Steps) && r.Steps[i] <= s.to; i++ {
			readAt(reader.parts, reader.vectors, stateAt(i))
			for t := range tests {
				values[t][i] = reader.reading(t, s.scale(r.Alpha, r.Steps[i])).value
			}
		}
	}
	return values
}

// values returns those of the tests on a mesh, by test and recorded step. Once ctx has ended they mean nothing.
func (s *splitting) values(ctx context.Context, mesh model.Mesh, tests []*observable.Test) [][]float64 {
	x := s.split(s.initial)
	stateAt := func(i int) []float64 {
		if i > 0 && ctx.Err() == nil {
			s.cross(x, s.System.Splitting(s.Alpha, mesh, i-1))
		}
		return x
	}
	return s.recordedValues(s.frame, s.monomials, tests, stateAt, func(int) { s.clearSums(x) })
}

// cross takes a split state from one recorded step to the next.
func (s *splitting) cross(x []float64, scheme model.Splitting) {
	substep := func(x []float64, i int) {
		if s.noise != nil {
			path, excess := halves(x)
			s.kick(excess, floats.AddTo(s.whole, path, excess), s.degree, scheme.Kick(i), 1)
		}
		s.flow(x, scheme.Drift(i+1))
	}
	s.flow(x, scheme.Drift(0))
	first, alike := 0, scheme.Substeps-1 // the last has only half a drift
	if stepping, doubling := s.frame.substepsCost(s.process, s.degree, alike); doubling < stepping {
		span := scheme.Drift(1)
		if s.substeps[span] == nil {
			s.substeps[span] = newDoubling(matrixOf(len(x), func(change, x []float64) {
				copy(change, x)
				substep(change, 0)
				floats.Sub(change, x)
			}))
		}
		s.substeps[span].startAt(x)
		copy(x, s.substeps[span].after(alike))
		first = alike
	}
	for i := first; i < scheme.Substeps; i++ {
		substep(x, i)
	}
	flush(x, negligible)
}

// flow moves both halves of a split state along the drift over a span.
func (s *splitting) flow(x []float64, span model.Span) {
	rows := s.flows[span]
	if rows == nil {
		rows = s.frame.affineRows(model.Flow(s.drift.Exponent(span), 1))
		if s.System.Schedule.Constant() {
			s.flows[span] = rows
		}
	}
	path, excess := halves(x)
	for _, moments := range [][]float64{path, excess} {
		copy(s.ladder[0], moments)
		s.substitute(moments, rows, 0, 0)
	}
}

// substitute fills in the moments of the new coordinates, which are the given
// affine functions of the old. Row depth of the ladder holds the means of the new
// monomial times each old one, and its multiples are found from there.
func (s *splitting) substitute(dst []float64, rows []affineRow, monomial, depth int) {
	for i := int(s.generator.last[monomial]); i < s.dim; i++ {
		next, a := s.ladder[depth+1], s.up[i][monomial]
		s.contract(next, s.ladder[depth], rows[i].constant, rows[i].slope)
		dst[a] = next[0]
		if depth+1 < s.degree {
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

// substepCost is that of one substep of a splitting.
func (f *frame) substepCost(process model.Process, degree int) float64 {
	d, total, calls := float64(f.dim), 0.0, 1.0
	for j := 1; j <= degree; j++ {
		total += 2 * f.width(j) * (d + 1) * (cost.Gather*f.moments(degree-j) + cost.Loop/2)
	}
	for j := degree; j >= 2; j -= 2 {
		_, noise := f.noiseCost(process, j)
		total += calls * noise
		calls *= d * (d + 1) / 2
	}
	if !f.system.Schedule.Constant() { // each has a matrix exponential of its own
		total += 4000 + 10*cost.Stream*d*d*d
	}
	return total
}

// substepsCost returns the costs of so many substeps, one by one and by doubling.
func (f *frame) substepsCost(process model.Process, degree, substeps int) (stepping, doubling float64) {
	one, size := f.substepCost(process, degree), 2*f.moments(degree)
	if !f.system.Schedule.Constant() {
		return float64(substeps) * one, math.Inf(1)
	}
	// The even spacing of the recorded steps lets about this many intervals share a matrix.
	const sharing = 8
	return float64(substeps) * one, (size*one+doublingCost(size, substeps, 0))/sharing + 8*cost.Stream*size*size
}

// splittingCost is that of following a splitting over a mesh.
func (f *frame) splittingCost(process model.Process, degree int, mesh model.Mesh) (total float64) {
	for _, substeps := range mesh.Substeps {
		stepping, doubling := f.substepsCost(process, degree, substeps)
		total += min(stepping, doubling)
	}
	return total
}
