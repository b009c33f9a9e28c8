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
		const reason = "%s needs rewards and features, and this problem gives its own updates; remove algorithm"
		return samples{}, &model.SetupError{Key: "algorithm", Reason: fmt.Sprintf(reason, algorithm)}
	}
	s := samples{
		process:  p,
		from:     column(p, func(o model.Outcome) int32 { return int32(o.From) }),
		to:       column(p, func(o model.Outcome) int32 { return int32(o.To) }),
		reward:   column(p, func(o model.Outcome) float64 { return o.Reward }),
		std:      column(p, func(o model.Outcome) float64 { return o.RewardStd }),
		discount: column(p, func(o model.Outcome) float64 { return o.Discount }),
		ratio:    column(p, func(o model.Outcome) float64 { return o.Ratio }),
	}
	if slices.Max(s.std) == 0 {
		s.std = nil
	}
	return s, nil
}

// column returns a value for each outcome.
func column[T any](p *model.RewardProcess, value func(model.Outcome) T) []T {
	values := make([]T, len(p.Outcomes))
	for e, o := range p.Outcomes {
		values[e] = value(o)
	}
	return values
}

// update is the sum of the terms, on an x of so many blocks.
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
	difference := []model.Part{s.discountedNext(1), s.phi(theta, -1)}
	return model.Term{Constant: s.reward, Noise: s.std, Read: difference, Write: u}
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
