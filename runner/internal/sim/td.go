package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A walk is a tile's state under TD. Its vectors are stored path by path.
type walk struct {
	states vec.Indices
	e      []float64
	// For the control variate: Σ αδₑ(θ̄)φ(s) over this stretch, and the states it began in.
	updates []float64
	origins vec.Indices
	squares *vec.Row // ‖θ‖², which a sparse step keeps up to date if there is a radius
}

// An updater takes TD steps in the way that suits a problem's shape.
type updater interface {
	// width is the length of a path's vector, with its padding.
	width() int
	steps(w *walker, t *tile, n int)
	// controlMaps holds, as maps of x̄, the table that steps reads from w.aimed.
	controlMaps() []float64
	bytes() int
}

// td is the process TD(0).
type td struct {
	*Simulator
	updater    updater
	starts     *vec.Chain
	noisy      bool
	martingale *martingale // nil without control variates
}

// tdMethod returns the cheapest way to take TD steps.
func tdMethod(spec Spec) method {
	s := spec.System
	d, noise := float64(s.D), 0.0
	if hasRewardNoise(s) {
		noise = 0.4
		if s.Problem.Noise == model.Normal {
			noise += normalCost
		}
	}
	misses := min(8, float64(len(s.Outcomes))/5e4) // once the tables outgrow the cache
	nonzero := float64(nonzeroFeatures(s))
	best := method{kind: denseSteps, depth: 1, step: 1.8 + 0.12*d + 2*noise + misses, steer: 0.5 + 0.06*d}
	if cost := 2.2 + 1.5*nonzero + 2*noise + misses; cost < best.step {
		best = method{kind: sparseSteps, depth: 1, step: cost, steer: 0.6 + 0.6*nonzero}
	}
	if depth := foldDepth(s); depth > 1 {
		if spec.Radius > 0 {
			depth = 1
		}
		w := float64(mapWidth(s.D))
		if cost := (1+0.07*w*(w+1))/float64(depth) + noise; cost < best.step {
			best = method{kind: foldedSteps, depth: depth, step: cost, steer: (0.5+0.05*w)/float64(depth) + noise/2}
		}
	}
	best.collect, best.aim = 1+2*d*scalarCost, martingaleCost(s)
	return best
}

func hasRewardNoise(s *model.System) bool {
	return slices.ContainsFunc(s.Outcomes, func(o model.Outcome) bool { return o.RewardStd > 0 })
}

// rewardScale takes what walker.rounds draws to variance 1.
func rewardScale(law model.RewardNoise) float64 {
	return map[model.RewardNoise]float64{model.Uniform: math.Sqrt(12), model.TwoPoint: 4, model.Normal: 1}[law]
}

func newTD(s *Simulator, m method) *td {
	system := s.spec.System
	p := &td{Simulator: s, noisy: hasRewardNoise(system)}
	switch m.kind {
	case foldedSteps:
		p.updater = newFolds(system, s.spec.Alpha, m.depth)
	case sparseSteps:
		p.updater = newSparseStep(system, s.spec.Alpha)
	default:
		p.updater = newDenseStep(system, s.spec.Alpha)
	}
	law := system.Start
	if s.spec.Floor {
		law = system.Stationary
	}
	var weights []float64
	var states []int
	for state, weight := range law {
		if weight > 0 {
			weights, states = append(weights, weight), append(states, state)
		}
	}
	p.starts = vec.NewChain([]int{0, len(states)}, weights, states)
	if s.spec.VarianceReduction {
		p.martingale = newMartingale(system, s.spec.Alpha, p.updater.controlMaps())
	}
	return p
}

func (p *td) bytes() int {
	size := p.updater.bytes() + p.starts.Bytes()
	if p.martingale != nil {
		size += p.martingale.bytes()
	}
	return size
}

// newSpread gives α²ΣₖΓₖ(θ̄), where Γₖ weighs the states by the law of Sₖ.
func (p *td) newSpread() func([]float64, *leg, int) *mat.SymDense {
	s := p.spec.System
	law, next, visits := slices.Clone(s.Start), make([]float64, s.N), make([]float64, s.N)
	mixed, field := s.StationaryStart, s.Noise(model.TD).Field(p.stretches())
	return func(mean []float64, _ *leg, steps int) *mat.SymDense {
		if mixed {
			gamma := field(mean)
			gamma.ScaleSym(p.spec.Alpha*p.spec.Alpha*float64(steps), gamma)
			return gamma
		}
		clear(visits)
		for ; steps > 0 && !mixed; steps-- {
			floats.Add(visits, law)
			clear(next)
			for _, o := range s.Outcomes {
				next[o.To] += law[o.From] * o.Probability
			}
			law, next = next, law
			mixed = floats.Distance(law, s.Stationary, 1) < 1e-10
		}
		floats.AddScaled(visits, float64(steps), s.Stationary)
		floats.Scale(p.spec.Alpha*p.spec.Alpha, visits)
		return s.Noise(model.TD).CovarianceUnder(mean, visits)
	}
}

// A walker is TD's stepper.
type walker struct {
	*td
	bits   []vec.Words
	noise  []vec.Row
	picks  vec.Indices
	affine vec.AffineArgs
	aimed  *aimedMartingale // nil without control variates
}

func (p *td) newStepper() stepper {
	w := &walker{td: p, bits: make([]vec.Words, 12), noise: make([]vec.Row, maxDepth)}
	if p.control != nil {
		w.aimed = p.martingale.newAimed()
	}
	return w
}

func (w *walker) start(t *tile) {
	width := w.updater.width()
	t.walk.e = vec.Aligned(width * vec.Lanes)
	for p := range vec.Lanes {
		copy(t.walk.e[p*width:], w.initial[1:])
	}
	if _, sparse := w.updater.(*sparseStep); sparse && w.spec.Radius > 0 {
		t.walk.squares = new(vec.Row)
		t.walk.squares.Fill(squaredNorm(w.spec.System, w.initial[1:]))
	}
	w.kernel.Bits(w.bits[:1], &t.streams)
	w.kernel.Draw(&w.picks, &t.walk.states, &w.bits[0], w.starts)
	if w.aimed != nil {
		t.walk.updates, t.walk.origins = vec.Aligned(width*vec.Lanes), t.walk.states
	}
}

func (w *walker) advance(t *tile, _ *leg, steps int) { w.updater.steps(w, t, steps) }

// rounds draws n times from a chain whose entries are depth steps long. After each
// draw it calls update, with the entries in w.picks and their rewards' noise in w.noise.
func (w *walker) rounds(t *tile, chain *vec.Chain, depth, n int, update func()) {
	words := 1
	if w.noisy {
		words += (depth + 1) / 2
	}
	for n > 0 {
		batch := min(n, len(w.bits)/words)
		n -= batch
		w.kernel.Bits(w.bits[:batch*words], &t.streams)
		for bits := w.bits[:batch*words]; len(bits) > 0; bits = bits[words:] {
			w.kernel.Draw(&w.picks, &t.walk.states, &bits[0], chain)
			if w.noisy {
				w.drawRewards(bits[1:words])
			}
			update()
		}
	}
}

// aimedValues returns the updater's controlMaps at x̄, times α, or nil without control variates.
func aimedValues(w *walker) []float64 {
	if w.aimed == nil {
		return nil
	}
	return vec.Flat(w.aimed.updaterValues)
}

func (w *walker) drawRewards(bits []vec.Words) {
	switch noise := w.noise[:2*len(bits)]; w.spec.System.Problem.Noise {
	case model.Uniform:
		w.kernel.Uniforms(noise, bits, 32)
	case model.TwoPoint:
		w.kernel.Uniforms(noise, bits, 1)
	case model.Normal:
		w.kernel.Normals(noise, bits)
	}
}

// eachPath picks each path's own vector.
var eachPath = func() (picks vec.Indices) {
	for p := range uint32(vec.Lanes) {
		picks[p] = p
	}
	return picks
}()

func (w *walker) settle(t *tile, _ *leg) {
	clear(t.x[1:])
	w.kernel.Gather(t.x[1:], 1, t.walk.e, w.updater.width(), &eachPath)
}

func (w *walker) knownSquares(t *tile) *vec.Row { return t.walk.squares }

func (w *walker) aim(mean []float64, _ *leg) { w.aimed.aim(w.kernel, mean) }

func (w *walker) collect(t *tile, steps int) { w.aimed.collect(w.kernel, t, steps) }
