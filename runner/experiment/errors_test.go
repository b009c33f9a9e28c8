package experiment

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model/load"
)

func aliasesOfAliases() string {
	text := "a0: &a0 [1, 1]\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

var refusedFiles = map[string]string{
	"":                                      "there is no problem",
	"0.5,0.5\n0.5,0.5":                      "problem.transitions",
	"problem: {rewards: 1}":                 "no chain is given",
	"problem: {transitions: 1, rewards: 1}": "there is no discount",
	"problem: {transitions: 1}":             "there are no rewards",

	twoStates + "horizn: 8": `experiment:5: unknown key "horizn"; did you mean "horizon"?`,

	twoStates + "  gamma: 0.5":      `did you mean "discount"?`,
	twoStates + "features: tabular": "belongs under problem",
	twoStates + "  paths: 5":        "belongs at the top level",

	twoStates + "seed: 1\nseed: 2": "experiment:6: seed: this key is given twice",

	twoStates + "---\nseed: 2":                                "experiment:5: a second document",
	twoStates + "tests:\n- theta1\n-\n":                       "entry 2 of the list is empty",
	twoStates + "initial: [1, null]":                          "entry 2 of the list is empty",
	twoStates + "models:\n":                                   "has no value",
	twoStates + "paths: {td: 1,000}":                          "a comma ends a number",
	twoStates + "stepsizes: [0,05, 0,01]":                     `"0,05" reads as two entries`,
	twoStates + "\tseed: 1":                                   "indent with spaces",
	twoStates + "initial: [1, 2":                              "not valid YAML",
	twoStates + "horizon: 1\nsteps: 10":                       "horizon is set too",
	"a: &a [*a]":                                              "aliases expanded",
	aliasesOfAliases():                                        "aliases expanded",
	"a: " + strings.Repeat("[", 50) + strings.Repeat("]", 50): "levels",
	"problem:\n  transitions:\n  - [.5, .5]\n  - [.9, .9]": "experiment:4: problem.transitions: " +
		"the row of state 1 sums to 1.8",
	"problem: {transitions: [[.5, .5], [0, 1]], rewards: 1, discount: 0.5}": "problem.terminal: [1] and " +
		"problem.restart: 0",
	"problem: {transitions: [[1, 0, 0], [.5, 0, .5], [0, 0, 1]], rewards: 1, discount: 1}": "problem.terminal: [0, " +
		"2] and problem.restart: 1",
	"problem: {preset: random-walk, states: 3000}": "limit of 1200",

	"problem: {preset: garnet, states: 10000, dimension: 41}": "the limit is 40 features",

	"problem: {preset: garnet, states: 1e9}": "from 1 to 10000",

	"problem: {preset: garnet, states: 5000, branching: 5000}": "the limit is 5000000",

	"problem: {preset: boyan, flip: 0.1}":          `unknown key "flip"`,
	"problem: {preset: boyan, transitions: [[1]]}": "the preset has 13",

	"problem: boyan\nsweep: {problem.discount: [0.5, 2]}": "(in the variant problem.discount=2)",

	"problem: boyan\nsweep: {seed: [1, 1.0]}": "this value twice",
	"problem: boyan\nsweep: {seed: []}":       "no values",

	"problem: boyan\nsweep: {sead: [1]}": `did you mean "seed"?`,

	"problem: boyan\nsweep: {seed: &n [" + strings.Repeat("1, ", 101) + "], paths: *n}": "more than 10000 variants",

	"problem: {transitions: [[0, 1], [1, 0]], rewards: 1, discount: 1, terminal: 1, restart: 1}": "state 1 is terminal",
}

var refusedSets = map[string]string{
	"problem.transitions=[]": "expected numbers", "problem.transitions={a: 1}": "expected numbers",
	"problem.features=[0, 0]": "nothing to learn",
	"paths=1.5":               "not a whole number",
	"paths=-1":                "out of range",
	"paths=1e13":              "out of range",
	"paths=10.000":            "thousands separator",
	"paths={tdd: 1}":          `did you mean "td"?`,
	"paths=many":              "not a number",
	"seed=-1":                 "out of range",
	"steps=0":                 "out of range",
	"horizon=0":               "not positive",
	"horizon=.nan":            "not a number",
	"horizon=[1, 2]":          "under sweep",
	"horizon=1,000":           "thousands separator",
	"stepsizes=[]":            "0 stepsizes", "stepsizes=[0.1, 0]": "not positive",
	"stepsizes={from: 1, to: 0.1, ratio: 1}":      "a ratio other than 1",
	"stepsizes={from: 1, to: 0.1, ratio: 1.0001}": "more than 100 stepsizes",
	"tests=[]":                "0 tests",
	"tests=theta3":            "there is no theta3",
	"tests=[theta1^]":         "theta1^",
	"models=[sdee]":           `did you mean "sde"?`,
	"floor=maybe":             "auto, true, false or a number",
	"exact=3":                 "auto, true or false",
	"variance_reduction=auto": "true or false",
	"radius=0":                "not positive", "precision=2": "2%", "keep_paths=1e6": "out of range",
	"initial=[1, 2, 3]": "a list of 2, one for each feature", "initial=fixedpoint": `did you mean "fixed-point"?`,
	"start=2":                                         "numbered 0 to 1",
	"start=[0.5, 0.6]":                                "sums to 1.1",
	"start=restart":                                   "no episode restarts",
	"start=stationery":                                `did you mean "stationary"?`,
	"problem.discount=1":                              "no episode that ends",
	"problem.discount=1.5":                            "from 0 to 1",
	"problem.discount.x=1":                            "has no keys",
	"problem.transitions=[[1, 0]]":                    "square",
	"problem.transitions=[[1, 0], [1]]":               "row 1 has 1 numbers",
	"problem.transitions=[[0.5 0.5]]":                 "put commas",
	"problem.transitions=[[1.5, -0.5], [1, 0]]":       "cannot be negative",
	"problem.transitions=missing.csv":                 "cannot read missing.csv",
	"problem.transitions=.":                           "not a number",
	"problem.rewards=[1, 2, 3]":                       "a list of 2",
	"problem.rewards=[1, nan]":                        "blank or missing",
	"problem.rewards=1e200":                           "1e50",
	"problem.rewards=1,000":                           "thousands separator",
	"problem.reward_noise={kind: cauchy, std: 1}":     "no variance",
	"problem.reward_noise=normal":                     "no size",
	"problem.reward_noise.std=-1":                     "negative",
	"problem.features=[[1], [2], [3]]":                "there are 2 states",
	"problem.features=tabluar":                        `did you mean "tabular"?`,
	"problem.features=fourier":                        "need a size",
	"problem.features={groups: 3}":                    "fewer groups",
	"problem.features={kind: random, dimension: 1e6}": "from 1 to 1200",
	"problem.features={kind: rbf, groups: 2}":         "unknown key",
	"problem.terminal=[1]":                            "where does the next episode begin?",
	"problem.terminal=[0, 1]":                         "every state",
	"problem.restart=0":                               "no episode ends",
	"problem.policy=uniform":                          "needs a model with actions",
	"paths":                                           "write key=value",
	"a..b=1":                                          "write key=value",
	"seed=[":                                          "not valid YAML",
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	for text, cause := range refusedFiles {
		_, err := Parse([]byte(text))
		wantRefusal(t, text, err, cause)
	}
	for set, cause := range refusedSets {
		_, err := Parse([]byte(twoStates), set)
		wantRefusal(t, set, err, cause)
	}
	_, err := Parse([]byte(twoStates), "horizon=1", "stepsizes=[2, 1]")
	wantRefusal(t, "horizon", err, "takes no step")

	tiny := mustParse(t, twoStates, "stepsizes=1e-12")
	err = tiny.Complete(func() error {
		tiny.Variants[0].Horizon = 1
		return nil
	})
	wantRefusal(t, "a horizon that was filled in", err, "the limit is 1e+10")
}

func TestHugeFilesAreRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	if err := errors.Join(os.WriteFile(path, nil, 0o644), os.Truncate(path, load.MaxFileBytes+1)); err != nil {
		t.Fatal(err)
	}
	_, err := Load(path, nil)
	wantRefusal(t, path, err, "limit of 32 MiB")
	_, err = Parse([]byte(twoStates), "problem.transitions='"+path+"'")
	wantRefusal(t, path, err, "limit of 1.0 GiB")
}
