package load

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

func (env *Environment) ends(o Outcome) bool { return o.Done || env.Terminal[o.To] }

// Episodic reports whether any episode ends.
func (env *Environment) Episodic() bool {
	return slices.Contains(env.Terminal, true) || slices.ContainsFunc(env.Outcomes, env.ends)
}

// Join returns the outcomes of the continuing chain, in which the end of an
// episode leads to the start of the next.
func (env *Environment) Join(discount float64) ([]model.Outcome, error) {
	restarts := each.Count(env.Restart, func(weight float64) bool { return weight > 0 })
	live, ending := make([]model.Outcome, 0, len(env.Outcomes)), make([]bool, 0, len(env.Outcomes))
	count := 0 // of the joined chain's outcomes
	for _, o := range env.Outcomes {
		if env.Terminal[o.From] {
			continue
		}
		o.Discount = discount
		if !env.Used(&o) {
			o.Reward, o.RewardStd = 0, 0
		}
		live, ending = append(live, o.Outcome), append(ending, env.ends(o))
		count++
		if env.ends(o) {
			count += restarts - 1
		}
	}
	if count > MaxTransitions {
		return nil, env.source.errorf(0, "with each end of an episode leading to %d restart states "+
			"there are %d transitions, and the limit is %d; restart in fewer states", restarts, count, MaxTransitions)
	}
	if !env.Episodic() {
		return live, nil
	}
	return model.EndEpisodes(live, func(i int) bool { return ending[i] }, env.Restart), nil
}

// Absorbing reports whether a state is never left, and ends no episode.
func (env *Environment) Absorbing(state int) bool {
	return each.All(env.leaving(state), func(o Outcome) bool { return o.To == state && !env.ends(o) })
}

var plainLabel = regexp.MustCompile(`^[\pL\pN_]+$`)

// EpisodeKeys returns the settings that would make the given states terminal,
// along with any others that are never left.
func (env *Environment) EpisodeKeys(ends []int) string {
	typed := func(state int) string {
		if plainLabel.MatchString(env.Label(state)) {
			return env.Label(state)
		}
		return strconv.Quote(env.Label(state))
	}
	entered := make([]bool, env.N)
	for _, o := range env.Outcomes {
		entered[o.To] = true
	}
	var terminal []string
	restart := -1 // the first state that nothing enters, or else the first
	for state := range env.N {
		switch {
		case env.Terminal[state], slices.Contains(ends, state), env.Absorbing(state):
			terminal = append(terminal, typed(state))
		case restart < 0, entered[restart] && !entered[state]:
			restart = state
		}
	}
	const shown = 20
	if len(terminal) > shown {
		terminal = append(terminal[:shown], "…")
	}
	var keys []string
	if len(terminal) > 0 {
		keys = append(keys, "problem.terminal: ["+strings.Join(terminal, ", ")+"]")
	}
	if env.Restart == nil && restart >= 0 {
		keys = append(keys, "problem.restart: "+typed(restart)+" (or wherever an episode begins)")
	}
	return strings.Join(keys, " and ")
}
