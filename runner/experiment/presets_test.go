package experiment

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/presets"
)

// brief keeps a test from working out defaults that it does not look at.
const brief = "\nstepsizes: 0.01\nhorizon: 1\ntests: sqerr\npaths: 0\n"

func system(t *testing.T, problem string, sets ...string) *model.System {
	t.Helper()
	return only(t, "problem: "+problem+brief, sets...).System
}

func evenly(n int, first, step float64) (numbers []float64) {
	for i := range n {
		numbers = append(numbers, first+float64(i)*step)
	}
	return numbers
}

func TestPresetsHaveTheirPublishedAnswers(t *testing.T) {
	for problem, want := range map[string][]float64{
		"three-state":                      {2.45054226, -0.95210047},
		"boyan":                            {-24, -16, -8, 0},
		"random-walk":                      evenly(5, 1.0/6, 1.0/6),
		"{preset: random-walk, states: 8}": evenly(8, 1.0/9, 1.0/9),
		"{preset: random-walk, features: inverted}":  evenly(5, 11.0/12, -4.0/12),
		"{preset: random-walk, features: dependent}": {0.0110438, 0.0786243, 0.543333},
		"random-walk-19": evenly(19, -0.9, 0.1),
		"random-walk-1000": {-0.693224, -0.480506, -0.303327, -0.145828, -0.0009435, 0.122381, 0.249718, 0.388059,
			0.543689, 0.730535},
		"gridworld-5x5": {3.308996, 8.789292, 4.427619, 5.322368, 1.492179},
		"gridworld-4x4": {-14, -20, -22, -14, -18, -20, -20, -20, -20, -18, -14, -22, -20, -14},
		"forest":        {26.244, 29.484, 33.484},
	} {
		if problem != "random-walk-1000" || !testing.Short() {
			wantClose(t, problem, system(t, problem).ThetaStar[:len(want)], want, 6e-7)
		}
	}
	trace := func(problem string, process model.Process) float64 {
		return mat.Trace(noiseAtFixedPoint(system(t, problem), process))
	}
	const dependent = "{preset: random-walk, features: dependent}"
	wantClose(t, "tr Γ", []float64{trace("boyan", model.SDE), trace("random-walk", model.SDE),
		trace(dependent, model.SDE), trace(dependent, diffusion.IID)},
		[]float64{0.650009, 1.0 / 36, 0.0304188, 0.0407152}, 6e-7)
	limit, _ := exact.StabilityLimit(system(t, "{preset: two-state, flip: 0.5}"), model.TD, 2)
	wantClose(t, "the floor of three-state and the limit of two-state",
		[]float64{floorPerAlpha(system(t, "three-state")), limit}, []float64{4.5836, 0.8218}, 1e-4)
	if period := system(t, "random-walk-19").Mixing().Period; period != 2 {
		t.Errorf("random-walk-19 has period %d", period)
	}
}

// The value is the chance of ending on the right, less that of ending on the left.
func TestGhiassiansWalkPaysOnTheLeft(t *testing.T) {
	walk := system(t, "{preset: random-walk, right: 0.6, left_reward: -1, behavior: uniform}")
	want := []float64{-179. / 665, 145. / 665, 361. / 665, 505. / 665, 601. / 665}
	wantClose(t, "its values", walk.ThetaStar, want, 1e-12)
}

func TestGarnetIsIrreducible(t *testing.T) {
	for seed := range 20 {
		branching := 1 + seed%3
		s := system(t, fmt.Sprintf("{preset: garnet, states: 12, dimension: 3, branching: %d, seed: %d}", branching,
			seed))
		if s.RecurrentStates() != 12 || s.D != 3 || len(s.Source.Outcomes) != 12*branching {
			t.Errorf("seed %d: %d recurrent states, %d features, %d outcomes", seed, s.RecurrentStates(), s.D,
				len(s.Source.Outcomes))
		}
	}
}

func TestKeysOverrideAPreset(t *testing.T) {
	wantClose(t, "rewards and discount", system(t, "{preset: forest, rewards: 1, discount: 0.5}").ThetaStar,
		[]float64{2, 2, 2}, 1e-12)
	wantClose(t, "tabular", system(t, "{preset: boyan, features: tabular}").ThetaStar, evenly(12, -2, -2), 1e-12)
	if s := system(t, "{preset: boyan, restart: 4}"); s.N != 4 {
		t.Errorf("restarting at 4 visits %d states", s.N)
	}
	p := system(t, "{preset: three-state, reward_noise: {kind: normal}}").Source.Problem
	if p.Noise != model.Normal || p.Outcomes[0].RewardStd != 0.5 {
		t.Errorf("got %v noise of size %v", p.Noise, p.Outcomes[0].RewardStd)
	}
	e, err := Load("", []string{"problem.preset=boyan"})
	if err != nil || e.Resolved() != mustParse(t, "problem: boyan").Resolved() {
		t.Errorf("a preset chosen on the command line gave %v, %v", e, err)
	}
}

func TestFeatureFamilies(t *testing.T) {
	for features, d := range map[string]int{
		"{kind: aggregate, groups: 3}":          3,
		"{groups: 2}":                           2,
		"{kind: polynomial, degree: 1}":         2,
		"{kind: polynomial, dimension: 3}":      3,
		"{kind: fourier, order: 3}":             4,
		"{kind: rbf, centers: 3, width: 0.2}":   3,
		"{kind: random, dimension: 2, seed: 7}": 2,
		"{kind: tabular}":                       5,
	} {
		s := system(t, "random-walk", "problem.features="+features)
		if s.D != d || s.Rank != d || mat.Norm(s.Source.UserFeatures.RowView(0), 1) != 0 {
			t.Errorf("%s: got\n%v", features, mat.Formatted(s.Source.UserFeatures))
		}
	}
	// The walk's values are linear in the state.
	wantClose(t, "linear", values(system(t, "random-walk", "problem.features.degree=1"))[1:6], evenly(5, 1.0/6, 1.0/6),
		1e-12)
}

func TestTemplatesRunAndSoDoesEachLineTheySuggest(t *testing.T) {
	suggestion := regexp.MustCompile(`(?m)^( *)# ([a-z_]+: )`)
	for _, info := range append(presets.List(), presets.Info{}) {
		text, err := Template(info.Name)
		if err != nil {
			t.Fatal(err)
		}
		if info.Name == "random-walk-1000" {
			continue // the same text as the others, and seconds to solve
		}
		mustParse(t, text)
		if info.Name == "" || info.Name == "boyan" {
			mustParse(t, suggestion.ReplaceAllString(text, "$1$2"), "steps=null", "rank_by=null", "tests=sqerr")
		}
	}
	_, err := Template("boyen")
	wantRefusal(t, "boyen", err, `did you mean "boyan"?`)
}

func TestShippedConfigsLoad(t *testing.T) {
	paths, _ := filepath.Glob("../../configs/*.yaml")
	if len(paths) < 5 {
		t.Fatalf("found only %q", paths)
	}
	for _, path := range paths {
		if e, err := Load(path, nil); err != nil || e.Name+".yaml" != filepath.Base(path) {
			t.Errorf("%s: got %v, %v", path, e, err)
		}
	}
}
