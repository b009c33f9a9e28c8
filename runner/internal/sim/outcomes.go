package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// outcomeNoise draws the noise with one normal for each outcome, and never forms Γ.
// With uₑ = √πₑ·zₑ, the draw Σ uₑΞₑx is Φᵀw for
//
//	w(s) = Σ_{e from s} uₑδₑ + σ(s)z + y(s)δ̄(s),
//	y = Zᵀc − μ·Σuₑ,  c(s) = Σ_{e into s} uₑ − Σ_{e from s} uₑ,
//
// where Z is the fundamental matrix and σ(s)² = Σ πₑσₑ². One-step noise has no Zᵀc.
type outcomeNoise struct {
	system *model.System
	groups []termGroup
	// values takes e to φ(s)·e, updates takes w to Φᵀw, and errors takes x to δ̄.
	values, updates, errors operator
	// response takes (Σuₑ, c) to y, or Σuₑ alone for one-step noise.
	response []float64
}

// groupSize bounds the normals that are drawn at a time.
const groupSize = 16

// A termGroup is some of the terms of one state: its outcomes, then its reward noise.
type termGroup struct {
	state int
	// By term: √πₑ·δₑ(θ*), or σ(s); and then, again by term, √πₑ, or 0.
	sums     []float64
	outcomes []model.Outcome
	first    int // the index of outcomes[0]
}

func outcomeMethod(s *model.System, noise *model.Noise) method {
	n, terms := float64(s.N), float64(len(s.Outcomes))
	product := n * min(float64(s.D)*fmaCost, float64(nonzeroFeatures(s))*operatorTermCost)
	errors := min(n*float64(s.D)*fmaCost, terms*float64(nonzeroFeatures(s))*operatorTermCost)
	m := method{kind: outcomeKicks, step: terms*(normalCost+5*rowCost) + 16*n*rowCost + 2*product + errors}
	if noise.Markov {
		m.step += n * n * fmaCost
	}
	m.steer, m.aim = terms*fmaCost+3*n*rowCost+product, 10*terms+n*float64(s.D)*scalarCost
	return m
}

func newOutcomeNoise(s *model.System, noise *model.Noise) *outcomeNoise {
	o := &outcomeNoise{
		system: s, values: newOperator(s.Features), updates: newOperator(mat.DenseCopyOf(s.Features.T())),
		errors: newOperator(meanErrorMaps(s)),
	}
	for state, weight := range s.Stationary {
		if o.response = append(o.response, -weight); noise.Markov {
			o.response = append(o.response, mat.Col(nil, state, s.Fundamental())...)
		}
		if weight > 0 {
			o.addGroups(state)
		}
	}
	return o
}

func (o *outcomeNoise) addGroups(state int) {
	s, first := o.system, o.system.First[state]
	outcomes := s.Outcomes[first:s.First[state+1]]
	var constants, roots []float64
	rewardVariance := 0.0
	for e, outcome := range outcomes {
		weight := s.Stationary[state] * outcome.Probability
		constants, roots = append(constants, math.Sqrt(weight)*s.Residual[first+e]), append(roots, math.Sqrt(weight))
		rewardVariance += weight * outcome.RewardStd * outcome.RewardStd
	}
	if rewardVariance > 0 {
		constants, roots = append(constants, math.Sqrt(rewardVariance)), append(roots, 0)
	}
	for from := 0; from < len(roots); from += groupSize {
		to := min(from+groupSize, len(roots))
		o.groups = append(o.groups, termGroup{
			state, slices.Concat(constants[from:to], roots[from:to]), outcomes[from:min(to, len(outcomes))], first + from,
		})
	}
}

func (o *outcomeNoise) bytes() int {
	return o.values.bytes() + o.updates.bytes() + o.errors.bytes() + 8*len(o.response) + 16*len(o.system.Outcomes) + 80*len(o.groups)
}

type outcomeKicker struct {
	*outcomeNoise
	kernel *vec.Kernel
	bits   []vec.Words
	// All are multiplied by √(αh), but for z and the sums of uₑ.
	z, x, sums, term     []vec.Row
	v, meanErrors, y     []vec.Row // by state
	flows                []vec.Row // Σuₑ, then c
	w, frozenW           []vec.Row // at θ and at θ̄
	frozenTerms          []float64 // by group and term, √πₑ·δₑ(θ̄) or σ(s)
	frozenErrors, factor []float64 // δ̄ at θ̄, by state; room for a 1×1 matrix
}

func (o *outcomeNoise) newKicker(k *vec.Kernel) kicker {
	rows := func(n int) []vec.Row { return make([]vec.Row, n) }
	n := o.system.N
	return &outcomeKicker{
		outcomeNoise: o, kernel: k, bits: make([]vec.Words, groupSize/2),
		z: rows(groupSize), x: rows(o.system.D + 1), sums: rows(2), term: rows(1),
		v: rows(n), meanErrors: rows(n), y: rows(n), flows: rows(1 + n), w: rows(n), frozenW: rows(n),
		frozenErrors: make([]float64, n), factor: make([]float64, 1),
	}
}

func (o *outcomeKicker) aim(mean []float64, size *kickSize) {
	deltas := o.system.TDErrors(mean[1:])
	o.frozenTerms = o.frozenTerms[:0]
	clear(o.frozenErrors)
	for _, g := range o.groups {
		terms := len(g.sums) / 2
		for j, outcome := range g.outcomes {
			o.frozenTerms = append(o.frozenTerms, g.sums[terms+j]*deltas[g.first+j])
			o.frozenErrors[g.state] += outcome.Probability * deltas[g.first+j]
		}
		o.frozenTerms = append(o.frozenTerms, g.sums[len(g.outcomes):terms]...)
	}
	floats.Scale(size.root[0], o.frozenTerms)
	floats.Scale(size.root[0], o.frozenErrors)
}

func (o *outcomeKicker) kick(t *tile, size *kickSize) {
	k, controlled := o.kernel, len(t.y) > 0
	k.Products(o.x, &size.root, t.x)
	for _, rows := range [][]vec.Row{o.v, o.meanErrors, o.flows, o.w, o.frozenW} {
		clear(rows)
	}
	o.values.addTo(k, o.v, o.x[1:])
	o.errors.addTo(k, o.meanErrors, o.x)
	frozenTerms := o.frozenTerms
	for i := range o.groups {
		g := &o.groups[i]
		z := o.addGroup(g, &t.streams)
		if controlled {
			k.MulAdd(o.frozenW[g.state:][:1], frozenTerms[:len(z)], z)
			frozenTerms = frozenTerms[len(z):]
		}
	}
	k.Mul(o.y, o.response, o.flows[:len(o.response)/len(o.y)])
	for s := range o.y {
		k.AddProducts(o.w[s:s+1], &o.y[s], o.meanErrors[s:s+1])
		if controlled {
			o.addScaled(o.frozenW, s, o.frozenErrors[s], o.y[s:])
		}
	}
	if o.updates.addTo(k, t.x[1:], o.w); controlled {
		o.updates.addTo(k, t.y[1:], o.frozenW)
	}
}

// addGroup adds a group's terms to w and the flows, and returns its normals.
func (o *outcomeKicker) addGroup(g *termGroup, streams *vec.Streams) []vec.Row {
	k, terms := o.kernel, len(g.sums)/2
	bits, z, w := o.bits[:(terms+1)/2], o.z[:terms], o.w[g.state:][:1]
	k.Bits(bits, streams)
	k.Normals(o.z[:2*len(bits)], bits)
	k.Mul(o.sums, g.sums, z)
	constant, leaving := o.sums[:1], o.sums[1:]
	k.AddProducts(w, &o.x[0], constant)
	k.SubProducts(w, &o.v[g.state], leaving)
	o.addScaled(o.flows, 0, 1, leaving)
	o.addScaled(o.flows, 1+g.state, -1, leaving)
	for j, outcome := range g.outcomes {
		root := g.sums[terms+j]
		o.addScaled(o.flows, 1+outcome.To, root, z[j:])
		if outcome.Discount != 0 {
			o.factor[0] = root * outcome.Discount
			k.Mul(o.term, o.factor, z[j:j+1])
			k.AddProducts(w, &o.v[outcome.To], o.term)
		}
	}
	return z
}

// addScaled adds c·src[0] to dst[i].
func (o *outcomeKicker) addScaled(dst []vec.Row, i int, c float64, src []vec.Row) {
	o.factor[0] = c
	o.kernel.MulAdd(dst[i:i+1], o.factor, src[:1])
}

// An operator is a matrix that multiplies rows, entry by entry if it is sparse.
type operator struct {
	entries []float64
	places  [][2]int // the row and column of each entry; nil if the matrix is dense
}

const operatorTermCost = 2 * rowCost

func newOperator(m *mat.Dense) operator {
	rows, columns := m.Dims()
	all := elements(m)
	if nonzero := floats.Count(func(v float64) bool { return v != 0 }, all); float64(nonzero)*operatorTermCost > float64(rows*columns)*fmaCost {
		return operator{entries: all}
	}
	sparse := operator{places: [][2]int{}}
	for at, v := range all {
		if v != 0 {
			sparse.entries, sparse.places = append(sparse.entries, v), append(sparse.places, [2]int{at / columns, at % columns})
		}
	}
	return sparse
}

func (o operator) addTo(k *vec.Kernel, dst, src []vec.Row) {
	if o.places == nil {
		k.MulAdd(dst, o.entries, src)
	}
	for i, place := range o.places {
		k.MulAdd(dst[place[0]:][:1], o.entries[i:i+1], src[place[1]:][:1])
	}
}

func (o operator) bytes() int { return 8*len(o.entries) + 16*len(o.places) }
