package continuous

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// chainNoise computes EΓ from the chain, with nothing as large as the table of Γ's coefficients. It is the paper's (7),
// with the sum over the lags in closed form. Let
//
//	X = E xxᵀ,                     the moments up to degree 2;
//	H = Σⱼ uⱼδⱼᵀ,                  the update of a transition s → s′, whose term j reads δⱼ·x;
//	H̄(t) = Σ ūδ̄ᵀ,                  the mean update in the state t, with a mean term for each term of each group;
//	Z = Σₖ (Pᵏ − 1μᵀ),             the fundamental matrix of the chain P, whose stationary law is μ.
//
// Then EΓ is the reward's noise plus the symmetric part of
//
//	Σ μ(s)·p·[HX + Σₜ (2Z(s′, t) − μ(t))·H̄(t)X]Hᵀ,  over the transitions and their probabilities p.
//
// The term in Z is the sum over the lags, which the one-step covariance lacks, and that in μ(t) centres the noise.
// Since Hᵀ = Σⱼ δⱼuⱼᵀ, each term of each group adds (a vector)·uᵀ. That vector is called its left factor.
type chainNoise struct {
	*rankone.Update
	monomials *poly.Monomials // up to degree 2
	terms     int             // of a map. Those of Common are left out, as they are not random
	means     []meanTerm
	weights   [][]float64 // by map and mean term: Σ p·(2Z(s′, t) − μ(t)), over the map's transitions

	// Scratch.
	timesMeans     [][]float64 // Xδ̄, by coordinate and mean term
	ofMap, ofGroup []float64   // δᵀXδ̄ by mean term, and its weighted sum over a group's maps
	timesRead      []float64   // Xδ
	left           []float64   // (0, the left factor), as moments up to degree 1
	sum            []float64   // EΓ, in the place of the moments of degree 2
}

// A meanTerm is one ūδ̄ᵀ of H̄(state).
type meanTerm struct {
	state int
	read  poly.Affine
	write linalg.Sparse
}

// newChainNoise prepares the long-run covariance, or else the one-step covariance.
func (q *Equations) newChainNoise(longRun bool) *chainNoise {
	q.FindTerms()
	c := &chainNoise{Update: q.Update, monomials: poly.New(q.Dim, 2), terms: q.RandomTerms()}
	for s, g := range q.AllGroups {
		for k := range c.terms {
			c.means = append(c.means, meanTerm{s, q.MeanRead(g, k), g.Writes[k].Vector})
		}
	}
	n := len(c.means)
	c.timesMeans = linalg.Table(q.Dim+1, n)
	c.ofMap, c.ofGroup = make([]float64, n), make([]float64, n)
	c.timesRead, c.left = make([]float64, q.Dim+1), make([]float64, q.Dim+1)
	c.sum = make([]float64, c.monomials.Len())

	byState, z := make([]float64, len(q.States)), q.Fundamental()
	for _, g := range q.AllGroups {
		for _, h := range g.Maps {
			for t, state := range q.States {
				byState[t] = -h.Probability * state.Weight
			}
			if longRun {
				for to, p := range rankone.Successors(h.Targets) {
					linalg.AddScaled(byState, 2*p, z.RawRowView(to))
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

// apply is a MeanCovariance.
func (c *chainNoise) apply(gamma, moments []float64) {
	for t, mean := range c.means {
		c.monomials.Contract(c.timesRead, moments, mean.read)
		for i, v := range c.timesRead {
			c.timesMeans[i][t] = v
		}
	}
	clear(c.sum)
	weights := c.weights
	for s, g := range c.AllGroups {
		for k := range c.terms {
			c.findLeftFactor(g, k, weights, moments)
			// u·∇(eᵢeⱼ) = uᵢeⱼ + uⱼeᵢ, so half a derivative gives the symmetric part.
			c.monomials.AddDerivative(c.sum, c.left, c.States[s].Weight/2, g.Writes[k].Vector)
		}
		weights = weights[len(g.Maps):]
	}
	copy(gamma, c.monomials.Part(c.sum, 2))
}

// findLeftFactor sets left to the left factor of one term of a group. The weights begin with those of the group's first
// map.
func (c *chainNoise) findLeftFactor(g *rankone.Group, term int, weights [][]float64, moments []float64) {
	left := c.left[1:]
	clear(left)
	clear(c.ofGroup)
	for i, h := range g.Maps {
		own := &h.Reads[term]
		c.monomials.Contract(c.timesRead, moments, own.Affine)
		for k, other := range h.Reads[:c.terms] { // HXδ
			product := other.Constant*c.timesRead[0] + other.Slope.Dot(c.timesRead[1:])
			rewardNoise := other.Std * own.Std * moments[0]
			g.Writes[k].Vector.AddTo(left, h.Probability*(product+rewardNoise))
		}
		// δᵀXδ̄ for every mean term, and then its weighted sum over the maps.
		floats.ScaleTo(c.ofMap, own.Constant, c.timesMeans[0])
		for _, e := range own.Slope {
			linalg.AddScaled(c.ofMap, e.Value, c.timesMeans[1+e.Index])
		}
		for t, weight := range weights[i] {
			c.ofGroup[t] += weight * c.ofMap[t]
		}
	}
	for t, v := range c.ofGroup { // the sum over t of the H̄(t)Xδ
		c.means[t].write.AddTo(left, v)
	}
}

// chainNoiseCost returns the costs of newChainNoise and of one apply.
func (q *Equations) chainNoiseCost() (build, apply float64) {
	c, d := q.Counts, float64(q.Dim)
	terms := float64(len(q.System.Update.Terms))
	means := c.Groups * terms
	reads, writes := c.Reads/c.Terms, c.Writes/c.Terms // of one term
	perRead := (reads + 2) * (cost.Gather*d + cost.Stream*means + 2*cost.Loop)
	perMean := means*(writes+2) + 2*d*writes
	build = quota.IfFits(c.Maps*means, c.Successors*cost.Stream*c.States+c.Maps*means)
	return build, (c.Maps*terms+means)*perRead + means*perMean
}
