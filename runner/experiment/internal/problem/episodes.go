package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
)

func (b *builder) readTerminal(states *load.States) error {
	n := b.n.Get("terminal")
	if n == nil {
		if b.preset != nil {
			for _, state := range b.preset.Terminal {
				states.Terminal[state] = true
			}
		}
		return nil
	}
	names, err := terminalNames(n, states)
	if err != nil {
		return err
	}
	listed := map[int]bool{}
	for _, name := range names {
		state, err := name.State(states)
		if err != nil {
			return err
		}
		states.Terminal[state] = true
		listed[state] = true
	}
	switch {
	case len(names) == states.N && len(listed) < len(names):
		return n.Errorf("this may list states, or be a mask of 0 and 1; " +
			"name each state once, or write the mask with true and false")
	case len(states.Live()) == 0:
		return n.Errorf("every state is terminal; list only those that end an episode")
	}
	return nil
}

// terminalNames returns the states that n lists, or that it marks as true in a mask: a list in their order, or a map.
func terminalNames(n *node, states *load.States) (names []*node, err error) {
	isName := func(item *node) bool {
		_, isState := states.Lookup(item.Text)
		isTruth := slices.Contains([]string{"true", "false"}, strings.ToLower(item.Text))
		return !isTruth || isState && n.IsList()
	}
	if len(n.Items) == 0 || slices.ContainsFunc(n.Items, isName) {
		return n.Entries(), nil
	}
	if n.IsList() && len(n.Items) != states.N {
		return nil, n.Errorf("the mask has %d entries, and there are %d states; give one for each",
			len(n.Items), states.N)
	}
	for i, item := range n.Items {
		switch {
		case !item.Is("true"):
		case n.IsMap():
			names = append(names, item.Scalar(n.Keys[i]))
		default:
			names = append(names, item.Scalar(states.Label(i)))
		}
	}
	return names, nil
}

func (b *builder) readRestart() (err error) {
	n, p := b.n.Get("restart"), b.env
	switch {
	case n != nil && !p.Episodic() && p.Restart == nil:
		return n.Errorf("no episode ends; " +
			"list the states that end one in problem.terminal, or use start to set the first state")
	case n != nil:
		p.Restart, err = b.law(n)
		return err
	case !p.Episodic():
		return nil
	case p.Restart == nil:
		return b.n.Locate("terminal").Errorf("where does the next episode begin? Set %s", p.EpisodeKeys(nil))
	}
	return b.checkLive(b.n.Locate("terminal"), p.Restart)
}

// absorbed is the error of a chain that always ends up in one of these states.
func (b *builder) absorbed(states []int) error {
	where := "state " + b.env.Name(states[0])
	if len(states) > 1 {
		where += fmt.Sprintf(" or one of %d more like it", len(states)-1)
	}
	if b.env.Actions != nil && b.env.Restart != nil {
		return b.n.Locate("behavior", "policy").Errorf("under this policy the agent ends up in %s "+
			"and never leaves, so there is nothing to learn; give other actions some probability", where)
	}
	return b.n.Locate("transitions").Errorf("the chain ends up in %s and never leaves, "+
		"so there is nothing to learn; if that ends an episode, set %s", where, b.env.EpisodeKeys(states))
}

// episodeStart returns the start of a run by episodes, which by default is an episode's own.
func (b *builder) episodeStart(root *node) (*node, error) {
	episodes := root.Get("episodes")
	ends := slices.ContainsFunc(b.problem.Outcomes, func(o model.Outcome) bool { return o.Discount == 0 })
	goesOn := slices.ContainsFunc(b.problem.Outcomes, func(o model.Outcome) bool { return o.Discount > 0 })
	isFromGo := b.n.Get("snapshot") != nil // and then only its discounts show where episodes end
	switch {
	case !ends, !isFromGo && !b.env.Episodic():
		return nil, episodes.Errorf("no episode of this problem ends; " +
			"set problem.terminal and problem.restart, or count steps")
	case !goesOn:
		return nil, episodes.Errorf("nothing is bootstrapped, so every step is an episode of its own; count steps")
	case root.Get("start") != nil:
		return root.Get("start"), nil
	case b.env.Restart == nil:
		return nil, episodes.Errorf("where does the first episode begin? Set start")
	}
	b.implied["start"] = "restart"
	return episodes.Scalar("restart"), nil
}
