package exact

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// A noiseMap sets gamma to EΓ(θ), given the moments of e up to degree 2, in
// which it is linear. Gamma holds the upper triangle row by row, which is the
// order of the monomials of degree 2.
type noiseMap func(gamma, moments []float64)

// noiseMap returns the cheapest form of a model's noise.
func (f *frame) noiseMap(n *model.Noise) noiseMap {
	if f.noises[n] == nil {
		switch {
		case n.Frozen:
			f.noises[n] = f.frozenNoise(n)
		case f.tabulates(n):
			f.noises[n] = f.tabulatedNoise(n)
		default:
			f.noises[n] = newChainNoise(f, n.Markov).apply
		}
	}
	return f.noises[n]
}

func (f *frame) frozenNoise(n *model.Noise) noiseMap {
	fixed := pack(nil, f.reduce(n.Covariance(make([]float64, f.system.D))))
	return func(gamma, moments []float64) { floats.ScaleTo(gamma, moments[0], fixed) }
}

// tabulatedNoise multiplies out Γ = Σₗ (Nₗx)(Nₗx)ᵀ.
func (f *frame) tabulatedNoise(n *model.Noise) noiseMap {
	modes, ok := n.Modes()
	if !ok {
		return newChainNoise(f, n.Markov).apply
	}
	width := f.dim + 1
	stacked := mat.NewDense(max(1, len(modes)), f.dim*width, nil)
	for l, mode := range modes {
		stacked.SetRow(l, f.affine(mode).RawMatrix().Data)
	}
	gram := product(stacked.T(), stacked)
	var rows [][]float64
	for i := range f.dim {
		for j := i; j < f.dim; j++ {
			// The monomials up to degree 2 are the upper triangle of xxᵀ.
			row := make([]float64, 0, width*(width+1)/2)
			for k := range width {
				row = append(row, gram.At(i*width+k, j*width+k))
				for l := k + 1; l < width; l++ {
					row = append(row, gram.At(i*width+k, j*width+l)+gram.At(i*width+l, j*width+k))
				}
			}
			rows = append(rows, row)
		}
	}
	return func(gamma, moments []float64) {
		for i, row := range rows {
			gamma[i] = floats.Dot(row, moments)
		}
	}
}

// chainNoise computes EΓ from the chain, with nothing of size D⁴. With X = E xxᵀ,
// δₑ the map x ↦ TD error, δ̄(t) its mean at t, and Z the fundamental matrix, EΓ
// is the symmetric part of
//
//	Σₑ πₑ[(δₑXδₑ + σₑ²)φ(s) + Σₜ (2Z(s′, t) − μ(t))·δ̄(t)Xδₑ·φ(t)]φ(s)ᵀ.
//
// The one-step covariance lacks the term in Z.
type chainNoise struct {
	*frame
	pairs      *monomials
	meanErrors []affineRow
	weights    [][]float64 // by branch and t: Σ pₑ(2Z(s′, t) − μ(t))
	// Scratch: Xδ̄(t) by coordinate and t; sums over t; and vectors like x.
	crossed          [][]float64
	byBranch, byFrom []float64
	column, partner  []float64
}

// An affineRow is the function constant + slope·e.
type affineRow struct {
	constant float64
	slope    sparse
}

func affineRowOf(coefficients []float64) affineRow {
	return affineRow{coefficients[0], sparseOf(coefficients[1:])}
}

func newChainNoise(f *frame, markov bool) *chainNoise {
	n := len(f.states)
	c := &chainNoise{
		frame: f, pairs: newMonomials(f.dim, 2), crossed: table(f.dim+1, n),
		byBranch: make([]float64, n), byFrom: make([]float64, n),
		column: make([]float64, f.dim+1), partner: make([]float64, f.dim),
	}
	z := f.fundamental()
	for _, st := range f.states {
		c.meanErrors = append(c.meanErrors, affineRowOf(f.meanError(st)))
		for _, b := range st.branches {
			weights := make([]float64, n)
			for t := range weights {
				weights[t] = -b.probability * f.states[t].weight
			}
			for to, p := range b.successors {
				if markov {
					addScaled(weights, 2*p, z.RawRowView(to))
				}
			}
			c.weights = append(c.weights, weights)
		}
	}
	return c
}

func (c *chainNoise) apply(gamma, moments []float64) {
	for t, delta := range c.meanErrors {
		c.pairs.contract(c.column, moments, delta.constant, delta.slope)
		for i, v := range c.column {
			c.crossed[i][t] = v
		}
	}
	clear(gamma)
	weights := c.weights
	for _, st := range c.states {
		c.findPartner(st, weights, moments)
		weights = weights[len(st.branches):]
		for _, e := range st.features {
			for j, v := range c.partner {
				gamma[int(c.pairs.up[e.index][1+j])-1-c.dim] += st.weight / 2 * e.weight * v * c.pairs.power[e.index][1+j]
			}
		}
	}
}

// findPartner finds the vector that multiplies φ(s)ᵀ.
func (c *chainNoise) findPartner(st state, weights [][]float64, moments []float64) {
	clear(c.byFrom)
	clear(c.partner)
	for i, b := range st.branches {
		c.pairs.contract(c.column, moments, b.residual, b.slope)
		square := b.residual*c.column[0] + b.slope.dot(c.column[1:]) + b.std*b.std*moments[0]
		st.features.addTo(c.partner, b.probability*square)
		floats.ScaleTo(c.byBranch, b.residual, c.crossed[0])
		for _, e := range b.slope {
			addScaled(c.byBranch, e.weight, c.crossed[1+e.index])
		}
		for t, w := range weights[i] {
			c.byFrom[t] += w * c.byBranch[t]
		}
	}
	for t, v := range c.byFrom {
		c.states[t].features.addTo(c.partner, v)
	}
}

// pack appends the upper triangle of a matrix to dst, row by row.
func pack(dst []float64, m mat.Matrix) []float64 {
	n, _ := m.Dims()
	for i := range n {
		for j := i; j < n; j++ {
			dst = append(dst, m.At(i, j))
		}
	}
	return dst
}

// unpack is the inverse of pack.
func unpack(n int, upper []float64) *mat.SymDense {
	m := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			m.SetSym(i, j, upper[j-i])
		}
		upper = upper[n-i:]
	}
	return m
}
