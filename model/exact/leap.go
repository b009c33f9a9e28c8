package exact

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A leap takes over from a recursion, and covers any number of steps by doubling in a subspace.
type leap struct {
	subspace
	*doubling
	*monomials // of the subspace, in one lane
	mixer      *mixer
	// mixing is τ_corr, or 0 if the subspace holds the moments from the start.
	mixing float64
	// smallSize is one under which a coordinate hardly matters.
	smallSize float64
	// phases is how many neighbouring steps stay unlike for ever: the chain's period.
	phases int
	// plain[a] is the monomial of u in a monomial of (u, ē). It is nil if the coordinates are e.
	plain  []int
	origin int // the step at which it took over
}

// isCentred reports whether a degree has cumulants to find, for which a leap follows u and ē apart.
func isCentred(degree int) bool { return degree == 2 || degree == 3 }

// newLeap returns the leap to take, or nil if the steps are to be taken one by one, and the cost of that way.
// Where it is cheap the slow subspace is preferred, since every step is then looked at until the chain has mixed.
func (p recursionPlan) newLeap(ctx context.Context) (l *leap, price float64) {
	if min(p.slow, p.whole) >= p.stepping {
		return nil, p.stepping
	}
	p.space.findTerms()
	l = &leap{mixer: p.mixer(p.cut.traceDegree), monomials: newMonomials(p.space.dim, p.cut.degree), phases: p.system.Mixing().Period}
	price, l.smallSize = p.slow, min(1, p.alpha*p.speed())*typicalSize(p.system)
	if p.slow >= min(p.stepping, max(p.whole, cheapLeap)) || !l.findSlow(ctx, p) {
		if p.whole >= p.stepping {
			return nil, p.stepping
		}
		l.subspace, price = wholeSpace(p.space, l.mixer, p.cut, p.alpha), p.whole
	}
	l.doubling = newDoubling(l.r)
	l.doubling.conserve = func(change *mat.Dense) { l.subspace.conserve(l.mixer, change) }
	if p.space != p.frame {
		l.findPlain(newMonomials(p.dim, p.cut.degree))
	}
	return l, price
}

func (l *leap) findSlow(ctx context.Context, p recursionPlan) (ok bool) {
	if !p.system.TraceHasMoment(float64(p.cut.traceDegree)) {
		return false
	}
	search := newSlowSearch(ctx, p.space, l.mixer, p.cut, p.alpha, l.at(slices.Repeat([]float64{typicalSize(p.system)}, l.dim)))
	ok = (!p.needsNewton && search.find(false)) || (p.slowIsLikely && search.find(true))
	if ok {
		l.subspace, l.mixing = search.subspace, p.system.Mixing().Scale
	}
	return ok
}

// distanceOf returns how far a recursion's moments lie outside the subspace, relative to the size of their coordinates.
func (l *leap) distanceOf(r *recursion) float64 {
	moments, sums, sizes := l.momentsOf(r), make([]float64, l.count()), make([]float64, l.dim)
	l.mixer.addTotal(sums, 1, moments)
	for i := range sizes {
		// A coordinate that is only rounding never settles, so none counts as smaller than a millionth of its mean.
		sizes[i] = math.Abs(sums[1+i]) + 1e-6*(math.Abs(r.mean[i%len(r.mean)])+l.smallSize)
		if l.degree > 1 {
			sizes[i] += math.Sqrt(math.Abs(sums[l.up[i][1+i]]))
		}
	}
	return l.distance(l.mixer, moments, l.at(sizes))
}

func (l *leap) findPlain(m *monomials) {
	l.plain = make([]int, l.count())
	for a := 1; a < l.count(); a++ {
		l.plain[a] = l.plain[l.parent[a]]
		if i := int(l.last[a]); i < m.dim {
			l.plain[a] = int(m.up[i][l.plain[a]])
		}
	}
}

// momentsOf returns a recursion's moments in the leap's monomials, as a table by site.
func (l *leap) momentsOf(r *recursion) []float64 {
	central := make([]float64, l.mixer.sites()*r.count())
	r.store(central, r.moments, 0)
	if l.plain == nil {
		shift, scratch := linalg.SparseOf(r.mean), l.ladder(l.degree)
		for moments := range slices.Chunk(central, r.count()) {
			l.translate(moments, shift, scratch)
		}
		return central
	}
	factors := l.at(slices.Concat(slices.Repeat([]float64{1}, len(r.mean)), r.mean))
	var moments []float64
	for row := range slices.Chunk(central, r.count()) {
		for a, factor := range factors {
			moments = append(moments, factor*row[l.plain[a]])
		}
	}
	return moments
}

// takeOver starts from where a recursion stands.
func (l *leap) takeOver(r *recursion, step int) {
	l.origin = step
	l.startAt(l.coordinates(l.mixer, l.momentsOf(r)))
}

// handBack puts a recursion where the leap is at a step.
func (l *leap) handBack(r *recursion, step int) {
	x := l.after(step - l.origin)
	moments, central := linalg.Apply(l.v, x), make([]float64, l.mixer.sites()*r.count())
	for site := range l.mixer.sites() {
		l.centralPart(central[site*r.count():][:r.count()], moments[site*l.count():])
	}
	r.load(r.moments, central, 0)
	l.centre(r.mean, x)
	clear(r.meanLost)
}

func (l *leap) observe(law *snapshot, step int) {
	x := l.after(step - l.origin)
	l.centralPart(law.central, x)
	l.centre(law.centre, x)
	law.complete()
}

// centralPart picks the monomials of u.
func (l *leap) centralPart(dst, moments []float64) {
	copy(dst, moments)
	for a, plain := range l.plain {
		if int(l.last[a]) < l.dim/2 {
			dst[plain] = moments[a]
		}
	}
}

// centre sets dst to ē, which is 0 if the coordinates are e.
func (l *leap) centre(dst, sums []float64) {
	clear(dst)
	if l.plain != nil {
		floats.ScaleTo(dst, 1/sums[0], sums[1+len(dst):][:len(dst)])
	}
}
