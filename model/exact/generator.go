package exact

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A generator gives the rate of change of a diffusion's moments,
//
//	d/dt E f = E[(Fx)·∇f + ½αΓ(x):∇²f],
//
// which closes on the polynomials of each degree.
type generator struct {
	*monomials
	drift    []affineRow
	noise    noiseMap // nil if there is none
	strength float64  // α
	initial  []float64
	firstSum int
	// Scratch. fields[ij][b] is E[Γᵢⱼ·b], for i ≤ j and each monomial b up to the degree less 2.
	contracted, gathered, gamma, whole []float64
	fields                             [][]float64
}

func newGenerator(f *frame, m *monomials, d *model.Diffusion) *generator {
	g := &generator{
		monomials: m, strength: d.Alpha, drift: f.affineRows(d.Drift), initial: d.Initial, firstSum: f.firstSum(),
		contracted: make([]float64, m.size[m.degree-1]), whole: make([]float64, m.count()),
	}
	if d.Noise != nil && m.degree >= 2 {
		g.noise = f.noiseMap(d.Noise)
		g.gathered, g.gamma = make([]float64, m.size[2]), make([]float64, m.size[2]-m.size[1])
		g.fields = table(len(g.gamma), m.size[m.degree-2])
	}
	return g
}

// apply sets dst to the rate of change of the moments.
func (g *generator) apply(dst, moments []float64) {
	g.applyDrift(dst, moments)
	if g.noise != nil {
		g.addNoise(dst, moments)
	}
}

func (g *generator) applyDrift(dst, moments []float64) {
	clear(dst)
	for i, row := range g.drift {
		g.contract(g.contracted, moments, row.constant, row.slope)
		g.raise(dst, g.contracted, 1, linalg.Sparse{{Index: i, Value: 1}})
	}
}

// findFields sets the fields from the moments.
func (g *generator) findFields(moments []float64) {
	for b := range g.size[g.degree-2] {
		for a := range g.gathered {
			g.gathered[a] = moments[g.times(b, a)]
		}
		g.noise(g.gamma, g.gathered)
		for ij, v := range g.gamma {
			g.fields[ij][b] = v
		}
	}
}

// addNoise adds α·E[½Γ:∇²a] to dst[a].
func (g *generator) addNoise(dst, moments []float64) {
	g.findFields(moments)
	fields := g.fields
	for i := range g.dim {
		weight := g.strength / 2
		for j := i; j < g.dim; j, weight = j+1, g.strength {
			for b, v := range fields[0] {
				once := g.up[i][b]
				dst[g.up[j][once]] += weight * g.power[i][b] * g.power[j][once] * v
			}
			fields = fields[1:]
		}
	}
}

// A split state holds a diffusion's moments as two halves that add up to them:
// the monomials of the mean path, and the excess that noise brings. The excess
// of degree 2 is the covariance, found with no subtraction.
func (g *generator) split(initial []float64) []float64 {
	return slices.Concat(g.at(initial), make([]float64, g.count()))
}

func halves(x []float64) (first, second []float64) { return x[:len(x)/2], x[len(x)/2:] }

// blocks returns the ends of a split state's parts, each with a scale of its own.
func (g *generator) blocks() []int {
	ends := slices.Clone(g.size)
	for _, end := range g.size {
		ends = append(ends, g.count()+end)
	}
	return ends
}

// clearSums sets an average's sum to 0 in a split state.
func (g *generator) clearSums(x []float64) {
	path, excess := halves(x)
	g.clearFrom(path, g.firstSum)
	g.clearFrom(excess, g.firstSum)
}

// modelMotion returns the equation of a model's split state, for a first stepsize.
func (f *frame) modelMotion(process model.Process, m *monomials, alpha float64) *motion {
	g := newGenerator(f, m, f.system.Diffusion(process, alpha))
	size, _ := f.modelSize(process, m.degree, alpha)
	return &motion{size, g.split(g.initial), g.blocks(), g.applySplit, g.adapter(f.system, process, alpha), g.clearSums}
}

// adapter returns the function that makes the generator that of a span of a schedule.
func (g *generator) adapter(s *model.System, process model.Process, alpha float64) func(model.Span) {
	drift := sync.OnceValue(func() *model.Generator { return s.Generator(process, alpha) })
	return func(span model.Span) {
		g.strength = span.Squares / span.Time
		if s.Iterate == model.Last && !process.CorrectsDrift() { // the drift is F at every stepsize
			return
		}
		exponent := drift().Exponent(span)
		for i := range g.drift {
			row, coefficients := &g.drift[i], exponent.RawRowView(1+i)
			row.constant, row.slope = coefficients[0]/span.Time, row.slope[:0]
			for j, v := range coefficients[1:] {
				if v != 0 {
					row.slope = append(row.slope, linalg.Entry{Index: j, Value: v / span.Time})
				}
			}
		}
	}
}

// applySplit is apply for a split state.
func (g *generator) applySplit(dst, x []float64) {
	path, excess := halves(x)
	g.applyDriven(dst, x, floats.AddTo(g.whole, path, excess))
}

// applyDriven is applySplit with the noise taken at the given moments.
func (g *generator) applyDriven(dst, x, driver []float64) {
	path, excess := halves(x)
	pathRate, excessRate := halves(dst)
	g.applyDrift(pathRate, path)
	if g.noise == nil {
		clear(excessRate)
		return
	}
	g.applyDrift(excessRate, excess)
	g.addNoise(excessRate, driver)
}
