package load

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

func (p *Environment) ends(o Outcome) bool { return o.Done || p.Terminal[o.To] }

// Episodic reports whether any episode ends.
func (p *Environment) Episodic() bool {
	return slices.Contains(p.Terminal, true) || slices.ContainsFunc(p.Outcomes, p.ends)
}

// Join returns the outcomes of the continuing chain, in which the end of an
// episode leads to the start of the next.
func (p *Environment) Join(discount float64) ([]model.Outcome, error) {
	restarts := each.Count(p.Restart, func(weight float64) bool { return weight > 0 })
	live, ending := make([]model.Outcome, 0, len(p.Outcomes)), make([]bool, 0, len(p.Outcomes))
	count := 0 // of the joined chain's outcomes
	for _, o := range p.Outcomes {
		if p.Terminal[o.From] {
			continue
		}
		o.Discount = discount
		if !p.Used(&o) {
			o.Reward, o.RewardStd = 0, 0
		}
		live, ending = append(live, o.Outcome), append(ending, p.ends(o))
		count++
		if p.ends(o) {
			count += restarts - 1
		}
	}
	if count > MaxTransitions {
		return nil, p.source.errorf(0, "with each end of an episode leading to %d restart states "+
			"there are %d transitions, and the limit is %d; restart in fewer states", restarts, count, MaxTransitions)
	}
	if !p.Episodic() {
		return live, nil
	}
	return model.EndEpisodes(live, func(i int) bool { return ending[i] }, p.Restart), nil
}

// Absorbing reports whether a state is never left, and ends no episode.
func (p *Environment) Absorbing(state int) bool {
	return each.All(p.leaving(state), func(o Outcome) bool { return o.To == state && !p.ends(o) })
}

var plainLabel = regexp.MustCompile(`^[\pL\pN_]+$`)

// EpisodeKeys returns the settings that would make the given states terminal,
// along with any others that are never left.
func (p *Environment) EpisodeKeys(ends []int) string {
	typed := func(state int) string {
		if plainLabel.MatchString(p.Label(state)) {
			return p.Label(state)
		}
		return strconv.Quote(p.Label(state))
	}
	entered := make([]bool, p.N)
	for _, o := range p.Outcomes {
		entered[o.To] = true
	}
	var terminal []string
	restart := -1 // the first state that nothing enters, or else the first
	for state := range p.N {
		switch {
		case p.Terminal[state], slices.Contains(ends, state), p.Absorbing(state):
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
	if p.Restart == nil && restart >= 0 {
		keys = append(keys, "problem.restart: "+typed(restart)+" (or wherever an episode begins)")
	}
	return strings.Join(keys, " and ")
}
