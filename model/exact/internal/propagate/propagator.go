package propagate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/linear"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A propagator takes over from a stepper, and covers any number of steps by doubling in a subspace.
//
// A stepper has the mean ē of the error e, and the moments of w = e − ē. The subspace has the moments of e itself or,
// if it is centred, those of the pair (w, ē). As ē is not random, E[a(w)·b(ē)] = b(ē)·E a(w) for monomials a and b.
type propagator struct {
	subspace
	doubling *linear.Doubling
	update   *rankone.Update
	// mixing is τ_corr, or 0 if the subspace holds the moments from the start.
	mixing float64
	// smallSize is about how far one step moves e. A coordinate far under it hardly matters.
	smallSize float64

	ofStepper, ofSubspace *poly.Monomials
	// factorInW is, for each monomial a(w)·b(ē), the stepper's number for a. It is nil unless the subspace is centred.
	factorInW []int
}

func (p Plan) newPropagator(s subspace, mixing float64) *propagator {
	u := p.equations.Update
	g := &propagator{
		subspace:   s,
		doubling:   linear.NewDoubling(s.r, s.conserve),
		update:     u,
		mixing:     mixing,
		smallSize:  u.RelativeStep(p.alpha) * u.TypicalSize(),
		ofStepper:  poly.New(u.Dim, p.trunc.Degree),
		ofSubspace: poly.New(p.doubled.Dim, p.trunc.Degree),
	}
	if p.doubled != p.equations {
		g.factorInW = make([]int, g.ofSubspace.Len())
		for a, row := range g.ofStepper.Join(g.ofSubspace) {
			for _, product := range row {
				g.factorInW[product] = a
			}
		}
	}
	return g
}

func (g *propagator) isCentred() bool { return g.factorInW != nil }

// takeOver starts from a stepper's moments, at the step that it has reached.
func (g *propagator) takeOver(r *discrete.Stepper, step int) {
	g.doubling.Restart(step, g.coordinates(g.fromStepper(r.State())))
}

// fromStepper turns a stepper's table by site, which it may overwrite, into one of the subspace's monomials.
func (g *propagator) fromStepper(mean, central []float64) []float64 {
	m := g.ofStepper
	if !g.isCentred() {
		shift, scratch := linalg.SparseOf(mean), m.Scratch(m.Degree)
		for row := range slices.Chunk(central, m.Len()) {
			m.Translate(row, shift, scratch)
		}
		return central
	}
	factorsInMean := g.ofSubspace.At(append(slices.Repeat([]float64{1}, m.Dim), mean...))
	var moments []float64
	for row := range slices.Chunk(central, m.Len()) {
		for a, factor := range factorsInMean {
			moments = append(moments, factor*row[g.factorInW[a]])
		}
	}
	return moments
}

// handBack sets a stepper's moments to the propagator's at a step.
func (g *propagator) handBack(r *discrete.Stepper, step int) {
	x, n := g.doubling.At(step), g.ofStepper.Len()
	moments, central := linalg.Apply(g.v, x), make([]float64, g.transition.Sites()*n)
	for site := range g.transition.Sites() {
		g.findCentral(central[site*n:][:n], moments[site*g.ofSubspace.Len():])
	}
	mean := make([]float64, g.update.Dim)
	g.findCentre(mean, x)
	r.SetState(mean, central)
}

func (g *propagator) observe(law *poly.Law, step int) {
	sums := g.doubling.At(step)
	g.findCentral(law.Central, sums)
	g.findCentre(law.Centre, sums)
	law.Complete()
}

// findCentral sets dst to the moments of w, or to those of e if the subspace is not centred. It is given moments of the
// subspace's monomials.
func (g *propagator) findCentral(dst, moments []float64) {
	copy(dst, moments)
	for a, inW := range g.factorInW {
		if g.ofSubspace.Within(a, g.ofStepper.Dim) {
			dst[inW] = moments[a]
		}
	}
}

// findCentre sets dst to ē, or to 0 if the subspace is not centred. The sums over the states begin with E1, Ew and Eē.
func (g *propagator) findCentre(dst, sums []float64) {
	clear(dst)
	if g.isCentred() {
		floats.ScaleTo(dst, 1/sums[0], sums[1+len(dst):][:len(dst)])
	}
}

// distanceOf returns how far a stepper's moments lie from the subspace, relative to the size of their coordinates.
func (g *propagator) distanceOf(r *discrete.Stepper) float64 {
	mean, central := r.State()
	m, moments := g.ofSubspace, g.fromStepper(mean, central)
	sums, sizes := make([]float64, m.Len()), make([]float64, m.Dim)
	g.transition.AddSum(sums, 1, moments)
	for i := range sizes {
		// A coordinate's size is its mean plus its root mean square. One that holds only rounding errors would never
		// settle beside that, so a millionth of |ē| and of smallSize is added.
		least := 1e-6 * (math.Abs(mean[i%len(mean)]) + g.smallSize)
		sizes[i] = math.Abs(sums[1+i]) + least
		if m.Degree > 1 {
			sizes[i] += math.Sqrt(math.Abs(sums[m.Square(i)]))
		}
	}
	return g.distance(moments, m.At(sizes), g.update.TraceDim)
}
