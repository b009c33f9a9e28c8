package load

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"

	"github.com/tdsde/tdsde/model/load/internal/fault"
)

// GymnasiumForm says what a Gymnasium model is.
const GymnasiumForm = `save {"P": env.unwrapped.P, "initial_state_distrib": […]} as JSON, ` +
	`as tdsde.export_gymnasium does in Python`

// readGymnasium reads one of Gymnasium's toy-text models as a list. P[s][a] has outcomes as (probability, next
// state, reward, done).
func (m *Matrix) readGymnasium(text []byte, expect Expect) error {
	var file struct {
		P     map[string]map[string][][]any `json:"P"`
		Start []float64                     `json:"initial_state_distrib"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		line := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = fault.LineOf(text, int(syntax.Offset))
		}
		return fault.At(line, "this is not a Gymnasium model (%v); %s", err, GymnasiumForm)
	}
	n := len(file.P)
	switch {
	case !expect.want.Square:
		return fault.At(0, "this is a Gymnasium model; give it as problem.gymnasium")
	case n == 0 || len(file.Start) != n:
		return fault.At(0, "P has %d states and initial_state_distrib has %d; %s",
			n, len(file.Start), GymnasiumForm)
	}
	m.Rows, m.Cols = n, n
	m.Layers = max(1, len(file.P["0"]))
	m.Restart = file.Start
	m.List = []string{"the outcomes of a Gymnasium model"}
	for s := range n {
		if err := m.addGymnasiumState(s, file.P[strconv.Itoa(s)]); err != nil {
			return err
		}
	}
	return m.checkSize()
}

func (m *Matrix) addGymnasiumState(s int, actions map[string][][]any) error {
	for a := range m.Layers {
		before := len(m.Entries)
		for _, tuple := range actions[strconv.Itoa(a)] {
			if !m.addGymnasiumOutcome(s, a, tuple) {
				return fault.At(0, "P[%d][%d] holds %.80v; "+
					"each outcome is [probability, next state from 0 to %d, reward, done]", s, a, tuple, m.Rows-1)
			}
		}
		if len(m.Entries) == before || len(actions) != m.Layers {
			return fault.At(0, "P[%d] has no outcome for one of %d actions, or has more; "+
				"number states and actions from 0, and give each state every action", s, m.Layers)
		}
	}
	return nil
}

// addGymnasiumOutcome reports whether the tuple is one.
func (m *Matrix) addGymnasiumOutcome(s, a int, tuple []any) bool {
	if len(tuple) != 4 {
		return false
	}
	probability, hasProbability := tuple[0].(float64)
	next, hasNext := tuple[1].(float64)
	reward, hasReward := tuple[2].(float64)
	done := tuple[3] == true || tuple[3] == 1.0
	isFlag := done || tuple[3] == false || tuple[3] == 0.0
	isState := hasNext && next == math.Trunc(next) && 0 <= next && next < float64(m.Cols)
	if probability > 0 {
		m.AddToLayer(a, s, int(next), probability)
		m.Rewards, m.Done = append(m.Rewards, reward), append(m.Done, done)
	}
	return hasProbability && probability >= 0 && isState && hasReward && isFlag
}
