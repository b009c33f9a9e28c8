package exact

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A leap takes over from a recursion, and covers any number of steps by doubling in a subspace.
type leap struct {
	subspace
	*doubling
	*monomials // of the subspace, in one lane
	mixer      *mixer
	// lead is the fewest steps that the recursion must take first, for the chain to mix.
	lead int
	// phases is how many neighbouring steps stay unlike for ever: the chain's period.
	phases int
	// plain[a] is the monomial of u in a monomial of (u, ē). It is nil if the coordinates are e.
	plain  []int
	origin int // the step at which it took over
}

// isCentred reports whether a degree has cumulants to find, for which a leap follows u and ē apart.
func isCentred(degree int) bool { return degree == 2 || degree == 3 }

// A recursionPlan has the costs of the ways to follow the recursion's moments over a run.
type recursionPlan struct {
	*frame
	cut                   truncation
	alpha                 float64
	last                  int
	space                 *frame  // the frame of a leap
	stepping, slow, whole float64 // +Inf if a way is closed
	slowIsLikely          bool    // to converge
}

func (f *frame) planRecursion(cut truncation, alpha float64, last int) recursionPlan {
	step, s := f.stepCost(cut), f.system
	p := recursionPlan{frame: f, cut: cut, alpha: alpha, last: last, space: f, stepping: float64(last+1) * step, slow: math.Inf(1), whole: math.Inf(1)}
	if s.ByEpisode {
		p.stepping *= f.stepsPerEpisode()
	}
	if s.ByEpisode || !s.Schedule.Constant() || last <= fewestLeapt {
		return p
	}
	if isCentred(cut.degree) {
		p.space = f.centred(alpha)
	}
	mixing, n, sites := s.Mixing(), p.space.moments(cut.degree), f.sites(cut.traceDegree)
	size := (sites + 1) * n
	p.whole = f.mixerCost(cut.traceDegree) + p.space.jumpCost(cut, size) + doublingCost(size, last, float64(mixing.Period)*leapVisits(last))
	if mixing.Period == 1 {
		turn := p.space.jumpCost(cut, n) + f.relaxCost(cut.traceDegree, n*n) + cost.Stream*sites*n*n*(n/4+16)
		lead := 2 * (8*mixing.Scale + 32)
		p.slow = within(8*sites*n*n, f.mixerCost(cut.traceDegree)+typicalSlowTurns*turn+lead*step+doublingCost(n, last, leapVisits(last)))
		p.slowIsLikely = alpha*float64(cut.degree)*mixing.Scale*stepNormOf(s) <= slowEnough
	}
	return p
}

// cost estimates the time of the cheapest way that is likely to work.
func (p recursionPlan) cost() float64 {
	if p.slowIsLikely {
		return min(p.stepping, p.whole, p.slow)
	}
	return min(p.stepping, p.whole)
}

// visits returns about how many steps are looked at.
func (p recursionPlan) visits() float64 {
	if p.cost() < p.stepping {
		return leapVisits(p.last)
	}
	return float64(p.last)
}

func leapVisits(last int) float64 {
	return visitsPerDoubling * (2 + math.Log2(float64(last)/visitsPerDoubling))
}

// newLeap returns the leap to take, or nil if the steps are to be taken one by one, and the cost of that way.
// Where it is cheap the slow subspace is preferred, since every step is then looked at until the chain has mixed.
func (p recursionPlan) newLeap(ctx context.Context) (l *leap, price float64) {
	if min(p.slow, p.whole) >= p.stepping {
		return nil, p.stepping
	}
	p.space.findTerms()
	l = &leap{mixer: p.mixer(p.cut.traceDegree), monomials: newMonomials(p.space.dim, p.cut.degree), phases: p.system.Mixing().Period}
	price = p.slow
	if p.slow >= min(p.stepping, max(p.whole, cheapLeap)) || !l.findSlow(ctx, p) {
		if p.whole >= p.stepping {
			return nil, p.stepping
		}
		l.subspace, l.lead, price = wholeSpace(p.space, l.mixer, p.cut, p.alpha), 0, p.whole
	}
	l.doubling = newDoubling(l.r)
	if p.space != p.frame {
		l.findPlain(newMonomials(p.dim, p.cut.degree))
	}
	return l, price
}

func (l *leap) findSlow(ctx context.Context, p recursionPlan) (ok bool) {
	most := min(float64(p.last)/2, longestMixing*p.system.Mixing().Scale)
	l.subspace, ok = slowSubspace(ctx, p.space, l.mixer, p.cut, p.alpha, l.at(slices.Repeat([]float64{typicalSize(p.system)}, l.dim)))
	if ok {
		l.lead, ok = l.mixer.forgettingSteps(int(most))
	}
	return ok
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
