package experiment

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
)

// largestReward keeps the fourth powers of errors far from overflow.
const largestReward = 1e50

// assign reads one number, one for each state or one for each transition, and
// hands each outcome its own.
func (b *builder) assign(n *node, column string, set func(o *load.Outcome, value float64)) error {
	if n.isNumber() {
		value, err := n.number()
		for i := range b.process.Outcomes {
			set(&b.process.Outcomes[i], value)
		}
		return err
	}
	values, err := readMatrix(b, n, b.process.PerOutcome(column), func(m *load.Matrix) ([]float64, error) {
		if column == "reward" {
			b.process.WarnIfLostAtEnd(m)
		}
		return b.process.ByOutcome(m)
	})
	for i, value := range values {
		set(&b.process.Outcomes[i], value)
	}
	return err
}

// refuse reports the first outcome that is used and for which bad holds.
func (b *builder) refuse(n *node, fault string, bad func(o load.Outcome) bool) error {
	p := b.process
	if i := slices.IndexFunc(p.Outcomes, func(o load.Outcome) bool { return p.Used(&o) && bad(o) }); i >= 0 {
		return n.errorf("%s has %s", p.Describe(&p.Outcomes[i]), fault)
	}
	return nil
}

func (b *builder) readRewards() error {
	n := b.n.get("rewards")
	if n == nil && !b.process.HasRewards {
		return b.n.errorf("there are no rewards; add rewards: one number, one for each state, or a matrix with one for each transition")
	}
	if n != nil {
		if b.process.HasRewards && b.preset == nil {
			b.warn(n, "these replace the rewards that came with the transitions")
		}
		if err := b.assign(n, "reward", func(o *load.Outcome, value float64) { o.Reward = value }); err != nil {
			return err
		}
	}
	if err := b.process.CheckRewards(); err != nil {
		return err
	}
	isHuge := func(o load.Outcome) bool { return math.Abs(o.Reward) > largestReward }
	return b.refuse(n.or(b.n.get("transitions")).or(b.n), "a reward that is not a number from −1e50 to 1e50; correct it", isHuge)
}

func (b *builder) readNoise() error {
	if b.preset != nil {
		for i := range b.process.Outcomes {
			b.process.Outcomes[i].RewardStd = b.preset.RewardStd
		}
	}
	n := b.n.get("reward_noise")
	if n == nil {
		return nil
	}
	if _, err := noiseKind(n); err == nil {
		return n.errorf("the noise has no size; write {kind: %s, std: 0.5} or the like", n.text)
	}
	if n.is("none", "false", "no", "off") {
		n.text = "0"
	}
	if n.namedFile() != nil {
		n = n.under("std")
	}
	n = n.expanded("problem.reward_noise")
	err := n.only("kind", "std")
	if kind := n.get("kind"); kind != nil && err == nil {
		b.problem.Noise, err = noiseKind(kind)
	}
	std := n.get("std")
	switch {
	case err != nil || std == nil && b.preset != nil && b.preset.RewardStd > 0:
		return err
	case std == nil:
		return n.errorf("the noise has no size; add std, its standard deviation")
	}
	if err := b.assign(std, "std", func(o *load.Outcome, value float64) { o.RewardStd = value }); err != nil {
		return err
	}
	return b.refuse(std, "a standard deviation that is negative or above 1e50; correct it", func(o load.Outcome) bool {
		return o.RewardStd < 0 || o.RewardStd > largestReward
	})
}

func noiseKind(n *node) (model.RewardNoise, error) {
	if n.is("cauchy") {
		return 0, n.errorf("Cauchy noise has no variance, so there is no covariance to model; use uniform, two-point or normal")
	}
	if n.is(model.Normal.String(), "gaussian") {
		return model.Normal, nil
	}
	kind, err := n.choice("kind of noise", model.Uniform.String(), model.TwoPoint.String(), model.Normal.String())
	return model.RewardNoise(kind), err
}
