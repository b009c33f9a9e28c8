package sim

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// diffusion is the dynamics of any model, integrated by a [model.Splitting].
type diffusion struct {
	*Simulator
	noise noiseSource // of the plain algorithm; nil if there is none
}

func newDiffusion(s *Simulator) *diffusion {
	d := &diffusion{s, chooseNoise(s)}
	if s.spec.System.Schedule.Constant() { // make the flows here, and not in each of the first blocks
		for i := range s.intervals {
			splitting, _ := d.splitting(&s.intervals[i], 0)
			s.flows.across(splitting.Drift(0))
			s.flows.across(splitting.Drift(1))
		}
	}
	return d
}

// splitting returns the integrator that a unit of an interval is part of, and the unit's first substep in it.
// With a radius the drift halts at every step, so that the ball can be tested there.
func (d *diffusion) splitting(in *interval, unit int) (model.Splitting, int) {
	s := model.Splitting{Schedule: d.spec.System.Schedule, Alpha: d.spec.Alpha, From: in.from, Steps: in.steps, Substeps: int(in.units)}
	if d.spec.Radius == 0 {
		return s, unit
	}
	s.From, s.Steps, s.Substeps = in.from+float64(unit), 1, in.substeps
	return s, 0
}

// squares returns Σαₖ² over a stretch.
func (d *diffusion) squares(s stretch) float64 {
	return d.spec.System.Schedule.Span(d.spec.Alpha, s.from(), s.steps()).Squares
}

func (*diffusion) reach() float64 { return math.Inf(1) }

// newCovariances gives Σαₖ²·Γ(x̄).
func (d *diffusion) newCovariances() func(stretch, []float64) *mat.SymDense {
	system := noiseSystem(d.spec)
	noise, gamma := system.Noise(d.spec.Process), mat.NewSymDense(system.D, nil)
	field, known := noise.Covariance, d.noise == nil
	if !noise.Frozen {
		field = noise.Field(d.stretchCount())
	}
	return func(s stretch, mean []float64) *mat.SymDense {
		if !known {
			gamma, known = field(mean[:system.D]), noise.Frozen
		}
		return scaled(d.squares(s), gamma)
	}
}

// A substep is a drift and a kick, and a last drift if the splitting ends with it.
type substep struct {
	before, after flow
	variance      float64
}

// An integrator is a diffusion's stepper.
type integrator struct {
	*diffusion
	samplers       []sampler // one for each copy of the recursion
	sizes          []kickSize
	spare          []vec.Row // (1, anything)
	scratch, norms []vec.Row

	substeps []substep // of the present stretch
	perUnit  int
	// recent holds the last two flows that were needed, which a constant stepsize needs again and again.
	recent [2]spanFlow
}

type spanFlow struct {
	span model.Span
	flow flow
}

func (d *diffusion) newStepper() stepper {
	in := &integrator{diffusion: d, spare: rows(len(d.initial)), scratch: rows(len(d.initial)), norms: rows(1)}
	in.spare[0].Fill(1)
	if d.noise != nil {
		in.sizes = make([]kickSize, d.spec.copies())
		for range in.sizes {
			in.samplers = append(in.samplers, d.noise.newSampler(d.kernel))
		}
	}
	return in
}

func (in *integrator) prepare(s stretch, mean []float64) {
	in.substeps, in.perUnit = in.substeps[:0], s.in.substeps
	for unit := s.first; unit < s.first+s.units; unit++ {
		splitting, first := in.splitting(s.in, unit)
		for i := first; i < first+in.perUnit; i++ {
			next := substep{before: in.drift(splitting.Drift(i)), variance: splitting.Kick(i)}
			if i+1 == splitting.Substeps {
				next.after = in.drift(splitting.Drift(i + 1))
			}
			in.substeps = append(in.substeps, next)
		}
	}
	if mean == nil {
		return
	}
	width, variance := in.spec.System.Base.D, in.squares(s)/float64(len(in.substeps))
	for c, sampler := range in.samplers {
		sampler.linearize(mean[1+c*width:][:width], in.sizes[c].set(math.Ldexp(variance, 2*c)))
	}
}

func (in *integrator) drift(span model.Span) flow {
	for _, known := range in.recent {
		if known.flow != nil && known.span == span {
			return known.flow
		}
	}
	in.recent = [2]spanFlow{{span, in.flows.across(span)}, in.recent[0]}
	return in.recent[0].flow
}

func (in *integrator) advance(t *tile, done, count int) {
	for _, s := range in.substeps[done*in.perUnit:][:count*in.perUnit] {
		in.follow(t, s.before)
		if len(in.samplers) > 0 {
			in.kick(t, s.variance)
		}
		if s.after != nil {
			in.follow(t, s.after)
		}
	}
}

func (in *integrator) follow(t *tile, f flow) {
	f.move(in.kernel, in.spare, t.x, in.scratch)
	t.x, in.spare = in.spare, t.x
}

// kick gives every copy of the recursion its noise, from the same normals.
func (in *integrator) kick(t *tile, variance float64) {
	width := in.spec.System.Base.D
	controlOf := func(c int) []vec.Row {
		if len(t.y) == 0 {
			return nil
		}
		return t.y[1+c*width:][:width]
	}
	for c := 1; c < len(in.samplers); c++ {
		streams, own, x := t.streams, t.x[1+c*width:][:width], in.spare[:1+width]
		copy(x[1:], own)
		in.samplers[c].kick(x, controlOf(c), &streams, in.sizes[c].set(variance*float64(int(1)<<(2*c))))
		copy(own, x[1:])
	}
	in.samplers[0].kick(t.x[:1+width], controlOf(0), &t.streams, in.sizes[0].set(variance))
}

func (in *integrator) clearSums(t *tile) { clear(t.x[1+in.spec.System.Moving():]) }

func (in *integrator) squaredNorms(t *tile) *vec.Row {
	system := in.spec.System
	theta := in.spare[1:][:system.Width]
	copy(theta, t.x[1:])
	in.kernel.MulAdd(theta, system.ThetaStar[:system.Width], t.x[:1])
	dotRows(in.kernel, in.norms, theta, theta)
	return &in.norms[0]
}

func (in *integrator) start(t *tile) {
	t.x = rows(len(in.initial))
	for i, v := range in.initial {
		t.x[i].Fill(v)
	}
}

// finish has nothing to do, since each kick adds to t.y at once.
func (*integrator) finish(*tile) {}

func (*integrator) read(t *tile) []vec.Row { return t.x[1:] }
