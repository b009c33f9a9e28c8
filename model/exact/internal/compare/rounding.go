package compare

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
)

const (
	epsilon = numeric.Epsilon
	// lastPlaces is how many units in the last place the inputs of a gap are allowed to be off.
	lastPlaces = 32
)

// rounding estimates the rounding error in a gap, from the recursion's moments at the recorded steps.
//
// The sums over time are centred and compensated, so they add little. What counts is that the chain's stationary law,
// A and the updates are known only to a few units in the last place. That biases the drift by ε times the size of an
// update, and the bias acts on the mean for as long as the mean remembers it.
type rounding struct {
	*rankone.Update
	weights      model.Readout // of the iterate, before any average
	relativeStep float64       // α‖A‖₂, up to 1
	// memory is the time for which the mean remembers: the whole run, or 1/DecayRate and a step if that is shorter.
	memory      float64
	singleSteps int // how many were taken without doubling
	// By coordinate of the error e, the largest |mean| and the largest spread, or root mean square about the centre.
	means, spreads []float64
	sizes          func() iterateSizes // to be called once all steps are observed
}

// iterateSizes are bounds on each coordinate of the iterate.
type iterateSizes struct {
	means, spreads []float64
	movements      []float64 // how far the updates would move it within the memory, if none cancelled another
	errors         []float64 // the rounding error of its mean
}

func newRounding(u *rankone.Update, request Request) *rounding {
	s, alpha := u.System, request.Alpha
	r := &rounding{
		Update:       u,
		weights:      s.Readout(alpha, 0, request.Last()),
		relativeStep: u.RelativeStep(alpha),
		memory:       s.Schedule.Elapsed(alpha, request.Last()),
		means:        make([]float64, u.Dim),
		spreads:      make([]float64, u.Dim),
	}
	if s.Base.Stable {
		r.memory = min(r.memory, alpha+1/s.Base.DecayRate)
	}
	r.sizes = sync.OnceValue(r.findSizes)
	return r
}

// observe raises the means and the spreads to those of a law.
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
}

func (r *rounding) findSizes() iterateSizes {
	// The movements are memory·E Σⱼ |cⱼ + vⱼ·e|·|uⱼ| over the update's terms, with e at its largest mean.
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
	// A model's Taylor series is precise only relative to its largest coordinate, so every coordinate shares that
	// error.
	shared := vec.Largest(sizes.means) + vec.Largest(sizes.movements)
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

// bounds returns the rounding error in the gap of a test whose largest value is size. It also returns about how large a
// gap of second order in α would be. For a mean, that is its change when the iterate moves by (α‖A‖)² times the
// movements.
func (r *rounding) bounds(test *observable.Test, size float64) (rounding, secondOrder float64) {
	s, terms := r.sizes(), test.Terms()
	// The errors of the single steps add up like a random walk.
	ofSteps := lastPlaces * epsilon * math.Sqrt(float64(r.singleSteps+1)) * size
	if test.Kind == observable.Mean {
		if test.Degree <= 1 { // the steps of the mean are summed with compensation
			ofSteps = 0
		}
		extents := floats.AddTo(make([]float64, len(s.means)), s.means, s.spreads)
		ofMeans := variation(terms, extents, s.errors, 1)
		return ofSteps + ofMeans, variation(terms, extents, s.movements, r.relativeStep*r.relativeStep)
	}

	// The test is a cumulant of a linear function L·e. moved gives scale·Σ|Lᵢ|·changes[i].
	moved := func(changes []float64, scale float64) float64 { return variation(terms, s.spreads, changes, scale) }
	spread, rootStep := moved(s.spreads, 1), math.Sqrt(r.relativeStep)
	if test.Kind == observable.Skewness { // which is itself of order √α, so that its next term is of order α^(3/2)
		return ofSteps + lastPlaces*(epsilon+moved(s.errors, 1)/spread), r.relativeStep * rootStep
	}
	if r.TraceDim > 0 || r.System.Mixing().Period > 1 {
		// The centre is a step off the mean, so each step adds its square to the second moment and takes it off again.
		movement := moved(s.movements, 1)
		ofSteps += lastPlaces * epsilon * min(r.relativeStep*movement*movement, spread*spread/r.relativeStep)
	}
	// To a variance the errors of the means are noise, of which √(α‖A‖) is left once the steps have averaged it.
	ofMeans := readout.VarianceChange(spread, moved(s.errors, rootStep))
	widest := moved(slices.Repeat([]float64{vec.Largest(s.spreads)}, len(s.spreads)), 1)
	rounding = ofSteps + ofMeans + epsilon*widest*widest

	// A spread is of order √α, so a change of order α^(3/2) in it is of second order in the variance.
	spreadChange := moved(s.movements, r.relativeStep*rootStep)
	return rounding, readout.VarianceChange(spread, spreadChange) + r.relativeStep*spread*spread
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
