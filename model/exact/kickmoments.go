package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// kickMoments takes the moments of a pair (x, w) to those of (x, y), where y is a kick that is drawn at w.
// The odd powers of y have the mean 0, and its squares the mean Γ(w). Its higher powers are those
// of the [model.KickTable] that the simulation draws from, which is not quite normal.
type kickMoments struct {
	single *monomials
	// joined[a][b] is the pair's monomial that is a in its first half and b in its second.
	joined [][]int32
	gamma  noiseMap
	// Row b of powers holds E[b(y) | w] as a polynomial in w, for a kick of size 1. It is nil below degree 4.
	powers *mat.Dense

	ofPoint []float64 // scratch
	ofKick  []float64
}

func newKickMoments(f *frame, process model.Process, single, pair *monomials) *kickMoments {
	k := &kickMoments{
		single: single, joined: joinMonomials(single, pair), gamma: f.noiseMap(f.system.Noise(process)),
		ofPoint: make([]float64, single.count()), ofKick: make([]float64, single.count()),
	}
	if single.degree >= 4 {
		type key struct {
			noise  *model.Noise
			degree int
		}
		noise := f.system.Base.Noise(process)
		k.powers = model.Derived(f.system, key{noise, single.degree}, func() *mat.Dense { return meanPowers(f.system, noise, single) })
	}
	return k
}

func joinMonomials(single, pair *monomials) [][]int32 {
	joined := make([][]int32, single.count())
	for degree := range single.degree + 1 {
		for a := single.first(degree); a < single.size[degree]; a++ {
			row := make([]int32, single.size[single.degree-degree])
			if a > 0 {
				row[0] = pair.up[single.last[a]][joined[single.parent[a]][0]]
			}
			for b := 1; b < len(row); b++ {
				row[b] = pair.up[single.dim+int(single.last[b])][row[single.parent[b]]]
			}
			joined[a] = row
		}
	}
	return joined
}

// meanPowers returns, for each monomial b, the mean over the table of b(Mⱼw) as a polynomial in w.
func meanPowers(s *model.System, noise *model.Noise, m *monomials) *mat.Dense {
	mean, powers := mat.NewDense(m.count(), m.count(), nil), mat.NewDense(m.count(), m.count(), nil)
	table := noise.KickTable()
	if table == nil {
		return mean
	}
	for j := range table.Count {
		rows := kickRows(s, table, j)
		powers.Zero()
		powers.Set(0, 0, 1)
		for degree := range m.degree {
			for b := m.size[degree]; b < m.size[degree+1]; b++ {
				m.addProduct(powers.RawRowView(b), powers.RawRowView(int(m.parent[b]))[:m.size[degree]], rows[m.last[b]])
			}
		}
		floats.AddScaled(mean.RawMatrix().Data, 1/float64(table.Count), powers.RawMatrix().Data)
	}
	return mean
}

// kickRows returns a map of the plain algorithm's table as it acts on all of x. Each copy
// of the recursion takes the same map at its own stepsize, and an average's sum has no noise.
func kickRows(s *model.System, table *model.KickTable, j int) []affineRow {
	d, rows := s.Base.D, make([]affineRow, s.D)
	for i := range s.Moving() {
		twin := i / d
		coefficients := table.Entries[(j*d+i%d)*table.Columns:][:table.Columns]
		rows[i].constant = math.Ldexp(coefficients[0], twin)
		for column, v := range coefficients[1:] {
			rows[i].slope = append(rows[i].slope, linalg.Entry{Index: twin*d + column, Value: math.Ldexp(v, twin)})
		}
	}
	return rows
}

// draw overwrites those moments in dst that hold a power of the kick. whole has the moments of the pair before the draw.
func (k *kickMoments) draw(dst, whole []float64, size float64) {
	m := k.single
	for _, monomials := range k.joined {
		ofPoint, ofKick := k.ofPoint[:len(monomials)], k.ofKick[:len(monomials)]
		for b, at := range monomials {
			ofPoint[b] = whole[at]
		}
		clear(ofKick)
		for degree := 2; degree <= m.degree && m.size[degree] <= len(monomials); degree += 2 {
			means := ofKick[m.first(degree):m.size[degree]]
			k.evenPowers(means, ofPoint[:m.size[degree]], degree)
			floats.Scale(math.Pow(size, float64(degree/2)), means)
		}
		for b := 1; b < len(monomials); b++ {
			dst[monomials[b]] = ofKick[b]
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
		dst[i] = floats.Dot(k.powers.RawRowView(k.single.first(degree) + i)[:len(ofPoint)], ofPoint)
	}
}

// kickMomentsCost returns the costs of building a kickMoments and of one draw.
func (f *frame) kickMomentsCost(process model.Process, degree int) (build, draw float64) {
	build, draw = f.noiseCost(process, degree)
	draw += 4*cost.Gather*countMonomials(2*f.dim, degree) + 4*cost.Loop*f.moments(degree)
	if degree < 4 {
		return build, draw
	}
	if !f.system.Base.Noise(process).AffordsModes() { // the kicks may not come from a table
		return math.Inf(1), math.Inf(1)
	}
	d, count := float64(f.system.Base.D), f.moments(degree)
	eachMap := count * (4*cost.Stream*count + (d+1)*(cost.Loop+cost.Gather*f.moments(degree-1)))
	for even := 4; even <= degree; even += 2 {
		draw += f.moments(degree-even) * f.width(even) * (cost.Loop + cost.Stream*f.moments(even))
	}
	maps := model.KickCount(f.system.Base.D * (f.system.Base.D + 1))
	return within(2*count*count, build+float64(maps)*eachMap), draw
}
