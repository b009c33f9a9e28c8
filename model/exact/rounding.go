package exact

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/observable"
)

// rounding estimates the rounding error in a gap between two values, from the recursion's moments
// at the recorded steps.
//
// The sums over time are centred and compensated, so what counts is that μ, A and
// the reads are known only to a few units in the last place. That biases the
// drift by ε times the size of an update, which acts on the mean for as long as
// the mean remembers: the horizon, or 1/λ if that is shorter.
type rounding struct {
	*frame
	copies []float64 // the weights of the iterate, before any average
	// pace is α‖A‖, or 1 if that is less.
	pace, memory float64
	steps        int // those taken one by one
	// By coordinate, the largest |mean| and root mean square about the centre.
	means, spreads []float64
	sizes          func() iterateSizes // once all is observed
	// With a trace, the moments at each step: raw, and about the mean.
	monomials    *monomials
	raw, central [][]float64
}

// iterateSizes has, for each coordinate of the iterate, its largest |mean| and spread, how far
// the updates could move it within the memory, and the error in its mean.
type iterateSizes struct{ means, spreads, movements, errors []float64 }

func newRounding(f *frame, r Request) *rounding {
	s := r.System
	e := &rounding{
		frame: f, copies: s.Readout(r.Alpha, 0, r.last()), pace: min(1, r.Alpha*f.speed()),
		memory: s.Schedule.Elapsed(r.Alpha, r.last()), means: make([]float64, f.dim), spreads: make([]float64, f.dim),
	}
	if s.Base.Stable {
		e.memory = min(e.memory, r.Alpha+1/s.Base.DecayRate)
	}
	e.sizes = sync.OnceValue(e.findSizes)
	return e
}

func (r *rounding) observe(law *snapshot) {
	for i := range r.means {
		r.means[i] = max(r.means[i], math.Abs(law.raw[1+i]))
		if law.degree >= 2 {
			// A centre that is not the mean's own costs digits, so its distance counts.
			square := law.central[law.up[i][1+i]]
			if !isCentred(law.degree) {
				square -= law.central[1+i] * law.central[1+i]
			}
			r.spreads[i] = max(r.spreads[i], math.Sqrt(math.Abs(square)))
		}
	}
	if r.traceDim > 0 {
		r.monomials, r.raw, r.central = law.monomials, append(r.raw, slices.Clone(law.raw)), append(r.central, law.aboutMean())
	}
}

// discrepancy returns the largest relative difference from the moments of another truncation of the trace.
func (r *rounding) discrepancy(other *rounding) (worst float64) {
	m, sizes := r.monomials, r.sizes()
	spread := largest(sizes.spreads) + largest(sizes.errors)/traceTolerance
	rawSizes := m.at(slices.Repeat([]float64{largest(sizes.means) + spread}, m.dim))
	centralSizes := m.at(slices.Repeat([]float64{spread}, m.dim))
	for k := range r.raw {
		for a := 1; a < m.count(); a++ {
			if int(m.last[a]) >= r.firstSum() {
				continue
			}
			worst = max(worst, math.Abs(r.raw[k][a]-other.raw[k][a])/(rawSizes[a]+negligible))
			if isCentred(m.degree) {
				worst = max(worst, math.Abs(r.central[k][a]-other.central[k][a])/(centralSizes[a]+negligible))
			}
		}
	}
	return worst
}

func (r *rounding) findSizes() iterateSizes {
	movements := make([]float64, r.dim)
	for s, g := range r.allGroups {
		for k, w := range g.writes {
			size := 0.0
			for _, b := range g.branches {
				size += b.probability * (math.Abs(b.reads[k].constant) + absoluteDot(b.reads[k].slope, r.means))
			}
			for _, vector := range append([]linalg.Sparse{w.vector}, w.traced...) {
				for _, e := range vector {
					movements[e.Index] += r.memory * r.states[s].weight * size * math.Abs(e.Value)
				}
			}
		}
	}
	sizes := iterateSizes{means: r.ofIterate(r.means), spreads: r.ofIterate(r.spreads), movements: r.ofIterate(movements)}
	shared := largest(sizes.means) + largest(sizes.movements) // a series is precise only beside its largest coordinate
	for i, mean := range sizes.means {
		sizes.errors = append(sizes.errors, epsilon*(lastPlaces*(mean+sizes.movements[i])+shared))
	}
	return sizes
}

func absoluteDot(v linalg.Sparse, x []float64) (total float64) {
	for _, e := range v {
		total += math.Abs(e.Value) * x[e.Index]
	}
	return total
}

// ofIterate bounds the iterate's coordinates, given bounds on those of x. An average is no larger than what it averages.
func (r *rounding) ofIterate(x []float64) []float64 {
	sizes := make([]float64, len(x)/len(r.copies))
	for c, weight := range r.copies {
		if weight != 0 {
			addScaled(sizes, math.Abs(weight), x[c*len(sizes):][:len(sizes)])
		}
	}
	return sizes
}

// judge returns a peak as a weak error. One under the rounding counts as 0 only if the rounding is far
// under an error of second order in α, of the size that the updates could cause. Otherwise it is not known.
func (r *rounding) judge(test *observable.Test, p peak, values []float64) WeakError {
	size := largest(slices.DeleteFunc(slices.Clone(values), math.IsNaN))
	bound, secondOrder := r.bounds(test, size)
	// The largest of many gaps is only as sure as the least sure of them.
	bound = max(bound, p.rounding)
	if test.Kind == observable.Variance && !r.isCertain() { // a gap that is as large as the variance itself is not 0
		secondOrder = min(secondOrder, size)
	}
	switch {
	case test.Kind == observable.Skewness && p.rounding > coarsestCumulant*max(p.size, 1):
	case p.size > bound:
		return WeakError{Max: p.size, Step: p.step, Bound: bound}
	case bound <= vanishingMargin*secondOrder || (p.size == 0 && secondOrder == 0 && r.isStill(test)):
		return WeakError{Vanishing: true, Bound: bound}
	}
	return WeakError{Max: math.NaN(), Bound: bound, Reason: Reason{Kind: LostInRounding}}
}

// isCertain reports whether each state has one move, with no noise.
func (f *frame) isCertain() bool {
	return len(f.system.Update.Transitions) == f.system.N && !f.system.Update.Noisy()
}

// isStill reports whether no update moves the mean of a coordinate that the test uses.
func (r *rounding) isStill(test *observable.Test) bool {
	return !slices.ContainsFunc(test.Terms(), func(term observable.Term) bool {
		return slices.ContainsFunc(term.Factors, func(i int) bool { return r.sizes().movements[i] > 0 })
	})
}

// bounds returns the rounding in the gap of a test whose largest value is size, and the size of a gap of second order.
func (r *rounding) bounds(test *observable.Test, size float64) (rounding, secondOrder float64) {
	s, terms := r.sizes(), test.Terms()
	// Rounding wanders over the steps, except in the mean, whose sum is compensated.
	wander := lastPlaces * epsilon * math.Sqrt(float64(r.steps+1)) * size
	if test.Kind == observable.Mean {
		if test.Degree <= 1 {
			wander = 0
		}
		extents := floats.AddTo(make([]float64, len(s.means)), s.means, s.spreads)
		return wander + slack(terms, extents, s.errors, 1), slack(terms, extents, s.movements, r.pace*r.pace)
	}
	// A cumulant feels the errors of the means only as noise, which averages out over the steps.
	spread, noise := slack(terms, s.spreads, s.spreads, 1), slack(terms, s.spreads, s.errors, math.Sqrt(r.pace))
	if test.Kind == observable.Skewness {
		return wander + lastPlaces*(epsilon+slack(terms, s.spreads, s.errors, 1)/spread), r.pace * math.Sqrt(r.pace)
	}
	widest := slack(terms, s.spreads, slices.Repeat([]float64{largest(s.spreads)}, len(s.spreads)), 1)
	moved := slack(terms, s.spreads, s.movements, r.pace*math.Sqrt(r.pace))
	if r.traceDim > 0 || r.system.Mixing().Period > 1 { // the centre is a step off the mean, and each step's square must cancel
		travel := slack(terms, s.spreads, s.movements, 1)
		wander += lastPlaces * epsilon * min(r.pace*travel*travel, spread*spread/r.pace)
	}
	return wander + noise*(2*spread+noise) + epsilon*widest*widest, moved*(2*spread+moved) + r.pace*spread*spread
}

// slack bounds how far a polynomial moves when its coordinates, of the given sizes, move by scale times the changes.
func slack(terms []observable.Term, sizes, changes []float64, scale float64) (total float64) {
	for _, term := range terms {
		value, moved := 1.0, 0.0
		for _, i := range term.Factors {
			change := scale * changes[i]
			value, moved = value*sizes[i], moved*(sizes[i]+change)+value*change
		}
		total += math.Abs(term.Coefficient) * moved
	}
	return total
}
