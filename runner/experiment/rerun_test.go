package experiment

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

func sameRun(a, b *Variant) bool {
	return maps.Equal(a.Identity(), b.Identity()) && slices.Equal(a.Stepsizes, b.Stepsizes) &&
		maps.Equal(a.Paths, b.Paths) && a.FloorPaths == b.FloorPaths &&
		reflect.DeepEqual(a.System.Source.Problem, b.System.Source.Problem) &&
		slices.Equal(a.System.Initial, b.System.Initial)
}

// checkRerun loads the files of an experiment from another folder.
func checkRerun(t *testing.T, e *Experiment) {
	t.Helper()
	again := loadFrom(t, e.Files())
	if again.Resolved() != e.Resolved() || !reflect.DeepEqual(again.Files(), e.Files()) {
		t.Fatalf("the rerun of\n%s\nis\n%s", e.Resolved(), again.Resolved())
	}
	for i, v := range e.Variants {
		if w := again.Variants[i]; v.Name != w.Name || !maps.Equal(v.Swept, w.Swept) || !sameRun(v, w) {
			t.Errorf("the rerun of %+v is %+v", v, w)
		}
	}
}

func names(e *Experiment) (names []string) {
	for _, v := range e.Variants {
		names = append(names, v.Name)
	}
	return names
}

func TestEachVariantIsAnExperimentOfItsOwn(t *testing.T) {
	e := mustParse(t, "problem: two-state\nsweep:\n  seed: [2, 1]\n  problem: {flip: [1/2, 1e-2]}")
	want := []string{
		"problem.flip=0.5,seed=2", "problem.flip=0.5,seed=1", "problem.flip=0.01,seed=2", "problem.flip=0.01,seed=1",
	}
	if !slices.Equal(names(e), want) {
		t.Fatalf("got %q", names(e))
	}
	for _, v := range e.Variants {
		if alone := only(t, "problem: two-state", strings.Split(v.Name, ",")...); !sameRun(v, alone) {
			t.Errorf("%+v differs from %+v", v, alone)
		}
	}
	if v := e.Variants; v[0].System != v[1].System || v[2].Swept["problem.flip"] != 0.01 {
		t.Errorf("got %+v and %+v", v[0], v[2])
	}
	checkRerun(t, e)
}

func largeMatrix(value string) string {
	row := "[" + strings.Repeat(value+", ", 29) + "0.04]"
	return "[" + strings.Repeat(row+", ", 29) + row + "]"
}

func TestResultsRerunAnywhere(t *testing.T) {
	files := map[string]string{
		"p.csv":   "from;null;a: b\nnull;0,33;0,66\na: b;0,5;0,5\n",
		"a/f.csv": "1\n2",
		"b/f.csv": "1\n3",
		"g.csv":   "[[1],\n [4]]",
	}
	const problem = "problem: {transitions: p.csv, rewards: {'a: b': 1}, discount: 0.9}\nstart: 'null'\n" +
		"tests: ['value(a: b)', theta1 * theta1]\n"
	for _, text := range []string{
		problem,
		problem + "sweep: {problem.features: [a/f.csv, b/f.csv, g.csv, tabular, [[1], [5]], {kind: fourier, " +
			"order: 1}]}",
		problem + "paths: 7\nfloor: true\nsweep: {paths.td: [1, 2], radius: [never, 5], models: [[], [sde, ou]], " +
			"stepsizes: [0.1, [0.1, 0.2]]}",
		"sweep: {problem: [boyan, {transitions: p.csv, rewards: 1, discount: 0.5}], steps: [10, 1e3]}",
		"sweep: {problem.preset: [forest, garnet], initial: [zero, Fixed_Point, 2]}",
		"problem: {rewards: 1, discount: 0.5, features: {groups: 2}, " +
			"transitions: " + largeMatrix("0.033") + "}\nsweep: {problem.rewards: [" + largeMatrix("1") + ", 2]}",
	} {
		files["experiment.yaml"] = text
		e := loadFrom(t, files)
		if checkRerun(t, e); len(e.Resolved()) > 1000 {
			t.Errorf("the resolved experiment has %d bytes", len(e.Resolved()))
		}
	}
	files["experiment.yaml"] = problem + "sweep: {problem.features: [a/f.csv, g.csv]}"
	got := names(loadFrom(t, files))
	if !slices.Equal(got, []string{"problem.features=f.csv", "problem.features=g.csv"}) {
		t.Errorf("got %q", got)
	}
}

func TestIdentityNamesWhatDiffers(t *testing.T) {
	base := only(t, typedCleanly).Identity()
	for set, want := range map[string]string{
		"paths=5":                           "",
		"stepsizes=0.01":                    "",
		"initial=[0, 0]":                    "",
		"problem.features=[[1, 0], [0, 1]]": "",
		"problem.reward_noise={kind: normal, std: 0}":  "",
		"problem.transitions=[[0.8, 0.2], [0.2, 0.8]]": "problem.transitions",
		"problem.rewards=1":                            "problem.rewards",
		"problem.reward_noise=1":                       "problem.reward_noise",
		"problem.features=[[1], [2]]":                  "problem.features",
		"problem.discount=0.5":                         "problem.discount",
		"initial=fixed-point":                          "initial",
		"start=0":                                      "start",
		"horizon=4":                                    "horizon",
		"steps=8":                                      "horizon steps",
		"tests=sqerr":                                  "tests",
		"models=[]":                                    "models",
		"seed=2":                                       "seed",
		"radius=1":                                     "radius",
		"floor=no":                                     "floor",
		"variance_reduction=yes":                       "variance_reduction",
		"exact=no":                                     "exact",
		"keep_paths=0":                                 "keep_paths",
		"precision=0.1":                                "precision",
	} {
		other, all := only(t, typedCleanly, set).Identity(), maps.Clone(base)
		maps.Copy(all, other)
		maps.DeleteFunc(all, func(key, _ string) bool { return base[key] == other[key] })
		if got := strings.Join(slices.Sorted(maps.Keys(all)), " "); got != want {
			t.Errorf("%s changes %q, want %q", set, got, want)
		}
	}
}

func TestAProblemBuiltInGo(t *testing.T) {
	p := &model.Problem{
		States: 3, Labels: []string{"a", "b", "end"}, Noise: model.TwoPoint,
		Features: mat.NewDense(3, 1, []float64{1, math.Pi, 0}),
		Outcomes: []model.Outcome{
			{From: 1, To: 0, Probability: 1, Reward: 1, RewardStd: 0.1, Discount: 0.3},
			{From: 0, To: 1, Probability: 1.0 / 3, Discount: 0.9}, {From: 0, To: 0, Probability: 2.0 / 3},
		},
	}
	e, err := FromProblem(p, []byte("start: b"), "sweep.seed=[1, 2]")
	if err != nil || !reflect.DeepEqual(e.Variants[1].System.Source.Problem, p) {
		t.Fatalf("got %v, %v", e, err)
	}
	checkRerun(t, e)
	_, err = FromProblem(p, []byte(twoStates))
	wantRefusal(t, "two problems", err, "given in Go too")
	p.Outcomes[0].Probability = 0.5
	_, err = FromProblem(p, nil)
	wantRefusal(t, "half a row", err, "sum to 0.5")
}

// FuzzParse checks that any text is refused in the right way, or resolves to itself.
func FuzzParse(f *testing.F) {
	for _, text := range append(typedOtherwise, "problem: {preset: garnet, states: 4}\nsweep: {seed: [1, 2]}") {
		f.Add(text, "seed=1")
	}
	for text := range refusedFiles {
		f.Add(text, "paths=0")
	}
	for set := range refusedSets {
		f.Add(twoStates, set)
	}
	f.Fuzz(func(t *testing.T, text, set string) {
		both := text + set
		if strings.Contains(both, "/") && !slices.Contains(typedOtherwise, text) || strings.Contains(both, `\`) {
			return // it could name any file of this machine
		}
		e, err := Parse([]byte(text), set)
		if _, ok := errors.AsType[*Error](err); err != nil && !ok {
			t.Fatalf("%v is no *Error", err)
		}
		if err != nil || len(e.Files()) > 1 {
			return
		}
		again := mustParse(t, e.Resolved())
		if again.Resolved() != e.Resolved() || fmt.Sprint(names(again)) != fmt.Sprint(names(e)) {
			t.Errorf("the rerun of\n%s\nis\n%s", e.Resolved(), again.Resolved())
		}
	})
}
