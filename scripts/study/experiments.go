package main

import (
	"encoding/json"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// keys is an experiment file, or a map within one.
type keys = map[string]any

// A drawnProblem is the problem of a random experiment, with what its other keys may use.
type drawnProblem struct {
	keys
	episodic    bool
	hasFeatures bool // it does not give its own updates
	start       int  // a state in which a path may start
}

// randomExperiment draws a valid experiment from the cross product of all the keys, and returns it as a file.
func randomExperiment(seed uint64, i int) []byte {
	r := newRandom(seed, i)
	problem := pick(r, preset, preset, randomGarnet, decisionProcess, decisionProcess, ownUpdates)(r)
	e := keys{"problem": problem.keys, "seed": i + 1, "keep_paths": 0}
	e["budget"] = pick(r, "0.3s", "0.3s", "1s", "1s", "3s")
	hasTrace := addAlgorithm(r, e, problem)
	byEpisode := problem.episodic && r.IntN(4) == 0
	if byEpisode {
		e["episodes"] = pick(r, 1, 3, 10, 40)
	} else {
		addStepRules(r, e, hasTrace)
	}
	if e["sampling"] != "iid" && !byEpisode {
		e["start"] = pick[any](r, "stationary", "stationary", problem.start)
	}
	if r.IntN(3) == 0 {
		e["stepsizes"] = pick[any](r, []float64{0.05}, []float64{0.5, 0.1},
			keys{"from": "2^-2", "to": "2^-6"}, keys{"from": "2^-4", "to": "2^-8"})
	}
	e["initial"] = pick[any](r, nil, nil, "fixed-point", 1)
	e["tests"] = randomTests(r, problem)
	e["paths"] = pick[any](r, "auto", "auto", 0, 1, 2, 3, 8, 30, 100, 300, 1000, 1000, 4096)
	e["floor"] = pick[any](r, "auto", "auto", false)
	e["exact"] = pick[any](r, "auto", "auto", "auto", "auto", false)
	e["variance_reduction"] = r.IntN(4) > 0
	text, _ := json.Marshal(e) // it holds only what JSON can
	return text
}

// addAlgorithm reports whether the algorithm that it picks has a trace.
func addAlgorithm(r *rand.Rand, e keys, problem drawnProblem) bool {
	if !problem.hasFeatures {
		return false
	}
	kind := pick(r, "td", "td", "td", "etd", "gtd2", "tdc", "tdrc")
	lambda := pick(r, 0, 0, 0, 0.3, 0.7, 0.9, 1)
	if kind == "gtd2" {
		e["algorithm"] = keys{"kind": kind, "eta": pick(r, 0.5, 1, 4)}
		return false
	}
	e["algorithm"] = keys{"kind": kind, "lambda": lambda}
	return lambda > 0 || kind == "etd"
}

// addStepRules picks what only a run by steps may have.
func addStepRules(r *rand.Rand, e keys, hasTrace bool) {
	if !hasTrace {
		e["sampling"] = pick[any](r, "markov", "markov", "iid", keys{"stay": pick(r, 0.5, 0.9, 0.99)})
	}
	e["iterate"] = pick(r, "last", "last", "last", "average", "extrapolated")
	if e["iterate"] != "last" {
		e["average_from"] = pick(r, 0, 0.5)
	}
	power := pick(r, 0.5, 0.7, 1)
	e["schedule"] = pick[any](r, "constant", "constant", "constant", "constant",
		keys{"power": power, "steps": pick(r, 2, 10, 100)}, keys{"power": power, "time": pick(r, 0.1, 2)})
	if r.IntN(2) == 0 {
		e["steps"] = pick(r, 1, 2, 10, 50, 300, 2000)
	}
	e["models"] = pick(r, nil, []string{}, []string{})
	if !hasTrace { // a trace may have no models
		e["models"] = pick(r, nil, []string{}, []string{"sde"}, []string{"sde", "corrected"})
	}
}

func randomTests(r *rand.Rand, problem drawnProblem) []string {
	if r.IntN(4) == 0 {
		return nil
	}
	all := []string{
		"theta1", "err1", "sqerr", "var(theta1)", "skew(theta1)", "theta1^2", "err1^3", "err1^4", "err1^6",
		"abs(err1)", "law(theta1)", "err1 > 0",
	}
	if problem.hasFeatures {
		all = append(all, "msve", "mspbe", "rms", "sqrt(mspbe)")
	}
	r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:1+r.IntN(3)]
}

func preset(r *rand.Rand) drawnProblem {
	name := pick(r,
		"three-state", "two-state", "forest", "baird", "boyan",
		"random-walk", "random-walk", "collision", "gridworld-4x4")
	p := drawnProblem{keys: keys{"preset": name}, hasFeatures: true, start: 1}
	switch name {
	case "two-state":
		p.keys["flip"] = pick(r, 0.01, 0.1, 0.5, 0.9)
	case "random-walk":
		p.episodic = true
		p.keys["features"] = pick(r, "tabular", "dependent", "inverted")
		if r.IntN(2) == 0 {
			p.keys["right"], p.keys["behavior"] = 0.6, "uniform"
		}
	case "boyan", "collision", "gridworld-4x4":
		p.episodic = true
	}
	return p
}

func randomGarnet(r *rand.Rand) drawnProblem {
	return drawnProblem{hasFeatures: true, keys: keys{
		"preset": "garnet", "states": pick(r, 6, 10, 20, 50), "dimension": pick(r, 1, 2, 4, 5),
		"seed": 1 + r.IntN(1000), "discount": pick(r, 0.5, 0.9, 0.99),
	}}
}

// decisionProcess has two actions, and is off policy half of the time.
// It may have a rare large reward or features of unlike scale.
func decisionProcess(r *rand.Rand) drawnProblem {
	n := 2 + r.IntN(4)
	d := fewFeatures(r, n)
	transitions := [][][]float64{randomLaws(r, n, n), randomLaws(r, n, n)}
	rewards := [][][]float64{normals(r, n, n), normals(r, n, n)}
	if r.IntN(5) == 0 {
		rarity := logUniform(r, 1e-7, 1e-2)
		law := transitions[0][0] // of the first action in the first state
		law[1] += law[0] - rarity
		law[0] = rarity
		rewards[0][0][0] = 3 / math.Sqrt(rarity)
	}
	features := normals(r, n, d)
	scale := pick(r, 1, 1, 1, 0.1, 0.01)
	for _, row := range features {
		row[0] *= scale
	}
	p := keys{
		"transitions": transitions, "rewards": rewards, "features": features, "discount": pick(r, 0.5, 0.8, 0.95),
		"policy": randomLaws(r, n, 2), "behavior": pick[any](r, nil, nil, "uniform", randomLaws(r, n, 2)),
	}
	if r.IntN(3) == 0 {
		p["reward_noise"] = keys{"kind": pick(r, "uniform", "two-point", "normal"), "std": 0.5}
	}
	return drawnProblem{keys: p, hasFeatures: true}
}

// ownUpdates has matrices A(s) that scatter about the identity.
func ownUpdates(r *rand.Rand) drawnProblem {
	n := 2 + r.IntN(4)
	d := 1 + r.IntN(3)
	scatter := pick(r, 0, 0.3, 1)
	matrices := make([][][]float64, n)
	for s := range matrices {
		matrices[s] = normals(r, d, d)
		for i, row := range matrices[s] {
			floats.Scale(scatter, row)
			row[i]++
		}
	}
	p := keys{"transitions": randomLaws(r, n, n), "updates": keys{"A": matrices, "b": normals(r, n, d)}}
	return drawnProblem{keys: p}
}
