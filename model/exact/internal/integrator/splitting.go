package integrator

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/continuous"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A splitting follows the moments through the scheme. With E₁, E₂ and E₃ for the three drifts, a piece is
//
//	x ← E₁x,  y = a kick drawn at x,  x ← E₂(x + y),  y = a kick drawn at x + Echo·y,  x ← E₃(x + y).
//
// The second kick depends on the first, so within a piece it follows the moments of a pair. The first half is x, and
// the second is in turn the point at which a kick is drawn, and that kick:
//
//	x → (E₁x, E₁x) → (x, y) → (E₂(x + y), E₂(x + y) + Echo·y) → (x, y) → E₃(x + y).
//
// The second and the fourth arrows draw a kick, and the others are affine.
type splitting struct {
	Request
	ctx          context.Context
	update       *rankone.Update
	drift        *model.Generator
	flows        map[model.Span][]poly.Affine // the results of flow, kept at a constant stepsize, where spans repeat
	single, pair *poly.Monomials              // of x, and of a pair
	kicks        *kickMoments                 // nil without noise

	place int // the index in Steps of the step that it has reached
	// The moments are split, as in package continuous. path is the mean, and excess is the moments less its monomials.
	path, excess []float64
}

func newSplitting(ctx context.Context, q *continuous.Equations, r Request) *splitting {
	s := &splitting{
		Request: r,
		ctx:     ctx,
		update:  q.Update,
		drift:   r.System.Generator(r.Process, r.Alpha),
		flows:   map[model.Span][]poly.Affine{},
		single:  poly.New(q.Dim, r.Degree),
		pair:    poly.New(2*q.Dim, r.Degree),
		path:    r.System.InitialOf(r.Process, r.Alpha),
	}
	s.excess = make([]float64, s.single.Len())
	if r.feelsNoise() {
		s.kicks = newKickMoments(q, r.Process, s.single, s.pair)
	}
	return s
}

// At returns the split state at a recorded step.
func (s *splitting) At(step int) []float64 {
	for ; s.Steps[s.place] < step; s.place++ {
		s.advance(s.System.Splitting(s.Alpha, s.Mesh, s.place))
	}
	return slices.Concat(s.single.At(s.path), s.excess)
}

// BeginAverage clears an average's sum at the step that has been reached.
func (s *splitting) BeginAverage(int) {
	clear(s.path[s.System.Moving():])
	s.single.ClearFrom(s.excess, s.System.Moving())
}

// advance goes from one recorded step to the next, a piece at a time.
func (s *splitting) advance(scheme model.Splitting) {
	for first := 0; first < scheme.Kicks() && s.ctx.Err() == nil; first += 2 {
		toFirst := s.flow(scheme.Drift(first))
		s.substitute(s.single, s.pair, slices.Concat(toFirst, toFirst))
		s.kick(scheme.Kick(first))

		toSecond := ofBothHalves(s.flow(scheme.Drift(first + 1)))
		s.substitute(s.pair, s.pair, slices.Concat(toSecond, withEcho(toSecond)))
		s.kick(scheme.Kick(first + 1))

		var onward model.Span // within an interval, the next piece's first drift covers this one's last
		if first+2 == scheme.Kicks() {
			onward = scheme.Drift(scheme.Kicks())
		}
		s.substitute(s.pair, s.single, ofBothHalves(s.flow(onward)))
		linalg.Flush(s.excess, linalg.Negligible)
	}
}

// flow returns the affine map by which the drift moves x over a span of steps, as a function for each coordinate.
func (s *splitting) flow(span model.Span) []poly.Affine {
	rows := s.flows[span]
	if rows == nil {
		rows = s.update.AffineRows(model.Flow(s.drift.Exponent(span), 1))
		if s.System.Schedule.Constant() {
			s.flows[span] = rows
		}
	}
	return rows
}

// ofBothHalves turns a map of x into the same map of x + y, on the pair (x, y).
func ofBothHalves(rows []poly.Affine) []poly.Affine {
	wide := slices.Clone(rows)
	for i, row := range rows {
		wide[i].Slope = slices.Concat(row.Slope, row.Slope.Shifted(len(rows)))
	}
	return wide
}

// withEcho adds Echo·y to a map of the pair (x, y).
func withEcho(rows []poly.Affine) []poly.Affine {
	echoing := slices.Clone(rows)
	for i, row := range rows {
		echoing[i].Slope = slices.Concat(row.Slope, linalg.Sparse{{Index: len(rows) + i, Value: model.Echo}})
	}
	return echoing
}

// substitute goes over to new coordinates, each an affine function of the old ones.
func (s *splitting) substitute(from, to *poly.Monomials, coordinates []poly.Affine) {
	path := make([]float64, len(coordinates))
	for i, f := range coordinates {
		path[i] = f.At(s.path)
	}
	s.path = path
	s.excess = from.Substitute(s.excess, to, coordinates)
}

// kick replaces the pair's second half by a kick that is drawn there, with the covariance size·Γ.
func (s *splitting) kick(size float64) {
	if s.kicks != nil {
		whole := s.pair.At(s.path)
		floats.Add(whole, s.excess)
		s.kicks.draw(s.excess, whole, size)
	} else {
		s.pair.ClearFrom(s.excess, s.single.Dim)
	}
	clear(s.path[s.single.Dim:])
}

// splittingCost is the cost of following a splitting over the whole mesh.
func splittingCost(q *continuous.Equations, r Request) float64 {
	single, pair := q.Dim, 2*q.Dim
	d := float64(q.Dim)
	substitutions := poly.SubstituteCost(single, pair, r.Degree) +
		poly.SubstituteCost(pair, pair, r.Degree) +
		poly.SubstituteCost(pair, single, r.Degree)
	piece := substitutions + 12*d*d*cost.Loop + 400*cost.Loop // with the building of their affine maps
	if !r.System.Schedule.Constant() {                        // each drift has a matrix exponential of its own
		piece += 3 * (4000 + 10*cost.Stream*d*d*d)
	}
	var build, draw float64
	if r.feelsNoise() {
		build, draw = kickMomentsCost(q, r.Process, r.Degree)
	}
	numbers := poly.Count(pair, r.Degree) * (8 + 3*min(float64(r.Degree), d))
	return quota.IfFits(numbers, build+float64(r.Mesh.Length())*(piece+2*draw))
}
