package load

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// Policy returns the law of the action in each state. m lists an action for each state, or holds
// those laws. Nil is the uniform policy, over the actions that each state offers.
func (p *Process) Policy(m *Matrix) (*mat.Dense, error) {
	if m == nil {
		return p.uniform(), nil
	}
	read := p.actionLaws
	if p.isByState(m) {
		read = p.chosenActions
	}
	policy, err := read(m)
	if err != nil {
		return nil, err
	}
	if err := p.checkOffered(policy); err != nil {
		return nil, m.errorf(0, "%v", err)
	}
	return policy, nil
}

// Always returns the policy that takes one action everywhere.
func (p *Process) Always(name string) (*mat.Dense, error) {
	action, err := p.Actions.Find(name)
	if err != nil {
		return nil, err
	}
	policy := mat.NewDense(p.N, p.Actions.N, nil)
	for _, state := range p.Live() {
		policy.Set(state, action, 1)
	}
	return policy, p.checkOffered(policy)
}

func (p *Process) uniform() *mat.Dense {
	uniform := mat.NewDense(p.N, p.Actions.N, nil)
	for _, state := range p.Live() {
		var offered []int
		for action := range byAction(p.leaving(state)) {
			offered = append(offered, action)
		}
		for _, action := range offered {
			uniform.Set(state, action, 1/float64(len(offered)))
		}
	}
	return uniform
}

func (p *Process) checkOffered(policy *mat.Dense) error {
	offered := p.uniform()
	for _, state := range p.Live() {
		for action, weight := range policy.RawRowView(state) {
			if weight > 0 && offered.At(state, action) == 0 {
				return fmt.Errorf("action %s has no transitions from state %s; choose another there",
					p.Actions.Name(action), p.Name(state))
			}
		}
	}
	return nil
}

// chosenActions reads one action for each state, by its name or its number.
func (p *Process) chosenActions(m *Matrix) (*mat.Dense, error) {
	names := make([]string, p.N)
	m.Sparse = false // a state that is left out does not take action 0
	if m.Choices != nil {
		states, err := p.matchAll(m, m.rows())
		if err != nil {
			return nil, err
		}
		for row, state := range states {
			names[state] = m.Choices[row]
		}
	} else {
		numbers, err := p.ByState(m)
		if err != nil {
			return nil, err
		}
		for state := range names {
			names[state] = strconv.FormatFloat(numbers.At(state, 0), 'f', -1, 64)
		}
	}
	policy := mat.NewDense(p.N, p.Actions.N, nil)
	for _, state := range p.Live() {
		action, err := p.Actions.Find(names[state])
		if err != nil {
			return nil, m.errorf(0, "for state %s, %v", p.Name(state), err)
		}
		policy.Set(state, action, 1)
	}
	return policy, nil
}

// actionLaws reads a probability for each state and action.
func (p *Process) actionLaws(m *Matrix) (*mat.Dense, error) {
	if m.Layers > 0 || m.isList() && !m.ByAction && !m.Sparse || m.ColLabels == nil && m.Cols != p.Actions.N {
		return nil, m.wrongShape("a policy is a list of %d actions, or a %[1]d×%d matrix of their probabilities",
			p.N, p.Actions.N)
	}
	g, err := p.place(m, true)
	if err != nil && m.ColLabels != nil && !slices.ContainsFunc(m.ColLabels, p.Actions.has) {
		return nil, fmt.Errorf("%w; if one column names the actions, head it action, beside state", err)
	} else if err != nil {
		return nil, err
	}
	policy := mat.NewDense(p.N, p.Actions.N, nil)
	for _, c := range g.cells {
		// A blank is 0 here, and the row's sum shows if it was not meant so.
		if value := m.Entries[c.entry].Value; !p.Terminal[c.state] && !math.IsNaN(value) {
			policy.RawRowView(int(c.state))[c.column] += value
		}
	}
	r := newRescaler(m, policy.RawMatrix().Data)
	defer r.warn()
	for _, state := range p.Live() {
		if err := r.rescale(policy.RawRowView(state), "the row of state "+p.Name(state), 0, correctIt); err != nil {
			return nil, err
		}
	}
	return policy, nil
}

// Follow lets the behaviour choose the actions, and gives each outcome the ratio ρ of the target's
// probability to the behaviour's. Outcomes that share a next state stay separate, because their rewards may differ.
func (p *Process) Follow(target, behavior *mat.Dense) error {
	p.OffPolicy = !mat.Equal(target, behavior)
	taken := p.Outcomes[:0]
	for _, o := range p.Outcomes {
		wanted, acted := target.At(o.From, int(o.Action)), behavior.At(o.From, int(o.Action))
		if wanted > 0 && acted == 0 {
			return fmt.Errorf("in state %s the target takes action %s and the behaviour never does; "+
				"give it some probability",
				p.Name(o.From), p.Actions.Name(int(o.Action)))
		}
		o.Probability *= acted
		if p.OffPolicy && acted > 0 {
			o.Ratio = wanted / acted
		}
		if o.Probability > 0 {
			taken = append(taken, o)
		}
	}
	p.Outcomes = taken
	return nil
}

// Behavior returns the chain that m gives on the same states. Nil is uniform over each state's successors.
// With counts, its rows may have any sum.
func (p *Process) Behavior(m *Matrix, counts bool) (*Process, error) {
	b := &Process{States: p.States, source: m}
	add := func(from, to int, probability float64) {
		o := Outcome{}
		o.From, o.To, o.Probability = from, to, probability
		b.Outcomes = append(b.Outcomes, o)
	}
	if m == nil {
		for _, state := range p.Live() {
			successors := slices.CompactFunc(slices.Clone(p.leaving(state)), func(a, b Outcome) bool { return a.To == b.To })
			for _, o := range successors {
				add(state, o.To, 1/float64(len(successors)))
			}
		}
		return b, nil
	}
	if m.Layers > 0 {
		return nil, m.wrongShape("the transitions have no actions, so the behaviour is another %d×%[1]d matrix", p.N)
	}
	g, err := p.place(m, false)
	if err != nil {
		return nil, err
	}
	b.rows = g.rows
	for _, c := range g.cells {
		if value := m.Entries[c.entry].Value; value != 0 {
			add(int(c.state), int(c.column), value)
		}
	}
	return b, b.Normalize(counts)
}

// FollowChain is Follow for a process without actions, which is the target: the next state is the action.
// A step that only the behaviour takes has ρ = 0, and so needs no reward.
func (p *Process) FollowChain(behavior *Process) error {
	var taken []Outcome
	offPolicy := false
	wanted, acted := make([]float64, p.N), make([]float64, p.N)
	for _, state := range p.Live() {
		p.sumByNextState(state, wanted)
		behavior.sumByNextState(state, acted)
		first := len(taken)
		for _, o := range p.leaving(state) {
			if acted[o.To] == 0 {
				return fmt.Errorf("the target takes %s and the behaviour never does; give it some probability",
					p.Describe(&o))
			}
			o.Probability, o.Ratio = o.Probability/wanted[o.To]*acted[o.To], wanted[o.To]/acted[o.To]
			taken = append(taken, o)
		}
		for _, o := range behavior.leaving(state) {
			if wanted[o.To] == 0 {
				taken = append(taken, o)
			}
		}
		slices.SortStableFunc(taken[first:], func(a, b Outcome) int { return a.To - b.To })
		offPolicy = offPolicy || !slices.Equal(wanted, acted)
	}
	if offPolicy {
		p.Outcomes, p.OffPolicy = taken, true
	}
	return nil
}

func (p *Process) sumByNextState(state int, law []float64) {
	clear(law)
	for _, o := range p.leaving(state) {
		law[o.To] += o.Probability
	}
}
