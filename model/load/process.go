package load

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// An Outcome is one thing that can happen in a state. It carries no discount yet.
type Outcome struct {
	model.Outcome
	Action int32 // 0 where there are none
	line   int32 // of a list
	Done   bool  // it ends an episode, wherever it leads
}

// A Process is a chain with rewards, before its episodes are joined end to end. If it
// has actions, its probabilities are given the action until Follow has been called.
type Process struct {
	*States
	Actions  *Names    // or nil
	Outcomes []Outcome // sorted by From and then Action
	// Restart is the law of an episode's first state, or nil.
	Restart    []float64
	HasRewards bool
	OffPolicy  bool

	source *Matrix // for messages
	rows   []int   // the state of each of its rows
}

// Chain matches the rows and columns of a transition matrix, whose layers, if it has any, are actions.
func Chain(m *Matrix) (_ *Process, err error) {
	if m.Order == nil {
		if m.Order, err = arrange(m); err != nil {
			return nil, err
		}
	}
	order := m.Order
	p := &Process{States: NewStates(order.N, order.States), HasRewards: m.Rewards != nil, source: m, rows: order.Rows}
	p.unordered = m.isMapOfMaps() && !cell.IsRun(p.Labels)
	m.roles.row.noun, m.roles.column = "state", role{"next state", order.ByPosition}
	if m.Layers > 0 {
		p.Actions, m.roles.layer.noun = newNames("action", m.Layers, order.Actions), "action"
	}
	p.Outcomes = make([]Outcome, 0, len(m.Entries))
	for i, e := range m.Entries {
		o := Outcome{Action: int32(order.Layers[m.layerOf(i)]), line: int32(m.entryLine(i))}
		o.Done = m.Done != nil && m.Done[i]
		o.From, o.To, o.Probability = order.Rows[e.Row], order.Columns[e.Col], e.Value
		if p.HasRewards {
			o.Reward = m.Rewards[i]
		}
		if o.Probability != 0 {
			p.Outcomes = append(p.Outcomes, o)
		}
	}
	if m.Restart != nil { // a Gymnasium model, whose outcomes are in order
		p.Restart = slices.Clone(m.Restart)
		p.markUnreached()
		return p, m.Law(p.Restart)
	}
	slices.SortFunc(p.Outcomes, compareOutcomes)
	p.markEnds()
	return p, nil
}

// equals reports whether two chains have the same states and outcomes.
func (p *Process) equals(other *Process) bool {
	sameOutcome := func(a, b Outcome) bool { return compareOutcomes(a, b) == 0 && a.Done == b.Done }
	return slices.Equal(p.Labels, other.Labels) && slices.EqualFunc(p.Outcomes, other.Outcomes, sameOutcome)
}

// compareOutcomes gives one order, so that the order of columns or lines changes no bit.
func compareOutcomes(a, b Outcome) int {
	if order := cmp.Or(a.From-b.From, int(a.Action-b.Action), a.To-b.To); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Reward, b.Reward), cmp.Compare(a.Probability, b.Probability))
}

// markEnds makes terminal the states that have no row, and are entered only as an episode ends.
func (p *Process) markEnds() {
	hasRow := marks(p.rows, p.N)
	for _, o := range p.Outcomes {
		p.Terminal[o.To] = o.Done && !hasRow[o.To]
	}
	for _, o := range p.Outcomes {
		p.Terminal[o.To] = p.Terminal[o.To] && o.Done
	}
}

// markUnreached makes terminal the states that no action leaves from, because
// they end the episode or no episode comes to them.
func (p *Process) markUnreached() {
	var queue []int
	for s, weight := range p.Restart {
		p.Terminal[s] = weight == 0
		if weight > 0 {
			queue = append(queue, s)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, o := range p.leaving(queue[0]) {
			if !o.Done && p.Terminal[o.To] {
				p.Terminal[o.To], queue = false, append(queue, o.To)
			}
		}
	}
}

// leaving returns the outcomes of a state.
func (p *Process) leaving(state int) []Outcome {
	first := func(state int) int {
		i, _ := slices.BinarySearchFunc(p.Outcomes, state, func(o Outcome, s int) int { return o.From - s })
		return i
	}
	return p.Outcomes[first(state):first(state+1)]
}

// byAction splits the outcomes of a state into those of each action that it offers.
func byAction(outcomes []Outcome) iter.Seq2[int, []Outcome] {
	return func(yield func(int, []Outcome) bool) {
		for len(outcomes) > 0 {
			action := outcomes[0].Action
			count := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Action != action })
			if count < 0 {
				count = len(outcomes)
			}
			if !yield(int(action), outcomes[:count]) {
				return
			}
			outcomes = outcomes[count:]
		}
	}
}

// Used reports whether an outcome's reward ever enters an update.
func (p *Process) Used(o *Outcome) bool { return !p.Terminal[o.From] && (!p.OffPolicy || o.Ratio > 0) }

// Describe names an outcome in a message.
func (p *Process) Describe(o *Outcome) string {
	text := "the transition from " + p.Name(o.From) + " to " + p.Name(o.To)
	if p.Actions != nil {
		text += " under action " + p.Actions.Name(int(o.Action))
	}
	return text
}
