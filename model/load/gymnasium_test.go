package load

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// In state 0, action 0 stays with one of two rewards and action 1 moves on. From
// state 1, action 0 ends the episode while naming state 1. Nothing comes to state 2.
const corridor = `{"P": {
"0": {"0": [[0.5, 0, -1, false], [0.5, 0, -100, false]], "1": [[1.0, 1, 0, false]]},
"1": {"0": [[1.0, 1, 5, true]], "1": [[1.0, 0, 0, false]]},
"2": {"0": [[1.0, 2, 0, true]], "1": [[1.0, 2, 0, true]]}},
"initial_state_distrib": [1.0, 0.0, 0.0]}`

func underPolicy(file, policy string) (string, error) {
	f, err := Open("env.json", "", []byte(file))
	if err != nil {
		return "", err
	}
	p, _, err := Use(f, Transitions(), Chain)
	if err != nil {
		return "", err
	}
	var m *Matrix
	if policy != "" {
		m, err = Read("policy.csv", []byte(policy), p.PerAction())
	}
	if err := errors.Join(err, p.Normalize(false)); err != nil {
		return "", err
	}
	laws, err := p.Policy(m)
	if err != nil {
		return "", err
	}
	if err := p.Follow(laws, laws); err != nil {
		return "", err
	}
	outcomes, err := p.Join(0.9)
	var texts []string
	for _, o := range outcomes {
		texts = append(texts, fmt.Sprintf("{%d %d %v %v %v %v}", o.From, o.To, o.Probability, o.Reward, o.RewardStd,
			o.Discount))
	}
	return fmt.Sprint(texts), err
}

func TestGymnasium(t *testing.T) {
	const uniform = "[{0 0 0.25 -1 0 0.9} {0 0 0.25 -100 0 0.9} {0 1 0.5 0 0 0.9} {1 0 0.5 5 0 0} {1 0 0.5 0 0 0.9}]"
	const greedy = "[{0 1 1 0 0 0.9} {1 0 1 5 0 0}]"
	for policy, want := range map[string]string{
		"": uniform, ".5,.5\n.5,.5\n0,0": uniform, "1\n0\n0": greedy, "1 0 0": greedy, "0,1\n1,0\n1,0": greedy,
	} {
		if got, err := underPolicy("\ufeff"+corridor, policy); got != want || err != nil {
			t.Errorf("policy %q: got %s, %v", policy, got, err)
		}
	}
	for policy, cause := range map[string]string{
		"2\n0\n0":             "actions are numbered 0 to 1",
		"1,1\n1,0\n1,0":       "sums to 2",
		"1,0,0\n1,0,0\n1,0,0": "3×2 matrix",
		"1":                   "3 states",
	} {
		_, err := underPolicy(corridor, policy)
		wantError(t, policy, err, cause)
	}
	for _, c := range [][3]string{
		{`"1": {"0"`, `"1": {0`, "env.json:3: this is not a Gymnasium model"},
		{"[1.0, 1, 5, true]", "[1.0, 3, 5, true]", "P[1][0] holds"},
		{"[1.0, 1, 5, true]", "[1.0, 1, 5]", "P[1][0] holds"},
		{"[1.0, 1, 5, true]", "[0.5, 1, 5, true]", "state 1 under action 0 sums to 0.5"},
		{`"2": {`, `"7": {`, "P[2] has no outcome"},
		{"[1.0, 0.0, 0.0]", "[]", "initial_state_distrib has 0"},
	} {
		_, err := underPolicy(strings.Replace(corridor, c[0], c[1], 1), "")
		wantError(t, c[1], err, c[2])
	}
}

func FuzzGymnasium(f *testing.F) {
	f.Add(corridor, "")
	f.Add(corridor, "1 0 0")
	f.Fuzz(func(t *testing.T, file, policy string) {
		outcomes, err := underPolicy(file, policy)
		if err == nil && (outcomes == "[]" || strings.Contains(outcomes, "NaN")) {
			t.Errorf("%q under %q gave %s", file, policy, outcomes)
		}
	})
}
