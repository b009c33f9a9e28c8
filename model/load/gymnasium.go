package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
)

const gymnasiumForm = `save {"P": env.unwrapped.P, "initial_state_distrib": […]} as JSON, as tdsde.export_gymnasium does in Python`

// IsGymnasium reports whether the file is meant as a Gymnasium model.
func (f *File) IsGymnasium() bool {
	return f.HoldsMaps() && bytes.Contains(f.Text, []byte(`"initial_state_distrib"`))
}

// Gymnasium reads one of Gymnasium's toy-text models, {"P": env.unwrapped.P, "initial_state_distrib": […]}.
// P[s][a] lists outcomes as (probability, next state, reward, done).
func (f *File) Gymnasium() (*Process, error) {
	source := &Matrix{Source: f.Name}
	var file struct {
		P     map[string]map[string][][]any `json:"P"`
		Start []float64                     `json:"initial_state_distrib"`
	}
	if err := json.Unmarshal(f.Text, &file); err != nil {
		line := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = lineAt(f.Text, int(syntax.Offset))
		}
		return nil, source.errorf(line, "this is not a Gymnasium model (%v); %s", err, gymnasiumForm)
	}
	n, actions := len(file.P), max(1, len(file.P["0"]))
	switch {
	case n == 0 || len(file.Start) != n:
		return nil, source.errorf(0, "P has %d states and initial_state_distrib has %d; %s", n, len(file.Start), gymnasiumForm)
	case n > MaxStates || actions > MaxActions:
		return nil, source.errorf(0, "P has %d states and %d actions, and the limits are %d and %d; use a smaller environment",
			n, actions, MaxStates, MaxActions)
	}
	p := &Process{States: NewStates(n, nil), Actions: newNames("action", actions, nil), Restart: file.Start, HasRewards: true, source: source}
	for s := range n {
		if err := p.addGymnasiumState(s, file.P[strconv.Itoa(s)]); err != nil {
			return nil, err
		}
	}
	r := newRescaler(source, p.Restart)
	defer r.warn()
	if err := r.rescale(p.Restart, "initial_state_distrib", 0, correctIt); err != nil {
		return nil, err
	}
	p.markUnreached()
	return p, nil
}

func (p *Process) addGymnasiumState(s int, actions map[string][][]any) error {
	if len(actions) != p.Actions.N {
		return p.source.errorf(0, "P[%d] has %d actions, not %d; number states and actions from 0, and give each state every action",
			s, len(actions), p.Actions.N)
	}
	for a := range p.Actions.N {
		before := len(p.Outcomes)
		for _, tuple := range actions[strconv.Itoa(a)] {
			o, ok := p.gymnasiumOutcome(tuple)
			if !ok {
				return p.source.errorf(0, "P[%d][%d] holds %.80v; each outcome is [probability, next state from 0 to %d, reward, done]",
					s, a, tuple, p.N-1)
			}
			o.From, o.Action = s, int32(a)
			if o.Probability > 0 {
				p.Outcomes = append(p.Outcomes, o)
			}
		}
		if len(p.Outcomes) == before {
			return p.source.errorf(0, "P[%d][%d] has no outcome; number states and actions from 0, and give each state every action", s, a)
		}
	}
	return nil
}

func (p *Process) gymnasiumOutcome(tuple []any) (o Outcome, ok bool) {
	if len(tuple) != 4 {
		return o, false
	}
	var next float64
	for i, field := range []*float64{&o.Probability, &next, &o.Reward} {
		*field, ok = tuple[i].(float64)
		if !ok {
			return o, false
		}
	}
	o.To, o.Done = int(next), tuple[3] == true || tuple[3] == 1.0
	isFlag := o.Done || tuple[3] == false || tuple[3] == 0.0
	isState := float64(o.To) == next && 0 <= o.To && o.To < p.N
	return o, isFlag && isState && o.Probability >= 0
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
