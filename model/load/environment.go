package load

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// An Outcome is one thing that can happen in a state. It carries no discount yet.
type Outcome struct {
	model.Outcome
	Action int32 // 0 where there are none
	line   int32 // of a list
	Done   bool  // it ends an episode, wherever it leads
}

// An Environment is a chain with rewards, before its episodes are joined end to end. If it
// has actions, its probabilities are given the action until Follow has been called.
type Environment struct {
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
func Chain(m *Matrix) (_ *Environment, err error) {
	if m.Order == nil {
		if m.Order, err = arrange(m); err != nil {
			return nil, err
		}
	}
	order := m.Order
	env := &Environment{States: NewStates(order.N, order.States), HasRewards: m.Rewards != nil}
	env.source, env.rows = m, order.Rows
	env.unordered = m.isMapOfMaps() && !cell.CountsUp(env.Labels)
	m.roles.row.noun = "state"
	m.roles.column = role{"next state", order.ByPosition}
	if m.Layers > 0 {
		env.Actions = newNames("action", m.Layers, order.Actions)
		m.roles.layer.noun = "action"
	}
	env.Outcomes = make([]Outcome, 0, len(m.Entries))
	for i, e := range m.Entries {
		if e.Value == 0 {
			continue
		}
		o := Outcome{
			Outcome: model.Outcome{From: order.Rows[e.Row], To: order.Columns[e.Col], Probability: e.Value},
			Action:  int32(order.Layers[m.layerOf(i)]),
			line:    int32(m.entryLine(i)),
			Done:    m.Done != nil && m.Done[i],
		}
		if env.HasRewards {
			o.Reward = m.Rewards[i]
		}
		env.Outcomes = append(env.Outcomes, o)
	}
	if m.Restart != nil { // a Gymnasium model, whose outcomes are in order
		env.Restart = slices.Clone(m.Restart)
		env.markUnreached()
		return env, m.Law(env.Restart)
	}
	slices.SortFunc(env.Outcomes, compareOutcomes)
	env.markEnds()
	return env, nil
}

// equals reports whether two chains have the same states and outcomes.
func (env *Environment) equals(other *Environment) bool {
	sameOutcome := func(a, b Outcome) bool { return compareOutcomes(a, b) == 0 && a.Done == b.Done }
	return slices.Equal(env.Labels, other.Labels) && slices.EqualFunc(env.Outcomes, other.Outcomes, sameOutcome)
}

// compareOutcomes gives one order, so that the order of columns or lines changes no bit.
func compareOutcomes(a, b Outcome) int {
	if order := cmp.Or(a.From-b.From, int(a.Action-b.Action), a.To-b.To); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Reward, b.Reward), cmp.Compare(a.Probability, b.Probability))
}

// markEnds makes terminal the states that have no row, and are entered only as an episode ends.
func (env *Environment) markEnds() {
	hasRow := marks(env.rows, env.N)
	goesOn := make([]bool, env.N) // an episode may, after entering it
	for _, o := range env.Outcomes {
		goesOn[o.To] = goesOn[o.To] || !o.Done
		env.Terminal[o.To] = !hasRow[o.To] && !goesOn[o.To]
	}
}

// markUnreached makes terminal the states that no action leaves from, because
// they end the episode or no episode comes to them.
func (env *Environment) markUnreached() {
	var queue []int
	for s, weight := range env.Restart {
		env.Terminal[s] = weight == 0
		if weight > 0 {
			queue = append(queue, s)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, o := range env.leaving(queue[0]) {
			if !o.Done && env.Terminal[o.To] {
				env.Terminal[o.To] = false
				queue = append(queue, o.To)
			}
		}
	}
}

// first returns where among the outcomes those of a state and an action begin, or would.
func (env *Environment) first(state, action int) int {
	return sort.Search(len(env.Outcomes), func(i int) bool {
		o := &env.Outcomes[i]
		return cmp.Or(o.From-state, int(o.Action)-action) >= 0
	})
}

// leaving returns the outcomes of a state.
func (env *Environment) leaving(state int) []Outcome {
	return env.Outcomes[env.first(state, 0):env.first(state+1, 0)]
}

// offered returns the actions that have outcomes in a state, in order.
func (env *Environment) offered(state int) []int {
	return slices.Compact(each.Map(env.leaving(state), func(o Outcome) int { return int(o.Action) }))
}

// Used reports whether an outcome's reward ever enters an update.
func (env *Environment) Used(o *Outcome) bool {
	return !env.Terminal[o.From] && (!env.OffPolicy || o.Ratio > 0)
}

// Describe names an outcome in a message.
func (env *Environment) Describe(o *Outcome) string {
	text := "the transition from " + env.Name(o.From) + " to " + env.Name(o.To)
	if env.Actions != nil {
		text += " under action " + env.Actions.Name(int(o.Action))
	}
	return text
}
