package sim

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A kicks is a way to draw a diffusion's noise.
type kicks interface {
	newKicker(k *vec.Kernel) kicker
	bytes() int
}

// A kicker is a kicks with scratch space.
type kicker interface {
	// aim freezes the control variate's noise at x̄, for kicks of the variance αh.
	aim(mean []float64, size *kickSize)
	// kick adds √(αh)·B(x)z to t.x, and √(αh)·B(x̄)z to t.y unless that is empty.
	kick(t *tile, size *kickSize)
}

// A kickSize holds αh and its root in every lane.
type kickSize struct{ variance, root vec.Row }

func (k *kickSize) set(variance float64) *kickSize {
	if k.variance[0] != variance {
		k.variance.Fill(variance)
		k.root.Fill(math.Sqrt(variance))
	}
	return k
}

// noiseRankBound returns an upper bound on q, the number of modes.
func noiseRankBound(spec Spec) int {
	s, noise := spec.System, spec.System.Noise(spec.Process)
	if noise == nil {
		return 0
	}
	rank, states := 0, 0
	for state, weight := range s.Stationary {
		if weight > 0 {
			rank, states = rank+s.First[state+1]-s.First[state], states+1
			noise := s.Update.Terms[0].Noise
			if noise != nil && countNonzero(noise[s.First[state]:s.First[state+1]]) > 0 {
				rank++
			}
		}
	}
	if !noise.Markov {
		states = 1
	}
	if rank -= states; noise.Frozen { // each mean that is taken off costs one
		return min(rank, s.D)
	}
	return min(rank, s.D*(s.D+1))
}

// Past these limits on D and on the work, finding the modes is not worth the wait.
const (
	modeDimension = 32
	modeWork      = 1e10
)

// kickMethods returns the ways to draw noise of the given rank, the cheapest first.
func kickMethods(spec Spec, rank int) []method {
	s, noise := spec.System, spec.System.Noise(spec.Process)
	d, q := float64(s.D), float64(rank)
	factored := func(kind methodKind, normals, cost float64) method {
		aim := 100 + (cost+(normals+d)*scalarCost)*vec.Lanes*math.Ceil(normals/vec.Lanes)
		return method{kind: kind, step: cost + normals*normalCost, steer: d * (normals*fmaCost + rowCost), aim: aim}
	}
	var methods []method
	switch {
	case rank == 0:
		methods = []method{{kind: noKicks}}
	case noise.Frozen:
		methods = []method{factored(frozenKicks, q, (d+2)*q*fmaCost)}
		methods[0].aim = d * q * scalarCost
	default:
		methods = []method{matrixFreeMethod(s, noise)}
		if s.D <= modeDimension && noise.ModesCost() <= modeWork {
			gamma := float64(triangle(s.D))
			methods = append(methods,
				factored(modeKicks, q, q*d*((d+1)*fmaCost+rowCost)),
				factored(choleskyKicks, d, gamma*((gamma+d+1)*fmaCost+(3+d/3)*rowCost)+d))
		}
	}
	for i := range methods {
		methods[i].depth = 1
		methods[i].step += d * ((d+1)*fmaCost + rowCost)
	}
	slices.SortStableFunc(methods, func(a, b method) int { return cmp.Compare(a.step, b.step) })
	return methods
}

// chooseKicks returns the cheapest sound way to draw the noise, or nil if there is none.
func chooseKicks(s *Simulator) kicks {
	system, noise := s.spec.System, s.spec.System.Noise(s.spec.Process)
	rank := noiseRankBound(s.spec)
	var modes []*mat.Dense
	if kind := kickMethods(s.spec, rank)[0].kind; kind != noKicks && kind != outcomeKicks {
		var found bool
		if modes, found = noise.Modes(); !found {
			return newMatrixFree(system, noise)
		}
		rank = len(modes)
	}
	for _, m := range kickMethods(s.spec, rank) {
		switch m.kind {
		case frozenKicks:
			return factoredNoise{newFrozenFactor(modes), system.D}
		case modeKicks:
			return factoredNoise{newModeFactor(modes), system.D}
		case choleskyKicks:
			if f := (factoredNoise{newCholeskyFactor(modes), system.D}); wellConditioned(s, f) {
				return f
			}
		case outcomeKicks:
			return newMatrixFree(system, noise)
		}
	}
	return nil
}

// diffusion is the process of any model, integrated by Strang splitting: half a
// substep of exact drift, a kick, and half a substep of drift.
type diffusion struct {
	*Simulator
	kicks kicks // nil without noise
}

func newDiffusion(s *Simulator) *diffusion {
	for _, l := range s.legs {
		substep := l.steps / l.units / float64(l.substeps)
		l.halfDrift, l.kickVariance = s.flows.over(substep/2), s.spec.Alpha*s.spec.Alpha*substep
		if l.units*float64(l.substeps) > 1 {
			l.drift = s.flows.over(substep)
		}
	}
	return &diffusion{s, chooseKicks(s)}
}

func (p *diffusion) bytes() int {
	if p.kicks == nil {
		return 0
	}
	return p.kicks.bytes()
}

// newSpread gives αh·Γ(θ̄) for each kick.
func (p *diffusion) newSpread() func([]float64, *leg, int) *mat.SymDense {
	noise, gamma := p.spec.System.Noise(p.spec.Process), mat.NewSymDense(p.spec.System.D, nil)
	known := p.kicks == nil
	field := noise.Field(p.stretches())
	return func(mean []float64, l *leg, units int) *mat.SymDense {
		if !known {
			gamma, known = field(mean), noise.Frozen
		}
		var spread mat.SymDense
		spread.ScaleSym(l.kickVariance*float64(units*l.substeps), gamma)
		return &spread
	}
}

// An integrator is a diffusion's stepper.
type integrator struct {
	*diffusion
	kicker kicker
	size   kickSize
	spare  []vec.Row // (1, anything)
}

func (p *diffusion) newStepper() stepper {
	in := &integrator{diffusion: p, spare: make([]vec.Row, len(p.initial))}
	in.spare[0].Fill(1)
	if p.kicks != nil {
		in.kicker = p.kicks.newKicker(p.kernel)
	}
	return in
}

func (in *integrator) start(*tile) {}

// advance takes the two half drifts between kicks as one, and leaves the last to settle.
func (in *integrator) advance(t *tile, l *leg, units int) {
	size := in.size.set(l.kickVariance)
	for range units * l.substeps {
		if t.afterKick {
			in.follow(t, l.drift)
		} else {
			in.follow(t, l.halfDrift)
		}
		if t.afterKick = true; in.kicker != nil {
			in.kicker.kick(t, size)
		}
	}
}

func (in *integrator) settle(t *tile, l *leg) {
	if t.afterKick {
		in.follow(t, l.halfDrift)
		t.afterKick = false
	}
}

func (in *integrator) follow(t *tile, f *flow) {
	in.kernel.Mul(in.spare[1:], f.lower, t.x)
	t.x, in.spare = in.spare, t.x
}

func (in *integrator) knownSquares(*tile) *vec.Row { return nil }

func (in *integrator) aim(mean []float64, l *leg) {
	if in.kicker != nil {
		in.kicker.aim(mean, in.size.set(l.kickVariance))
	}
}

func (in *integrator) collect(*tile, int) {}
