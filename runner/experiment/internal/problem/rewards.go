package problem

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// largestReward keeps the fourth powers of errors far from overflow.
const largestReward = 1e50

// assign reads one number, one for each state or one for each transition, and
// hands each outcome its own.
func (b *builder) assign(n *node, column string, set func(o *load.Outcome, value float64)) error {
	if n.IsNumber() {
		value, err := n.Number()
		for i := range b.env.Outcomes {
			set(&b.env.Outcomes[i], value)
		}
		return err
	}
	values, err := readMatrix(b, n, b.env.PerOutcome(column), func(m *load.Matrix) ([]float64, error) {
		if column == "reward" {
			b.env.WarnIfLostAtEnd(m)
		}
		return b.env.ByOutcome(m)
	})
	for i, value := range values {
		set(&b.env.Outcomes[i], value)
	}
	return err
}

// refuse reports the first outcome that is used and for which bad holds.
func (b *builder) refuse(n *node, fault string, bad func(o load.Outcome) bool) error {
	p := b.env
	if i := slices.IndexFunc(p.Outcomes, func(o load.Outcome) bool { return p.Used(&o) && bad(o) }); i >= 0 {
		return n.Errorf("%s has %s", p.Describe(&p.Outcomes[i]), fault)
	}
	return nil
}

func (b *builder) readRewards() error {
	n := b.n.Get("rewards")
	if n == nil && !b.env.HasRewards {
		return b.n.Errorf("there are no rewards; " +
			"add rewards: one number, one for each state, or a matrix with one for each transition")
	}
	if n != nil {
		if b.env.HasRewards && b.preset == nil {
			b.warn(n, "these replace the rewards that came with the transitions")
		}
		if err := b.assign(n, "reward", func(o *load.Outcome, value float64) { o.Reward = value }); err != nil {
			return err
		}
	}
	if err := b.env.CheckRewards(); err != nil {
		return err
	}
	isHuge := func(o load.Outcome) bool { return math.Abs(o.Reward) > largestReward }
	return b.refuse(b.n.Locate("rewards", "transitions"),
		"a reward that is not a number from −1e50 to 1e50; correct it", isHuge)
}

func (b *builder) readNoise() error {
	if b.preset != nil {
		for i := range b.env.Outcomes {
			b.env.Outcomes[i].RewardStd = b.preset.RewardStd
		}
	}
	n := b.n.Get("reward_noise")
	if n == nil {
		return nil
	}
	if _, err := noiseKind(n); err == nil {
		return n.Errorf("the noise has no size; write {kind: %s, std: 0.5} or the like", n.Text)
	}
	if n.Is("none", "false", "no", "off") {
		n.Text = "0"
	}
	if n.NamedFile() != nil {
		n = n.Under("std")
	}
	n = n.Expanded("problem.reward_noise")
	err := n.Only("kind", "std")
	if kind := n.Get("kind"); kind != nil && err == nil {
		b.problem.Noise, err = noiseKind(kind)
	}
	std := n.Get("std")
	presetHasStd := b.preset != nil && b.preset.RewardStd > 0
	switch {
	case err != nil, std == nil && presetHasStd:
		return err
	case std == nil:
		return n.Errorf("the noise has no size; add std, its standard deviation")
	}
	if err := b.assign(std, "std", func(o *load.Outcome, value float64) { o.RewardStd = value }); err != nil {
		return err
	}
	return b.refuse(std, "a standard deviation that is negative or above 1e50; correct it", func(o load.Outcome) bool {
		return o.RewardStd < 0 || o.RewardStd > largestReward
	})
}

func noiseKind(n *node) (model.RewardNoise, error) {
	if n.Is("cauchy") {
		return 0, n.Errorf("Cauchy noise has no variance, so there is no covariance to model; " +
			"use uniform, two-point or normal")
	}
	if n.Is(model.Normal.String(), "gaussian") {
		return model.Normal, nil
	}
	kinds := []model.RewardNoise{model.Uniform, model.TwoPoint, model.Normal}
	return document.Choose(n, "kind of noise", kinds, model.RewardNoise.String)
}
