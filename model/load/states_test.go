package load

import (
	"fmt"
	"testing"

	"github.com/tdsde/tdsde/model"
)

// readRewards returns the reward of every pair of states.
func readRewards(s *States, text string) ([]float64, error) {
	p := &Environment{States: s}
	f, err := Open("rewards.csv", "", []byte(text))
	if err != nil {
		return nil, err
	}
	for pair := range s.N * s.N {
		p.Outcomes = append(p.Outcomes, Outcome{Outcome: model.Outcome{From: pair / s.N, To: pair % s.N}})
	}
	rewards, _, err := Use(f, p.PerOutcome("reward"), p.ByOutcome)
	return rewards, err
}

func TestRewardsByState(t *testing.T) {
	words, numbered, backwards := NewStates(3, []string{"a", "b", "c"}), NewStates(3, nil), NewStates(3,
		[]string{"3", "2", "1"})
	for _, c := range []struct {
		states *States
		text   string
	}{
		{words, "1.5\n0\n-2"}, {words, "1.5,0,-2"}, {words, "1,5;0;-2"}, {words, "reward\n1.5\n0\n-2"},
		{words, "Belohnung\n1,5\n0\n-2"},
		{words, "c,-2\na,1.5\nb,0"}, {words, ",0\nb,0\na,1.5\nc,-2"}, {words, "c,a,b\n-2,1.5,0"},
		{words, ",c,a,b\n0,-2,1.5,0"},
		{words, "Rewards\nstate\treward\nB\t0\nA\t1,5\nC\t-2"}, {words, ",0\n0,1.5\n1,0\n2,-2"},
		{words, "0\n1.5\n0.0\n-2.0"},
		{numbered, "2,-2\n0,1.5\n1,0"}, {numbered, "\"\",\"x\"\n\"1\",1.5\n\"2\",0\n\"3\",-2"},
		{numbered, "\"x\"\n\"1\" 1.5\n\"2\" 0\n\"3\" -2"},
		{backwards, "state,reward\n1,-2\n2,0\n3,1.5"},
	} {
		if got, err := readRewards(c.states, c.text); err != nil || fmt.Sprint(got) != "[1.5 1.5 1.5 0 0 0 -2 -2 -2]" {
			t.Errorf("%q: got %v, %v", c.text, got, err)
		}
	}
}

func TestRewardsByTransition(t *testing.T) {
	states := NewStates(3, []string{"a", "b", "c"})
	for _, text := range []string{
		"0,1,2\n0,0,0\n3,0,0", "Rewards\n0,1,2\n0,0,0\n3,0,0", ",c,b,a\nc,0,0,3\nb,0,0,0\na,2,1,0",
		"c,b,a\n0,0,3\n0,0,0\n2,1,0",
		"to,from,reward\nb,a,1\nc,a,2\na,c,3",
	} {
		if got, err := readRewards(states, text); err != nil || fmt.Sprint(got) != "[0 1 2 0 0 0 3 0 0]" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"1\n2":                         "a list of 3",
		"a,1\nb,2":                     `state "c" is missing`,
		"state,r\na,about 1\nb,2\nc,3": `rewards.csv:2: in cell 2`,
		"a,1\nb,2\nd,3":                `rewards.csv:3: there is no state "d"`,
		"a,1\nb,nan\nc,3":              `rewards.csv:2: row "b", column 0`,
		"1,5\n2,5\n3,25":               "decimal comma",
		",a,b\na,1,1\nb,1,1\nc,1,1":    `state "c" is entered but has no column`,
		"from,to,reward\na,b,1\na,b,2": "has two values",
	} {
		_, err := readRewards(states, text)
		wantError(t, text, err, cause)
	}
}

func TestFeatures(t *testing.T) {
	states := NewStates(4, nil)
	states.Terminal[0] = true
	for _, text := range []string{
		"nan,9\n1,0\n2,1\n3,0", "1,0\n2,1\n3,0", "f1,f2\n1,0\n2,1\n3,0", "state,x,y\n3,3,0\n2,2,1\n1,1,0",
		"f1,f2\n1,False\n2,True\n3,False",
	} {
		if got, err := readByState(states, text); err != nil || fmt.Sprint(got) != "[[0 0] [1 0] [2 1] [3 0]]" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"cell,y\n1,0\n2,1\n3,0": "may number the states or hold values",
		"phi\n0,5\n1,5\n2,25":   "decimal comma",
		"0,05\n1,5\n2,25":       "decimal comma",
		"1..5\n1\n2\n3":         `"1..5" is not a number`,
		"1,2,3,4\n5,6,7,8":      "transposed",
		"from,to,value\n1,1,1":  "will not do here",
	} {
		_, err := readByState(states, text)
		wantError(t, text, err, cause)
	}
}
