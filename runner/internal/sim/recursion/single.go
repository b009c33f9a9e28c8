package recursion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// batchLength returns the most single steps that are drawn together. Their draws should stay
// in the first-level cache, unless the rows are so wide that beginning a batch costs more.
func batchLength(s *model.System) int {
	if vec.PathWidth(s.Width) >= vec.MinChainedWidth {
		return 128
	}
	return 32
}

// A batch is some steps of a tile, drawn but not yet taken. Its slices have one entry for each step.
type batch struct {
	picks      []vec.Indices // the transitions
	noise      []vec.Row     // empty without reward noise
	emphasis   []vec.Row     // 1 + Emphasis·g; empty without a trace
	alphas     []float64     // the stepsizes of the copy that is being moved
	lagWeights []float64     // the j + 1 of Paths.lags
}

// A rule applies the plain algorithm's update. Its tables have one more transition
// than the update, which changes nothing: a path takes it while it waits for the others.
type rule interface {
	// apply moves copy c through a batch.
	apply(s *Stepper, p *Paths, c int, b *batch)
	// linearize prepares what apply needs to know of one copy's x̄.
	linearize(l *linearized)
}

// singleSteps is the engine that draws batches of transitions, and leaves them to a rule.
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
	s := e.system
	return layout{chunks: s.Copies() * s.Base.Update.Blocks, length: s.Width, width: vec.PathWidth(s.Width)}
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

// The trace of a feature that is not met decays into the subnormal numbers, which are slow on many processors. With a
// decay over ½, rounding keeps it there. From negligible it needs over 322 steps to get there, so a flush comes first.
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
	b := &s.batch
	b.picks = s.draws.picks[:count]
	b.alphas = b.alphas[:0]
	b.lagWeights = b.lagWeights[:0]
	if s.draws.noisy {
		b.noise = s.draws.noise[:count]
	}
	if e.system.Update.Trace != nil {
		e.emphasize(p, b)
	}
	for k := p.step; k < p.step+count; k++ {
		b.alphas = append(b.alphas, s.stepsizes.at(k))
		if p.lags[0] != nil {
			b.lagWeights = append(b.lagWeights, float64(k+1-p.summedFrom))
		}
	}
	for c := range e.system.Copies() {
		if c > 0 {
			floats.Scale(2, b.alphas)
		}
		e.rule.apply(s, p, c, b)
	}
	p.step += count
}

// emphasize moves the trace's follow-on weight g through the batch, and keeps the emphasis of each step.
func (e *singleSteps) emphasize(p *Paths, b *batch) {
	if b.emphasis == nil {
		b.emphasis = make([]vec.Row, batchLength(e.system))
		for step := range b.emphasis {
			b.emphasis[step].Fill(1)
		}
	}
	if e.followOn == nil {
		return
	}
	weight, followOn := e.system.Update.Trace.Emphasis, e.followOn
	for step := range b.picks {
		emphasis := &b.emphasis[step]
		for lane, pick := range &b.picks[step] {
			g := p.followOn[lane]
			emphasis[lane] = 1 + float64(weight*g) // the conversion forbids a fused multiply-add
			p.followOn[lane] = followOn[pick] * (g + 1)
		}
	}
}
