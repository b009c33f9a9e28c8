package exact

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/observable"
)

// A splitting follows the moments of the integrator itself, [model.Splitting]. A piece's second kick sees the
// first, so within a piece it follows a pair: the position x, and beside it first the point at which a kick is
// drawn, and then that kick. With E₁, E₂ and E₃ for the three drifts, a piece is
//
//	x → (E₁x, E₁x) → (x, y) → (E₂(x + y), E₂(x + y) + Echo·y) → (x, y) → E₃(x + y),
//
// where the second and the fourth arrows draw a kick, and the others are affine.
type splitting struct {
	frame        *frame
	alpha        float64
	drift        *model.Generator
	single, pair *monomials
	kicks        *kickMoments // nil without noise

	// The moments are split: into those of the mean path, and the excess that noise brings.
	path, excess []float64

	flows map[model.Span][]affineRow // of a constant stepsize, which has few spans
}

func newSplitting(f *frame, process model.Process, alpha float64, degree int) *splitting {
	diffusion := f.system.Diffusion(process, alpha)
	s := &splitting{
		frame: f, alpha: alpha, drift: f.system.Generator(process, alpha),
		single: newMonomials(f.dim, degree), pair: newMonomials(2*f.dim, degree),
		path: diffusion.Initial, flows: map[model.Span][]affineRow{},
	}
	s.excess = make([]float64, s.single.count())
	if process.Random() && degree > 1 {
		s.kicks = newKickMoments(f, process, s.single, s.pair)
	}
	return s
}

// values returns those of the tests on a mesh, by test and recorded step. Once ctx has ended they mean nothing.
func (s *splitting) values(ctx context.Context, r Request, mesh model.Mesh, tests []*observable.Test) [][]float64 {
	stateAt := func(i int) []float64 {
		if i > 0 {
			s.cross(ctx, r.System.Splitting(s.alpha, mesh, i-1))
		}
		return slices.Concat(s.single.at(s.path), s.excess)
	}
	beginAverage := func(int) {
		clear(s.path[s.frame.firstSum():])
		s.single.clearFrom(s.excess, s.frame.firstSum())
	}
	return r.recordedValues(s.frame, s.single, tests, stateAt, beginAverage)
}

// cross goes from one recorded step to the next.
func (s *splitting) cross(ctx context.Context, scheme model.Splitting) {
	for first := 0; first < scheme.Kicks() && ctx.Err() == nil; first += 2 {
		toFirst := s.flow(scheme.Drift(first))
		s.move(s.single, s.pair, slices.Concat(toFirst, toFirst))
		s.kick(scheme.Kick(first))

		toSecond := ofBothHalves(s.flow(scheme.Drift(first + 1)))
		s.move(s.pair, s.pair, slices.Concat(toSecond, withEcho(toSecond)))
		s.kick(scheme.Kick(first + 1))

		var onward model.Span // within an interval, the next piece's first drift covers this one's last
		if first+2 == scheme.Kicks() {
			onward = scheme.Drift(scheme.Kicks())
		}
		s.move(s.pair, s.single, ofBothHalves(s.flow(onward)))
		flush(s.excess, negligible)
	}
}

// flow returns the drift over a span, a row for each coordinate.
func (s *splitting) flow(span model.Span) []affineRow {
	rows := s.flows[span]
	if rows == nil {
		rows = s.frame.affineRows(model.Flow(s.drift.Exponent(span), 1))
		if s.frame.system.Schedule.Constant() {
			s.flows[span] = rows
		}
	}
	return rows
}

// ofBothHalves turns a map of x into the same map of x + y, on the pair (x, y).
func ofBothHalves(rows []affineRow) []affineRow {
	wide := make([]affineRow, len(rows))
	for i, row := range rows {
		wide[i] = affineRow{row.constant, slices.Clone(row.slope)}
		for _, e := range row.slope {
			wide[i].slope = append(wide[i].slope, linalg.Entry{Index: len(rows) + e.Index, Value: e.Value})
		}
	}
	return wide
}

// withEcho adds Echo·y to a map of the pair (x, y).
func withEcho(rows []affineRow) []affineRow {
	echoing := make([]affineRow, len(rows))
	for i, row := range rows {
		echo := linalg.Entry{Index: len(rows) + i, Value: model.Echo}
		echoing[i] = affineRow{row.constant, append(slices.Clone(row.slope), echo)}
	}
	return echoing
}

// move goes over to new coordinates, each an affine function of the old ones.
func (s *splitting) move(from, to *monomials, rows []affineRow) {
	path := make([]float64, len(rows))
	for i, row := range rows {
		path[i] = row.at(s.path)
	}
	s.path, s.excess = path, from.substitute(s.excess, to, rows)
}

// kick replaces the pair's second half by a kick that is drawn there, with the covariance size·Γ.
func (s *splitting) kick(size float64) {
	if s.kicks != nil {
		whole := s.pair.at(s.path)
		floats.Add(whole, s.excess)
		s.kicks.draw(s.excess, whole, size)
	} else {
		s.pair.clearFrom(s.excess, s.frame.dim)
	}
	clear(s.path[s.frame.dim:])
}

// splittingCost is that of following a splitting over a mesh.
func (f *frame) splittingCost(process model.Process, degree int, mesh model.Mesh) float64 {
	d := float64(f.dim)
	piece := substitutionCost(f.dim, 2*f.dim, degree) + substitutionCost(2*f.dim, 2*f.dim, degree) +
		substitutionCost(2*f.dim, f.dim, degree) + 12*d*d*cost.Loop + 400*cost.Loop
	if !f.system.Schedule.Constant() { // each drift has a matrix exponential of its own
		piece += 3 * (4000 + 10*cost.Stream*d*d*d)
	}
	build, draw := 0.0, 0.0
	if process.Random() && degree > 1 {
		build, draw = f.kickMomentsCost(process, degree)
	}
	numbers := countMonomials(2*f.dim, degree) * (8 + 3*math.Min(float64(degree), d))
	return within(numbers, build+float64(mesh.Length())*(piece+2*draw))
}
