package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/model/presets"
)

// problemKeys are in the order in which they are written.
var problemKeys = []string{
	"preset", "gymnasium", "policy", "behavior", "transitions", "normalize", "rewards", "reward_noise", "features", "discount", "updates",
	"terminal", "restart", "snapshot",
}

// A builder assembles one problem from the keys under problem.
type builder struct {
	*reader
	n       *node
	preset  *presets.Definition // or nil
	process *load.Process
	problem model.Problem
	// featureNames are the headings of the features, if they have any.
	featureNames []string

	implied  map[string]string // the defaults that were taken, by key
	inputs   []Input
	warnings []string
}

func (b *builder) build() error {
	if n := b.n.get("snapshot"); n != nil {
		return b.readSnapshot(n)
	}
	steps := []func() error{b.readPreset, b.readChain, b.readPolicies, b.readRestart}
	if b.n.get("updates") != nil {
		steps = append(steps, b.readUpdates)
	} else {
		steps = append(steps, b.readRewards, b.readNoise, b.readFeatures, b.readDiscount)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) warn(n *node, format string, args ...any) {
	b.warnings = append(b.warnings, n.warning(format, args...))
}

func findPreset(n *node) (presets.Info, error) {
	var names []string
	for _, info := range presets.List() {
		names = append(names, info.Name)
	}
	i, err := n.choice("preset", names...)
	return presets.List()[i], err
}

func (b *builder) readPreset() error {
	n := b.n.get("preset")
	if n == nil {
		return b.n.only(problemKeys...)
	}
	info, err := findPreset(n)
	if err != nil {
		return err
	}
	keys, values := slices.Clone(problemKeys), map[string]float64{}
	for _, p := range info.Parameters {
		keys = append(keys, p.Name)
		values[p.Name], err = readParameter(b.n.get(p.Name), p)
		if err != nil {
			return err
		}
		if p.Default != 0 { // so that a parameter which adds nothing changes no stored experiment
			b.implied["problem."+p.Name] = formatNumber(values[p.Name])
		}
	}
	if err := b.n.only(keys...); err != nil {
		return err
	}
	b.preset, err = info.Build(values)
	if err != nil {
		return n.errorf("%w", err)
	}
	return nil
}

func readParameter(n *node, p presets.Parameter) (float64, error) {
	switch {
	case n == nil:
		return p.Default, nil
	case p.Whole:
		count, err := n.count(p.Min, p.Max)
		return float64(count), err
	}
	return n.between(p.Min, p.Max)
}

func (b *builder) readChain() (err error) {
	gymnasium, transitions := b.n.get("gymnasium"), b.n.get("transitions")
	if other := transitions.or(b.n.get("preset")); gymnasium != nil && other != nil {
		return other.errorf("problem.gymnasium gives the chain too; keep one of them")
	}
	n := gymnasium.or(transitions)
	switch {
	case n != nil:
		b.process, err = readMatrix(b, n, load.Transitions(), func(m *load.Matrix) (*load.Process, error) {
			if n == gymnasium && m.Restart == nil {
				return nil, n.errorf("this is not a Gymnasium model; %s", load.GymnasiumForm)
			}
			return b.chain(n, m)
		})
	case b.preset != nil:
		b.process, err = b.chain(b.n, b.preset.Transitions)
	default:
		return b.n.errorf("no chain is given; set transitions, preset or gymnasium")
	}
	if err != nil || b.preset == nil {
		return err
	}
	if !b.process.HasRewards {
		for i, o := range b.process.Outcomes {
			b.process.Outcomes[i].Reward = b.preset.Reward(o.From, o.To)
		}
	}
	b.process.HasRewards, b.process.Restart = true, b.preset.Restart
	return nil
}

// chain returns the process of the transitions that n gave, with its terminal states, and rows that sum to 1.
func (b *builder) chain(n *node, m *load.Matrix) (*load.Process, error) {
	p, err := load.Chain(m)
	if err != nil {
		return nil, err
	}
	if b.preset != nil && p.N != b.preset.Transitions.Rows {
		return nil, n.errorf("there are %d states, and the preset has %d; "+
			"remove problem.preset, or problem.transitions",
			p.N, b.preset.Transitions.Rows)
	}
	counts, err := b.counts()
	if err := cmp.Or(err, b.readTerminal(p.States)); err != nil {
		return nil, err
	}
	return p, p.Normalize(counts)
}

func (b *builder) readTerminal(states *load.States) error {
	n := b.n.get("terminal")
	if n == nil {
		if b.preset != nil {
			for _, state := range b.preset.Terminal {
				states.Terminal[state] = true
			}
		}
		return nil
	}
	names, err := n.terminalNames(states)
	if err != nil {
		return err
	}
	listed := map[int]int{}
	for _, name := range names {
		state, err := name.state(states)
		if err != nil {
			return err
		}
		states.Terminal[state] = true
		listed[state]++
	}
	switch {
	case len(names) == states.N && len(listed) < len(names):
		return n.errorf("this may list states, or be a mask of 0 and 1; " +
			"name each state once, or write the mask with true and false")
	case len(states.Live()) == 0:
		return n.errorf("every state is terminal; list only those that end an episode")
	}
	return nil
}

// terminalNames returns the states that n lists, or that it marks as true in a mask: a list in their order, or a map.
func (n *node) terminalNames(states *load.States) (names []*node, err error) {
	isName := func(item *node) bool {
		_, isState := states.Lookup(item.text)
		return isState && n.kind == list || !slices.Contains([]string{"true", "false"}, plainWord(item.text))
	}
	if !n.isCollection() || len(n.items) == 0 || slices.ContainsFunc(n.items, isName) {
		return n.entries(), nil
	}
	if n.kind == list && len(n.items) != states.N {
		return nil, n.errorf("the mask has %d entries, and there are %d states; give one for each",
			len(n.items), states.N)
	}
	for i, item := range n.items {
		if name := item.child(scalar); item.is("true") && n.kind == mapping {
			name.text, names = n.keys[i], append(names, name)
		} else if item.is("true") {
			name.text, names = states.Label(i), append(names, name)
		}
	}
	return names, nil
}

// counts reports whether the rows of a chain may have any sum.
func (b *builder) counts() (bool, error) {
	if n := b.n.get("normalize"); n != nil {
		return n.boolean()
	}
	return false, nil
}

func (b *builder) readRestart() (err error) {
	n, p := b.n.get("restart"), b.process
	switch {
	case n != nil && !p.Episodic() && p.Restart == nil:
		return n.errorf("no episode ends; " +
			"list the states that end one in problem.terminal, or use start to set the first state")
	case n != nil:
		p.Restart, err = b.law(n)
		return err
	case !p.Episodic():
		return nil
	case p.Restart == nil:
		return b.n.get("terminal").or(b.n).errorf("where does the next episode begin? Set %s", p.EpisodeKeys(nil))
	}
	return b.checkLive(b.n.get("terminal").or(b.n), p.Restart)
}

// law reads a state, or a distribution over the states.
func (b *builder) law(n *node) ([]float64, error) {
	states := b.process.States
	if n.kind == list && len(n.items) == 1 && n.items[0].kind == scalar && states.N > 1 {
		n = n.items[0]
	}
	law := make([]float64, states.N)
	_, isState := states.Lookup(n.text)
	switch {
	case !isState && n.is("uniform"):
		live := states.Live()
		for _, state := range live {
			law[state] = 1 / float64(len(live))
		}
		return law, nil
	case n.kind == scalar && (isState || n.isNumber() || !looksLikeFile(n.text)):
		state, err := n.state(states)
		if err != nil {
			return nil, err
		}
		law[state] = 1
		return law, b.checkLive(n, law)
	}
	// Weight on a terminal state is a fault, so none is set aside as terminal here.
	all := load.NewStates(states.N, states.Labels)
	law, err := readMatrix(b, n, all.Distribution(), func(m *load.Matrix) ([]float64, error) {
		column, err := all.ByState(m)
		if err != nil {
			return nil, err
		}
		if _, cols := column.Dims(); cols != 1 {
			return nil, n.errorf("expected a state, or one probability for each of the %d states", states.N)
		}
		return column.RawMatrix().Data, m.Law(column.RawMatrix().Data)
	})
	if err != nil {
		return nil, err
	}
	return law, b.checkLive(n, law)
}

func (b *builder) checkLive(n *node, law []float64) error {
	for state, weight := range law {
		if weight > 0 && b.process.Terminal[state] {
			return n.errorf("state %s is terminal or never reached, so nothing can begin there; "+
				"choose another to begin in", b.process.Name(state))
		}
	}
	return nil
}

func (b *builder) readDiscount() (err error) {
	discount := 0.0
	switch n := b.n.get("discount"); {
	case n != nil:
		discount, err = n.between(0, 1)
	case b.preset != nil:
		discount = b.preset.Discount
	default:
		err = b.n.errorf("there is no discount; add one from 0 to 1, such as discount: 0.9")
	}
	if err != nil {
		return err
	}
	b.implied["problem.discount"] = formatNumber(discount)
	return b.join(discount)
}

// join completes the problem with the outcomes of its continuing chain.
func (b *builder) join(discount float64) (err error) {
	b.problem.States, b.problem.Labels, b.problem.OffPolicy = b.process.N, b.process.Labels, b.process.OffPolicy
	b.problem.Outcomes, err = b.process.Join(discount)
	return err
}

func (b *builder) absorbed(states []int) error {
	where := "state " + b.process.Name(states[0])
	if len(states) > 1 {
		where += fmt.Sprintf(" or one of %d more like it", len(states)-1)
	}
	if b.process.Actions != nil && b.process.Restart != nil {
		return b.n.get("behavior").or(b.n.get("policy")).or(b.n).errorf("under this policy the agent ends up in %s "+
			"and never leaves, so there is nothing to learn; give other actions some probability", where)
	}
	return b.n.get("transitions").or(b.n).errorf("the chain ends up in %s and never leaves, "+
		"so there is nothing to learn; if that ends an episode, set %s", where, b.process.EpisodeKeys(states))
}
