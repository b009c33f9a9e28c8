package recursion

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// runLength returns the most single steps that are drawn together. Their draws should stay
// in the first-level cache, unless the rows are so wide that beginning a run costs more.
func runLength(s *model.System) int {
	if vec.PathWidth(s.Width) >= vec.MinChainedWidth {
		return 128
	}
	return 32
}

// A run is some steps of a tile, drawn but not yet taken. Its slices have one entry for each step.
type run struct {
	picks      []vec.Indices // the transitions
	noise      []vec.Row     // empty without reward noise
	emphasis   []vec.Row     // 1 + Emphasis·g; empty without a trace
	gains      []float64     // the stepsizes of the copy that is being moved
	lagWeights []float64     // the j + 1 of Paths.lags
}

// A rule applies the plain algorithm's update. Its tables have one more transition
// than the update, which changes nothing: a path takes it while it waits for the others.
type rule interface {
	// apply moves copy c through a run.
	apply(s *Stepper, p *Paths, c int, r *run)
	// linearize prepares what apply needs to know of one copy's x̄.
	linearize(l *linearized)
}

// singleSteps is the engine that draws runs of transitions, and leaves them to a rule.
type singleSteps struct {
	system   *model.System
	rule     rule
	chain    *vec.Chain
	followOn []float64 // the trace's, by transition; nil without one
	products *rowProducts
}

func newSingleSteps(spec Spec, rule rule) *singleSteps {
	e := &singleSteps{system: spec.System, rule: rule, chain: transitionChain(spec.System)}
	trace := spec.System.Update.Trace
	if trace != nil && trace.FollowOn != nil {
		e.followOn = append(slices.Clone(trace.FollowOn), 0)
	}
	if spec.Controlled {
		e.products = newRowProducts(spec.System.Update)
	}
	return e
}

func (e *singleSteps) layout() layout {
	return layout{pieces: copies(e.system) * e.system.Base.Update.Blocks, length: e.system.Width, width: vec.PathWidth(e.system.Width)}
}

func (e *singleSteps) linearize(s *Stepper, _ []float64) {
	u := e.system.Base.Update
	for c := range s.linearized {
		l := &s.linearized[c]
		if l.products == nil {
			l.products = make([][]float64, u.Blocks)
		}
		for block := range l.products {
			e.products.evaluate(s.kernel, &l.products[block], u.Block(l.mean[1:], block))
		}
		e.rule.linearize(l)
	}
}

func (e *singleSteps) advance(s *Stepper, p *Paths, steps int) {
	if s.spec.byEpisode() {
		e.advanceEpisodes(s, p, steps)
		return
	}
	for steps > 0 {
		count := min(steps, len(s.draws.picks), flushEvery-p.step%flushEvery)
		s.draws.steps(p.streams, &p.states, e.chain, count)
		e.take(s, p, count)
		steps -= count
		if p.step%flushEvery == 0 {
			flushTraces(p)
		}
	}
}

// The trace of a feature that is not met decays into the subnormal numbers, which are slow on many
// processors, and with a decay over ½ it stays there. Such a decay needs over flushEvery steps from negligible.
const (
	flushEvery = 256
	negligible = 0x1p-700
)

func flushTraces(p *Paths) {
	for _, carried := range p.carried {
		for i, c := range carried {
			if math.Abs(c) < negligible {
				carried[i] = 0
			}
		}
	}
}

// take moves the tile through the count steps that have been drawn.
func (e *singleSteps) take(s *Stepper, p *Paths, count int) {
	r := &s.run
	r.picks, r.gains, r.lagWeights = s.draws.picks[:count], r.gains[:0], r.lagWeights[:0]
	if s.draws.noisy {
		r.noise = s.draws.noise[:count]
	}
	if e.system.Update.Trace != nil {
		e.emphasize(p, r)
	}
	if p.lags[0] != nil {
		for k := p.step; k < p.step+count; k++ {
			r.lagWeights = append(r.lagWeights, float64(k+1-p.summedFrom))
		}
	}
	r.gains = s.stepsizes.appendTo(r.gains, p.step, count)
	for c := range copies(e.system) {
		if c > 0 {
			for step := range r.gains {
				r.gains[step] *= speed(c) / speed(c-1)
			}
		}
		e.rule.apply(s, p, c, r)
	}
	p.step += count
}

// emphasize moves the trace's follow-on weight g through the run, and keeps the emphasis of each step.
func (e *singleSteps) emphasize(p *Paths, r *run) {
	if r.emphasis == nil {
		r.emphasis = make([]vec.Row, runLength(e.system))
		for step := range r.emphasis {
			r.emphasis[step].Fill(1)
		}
	}
	if e.followOn == nil {
		return
	}
	weight, followOn := e.system.Update.Trace.Emphasis, e.followOn
	for step := range r.picks {
		emphasis := &r.emphasis[step]
		for lane, pick := range &r.picks[step] {
			g := p.followOn[lane]
			emphasis[lane], p.followOn[lane] = 1+float64(weight*g), followOn[pick]*(g+1)
		}
	}
}
