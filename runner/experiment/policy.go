package experiment

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/load"
)

// readPolicies lets the behaviour act, and compares it with the target.
func (b *builder) readPolicies() error {
	policy, behavior := b.n.get("policy"), b.n.get("behavior")
	if b.process.Actions == nil {
		if policy != nil {
			return policy.errorf("a policy needs a model with actions; " +
				"give transitions an action column or a matrix for each action, " +
				"or remove it, since without actions the transitions are the target's")
		}
		return b.readBehaviorChain(behavior)
	}
	var presetPolicy, presetBehavior *load.Matrix
	if b.preset != nil && b.n.get("transitions") == nil {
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
	if behavior == nil && presetBehavior != nil || behavior != nil && !behavior.isTarget() {
		acting, err = b.readPolicy(behavior, presetBehavior)
	}
	if err != nil {
		return err
	}
	if err := b.process.Follow(target, acting); err != nil {
		return behavior.or(policy).or(b.n).errorf("%w", err)
	}
	return nil
}

func (n *node) isTarget() bool { return n.is("target", "policy") }

// readPolicy reads n or, if it is nil, the preset's policy. With neither, the policy is uniform.
func (b *builder) readPolicy(n *node, preset *load.Matrix) (*mat.Dense, error) {
	p := b.process
	if n == nil {
		return p.Policy(preset)
	}
	_, isAction := p.Actions.Lookup(n.text)
	if !isAction && n.is("uniform", "random") {
		return p.Policy(nil)
	}
	if !isAction && !n.isWord() && !n.isNumber() {
		return readMatrix(b, n, p.PerAction(), p.Policy)
	}
	policy, err := p.Always(n.text)
	if err != nil {
		return nil, n.errorf("%w", err)
	}
	return policy, nil
}

// readBehaviorChain reads the behaviour of a problem without actions, which is another chain.
func (b *builder) readBehaviorChain(n *node) error {
	if n == nil || n.isTarget() {
		return nil
	}
	counts, _ := b.counts() // the chain has checked it
	use := func(m *load.Matrix) (*load.Process, error) { return b.process.Behavior(m, counts) }
	var behavior *load.Process
	var err error
	if !n.isWord() {
		behavior, err = readMatrix(b, n, load.Transitions(), use)
	} else if _, err = n.choice("behaviour", "uniform", "target"); err == nil {
		behavior, err = use(nil)
	}
	if err != nil {
		return err
	}
	if err := b.process.FollowChain(behavior); err != nil {
		return n.errorf("%w", err)
	}
	return nil
}
