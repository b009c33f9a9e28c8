package experiment

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// outcomes spells each outcome as from→to, its probability, reward and ratio.
func outcomes(v *Variant) string {
	var texts []string
	for _, o := range v.System.Source.Problem.Outcomes {
		texts = append(texts, fmt.Sprintf("%d→%d %.4g %g ρ%.4g", o.From, o.To, o.Probability, o.Reward, o.Ratio))
	}
	return strings.Join(texts, "; ")
}

// In each of two states, the first action stays for 1 or 3. The second pays 2 or 4, and moves from state 0 half of
// the time.
var decisionFiles = map[string]string{
	"env.json": `{"P": {"0": {"0": [[1, 0, 1, false]], "1": [[0.5, 0, 2, false], [0.5, 1, 2, false]]},
		"1": {"0": [[1, 1, 3, false]], "1": [[1, 0, 4, false]]}}, "initial_state_distrib": [1, 0]}`,

	"list.csv": "state,action,next_state,probability,reward\n1,1,0,1,4\n0,1,1,.5,2\n0,1,0,.5,2\n0,0,0,1,1\n1,0,1,1,3\n",

	"counts.csv": "from,action,to,count\n0,stay,0,7\n0,move,0,2\n0,move,1,2\n1,stay,1,1\n1,move,0,5\n",
	"P.txt":      "[[[1.  0. ]\n  [0.  1. ]]\n\n [[0.5 0.5]\n  [1.  0. ]]]",
	"stay.csv":   "1,0\n0,1\n", "move.csv": ".5,.5\n1,0\n",
	"r.csv":      ",move,stay\n1,4,3\n0,2,1\n",
	"r-list.csv": "state,action,reward\n0,stay,1\n0,move,2\n1,stay,3\n1,move,4\n",
	"pi.csv":     "state,action\n1,move\n0,move\n", "b.csv": "state,move,stay\n0,.5,.5\n1,.25,.75\n",
	"b-list.csv": "state,action,probability\n0,stay,.5\n0,move,.5\n1,stay,.75\n1,move,.25\n",
}

func TestEveryFormOfADecisionProcessGivesTheSameOutcomes(t *testing.T) {
	workAmong(t, decisionFiles)
	// A reward that ρ = 0 keeps out of every update is not kept.
	const want = "0→0 0.5 0 ρ0; 0→0 0.25 2 ρ2; 0→1 0.25 2 ρ2; 1→1 0.75 0 ρ0; 1→0 0.25 4 ρ4"
	const byNumber, named = "policy: [1, 1], behavior: [[.5, .5], [.75, .25]], ", "transitions: counts.csv, " +
		"normalize: true, "
	for _, problem := range []string{
		byNumber + "gymnasium: env.json",
		byNumber + "transitions: env.json",
		byNumber + "transitions: list.csv",
		byNumber + "transitions: P.txt, rewards: [[1, 2], [3, 4]]",
		byNumber + "transitions: [stay.csv, move.csv], rewards: [[[1, 9], [9, 3]], [[2, 2], [4, 9]]]",
		byNumber + "transitions: [[[1, 0], [0, 1]], [[.5, .5], [1, 0]]], rewards: {0: {0: 1, 1: 2}, 1: {0: 3, 1: 4}}",
		"transitions: list.csv, policy: 1, behavior: {0: [.5, .5], 1: [.75, .25]}",
		named + "rewards: r.csv, policy: pi.csv, behavior: b.csv",
		named + "rewards: r-list.csv, policy: [move, Move], behavior: b-list.csv",
		named + "rewards: r.csv, policy: {1: move, 0: move}, behavior: {1: {move: .25, stay: .75}, 0: {stay: .5, " +
			"move: .5}}",
		"transitions: {0: {stay: {0: 1}, move: {0: .5, 1: .5}}, 1: {stay: {1: 1}, move: {0: 1}}}, rewards: r.csv, " +
			"policy: move, behavior: b.csv",
	} {
		e := mustParse(t, "problem: {discount: 0.5, "+problem+"}"+brief)
		v := e.Variants[0]
		// Two actions by number cannot be told from two next states.
		mayBeByState := strings.Contains(problem, "rewards: [[1, 2]") || strings.Contains(problem, "rewards: {0")
		got := outcomes(v)
		if got != want || mayBeByState != strings.Contains(fmt.Sprint(v.Warnings), "taken for actions") ||
			len(v.Warnings) > 1 {
			t.Errorf("%s: got %s, with the warnings %q", problem, got, v.Warnings)
		}
		// V₀ = 2 + (V₀ + V₁)/4 and V₁ = 4 + V₀/2, whatever the behaviour.
		wantClose(t, problem, v.System.ThetaStar, []float64{4.8, 6.4}, 1e-12)
		checkRerun(t, e)
	}
}

func TestActionsWithNoPolicySayThatItIsUniform(t *testing.T) {
	workAmong(t, map[string]string{"list.csv": "from,action,to,p,reward\na,x,b,1,1\na,y,a,1,2\nb,y,a,1,3\n"})
	const text = "problem: {transitions: list.csv, discount: 0.5}" + brief
	v := only(t, text)
	got := outcomes(v)
	if got != "0→1 0.5 1 ρ0; 0→0 0.5 2 ρ0; 1→0 1 3 ρ0" ||
		!strings.Contains(fmt.Sprint(v.Warnings), "uniform one was taken") {
		t.Errorf("got %s, with the warnings %q", got, v.Warnings)
	}
	same := only(t, text, "problem.policy=uniform", "problem.behavior={a: {x: .5, y: .5}, b: {y: 1}}")
	if !maps.Equal(same.Identity(), v.Identity()) || len(same.Warnings) > 0 {
		t.Errorf("a behaviour that is the target gave %v, with the warnings %q", same.Identity(), same.Warnings)
	}
	other := func(policy string) map[string]string {
		return only(t, text, "problem.policy="+policy, "problem.behavior=uniform").Identity()
	}
	if maps.Equal(other("[x, y]"), v.Identity()) || maps.Equal(other("[x, y]"), other("[y, y]")) {
		t.Error("another target passes for the same experiment")
	}
}

func TestAPlainChainTakesAnotherAsItsBehaviour(t *testing.T) {
	workAmong(t, map[string]string{"p.csv": "from,to,p,reward\na,a,.2,1\na,b,.2,2\na,b,.6,3\nb,a,1,4\n",
		"b.csv": ",b,a\nb,.75,.25\na,.4,.6\n"})
	const text = "problem: {transitions: p.csv, discount: 0.5}" + brief
	for behavior, want := range map[string]string{
		"uniform": "0→0 0.5 1 ρ0.4; 0→1 0.125 2 ρ1.6; 0→1 0.375 3 ρ1.6; 1→0 1 4 ρ1",
		"b.csv":   "0→0 0.6 1 ρ0.3333; 0→1 0.1 2 ρ2; 0→1 0.3 3 ρ2; 1→0 0.25 4 ρ4; 1→1 0.75 0 ρ0",
		"p.csv":   outcomes(only(t, text)), "target": outcomes(only(t, text)),
	} {
		e := mustParse(t, text, "problem.behavior="+behavior)
		if got := outcomes(e.Variants[0]); got != want {
			t.Errorf("%s: got %s", behavior, got)
		}
		wantClose(t, behavior, e.Variants[0].System.ThetaStar, only(t, text).System.ThetaStar, 1e-12)
		checkRerun(t, e)
	}
}

func TestADoneColumnEndsEpisodes(t *testing.T) {
	workAmong(t, map[string]string{"p.csv": "from,to,p,reward,done\na,b,1,1,False\nb,b,.5,2,True\nb,end,.5,4,True\n"})
	const text = "problem: {transitions: p.csv, discount: 1}" + brief
	wantClose(t, "θ*", only(t, text, "problem.restart=a").System.ThetaStar, []float64{4, 3}, 1e-12)
	_, err := Parse([]byte(text))
	wantRefusal(t, text, err, "problem.restart: a")
}

func TestBadPoliciesAreRefused(t *testing.T) {
	files := maps.Clone(decisionFiles)
	files["partial.csv"] = "from,action,to,p\n0,x,1,1\n0,y,0,1\n1,y,0,1\n"
	files["joint.csv"] = "from,action,to,p\n0,x,0,.5\n0,y,0,.5\n"
	files["short.json"] = `{"0": {"best": 1}}`
	files["mistyped.csv"] = "state,best\n0,z\n1,y\n"
	files["unknown.csv"] = "from,move,to,p\n0,x,0,1\n0,y,0,1\n"
	workAmong(t, files)
	for problem, cause := range map[string]string{
		"transitions: list.csv, policy: uniform, behavior: [1, 1]": `behavior: in state "0" the target takes ` +
			`action "0" and the behaviour never does`,
		"transitions: move.csv, behavior: stay.csv": "the target takes the transition from 0 to 1 " +
			"and the behaviour never does",
		"transitions: move.csv, behavior: [[1, 1], [1, 0]]": "behavior: the row of state 0 sums to 2",
		"transitions: move.csv, behavior: P.txt":            "another 2×2 matrix",
		"transitions: move.csv, behavior: unifrom":          `did you mean "uniform"?`,
		"transitions: move.csv, behaviour: uniform":         `did you mean "behavior"?`,
		"transitions: move.csv, reward_noise: P.txt":        "the transitions have no actions",

		"transitions: partial.csv, policy: x": `action "x" has no transitions from state "1"`,

		"transitions: partial.csv, policy: [x, z]":                          `there is no action "z"`,
		"transitions: partial.csv, policy: {0: x}":                          `state "1" is missing`,
		"transitions: partial.csv, policy: [x, y, y]":                       "there are 2 states",
		"transitions: P.txt, policy: [[.5, .6], [1, 0]]":                    "sums to 1.1",
		"transitions: P.txt, policy: b.csv":                                 "are not the actions'",
		"transitions: list.csv, policy: {file: short.json, outer: rows}":    `state "1" is missing`,
		"transitions: partial.csv, policy: mistyped.csv":                    `there is no action "z"`,
		"transitions: joint.csv":                                            "its actions sum to 1 together",
		"transitions: unknown.csv":                                          "head their column action",
		"transitions: [[[1, 0], [1, 0], [0, 1]], [[1, 0], [1, 0], [0, 1]]]": "P.transpose(1, 0, 2)",
	} {
		_, err := Parse([]byte("problem: {rewards: 1, discount: 0.5, " + problem + "}"))
		wantRefusal(t, problem, err, cause)
	}
}

func TestOffPolicyPresetsHaveTheirPublishedAnswers(t *testing.T) {
	baird := system(t, "baird")
	var eigen mat.Eigen
	eigen.Factorize(baird.A, mat.EigenNone)
	least := math.Inf(1)
	for _, value := range eigen.Values(nil) {
		least = min(least, real(value))
	}
	wantClose(t, "baird's decay rate", []float64{least}, []float64{-0.2393}, 6e-5)
	start := slices.Clone(baird.Initial)
	for i := range start {
		start[i] += baird.ThetaStar[i]
	}
	wantClose(t, "baird's θ₀", start, []float64{1, 1, 1, 1, 1, 1, 10, 1}, 1e-12)
	checkRerun(t, mustParse(t, "problem: baird"+brief))

	var discounted []float64
	for s := range 8 {
		discounted = append(discounted, math.Pow(0.9, float64(7-s)))
	}
	collision := system(t, "{preset: collision, features: tabular}")
	wantClose(t, "collision's values", collision.ThetaStar, discounted, 1e-12)
	// An episode visits the states 1/4, 1/2, 3/4, 1, 1, 1/2, 1/4 and 1/8 times.
	wantClose(t, "collision's μ", collision.Source.Stationary,
		[]float64{2. / 35, 4. / 35, 6. / 35, 8. / 35, 8. / 35, 4. / 35, 2. / 35, 1. / 35}, 1e-12)

	var ruin []float64 // the gambler's chance of ending on the right
	for s := 1.0; s <= 5; s++ {
		ruin = append(ruin, (1-math.Pow(0.4/0.6, s))/(1-math.Pow(0.4/0.6, 6)))
	}
	walk := system(t, "{preset: random-walk, right: 0.6, behavior: uniform}")
	wantClose(t, "the walk's values", walk.ThetaStar, ruin, 1e-12)
	wantClose(t, "the walk's μ", walk.Source.Stationary, []float64{1. / 9, 2. / 9, 3. / 9, 2. / 9, 1. / 9}, 1e-12)
}

func TestAUsersOwnUpdates(t *testing.T) {
	workAmong(t, map[string]string{"A.csv": "state,a11,a12,a21,a22\n1,3,0,0,4\n0,1,2,0,2\n", "b.csv": "2,3\n4,3\n"})
	const text = "problem: {transitions: [[.5, .5], [.5, .5]], updates: {b: b.csv}}" + brief
	// The mean of A is [[2, 1], [0, 3]], and that of b is (3, 3).
	for _, A := range []string{"[[[1, 2], [0, 2]], [[3, 0], [0, 4]]]", "A.csv", "[[2, 1], [0, 3]]"} {
		e := mustParse(t, text, "problem.updates.A="+A, "initial=[1, 2]")
		wantClose(t, A, e.Variants[0].System.ThetaStar, []float64{1, 1}, 1e-12)
		checkRerun(t, e)
	}
	wantClose(t, "one coordinate", only(t, text, "problem.updates={A: [1, 3], b: [2, 6]}").System.ThetaStar,
		[]float64{2}, 1e-12)
	for set, cause := range map[string]string{
		"problem.updates.A=null":                "A is missing",
		"problem.updates.A=[1, 2]":              "give A as 2×2×2 by state, or 2×2×2×2 by state and next state",
		"problem.updates.c=1":                   "unknown key",
		"problem.discount=0.9":                  "problem.discount: problem.updates gives the whole step",
		"problem.behavior=[[.1, .9], [.5, .5]]": "off policy",
		"problem.updates.b=[[1e99, 0], [0, 0]]": "beyond ±1e50",
	} {
		_, err := Parse([]byte(text), "problem.updates.A=A.csv", set)
		wantRefusal(t, set, err, cause)
	}
}

func TestSnapshotsKeepRatiosAndRecursions(t *testing.T) {
	for _, text := range []string{
		"problem: collision", "problem: {preset: forest, updates: {A: [1, 2, 3], b: [0, 1, 0]}}",
	} {
		p := only(t, text+brief).System.Source.Problem
		e, err := FromProblem(p, []byte(brief))
		if err != nil || !reflect.DeepEqual(e.Variants[0].System.Source.Problem, p) {
			t.Fatalf("%s: got %v, %v", text, e, err)
		}
		checkRerun(t, e)
	}
}

func TestUpdatesByTransition(t *testing.T) {
	// The four transitions are equally likely. The mean of A is [[2, 1], [0, 3]], and that of b is (3, 3).
	const (
		text = "problem: {transitions: [[.5, .5], [.5, .5]], " +
			"updates: {b: [[[1, 0], [3, 6]], [[8, 6], [0, 0]]]}}" + brief
		A = "[[[[1, 4], [0, 2]], [[3, 0], [0, 2]]], [[[0, 0], [0, 8]], [[4, 0], [0, 0]]]]"
	)
	workAmong(t, map[string]string{"A.json": A})
	for _, sets := range [][]string{
		{"A=" + A}, {"A=A.json"}, {"A=[[[1, 4, 0, 2], [3, 0, 0, 2]], [[0, 0, 0, 8], [4, 0, 0, 0]]]"},
		{"A=[[2, 1], [0, 3]]"}, {"A=" + A, "b=[[2, 3], [4, 3]]"},
	} {
		for i := range sets {
			sets[i] = "problem.updates." + sets[i]
		}
		e := mustParse(t, text, sets...)
		wantClose(t, sets[0], e.Variants[0].System.ThetaStar, []float64{1, 1}, 1e-12)
		checkRerun(t, e)
		p := e.Variants[0].System.Source.Problem
		if again, err := FromProblem(p, []byte(brief)); err != nil ||
			!reflect.DeepEqual(again.Variants[0].System.Source.Problem, p) {
			t.Errorf("%s: the snapshot differs: %v", sets, err)
		}
	}
	for set, cause := range map[string]string{
		"A=[[[[1, 4], [0, 2]]], [[[0, 0], [0, 8]]]]": "are 2×1×2×2; there are 2 states and b has 2",
		"b=[[[1, 0]], [[8, 6]]]":                     "or 2×2×d by state and next state",
		"b=A.json":                                   "at most 3 axes",

		"A=[[[[1, 4, 0, 2]], [[3, 0, 0, 2]]], [[[0, 0, 0, 8]], [[4, 0, 0, 0]]]]": "or 2×2×2×2 by state and next",
		"A=[[[[1, 4], [0, 2]], [[3, 0], [0, 2]]], [[0, 0], [0, 8]]]":             "matrices of the same size",
	} {
		_, err := Parse([]byte(text), "problem.updates.A=A.json", "problem.updates."+set)
		wantRefusal(t, set, err, cause)
	}
}

func TestAnEpisodesLastUpdateIsThatOfItsTerminalState(t *testing.T) {
	v := only(t, `
problem:
  transitions: [[0, .25, .75], [0, 1, 0], [0, 0, 1]]
  terminal: [1, 2]
  restart: 0
  updates: {A: [[[1]]], b: [[[100], [4], [8]]]}`+brief)
	wantClose(t, "θ*", v.System.ThetaStar, []float64{0.25*4 + 0.75*8}, 1e-12)
}
