package problem

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/load"
)

// readPolicies lets the behaviour act, and compares it with the target.
func (b *builder) readPolicies() error {
	policy, behavior := b.n.Get("policy"), b.n.Get("behavior")
	if b.env.Actions == nil {
		if policy != nil {
			return policy.Errorf("a policy needs a model with actions; " +
				"give transitions an action column or a matrix for each action, " +
				"or remove it, since without actions the transitions are the target's")
		}
		return b.readBehaviorChain(behavior)
	}
	var presetPolicy, presetBehavior *load.Matrix
	if b.preset != nil && b.n.Get("transitions") == nil {
		presetPolicy, presetBehavior = b.preset.Policy, b.preset.Behavior
	}
	if policy == nil && presetPolicy == nil {
		b.implied["problem.policy"] = "uniform"
		b.warn(b.n, "there are actions and no policy, so the uniform one was taken; "+
			"set problem.policy, to uniform if that is meant")
	}
	target, err := b.readPolicy(policy, presetPolicy)
	if err != nil {
		return err
	}
	acting := target
	hasBehavior := behavior != nil || presetBehavior != nil
	if hasBehavior && !isTarget(behavior) {
		acting, err = b.readPolicy(behavior, presetBehavior)
	}
	if err != nil {
		return err
	}
	return b.n.Locate("behavior", "policy").Wrap(b.env.Follow(target, acting))
}

func isTarget(n *node) bool { return n.Is("target", "policy") }

// readPolicy reads n or, if it is nil, the preset's policy. With neither, the policy is uniform.
func (b *builder) readPolicy(n *node, preset *load.Matrix) (*mat.Dense, error) {
	p := b.env
	if n == nil {
		return p.Policy(preset)
	}
	_, isAction := p.Actions.Lookup(n.Text)
	if !isAction && n.Is("uniform", "random") {
		return p.Policy(nil)
	}
	if !isAction && !n.IsWord() && !n.IsNumber() {
		return readMatrix(b, n, p.PerAction(), p.Policy)
	}
	policy, err := p.Always(n.Text)
	return policy, n.Wrap(err)
}

// readBehaviorChain reads the behaviour of a problem without actions, which is another chain.
func (b *builder) readBehaviorChain(n *node) error {
	if n == nil || isTarget(n) {
		return nil
	}
	counts, _ := b.counts() // the chain has checked it
	use := func(m *load.Matrix) (*load.Environment, error) { return b.env.Behavior(m, counts) }
	var behavior *load.Environment
	var err error
	if !n.IsWord() {
		behavior, err = readMatrix(b, n, load.Transitions(), use)
	} else if _, err = n.Choice("behaviour", "uniform", "target"); err == nil {
		behavior, err = use(nil)
	}
	if err != nil {
		return err
	}
	return n.Wrap(b.env.FollowChain(behavior))
}
