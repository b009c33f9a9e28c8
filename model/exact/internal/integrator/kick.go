package integrator

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/continuous"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// kickMoments takes the moments of a pair (x, w) to those of (x, y), where y is a kick that is drawn at the point w.
//
// The simulation draws y = ±Mⱼ(1, w), with a fair sign and a matrix Mⱼ taken uniformly from a [model.KickTable]. So the
// monomials of y of odd degree have the mean 0, and those of degree 2 the mean Γ(w). Those of a higher degree are
// summed over the table, since y is not quite normal.
type kickMoments struct {
	single *poly.Monomials
	joined [][]int32 // joined[a][b] is the pair's monomial that is a in its first half and b in its second
	gamma  continuous.MeanCovariance
	// Row b of powers holds E[b(y) | w] as a polynomial in w, for a kick of size 1. It is nil below degree 4.
	powers *mat.Dense

	ofPoint, ofKick []float64 // scratch
}

func newKickMoments(q *continuous.Equations, process model.Process, single, pair *poly.Monomials) *kickMoments {
	s := q.System
	k := &kickMoments{
		single:  single,
		joined:  single.Join(pair),
		gamma:   q.MeanCovariance(s.Noise(process)),
		ofPoint: make([]float64, single.Len()),
		ofKick:  make([]float64, single.Len()),
	}
	if single.Degree >= 4 {
		type key struct {
			noise  *model.Noise
			degree int
		}
		noise := s.Base.Noise(process)
		find := func() *mat.Dense { return meanPowers(s, noise, single) }
		k.powers = model.Derived(s, key{noise, single.Degree}, find)
	}
	return k
}

// meanPowers returns, for each monomial b, the mean over the table of b(Mⱼ(1, w)), as a polynomial in w.
func meanPowers(s *model.System, noise *model.Noise, m *poly.Monomials) *mat.Dense {
	mean, powers := mat.NewDense(m.Len(), m.Len(), nil), mat.NewDense(m.Len(), m.Len(), nil)
	table := noise.KickTable()
	if table == nil {
		return mean
	}
	for j := range table.Count {
		kick := kickOf(s, table, j)
		powers.Zero()
		powers.Set(0, 0, 1)
		for degree := 1; degree <= m.Degree; degree++ {
			for b := m.First(degree); b < m.UpTo(degree); b++ {
				parent, i := m.Factors(b)
				m.AddProduct(powers.RawRowView(b), powers.RawRowView(parent)[:m.First(degree)], kick[i])
			}
		}
		floats.AddScaled(mean.RawMatrix().Data, 1/float64(table.Count), powers.RawMatrix().Data)
	}
	return mean
}

// kickOf returns Mⱼ, from the table of the last iterate, as it acts on all coordinates. An extrapolation has two copies
// of the recursion, of which each takes the same map at its own stepsize. An average's sum has no noise.
func kickOf(s *model.System, table *model.KickTable, j int) []poly.Affine {
	d, rows := s.Base.D, make([]poly.Affine, s.D)
	for i := range s.Moving() {
		c := i / d // copy c runs at 2ᶜα
		coefficients := table.Entries[(j*d+i%d)*table.Columns:][:table.Columns]
		rows[i].Constant = math.Ldexp(coefficients[0], c)
		for column, v := range coefficients[1:] {
			rows[i].Slope = append(rows[i].Slope, linalg.Entry{Index: c*d + column, Value: math.Ldexp(v, c)})
		}
	}
	return rows
}

// draw overwrites those moments in dst that hold a power of the kick, whose covariance is size·Γ. whole has the moments
// of the pair before the draw. As the kick depends on x only through w,
//
//	E[a(x)·b(y)] = E[a(x)·E[b(y) | w]].
func (k *kickMoments) draw(dst, whole []float64, size float64) {
	m := k.single
	for _, multiples := range k.joined { // those of one monomial a(x)
		ofPoint, ofKick := k.ofPoint[:len(multiples)], k.ofKick[:len(multiples)]
		for b, at := range multiples {
			ofPoint[b] = whole[at]
		}
		clear(ofKick)
		for degree := 2; degree <= m.Degree && m.UpTo(degree) <= len(multiples); degree += 2 {
			means := m.Part(ofKick, degree)
			k.evenPowers(means, ofPoint[:m.UpTo(degree)], degree)
			floats.Scale(math.Pow(size, float64(degree/2)), means)
		}
		for b := 1; b < len(multiples); b++ {
			dst[multiples[b]] = ofKick[b]
		}
	}
}

// evenPowers sets dst to the kick's moments of one degree, given those of the point up to that degree.
func (k *kickMoments) evenPowers(dst, ofPoint []float64, degree int) {
	if degree == 2 {
		k.gamma(dst, ofPoint)
		return
	}
	for i := range dst {
		dst[i] = floats.Dot(k.powers.RawRowView(k.single.First(degree) + i)[:len(ofPoint)], ofPoint)
	}
}

// kickMomentsCost returns the costs of building a kickMoments and of one draw.
func kickMomentsCost(q *continuous.Equations, process model.Process, degree int) (build, draw float64) {
	base, count := q.System.Base, q.Moments(degree)
	build, draw = q.NoiseCost(process, degree)
	draw += 4*cost.Gather*poly.Count(2*q.Dim, degree) + 4*cost.Loop*count
	if degree < 4 {
		return build, draw
	}
	if !base.Noise(process).AffordsModes() { // the kicks may not come from a table
		return math.Inf(1), math.Inf(1)
	}
	for even := 4; even <= degree; even += 2 { // the products in evenPowers
		draw += q.Moments(degree-even) * q.MomentsOf(even) * (cost.Loop + cost.Stream*q.Moments(even))
	}
	// meanPowers takes a product of polynomials for each monomial and each matrix of the table.
	product := (float64(base.D) + 1) * (cost.Loop + cost.Gather*q.Moments(degree-1))
	perKick := count * (4*cost.Stream*count + product)
	kicks := float64(model.KickCount(base.D * (base.D + 1)))
	return quota.IfFits(2*count*count, build+kicks*perKick), draw
}
