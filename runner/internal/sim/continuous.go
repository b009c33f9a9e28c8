package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
	"github.com/tdsde/tdsde/runner/internal/sim/kick"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// continuous is the dynamics of any model, integrated by a [model.Splitting].
type continuous struct {
	*Simulator
	noise kick.Source // of the plain algorithm; nil if there is none
}

func newContinuous(s *Simulator) (*continuous, error) {
	noise, err := kick.NewSource(s.spec, s.method.Engine)
	d := &continuous{s, noise}
	if s.spec.System.Schedule.Constant() { // make the flows here, and not in each of the first blocks
		for i := range s.intervals {
			splitting, _ := d.splitting(&s.intervals[i], 0)
			for drift := range 3 { // before, between and after the kicks of a piece
				s.flows.Across(splitting.Drift(drift))
			}
		}
	}
	return d, err
}

// splitting returns the integrator that a unit of an interval is part of, and the unit's first kick in it.
// With a radius the drift halts at every step, so that the ball can be tested there.
func (d *continuous) splitting(in *job.Interval, unit int) (model.Splitting, int) {
	s := model.Splitting{Schedule: d.spec.System.Schedule, Alpha: d.spec.Alpha}
	if d.spec.Radius == 0 {
		s.From, s.Steps = in.From, in.Steps
		s.Pieces = int(in.Units) / 2
		return s, unit
	}
	s.From, s.Steps = in.From+float64(unit), 1
	s.Pieces = in.Kicks / 2
	return s, 0
}

// squaredStepsizes returns Σαₖ² over a stretch.
func (d *continuous) squaredStepsizes(s job.Stretch) float64 {
	return d.spec.System.Schedule.Span(d.spec.Alpha, s.From(), s.Steps()).Squares
}

// newCovariances gives Σαₖ²·Γ(x̄).
func (d *continuous) newCovariances() func(job.Stretch, []float64) *mat.SymDense {
	system := d.spec.NoiseSystem()
	noise, gamma := system.Noise(d.spec.Process), mat.NewSymDense(system.D, nil)
	field, known := noise.Covariance, d.noise == nil // without noise Γ is 0, and a frozen one is found once
	if !noise.Frozen {
		field = noise.Field(job.CountStretches(d.intervals))
	}
	return func(s job.Stretch, mean []float64) *mat.SymDense {
		if !known {
			gamma, known = field(mean[:system.D]), noise.Frozen
		}
		return scaled(d.squaredStepsizes(s), gamma)
	}
}

// A move is a drift and a kick, and a last drift if the splitting ends with it.
type move struct {
	before, after flow.Flow
	size          float64 // of the kick
	second        bool    // the kick is the second of its piece
}

// An integrator is a diffusion's stepper.
type integrator struct {
	*continuous
	samplers []kick.Sampler // one for each copy of the recursion
	spare    []vec.Row      // (1, anything)
	// Scratch space. one and echo have 1 and model.Echo in every lane.
	scratch, norms []vec.Row
	one, echo      vec.Row
	replay         vec.Streams // a copy of a tile's, from which the same numbers are drawn again

	moves   []move // of the present stretch
	perUnit int    // moves
	// recent holds the last flows that were needed, which a constant stepsize needs again and again.
	recent [3]spanFlow
}

type spanFlow struct {
	span model.Span
	flow flow.Flow
}

func (d *continuous) newStepper() stepper {
	in := &integrator{
		continuous: d,
		spare:      lanes.New(len(d.initial)),
		scratch:    lanes.New(len(d.initial)),
		norms:      lanes.New(1),
	}
	in.spare[0].Fill(1)
	in.one.Fill(1)
	in.echo.Fill(model.Echo)
	if d.noise != nil {
		for range d.spec.System.Copies() {
			in.samplers = append(in.samplers, d.noise.NewSampler(d.kernel))
		}
	}
	return in
}

func (in *integrator) prepare(s job.Stretch, mean []float64) {
	in.moves, in.perUnit = in.moves[:0], s.In.Kicks
	for unit := s.First; unit < s.First+s.Units; unit++ {
		splitting, first := in.splitting(s.In, unit)
		for i := first; i < first+in.perUnit; i++ {
			next := move{before: in.drift(splitting.Drift(i)), size: math.Sqrt(splitting.Kick(i)), second: i%2 == 1}
			if i+1 == splitting.Kicks() {
				next.after = in.drift(splitting.Drift(i + 1))
			}
			in.moves = append(in.moves, next)
		}
	}
	if mean == nil {
		return
	}
	width, size := in.spec.System.Base.D, math.Sqrt(in.squaredStepsizes(s)/float64(len(in.moves)))
	for c, sampler := range in.samplers {
		sampler.Linearize(mean[1+c*width:][:width], math.Ldexp(size, c))
	}
}

func (in *integrator) drift(span model.Span) flow.Flow {
	for _, known := range in.recent {
		if known.flow != nil && known.span == span {
			return known.flow
		}
	}
	in.recent = [3]spanFlow{{span, in.flows.Across(span)}, in.recent[0], in.recent[1]}
	return in.recent[0].flow
}

func (in *integrator) advance(t *tile, done, count int) {
	for _, m := range in.moves[done*in.perUnit:][:count*in.perUnit] {
		in.follow(t, m.before)
		in.kick(t, m)
		if m.after != nil {
			in.follow(t, m.after)
		}
	}
}

func (in *integrator) follow(t *tile, f flow.Flow) {
	f.Move(in.kernel, in.spare, t.x, in.scratch)
	t.x, in.spare = in.spare, t.x
}

// kick gives every copy of the recursion its noise, from the same random numbers. The two kicks of a piece are
//
//	first = size·B(x)z₁,  x ← x + first    and then    x ← x + size·B(x + Echo·first)z₂,
//
// as [model.Splitting] explains. Copy 0 comes last, and alone moves the tile's streams on.
func (in *integrator) kick(t *tile, m move) {
	width := in.spec.System.Base.D
	for c, sampler := range slices.Backward(in.samplers) {
		streams := &t.streams
		if c > 0 {
			in.replay = t.streams
			streams = &in.replay
		}
		own := t.x[1+c*width:][:width]
		firstKick := t.firstKick[c*width:][:width]
		size := math.Ldexp(m.size, c)
		var control []vec.Row
		if len(t.y) > 0 {
			control = t.y[1+c*width:][:width]
		}
		if m.second {
			seen := in.scratch[:width]
			copy(seen, own)
			in.kernel.AddProducts(seen, &in.echo, firstKick)
			sampler.Kick(own, control, seen, streams, size)
		} else {
			clear(firstKick)
			sampler.Kick(firstKick, control, own, streams, size)
			in.kernel.AddProducts(own, &in.one, firstKick)
		}
	}
}

func (in *integrator) clearSums(t *tile) { clear(t.x[1+in.spec.System.Moving():]) }

func (in *integrator) squaredNorms(t *tile) *vec.Row {
	system := in.spec.System
	theta := in.spare[1:][:system.Width]
	copy(theta, t.x[1:])
	in.kernel.MulAdd(theta, system.ThetaStar[:system.Width], t.x[:1])
	lanes.DotRows(in.kernel, in.norms, theta, theta)
	return &in.norms[0]
}

func (in *integrator) start(t *tile) {
	t.x, t.firstKick = lanes.New(len(in.initial)), lanes.New(in.spec.System.Moving())
	for i, v := range in.initial {
		t.x[i].Fill(v)
	}
}

// finish has nothing to do, since each kick adds to t.y at once.
func (*integrator) finish(*tile) {}

func (*integrator) read(t *tile) []vec.Row { return t.x[1:] }
