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
func (env *Environment) Policy(m *Matrix) (*mat.Dense, error) {
	if m == nil {
		return env.uniformOver(env.offered), nil
	}
	read := env.actionLaws
	if env.isByState(m) {
		read = env.chosenActions
	}
	policy, err := read(m)
	if err != nil {
		return nil, err
	}
	if err := env.checkOffered(policy); err != nil {
		return nil, m.errorf(0, "%v", err)
	}
	return policy, nil
}

// Always returns the policy that takes one action everywhere.
func (env *Environment) Always(name string) (*mat.Dense, error) {
	action, err := env.Actions.Find(name)
	if err != nil {
		return nil, err
	}
	policy := env.uniformOver(func(int) []int { return []int{action} })
	return policy, env.checkOffered(policy)
}

// uniformOver returns the policy that draws evenly from some actions in each live state.
func (env *Environment) uniformOver(actionsIn func(state int) []int) *mat.Dense {
	policy := mat.NewDense(env.N, env.Actions.N, nil)
	for _, state := range env.Live() {
		actions := actionsIn(state)
		for _, action := range actions {
			policy.Set(state, action, 1/float64(len(actions)))
		}
	}
	return policy
}

func (env *Environment) checkOffered(policy *mat.Dense) error {
	for _, state := range env.Live() {
		isOffered := marks(env.offered(state), env.Actions.N)
		for action, weight := range policy.RawRowView(state) {
			if weight > 0 && !isOffered[action] {
				return fmt.Errorf("action %s has no transitions from state %s; choose another there",
					env.Actions.Name(action), env.Name(state))
			}
		}
	}
	return nil
}

// chosenActions reads one action for each state, by its name or its number.
func (env *Environment) chosenActions(m *Matrix) (*mat.Dense, error) {
	names := make([]string, env.N)
	m.Sparse = false // a state that is left out does not take action 0
	if m.Choices != nil {
		states, err := env.matchAll(m, m.rows())
		if err != nil {
			return nil, err
		}
		for row, state := range states {
			names[state] = m.Choices[row]
		}
	} else {
		numbers, err := env.ByState(m)
		if err != nil {
			return nil, err
		}
		for state := range names {
			names[state] = strconv.FormatFloat(numbers.At(state, 0), 'f', -1, 64)
		}
	}
	chosen := make([]int, env.N)
	for _, state := range env.Live() {
		action, err := env.Actions.Find(names[state])
		if err != nil {
			return nil, m.errorf(0, "for state %s, %v", env.Name(state), err)
		}
		chosen[state] = action
	}
	return env.uniformOver(func(state int) []int { return []int{chosen[state]} }), nil
}

// actionLaws reads a probability for each state and action.
func (env *Environment) actionLaws(m *Matrix) (*mat.Dense, error) {
	listsNextStates := m.isList() && !m.ByAction && !m.Sparse
	canMatch := m.ColLabels != nil || m.Cols == env.Actions.N
	if m.Layers > 0 || listsNextStates || !canMatch {
		return nil, m.wrongShape("a policy is a list of %d actions, or a %[1]d×%d matrix of their probabilities",
			env.N, env.Actions.N)
	}
	g, err := env.matchGrid(m, true)
	if err != nil {
		if m.ColLabels != nil && !slices.ContainsFunc(m.ColLabels, env.Actions.has) {
			err = fmt.Errorf("%w; if one column names the actions, head it action, beside state", err)
		}
		return nil, err
	}
	policy := mat.NewDense(env.N, env.Actions.N, nil)
	for _, c := range g.cells {
		// A blank is 0 here, and the row's sum shows if it was not meant so.
		if value := m.Entries[c.entry].Value; !env.Terminal[c.state] && !math.IsNaN(value) {
			policy.RawRowView(int(c.state))[c.column] += value
		}
	}
	r := newRescaler(m, policy.RawMatrix().Data)
	defer r.warn()
	for _, state := range env.Live() {
		if err := r.rescale(policy.RawRowView(state), "the row of state "+env.Name(state), 0, correctIt); err != nil {
			return nil, err
		}
	}
	return policy, nil
}
