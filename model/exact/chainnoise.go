package exact

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// chainNoise computes EΓ from the chain, with nothing of size D⁴. Let X = E xxᵀ, Hₑ = Σⱼ uⱼδⱼᵀ the update,
// H̄(t) its mean at the state t, and Z the fundamental matrix. Then EΓ is the symmetric part of
//
//	Σₑ πₑ[HₑX + Σₜ (2Z(s′, t) − μ(t))·H̄(t)X]Hₑᵀ,
//
// plus the reward's noise. The one-step covariance lacks the term in Z.
type chainNoise struct {
	*frame
	pairs *monomials
	// The mean updates are sums of these terms of rank one. Common is left out, as it is not random.
	means   []meanTerm
	terms   int         // how many of a group's terms are random
	weights [][]float64 // by branch and mean term: Σ pₑ(2Z(s′, t) − μ(t))
	// Scratch: Xδ̄ by coordinate and mean term; sums by mean term; and vectors like x.
	crossed           [][]float64
	byBranch, byGroup []float64
	column, partner   []float64
}

type meanTerm struct {
	state int
	read  affineRow
	write linalg.Sparse
}

func newChainNoise(f *frame, markov bool) *chainNoise {
	f.findTerms()
	c := &chainNoise{
		frame: f, pairs: newMonomials(f.dim, 2), terms: len(f.system.Update.Terms),
		column: make([]float64, f.dim+1), partner: make([]float64, f.dim),
	}
	if sharesNoise(f.system.Update) {
		c.terms++
	}
	for s, g := range f.allGroups {
		for k := range c.terms {
			c.means = append(c.means, meanTerm{s, affineRowOf(f.meanRead(g, k)), g.writes[k].vector})
		}
	}
	n := len(c.means)
	c.crossed, c.byBranch, c.byGroup = table(f.dim+1, n), make([]float64, n), make([]float64, n)
	byState, z := make([]float64, len(f.states)), f.fundamental()
	for _, g := range f.allGroups {
		for _, b := range g.branches {
			for t := range byState {
				byState[t] = -b.probability * f.states[t].weight
			}
			for to, p := range successors(b.targets) {
				if markov {
					addScaled(byState, 2*p, z.RawRowView(to))
				}
			}
			weights := make([]float64, n)
			for t, mean := range c.means {
				weights[t] = byState[mean.state]
			}
			c.weights = append(c.weights, weights)
		}
	}
	return c
}

func (c *chainNoise) apply(gamma, moments []float64) {
	for t, mean := range c.means {
		c.pairs.contract(c.column, moments, mean.read.constant, mean.read.slope)
		for i, v := range c.column {
			c.crossed[i][t] = v
		}
	}
	clear(gamma)
	weights := c.weights
	for s, g := range c.allGroups {
		for k := range c.terms {
			c.findPartner(g, k, weights, moments)
			for _, e := range g.writes[k].vector {
				up, power := c.pairs.up[e.Index][1:], c.pairs.power[e.Index][1:]
				for j, v := range c.partner {
					gamma[int(up[j])-1-c.dim] += c.states[s].weight / 2 * e.Value * v * power[j]
				}
			}
		}
		weights = weights[len(g.branches):]
	}
}

// findPartner finds the vector that multiplies uᵀ, for one term of a group.
func (c *chainNoise) findPartner(g *group, term int, weights [][]float64, moments []float64) {
	clear(c.byGroup)
	clear(c.partner)
	for i, b := range g.branches {
		own := &b.reads[term]
		c.pairs.contract(c.column, moments, own.constant, own.slope)
		for k, other := range b.reads[:c.terms] {
			square := other.constant*c.column[0] + other.slope.Dot(c.column[1:]) + other.std*own.std*moments[0]
			g.writes[k].vector.AddTo(c.partner, b.probability*square)
		}
		floats.ScaleTo(c.byBranch, own.constant, c.crossed[0])
		for _, e := range own.slope {
			addScaled(c.byBranch, e.Value, c.crossed[1+e.Index])
		}
		for t, w := range weights[i] {
			c.byGroup[t] += w * c.byBranch[t]
		}
	}
	for t, v := range c.byGroup {
		c.means[t].write.AddTo(c.partner, v)
	}
}
