package continuous

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A Generator gives the rate of change of a diffusion's moments.
type Generator struct {
	monomials *poly.Monomials
	drift     []poly.Affine  // the rows of F
	noise     MeanCovariance // nil if there is none
	alpha     float64        // multiplies Γ

	// Scratch.
	contracted, gathered, gamma []float64
	weightedGamma               [][]float64 // E[Γᵢⱼ·b], by i ≤ j and by monomial b up to the degree less 2
}

// NewGenerator returns the generator of a diffusion, on some monomials.
func (q *Equations) NewGenerator(m *poly.Monomials, d *model.Diffusion) *Generator {
	g := &Generator{
		monomials: m, drift: q.AffineRows(d.Drift), alpha: d.Alpha, contracted: make([]float64, m.First(m.Degree)),
	}
	if d.Noise != nil && m.Degree >= 2 {
		g.noise = q.MeanCovariance(d.Noise)
		g.gathered = make([]float64, m.UpTo(2))
		g.gamma = make([]float64, m.UpTo(2)-m.First(2))
		g.weightedGamma = linalg.Table(len(g.gamma), m.UpTo(m.Degree-2))
	}
	return g
}

// Apply sets dst to the rate of change of the moments.
func (g *Generator) Apply(dst, moments []float64) {
	g.applyDrift(dst, moments)
	if g.noise != nil {
		g.addNoise(dst, moments)
	}
}

// applySplit is Apply for a split state, with Γ taken at the given moments. Only the excess feels the noise.
func (g *Generator) applySplit(dst, x, momentsOfNoise []float64) {
	path, excess := Halves(x)
	pathRate, excessRate := Halves(dst)
	g.applyDrift(pathRate, path)
	if g.noise == nil {
		clear(excessRate)
		return
	}
	g.applyDrift(excessRate, excess)
	g.addNoise(excessRate, momentsOfNoise)
}

// applyDrift sets dst[a] = Σᵢ E[(Fx)ᵢ·∂ᵢa].
func (g *Generator) applyDrift(dst, moments []float64) {
	clear(dst)
	for i, row := range g.drift {
		g.monomials.Contract(g.contracted, moments, row)
		g.monomials.AddDerivative(dst, g.contracted, 1, linalg.Unit(i))
	}
}

// addNoise adds ½αΣᵢⱼ E[Γᵢⱼ·∂ᵢ∂ⱼa] to dst[a].
func (g *Generator) addNoise(dst, moments []float64) {
	m := g.monomials
	// EΓ is linear in the moments up to degree 2, so the same map takes their multiples by b to E[Γ·b].
	for b := range m.UpTo(m.Degree - 2) {
		for a := range g.gathered {
			g.gathered[a] = moments[m.Times(b, a)]
		}
		g.noise(g.gamma, g.gathered)
		for ij, v := range g.gamma {
			g.weightedGamma[ij][b] = v
		}
	}
	ij := 0
	for i := range m.Dim {
		weight := g.alpha / 2
		for j := i; j < m.Dim; j++ {
			m.AddSecondDerivative(dst, g.weightedGamma[ij], weight, i, j)
			weight = g.alpha // an entry off the diagonal counts twice
			ij++
		}
	}
}

// setDrift sets F to exponent/time, so that the drift over that time multiplies x by exp(exponent).
func (g *Generator) setDrift(exponent *mat.Dense, time float64) {
	for i := range g.drift {
		row, coefficients := &g.drift[i], exponent.RawRowView(1+i)
		row.Constant = coefficients[0] / time
		row.Slope = row.Slope[:0]
		for j, v := range coefficients[1:] {
			if v != 0 {
				row.Slope = append(row.Slope, linalg.Entry{Index: j, Value: v / time})
			}
		}
	}
}

// DriftCost is the cost of applying a model's drift once.
func (q *Equations) DriftCost(process model.Process, degree int) float64 {
	d, c := float64(q.Dim), q.Counts
	entries := d * d
	if !process.CorrectsDrift() && q.TraceDim == 0 { // F is no denser than the updates together
		entries = min(entries, c.Maps*c.Reads*c.Writes/c.Terms)
	}
	return (entries+2*d)*poly.EntryCost(q.Moments(degree-1), 1) + 3*cost.Loop*d
}
