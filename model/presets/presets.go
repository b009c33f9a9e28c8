// Package presets holds textbook problems, each with a published answer.
//
// Begin with [List], which names them all. small.go, walks.go and offpolicy.go build them.
package presets

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/load"
)

// Info describes a preset.
type Info struct {
	Name, Summary string
	Parameters    []Parameter

	build func(values map[string]float64) (*Definition, error)
}

// A Parameter is a number that a preset takes.
type Parameter struct {
	Name, Summary     string
	Default, Min, Max float64
	Whole             bool
}

// A Definition is a problem in parts, each of which an experiment may replace.
type Definition struct {
	Transitions *load.Matrix
	Reward      func(from, to int) float64
	RewardStd   float64 // of uniform noise
	Discount    float64
	Terminal    []int
	Restart     []float64
	// Policy and Behavior have a row for each state, where Transitions has a layer for each action.
	Policy, Behavior *load.Matrix
	// Initial is θ₀ for the preset's own features, where 0 would show nothing. Nil means 0.
	Initial []float64
	// Features has a row for each state that is not terminal. Nil means tabular.
	Features *mat.Dense
	// NamedFeatures builds the other feature maps that the preset is known with.
	NamedFeatures map[string]func() *mat.Dense
}

// List returns the presets.
func List() []Info {
	return []Info{
		{
			Name: "three-state", build: fixed(threeState),
			Summary: "a non-reversible chain with noisy rewards and two features that cannot fit its values",
		},
		{
			Name: "two-state", build: twoState,
			Summary:    "two states that swap with probability flip, which sets how fast the chain mixes",
			Parameters: []Parameter{{Name: "flip", Summary: "the chance of changing state", Default: 0.1, Max: 1}},
		},
		{
			Name: "boyan", build: fixed(boyan),
			Summary: "Boyan's 13-state chain with four triangular features (Boyan, 2002)",
		},
		{
			Name: "random-walk", build: randomWalk,
			Summary: "the 5-state walk, with tabular, inverted or dependent features (Sutton and Barto, ex. 6.2)",
			Parameters: []Parameter{
				count("states", "how many lie between the two ends", 5, load.MaxStates-2),
				{Name: "right", Summary: "the target policy's chance of a step to the right", Default: 0.5, Max: 1},
				{Name: "left_reward", Summary: "the reward for ending on the left", Min: -1e50, Max: 1e50},
			},
		},
		{
			Name: "random-walk-19", build: fixed(randomWalk19),
			Summary: "the 19-state walk with rewards −1 and 1 at its ends (Sutton and Barto, ex. 7.1)",
		},
		{
			Name: "random-walk-1000", build: fixed(randomWalk1000),
			Summary: "1,000 states with jumps of up to 100, in ten groups (Sutton and Barto, ex. 9.1)",
		},
		{
			Name: "gridworld-5x5", build: fixed(gridworld5x5),
			Summary: "a continuing grid with two paying jumps, under the random policy (Sutton and Barto, ex. 3.5)",
		},
		{
			Name: "gridworld-4x4", build: fixed(gridworld4x4),
			Summary: "an episodic grid that ends in two corners, under the random policy (Sutton and Barto, ex. 4.1)",
		},
		{
			Name: "forest", build: fixed(forest),
			Summary: "the forest of the MDP toolbox, never cut",
		},
		{
			Name: "baird", build: fixed(baird),
			Summary: "Baird's star, on which off-policy TD diverges (Sutton and Barto, fig. 11.1)",
		},
		{
			Name: "collision", build: fixed(collision),
			Summary: "an off-policy corridor of eight states, with six features (Ghiassian and Sutton, 2021)",
		},
		{
			Name: "garnet", build: garnet,
			Summary: "a seeded random chain with random rewards and features",
			Parameters: []Parameter{
				count("states", "how many", 20, load.MaxStates),
				count("branching", "successors of each state", 3, load.MaxStates),
				count("dimension", "how many features", 4, load.MaxFeatures),
				{
					Name: "seed", Summary: "picks the problem, not the paths",
					Default: 1, Max: math.MaxUint32, Whole: true,
				},
			},
		},
	}
}

// count returns a parameter that is a whole number from 1 to most.
func count(name, summary string, byDefault, most float64) Parameter {
	return Parameter{Name: name, Summary: summary, Default: byDefault, Min: 1, Max: most, Whole: true}
}

// Find returns the preset with this name.
func Find(name string) (Info, bool) {
	list := List()
	i := slices.IndexFunc(list, func(info Info) bool { return info.Name == name })
	if i < 0 {
		return Info{}, false
	}
	return list[i], true
}

// Build returns the problem. Values holds parameters, each within its range; the
// others take their defaults.
func (info Info) Build(values map[string]float64) (*Definition, error) {
	complete := map[string]float64{}
	for _, p := range info.Parameters {
		complete[p.Name] = p.Default
		if value, ok := values[p.Name]; ok {
			complete[p.Name] = value
		}
	}
	definition, err := info.build(complete)
	if err == nil {
		definition.Transitions.Name = "preset " + info.Name
	}
	return definition, err
}

// fixed is for a preset with no parameters.
func fixed(build func() *Definition) func(map[string]float64) (*Definition, error) {
	return func(map[string]float64) (*Definition, error) { return build(), nil }
}

// chain returns the n×n matrix whose row s is filled in by row.
func chain(n int, row func(s int, p []float64)) *load.Matrix {
	m := load.NewMatrix(n, n)
	p := make([]float64, n)
	for s := range n {
		clear(p)
		row(s, p)
		for to, probability := range p {
			m.Add(s, to, probability)
		}
	}
	return m
}

// fromRows returns the square matrix with these rows.
func fromRows(rows ...[]float64) *load.Matrix {
	return chain(len(rows), func(s int, p []float64) { copy(p, rows[s]) })
}

// surely returns the law on n states that is certain of one.
func surely(state, n int) []float64 {
	law := make([]float64, n)
	law[state] = 1
	return law
}
