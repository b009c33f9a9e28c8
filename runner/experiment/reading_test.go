package experiment

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

const threeStates = "problem: {transitions: {a: [.5, .5, 0], b: [0, .5, .5], c: [1, 0, 0]}, rewards: 1, " +
	"discount: 0.5}" + brief

func TestAFrameSavedByColumnsIsNeverReadTransposed(t *testing.T) {
	const twoActions = "transitions=[[[0, 1, 0], [0, 0, 1], [1, 0, 0]], [[1, 0, 0], [1, 0, 0], [0, 1, 0]]]"
	for _, c := range []struct {
		key, byColumns, typed string
		ambiguous             bool
		sets                  []string
	}{
		{"features", `{"x":{"a":1,"b":2,"c":3},"y":{"a":4,"b":5,"c":7}}`, "[[1, 4], [2, 5], [3, 7]]", false, nil},
		{"features", `{"x":[1,2,6],"y":[4,5,7]}`, "[[1, 4], [2, 5], [6, 7]]", false, nil},
		{
			"features", `{"a":{"a":1,"b":2,"c":3},"b":{"a":4,"b":5,"c":7},"c":{"a":0,"b":0,"c":1}}`,
			"[[1, 4, 0], [2, 5, 0], [3, 7, 1]]", true, nil,
		},
		{
			"reward_noise.std", `{"a":{"a":1,"b":2,"c":3},"b":{"a":4,"b":5,"c":7},"c":{"a":0,"b":6,"c":1}}`,
			"[[1, 4, 0], [2, 5, 6], [3, 7, 1]]", true, nil,
		},
		{
			"rewards", `{"a":{"a":1,"b":2,"c":3},"b":{"a":2,"b":5,"c":6},"c":{"a":3,"b":6,"c":1}}`,
			"[[1, 2, 3], [2, 5, 6], [3, 6, 1]]", false, nil,
		},
		{
			"rewards", `{"0":{"0":1,"1":2,"2":3},"1":{"0":4,"1":5,"2":7}}`, "[[1, 4], [2, 5], [3, 7]]", true,
			[]string{twoActions, "policy=uniform"},
		},
		{"transitions", `{"a":{"a":0.5,"b":1},"b":{"a":0.5,"b":0}}`, "{a: [.5, .5], b: [1, 0]}", false, nil},
		{
			"transitions", `{"a":{"a":1,"b":3},"b":{"a":2,"b":1}}`, "{a: [1, 2], b: [3, 1]}", true,
			[]string{"normalize=true"},
		},
	} {
		workAmong(t, map[string]string{"f.json": c.byColumns})
		read := func(value string) (*Experiment, error) {
			var sets []string
			for _, set := range append(slices.Clone(c.sets), c.key+"="+value) {
				sets = append(sets, "problem."+set)
			}
			return Parse([]byte(threeStates), sets...)
		}
		values := []string{"{file: f.json, outer: columns}", "f.json"}
		if c.ambiguous {
			_, err := read("f.json")
			wantRefusal(t, c.byColumns, err, "outer: rows}, or outer: columns")
			values = values[:1]
		}
		want, _ := read(c.typed)
		for _, value := range values {
			e, err := read(value)
			if err != nil || !maps.Equal(e.Variants[0].Identity(), want.Variants[0].Identity()) {
				t.Fatalf("%s as %s: got another problem, or %v", c.byColumns, value, err)
			}
			checkRerun(t, e)
		}
	}
}

func TestOuterIsRefusedWhereItWouldChangeNothing(t *testing.T) {
	workAmong(t, map[string]string{"r.csv": "1\n2\n3", "r.json": `{"a":{"a":1,"b":2},"b":{"a":3,"b":4}}`})
	_, err := Parse([]byte(threeStates), "problem.rewards={file: r.csv, outer: columns}")
	wantRefusal(t, "r.csv", err, "outer is for a JSON map")
	stored := mustParse(t, threeStates, "problem.rewards={file: r.json, outer: rows}").Files()
	for name, content := range stored {
		if strings.HasSuffix(name, ".npz") {
			workAmong(t, map[string]string{"r.npz": string(content)})
		}
	}
	_, err = Parse([]byte(threeStates), "problem.rewards={file: r.npz, outer: columns}")
	wantRefusal(t, "a stored table", err, "stored as it was read")
}

func TestACopyThatAnEarlierReleaseStoredKeepsItsOuterKeysAsRows(t *testing.T) {
	const byRows = `{"a":{"a":1,"b":2,"c":3},"b":{"a":4,"b":5,"c":7},"c":{"a":0,"b":6,"c":1}}`
	name := document.ShortHash([]byte(byRows)) + ".json"
	workAmong(t, map[string]string{name: byRows})
	got, want := only(t, threeStates, "problem.rewards="+name), only(t, threeStates, "problem.rewards="+byRows)
	if !sameRun(got, want) {
		t.Errorf("got %s, want %s", outcomes(got), outcomes(want))
	}
}

func TestAMaskMarksTheTerminalStates(t *testing.T) {
	want := only(t, threeStates, "problem.restart=a", "problem.terminal=c")
	for _, mask := range []string{"[false, false, true]", "{c: True, a: False}"} {
		e := mustParse(t, threeStates, "problem.restart=a", "problem.terminal="+mask)
		if checkRerun(t, e); !sameRun(e.Variants[0], want) {
			t.Errorf("%s: got %s", mask, outcomes(e.Variants[0]))
		}
	}
	for mask, cause := range map[string]string{
		"[0, 0, 1]": "a mask of 0 and 1", "[false, true]": "the mask has 2 entries",
	} {
		_, err := Parse([]byte("problem: three-state"), "problem.restart=2", "problem.terminal="+mask)
		wantRefusal(t, mask, err, cause)
	}
}

func TestALabelledStartingPointGoesByTheNamesOfTheFeatures(t *testing.T) {
	workAmong(t, map[string]string{"f.csv": "x,y\n1,0\n0,1\n1,1", "named.csv": "y,2\nx,1", "other.csv": "y,1\nxx,2"})
	s := only(t, threeStates, "problem.features=f.csv", "initial=named.csv").System
	wantClose(t, "θ₀", []float64{s.Initial[0] + s.ThetaStar[0], s.Initial[1] + s.ThetaStar[1]}, []float64{1, 2}, 1e-12)
	_, err := Parse([]byte(threeStates), "problem.features=f.csv", "initial=other.csv")
	wantRefusal(t, "a mistyped name", err, `there is no coordinate "xx"`)
}

func TestEachInputSaysHowItWasRead(t *testing.T) {
	files := map[string]string{
		"experiment.yaml": "problem: {transitions: data/p.csv, rewards: r.json, features: [[1], [2]], " +
			"discount: 0.5}" + brief,
		"data/p.csv": "Title\nfrom,b,a,note\na,.33,.66,ok\nb,0,1,ok\n", "r.json": `{"b": 1}`,
	}
	e := loadFrom(t, files)
	want := []Input{
		{Key: "problem.transitions", File: "p.csv", Reading: `2×2; rows are states, labelled by column 1 ("from"); ` +
			`columns are next states, labelled by the header on line 2`},
		{Key: "problem.rewards", File: "r.json", Reading: "1×1; rows are states, labelled by the outer keys"},
		{Key: "problem.features", File: "", Reading: "2×1; rows are states, in order"},
	}
	// Neither that nor a warning depends on where the files are, or on whether they have been stored.
	for _, v := range []*Variant{e.Variants[0], loadFrom(t, e.Files()).Variants[0]} {
		const warnings = `[p.csv: column 4 ("note") holds words, and was left out p.csv:3: the row of state "a" ` +
			`sums to 0.99 and was rescaled to 1]`
		if !reflect.DeepEqual(v.Inputs, want) || fmt.Sprint(v.Warnings) != warnings {
			t.Errorf("got %q, with the warnings %q", v.Inputs, v.Warnings)
		}
	}
}

// The folder holds one input of each kind, as the first release to store them did.
func TestStoredInputsKeepTheirMeaning(t *testing.T) {
	e, err := Load("testdata/stored-1/experiment.yaml", nil)
	if err != nil {
		t.Fatal(err)
	}
	// In state 0 the target goes on, and the behaviour stays half of the time. State 2 ends an episode, and the next
	// begins in 1.
	const want = "0→1 0.5 1 ρ2; 0→0 0.5 0 ρ0; 1→0 0.5 2 ρ1; 1→2 0.5 2 ρ1; 2→1 1 3 ρ1 [0 1 2] [1 0 0 0.5 1 1]"
	v := e.Variants[0]
	got := fmt.Sprint(outcomes(v), " ", v.System.Source.Problem.Labels, v.System.Source.UserFeatures.RawMatrix().Data)
	if got != want {
		t.Errorf("got %s", got)
	}
}
