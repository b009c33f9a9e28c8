// Package algorithm holds the learning rules, one to a file. Each turns a reward process
// into a [model.Update], after which nothing knows of a discount or a TD error.
//
// In the rules, φ = φ(s) and φ′ = φ(s′); δ = r + γφ′·θ − φ·θ is the TD error; and ρ is the
// target policy's probability of the action over the behaviour's. The trace comes first,
// and everything else on a right-hand side is from before the step. γ₋ and ρ₋ are the last
// step's, so the end of an episode, where γ = 0, clears a trace. The trace, the follow-on
// weight f and the second weights w start at 0.
//
// Begin with td.go. A rule's file gives its update, and registers its [Kind]: the name, the parameters and the
// display name, by which experiments, tables and reports know it.
package algorithm

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
)

// The blocks of x.
const (
	theta = iota
	w
)

// samples holds a reward process's outcomes by column, as the terms of an update need them.
type samples struct {
	process                      *model.RewardProcess
	from, to                     []int32
	reward, std, discount, ratio []float64
}

func newSamples(p *model.RewardProcess, algorithm model.Algorithm) (samples, error) {
	if p.Features == nil {
		reason := fmt.Sprintf("%s needs rewards and features, and this problem gives its own updates; remove algorithm", algorithm)
		return samples{}, &model.SetupError{Key: "algorithm", Reason: reason}
	}
	n := len(p.Outcomes)
	s := samples{
		process: p, from: make([]int32, n), to: make([]int32, n),
		reward: make([]float64, n), std: make([]float64, n), discount: make([]float64, n), ratio: make([]float64, n),
	}
	for e, o := range p.Outcomes {
		s.from[e], s.to[e] = int32(o.From), int32(o.To)
		s.reward[e], s.std[e], s.discount[e], s.ratio[e] = o.Reward, o.RewardStd, o.Discount, o.Ratio
	}
	if slices.Max(s.std) == 0 {
		s.std = nil
	}
	return s, nil
}

func (s samples) update(blocks int, terms ...model.Term) *model.Update {
	return &model.Update{Transitions: s.process.Transitions(), Rows: s.process.Features, Blocks: blocks, Terms: terms}
}

// phi is scale·φ in a block.
func (s samples) phi(block int, scale float64) model.Part {
	return model.Part{Block: block, Row: s.from, Scale: scale}
}

// discountedNext is scale·γφ′, in the block of θ.
func (s samples) discountedNext(scale float64) model.Part {
	return model.Part{Block: theta, Row: s.to, Scale: scale, Weights: s.discount}
}

// z is scale times the trace in a block.
func z(block int, scale float64) model.Part { return model.Part{Block: block, Scale: scale} }

// timesRatio multiplies a part by ρ.
func (s samples) timesRatio(p model.Part) model.Part {
	switch {
	case !s.process.Problem.OffPolicy:
	case p.Weights == nil:
		p.Weights = s.ratio
	default:
		p.Weights = floats.MulTo(make([]float64, len(s.ratio)), s.ratio, p.Weights)
	}
	return p
}

// tdError is the term δ·u.
func (s samples) tdError(u ...model.Part) model.Term {
	return model.Term{Constant: s.reward, Noise: s.std, Read: []model.Part{s.discountedNext(1), s.phi(theta, -1)}, Write: u}
}

// along is the term (v·x)·u.
func along(v model.Part, u ...model.Part) model.Term {
	return model.Term{Read: []model.Part{v}, Write: u}
}

// trace is z ← ρ(γ₋λz + φ).
func (s samples) trace(lambda float64) *model.Trace {
	t := &model.Trace{Row: s.from, Ratio: s.ratio}
	if lambda > 0 {
		t.Decay = floats.ScaleTo(make([]float64, len(s.discount)), lambda, s.discount)
	}
	return t
}
