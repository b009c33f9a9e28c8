package load

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// Follow lets the behaviour choose the actions, and gives each outcome the ratio ρ of the target's
// probability to the behaviour's. Outcomes that share a next state stay separate, because their rewards may differ.
func (env *Environment) Follow(target, behavior *mat.Dense) error {
	env.OffPolicy = !mat.Equal(target, behavior)
	taken := env.Outcomes[:0]
	for _, o := range env.Outcomes {
		wanted, acted := target.At(o.From, int(o.Action)), behavior.At(o.From, int(o.Action))
		if wanted > 0 && acted == 0 {
			return fmt.Errorf("in state %s the target takes action %s and the behaviour never does; "+
				"give it some probability", env.Name(o.From), env.Actions.Name(int(o.Action)))
		}
		o.Probability *= acted
		if env.OffPolicy && acted > 0 {
			o.Ratio = wanted / acted
		}
		if o.Probability > 0 {
			taken = append(taken, o)
		}
	}
	env.Outcomes = taken
	return nil
}

// Behavior returns the chain that m gives on the same states. Nil is uniform over each state's successors.
// With counts, its rows may have any sum.
func (env *Environment) Behavior(m *Matrix, counts bool) (*Environment, error) {
	b := &Environment{States: env.States, source: m}
	add := func(from, to int, probability float64) {
		b.Outcomes = append(b.Outcomes, Outcome{Outcome: model.Outcome{From: from, To: to, Probability: probability}})
	}
	if m == nil {
		for _, state := range env.Live() {
			successors := slices.Compact(each.Map(env.leaving(state), func(o Outcome) int { return o.To }))
			for _, next := range successors {
				add(state, next, 1/float64(len(successors)))
			}
		}
		return b, nil
	}
	if m.Layers > 0 {
		return nil, m.wrongShape("the transitions have no actions, so the behaviour is another %d×%[1]d matrix", env.N)
	}
	g, err := env.matchGrid(m, false)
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

// FollowChain is Follow for an environment without actions, which is the target: the next state is the action.
// A step that only the behaviour takes has ρ = 0, and so needs no reward.
func (env *Environment) FollowChain(behavior *Environment) error {
	var taken []Outcome
	offPolicy := false
	wanted, acted := make([]float64, env.N), make([]float64, env.N)
	for _, state := range env.Live() {
		env.sumByNextState(state, wanted)
		behavior.sumByNextState(state, acted)
		first := len(taken)
		for _, o := range env.leaving(state) {
			if acted[o.To] == 0 {
				return fmt.Errorf("the target takes %s and the behaviour never does; give it some probability",
					env.Describe(&o))
			}
			share := o.Probability / wanted[o.To] // among the outcomes that have this next state
			o.Probability = share * acted[o.To]
			o.Ratio = wanted[o.To] / acted[o.To]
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
		env.Outcomes, env.OffPolicy = taken, true
	}
	return nil
}

func (env *Environment) sumByNextState(state int, law []float64) {
	clear(law)
	for _, o := range env.leaving(state) {
		law[o.To] += o.Probability
	}
}
