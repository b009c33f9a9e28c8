package compare

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/observable"
)

const (
	epsilon = numeric.Epsilon
	// lastPlaces is how many units in the last place the inputs of a gap are allowed to be off.
	lastPlaces = 32
)

// rounding estimates the rounding error in a gap, from the recursion's moments at the recorded steps.
//
// The sums over time are centred and compensated, so what counts is that μ, A and the reads are known only to
// a few units in the last place. That biases the drift by ε times the size of an update, which acts on the
// mean for as long as the mean remembers: the horizon, or 1/λ if that is shorter.
type rounding struct {
	*rankone.Update
	weights      model.Readout // of the iterate, before any average
	pace, memory float64
	singleSteps  int
	// By coordinate of e, the largest |mean| and root mean square about the centre.
	means, spreads []float64
	sizes          func() iterateSizes // once all is observed
	// With a trace, the moments at each recorded step: raw, and about the mean.
	monomials    *poly.Monomials
	raw, central [][]float64
}

// iterateSizes go by coordinate of the iterate.
type iterateSizes struct {
	means, spreads []float64 // the largest
	movements      []float64 // how far the updates could move it within the memory
	errors         []float64 // in its mean
}

func newRounding(u *rankone.Update, request Request) *rounding {
	s, alpha := u.System, request.Alpha
	r := &rounding{
		Update:  u,
		weights: s.Readout(alpha, 0, request.Last()),
		pace:    u.Pace(alpha),
		memory:  s.Schedule.Elapsed(alpha, request.Last()),
		means:   make([]float64, u.Dim),
		spreads: make([]float64, u.Dim),
	}
	if s.Base.Stable {
		r.memory = min(r.memory, alpha+1/s.Base.DecayRate)
	}
	r.sizes = sync.OnceValue(r.findSizes)
	return r
}

func (r *rounding) observe(law *poly.Law) {
	for i := range r.means {
		r.means[i] = max(r.means[i], math.Abs(law.Raw[1+i]))
		if law.Degree < 2 {
			continue
		}
		// A centre that is not the mean costs a cumulant digits, so there its distance counts as spread.
		square := law.Central[law.Square(i)]
		if !poly.HasCumulants(law.Degree) {
			square -= law.Central[1+i] * law.Central[1+i]
		}
		r.spreads[i] = max(r.spreads[i], math.Sqrt(math.Abs(square)))
	}
	if r.TraceDim > 0 {
		r.monomials = law.Monomials
		r.raw = append(r.raw, slices.Clone(law.Raw))
		r.central = append(r.central, law.AboutMean())
	}
}

// distanceFrom returns the largest relative difference from the moments of another truncation of the trace.
func (r *rounding) distanceFrom(other *rounding) float64 {
	m, sizes := r.monomials, r.sizes()
	distance := func(own, others [][]float64, size float64) (worst float64) {
		for a, scale := range m.AtSize(size) {
			if a == 0 || !m.Within(a, r.System.Moving()) {
				continue
			}
			for k := range own {
				worst = max(worst, math.Abs(own[k][a]-others[k][a])/(scale+linalg.Negligible))
			}
		}
		return worst
	}
	spread := linalg.Largest(sizes.spreads) + linalg.Largest(sizes.errors)/discrete.TraceTolerance
	worst := distance(r.raw, other.raw, linalg.Largest(sizes.means)+spread)
	if poly.HasCumulants(m.Degree) {
		worst = max(worst, distance(r.central, other.central, spread))
	}
	return worst
}

func (r *rounding) findSizes() iterateSizes {
	movements := make([]float64, r.Dim)
	for s, g := range r.AllGroups {
		for k, w := range g.Writes {
			readSize := 0.0
			for _, h := range g.Maps {
				readSize += h.Probability * largestValue(h.Reads[k].Affine, r.means)
			}
			for _, vector := range append([]linalg.Sparse{w.Vector}, w.Traced...) {
				for _, e := range vector {
					movements[e.Index] += r.memory * r.States[s].Weight * readSize * math.Abs(e.Value)
				}
			}
		}
	}
	sizes := iterateSizes{
		means: r.ofIterate(r.means), spreads: r.ofIterate(r.spreads), movements: r.ofIterate(movements),
	}
	// A series is precise only beside its largest coordinate.
	shared := linalg.Largest(sizes.means) + linalg.Largest(sizes.movements)
	for i, mean := range sizes.means {
		sizes.errors = append(sizes.errors, epsilon*(lastPlaces*(mean+sizes.movements[i])+shared))
	}
	return sizes
}

// largestValue bounds |f(e)|, given bounds on the coordinates of e.
func largestValue(f poly.Affine, sizes []float64) float64 {
	ofSlope := 0.0
	for _, e := range f.Slope {
		ofSlope += math.Abs(e.Value) * sizes[e.Index]
	}
	return math.Abs(f.Constant) + ofSlope
}

// ofIterate bounds the iterate's coordinates, given bounds on those of e. An average is no larger than its terms.
func (r *rounding) ofIterate(sizes []float64) []float64 {
	absolute := make(model.Readout, len(r.weights))
	for c, weight := range r.weights {
		absolute[c] = math.Abs(weight)
	}
	return absolute.Apply(sizes)
}

// bounds returns the rounding in the gap of a test whose largest value is size, and the size
// of a gap of second order in α that the updates could cause.
func (r *rounding) bounds(test *observable.Test, size float64) (rounding, secondOrder float64) {
	s, terms := r.sizes(), test.Terms()
	// Rounding wanders over the steps, except in the mean, whose sum is compensated.
	wander := lastPlaces * epsilon * math.Sqrt(float64(r.singleSteps+1)) * size
	if test.Kind == observable.Mean {
		if test.Degree <= 1 {
			wander = 0
		}
		extents := floats.AddTo(make([]float64, len(s.means)), s.means, s.spreads)
		return wander + variation(terms, extents, s.errors, 1), variation(terms, extents, s.movements, r.pace*r.pace)
	}

	// The test is a cumulant of a linear function, which moves by this when its coordinates do.
	moved := func(changes []float64, scale float64) float64 { return variation(terms, s.spreads, changes, scale) }
	spread, rootPace := moved(s.spreads, 1), math.Sqrt(r.pace)
	if test.Kind == observable.Skewness {
		return wander + lastPlaces*(epsilon+moved(s.errors, 1)/spread), r.pace * rootPace
	}
	if r.TraceDim > 0 || r.System.Mixing().Period > 1 {
		// The centre is a step off the mean, and each step's square must cancel.
		travel := moved(s.movements, 1)
		wander += lastPlaces * epsilon * min(r.pace*travel*travel, spread*spread/r.pace)
	}
	// A variance feels the errors of the means only as noise, which averages out over the steps.
	noise := moved(s.errors, rootPace)
	widest := moved(slices.Repeat([]float64{linalg.Largest(s.spreads)}, len(s.spreads)), 1)
	rounding = wander + noise*(2*spread+noise) + epsilon*widest*widest

	spreadChange := moved(s.movements, r.pace*rootPace)
	return rounding, spreadChange*(2*spread+spreadChange) + r.pace*spread*spread
}

// variation bounds how far a polynomial moves when coordinates of the given sizes move by scale times the changes.
func variation(terms []observable.Term, sizes, changes []float64, scale float64) (total float64) {
	for _, term := range terms {
		value, moved := 1.0, 0.0
		for _, i := range term.Factors {
			change := scale * changes[i]
			moved = moved*(sizes[i]+change) + value*change
			value *= sizes[i]
		}
		total += math.Abs(term.Coefficient) * moved
	}
	return total
}
