package experiment

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/load"
)

// readPolicies lets the behaviour act, and compares it with the target.
func (b *builder) readPolicies() error {
	policy, behavior := b.n.get("policy"), b.n.get("behavior")
	if b.process.Actions == nil {
		if policy != nil {
			return policy.errorf("a policy needs a model with actions; give transitions an action column or a matrix for each action, " +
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
		b.warn(b.n.errorf("there are actions and no policy, so the uniform one was taken; set problem.policy, to uniform if that is meant"))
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
	var m *load.Matrix
	var err error
	if isAction || n.isWord() || n.isNumber() { // the same action everywhere
		m, err = b.chosenActions(n, b.liveLabels(), slices.Repeat([]*node{n}, len(p.Live())))
	} else {
		m, err = b.read(n, p.PerAction())
	}
	if err != nil {
		return nil, err
	}
	return p.Policy(m)
}

// readBehaviorChain reads the behaviour of a problem without actions, which is another chain.
func (b *builder) readBehaviorChain(n *node) error {
	if n == nil || n.isTarget() {
		return nil
	}
	var m *load.Matrix
	var err error
	if n.isWord() {
		_, err = n.choice("behaviour", "uniform", "target")
	} else {
		m, err = b.read(n, load.Transitions())
	}
	if err != nil {
		return err
	}
	counts, _ := b.counts() // normalize has checked it
	behavior, err := b.process.Behavior(m, counts)
	if err != nil {
		return err
	}
	if err := b.process.FollowChain(behavior); err != nil {
		return n.errorf("%w", err)
	}
	return nil
}

func (b *builder) liveLabels() (labels []string) {
	for _, state := range b.process.Live() {
		labels = append(labels, b.process.Label(state))
	}
	return labels
}

// namedActions reads a policy that names an action for each state, in a map or in order.
func (b *builder) namedActions(n *node) (*load.Matrix, error) {
	states := n.keys
	switch {
	case n.kind == mapping:
	case len(n.items) == b.process.N:
		for state := range b.process.N {
			states = append(states, b.process.Label(state))
		}
	case len(n.items) == len(b.process.Live()):
		states = b.liveLabels()
	default:
		return nil, n.errorf("there are %d actions for %d states; give one for each", len(n.items), b.process.N)
	}
	return b.chosenActions(n, states, n.items)
}

func (b *builder) chosenActions(n *node, states []string, actions []*node) (*load.Matrix, error) {
	var records []load.Record
	for i, label := range states {
		if state, known := b.process.Lookup(label); !known || !b.process.Terminal[state] {
			records = append(records, load.Record{Line: actions[i].line, Cells: []string{label, actions[i].cell()}})
		}
	}
	m := n.newMatrix()
	return m, m.Fill([]string{"from", "action"}, records, b.process.PerAction())
}
