package load

import (
	"encoding/json"
	"errors"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// An Environment is one of Gymnasium's toy-text models.
type Environment struct {
	*States
	Actions int

	moves  [][][]move // by state and action
	start  []float64
	source *Matrix
}

// A move is Gymnasium's (probability, next state, reward, done).
type move struct {
	probability, next, reward float64
	done                      bool
}

const gymnasiumForm = `save {"P": env.unwrapped.P, "initial_state_distrib": […]} with json.dump, as scripts/export_gymnasium.py does`

// ReadGymnasium decodes {"P": env.unwrapped.P, "initial_state_distrib": […]}.
func ReadGymnasium(name string, data []byte) (*Environment, error) {
	env := &Environment{source: &Matrix{Source: name}}
	var file struct {
		P     map[string]map[string][][]any `json:"P"`
		Start []float64                     `json:"initial_state_distrib"`
	}
	data = Text(data)
	if err := json.Unmarshal(data, &file); err != nil {
		line := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = lineAt(data, int(syntax.Offset))
		}
		return nil, env.source.errorf(line, "this is not a Gymnasium model (%v); %s", err, gymnasiumForm)
	}
	n := len(file.P)
	if n == 0 || len(file.Start) != n {
		return nil, env.source.errorf(0, "P has %d states and initial_state_distrib has %d; %s", n, len(file.Start), gymnasiumForm)
	}
	if err := env.source.CheckSize(n, len(file.P["0"])); err != nil {
		return nil, err
	}
	env.States, env.Actions, env.start, env.moves = NewStates(n, nil), max(1, len(file.P["0"])), file.Start, make([][][]move, n)
	for s := range n {
		if err := env.readState(s, file.P[strconv.Itoa(s)]); err != nil {
			return nil, err
		}
	}
	r := rescaler{m: env.source}
	if err := r.rescale(env.start, "initial_state_distrib", 0, false, correctIt); err != nil {
		return nil, err
	}
	r.warn()
	env.markUnreached()
	return env, nil
}

func (env *Environment) readState(s int, actions map[string][][]any) error {
	if len(actions) != env.Actions {
		return env.source.errorf(0, "P[%d] has %d actions, not %d; number states and actions from 0, and give each state every action", s, len(actions), env.Actions)
	}
	env.moves[s] = make([][]move, env.Actions)
	for a := range env.Actions {
		var weights []float64
		for _, tuple := range actions[strconv.Itoa(a)] {
			m, ok := parseMove(tuple)
			if !ok || m.next != float64(int(m.next)) || m.next < 0 || int(m.next) >= env.N || m.probability < 0 {
				return env.source.errorf(0, "P[%d][%d] holds %.80v; each outcome is [probability, next state from 0 to %d, reward, done]", s, a, tuple, env.N-1)
			}
			env.moves[s][a], weights = append(env.moves[s][a], m), append(weights, m.probability)
		}
		if !nearOne(weights) {
			return env.source.errorf(0, "the probabilities of P[%d][%d] sum to %.6g, not 1; correct them", s, a, total(weights))
		}
	}
	return nil
}

func parseMove(tuple []any) (m move, ok bool) {
	if len(tuple) != 4 {
		return m, false
	}
	for i, field := range []*float64{&m.probability, &m.next, &m.reward} {
		if *field, ok = tuple[i].(float64); !ok {
			return m, false
		}
	}
	m.done = tuple[3] == true || tuple[3] == 1.0
	return m, m.done || tuple[3] == false || tuple[3] == 0.0
}

// markUnreached makes terminal the states that no action leaves from, because
// they end the episode or no episode comes to them.
func (env *Environment) markUnreached() {
	var queue []int
	for s, weight := range env.start {
		if env.Terminal[s] = weight == 0; weight > 0 {
			queue = append(queue, s)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, moves := range env.moves[queue[0]] {
			for _, m := range moves {
				if next := int(m.next); m.probability > 0 && !m.done && env.Terminal[next] {
					env.Terminal[next], queue = false, append(queue, next)
				}
			}
		}
	}
}

// Warnings returns what reading the model and normalizing its process gave rise to.
func (env *Environment) Warnings() []string { return env.source.Warnings }

// Policy returns the law of the action in each state. m lists an action for each
// state, or holds those laws. Nil is the uniform policy.
func (env *Environment) Policy(m *Matrix) (*mat.Dense, error) {
	policy := mat.NewDense(env.N, env.Actions, nil)
	if m == nil {
		policy.Apply(func(_, _ int, _ float64) float64 { return 1 / float64(env.Actions) }, policy)
		return policy, nil
	}
	if min(m.Rows, m.Cols) > 1 || env.N == 1 && m.Cols > 1 {
		if m.Cols != env.Actions {
			return nil, m.wrongShape("a policy is a list of %d actions, or a %[1]d×%d matrix of their probabilities", env.N, env.Actions)
		}
		return env.Laws(m)
	}
	actions, err := env.ByState(m)
	if err != nil {
		return nil, err
	}
	for _, s := range env.Live() {
		a := actions.At(s, 0)
		if a != float64(int(a)) || a < 0 || int(a) >= env.Actions {
			return nil, m.errorf(0, "state %d has the action %g; the actions are 0 to %d", s, a, env.Actions-1)
		}
		policy.Set(s, int(a), 1)
	}
	return policy, nil
}

// Under returns the process that a policy gives. Outcomes that share a next
// state stay separate, because their rewards may differ.
func (env *Environment) Under(policy *mat.Dense) *Process {
	p := &Process{States: env.States, Done: []bool{}, Restart: env.start, HasRewards: true, source: env.source}
	for _, s := range env.Live() {
		for a, moves := range env.moves[s] {
			for _, m := range moves {
				if probability := policy.At(s, a) * m.probability; probability > 0 {
					p.Outcomes = append(p.Outcomes, model.Outcome{From: s, To: int(m.next), Probability: probability, Reward: m.reward})
					p.Done = append(p.Done, m.done)
				}
			}
		}
	}
	return p
}
