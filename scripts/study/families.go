package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/experiment"
)

// A trial is one random problem, with the settings that belong to it.
type trial struct {
	name     string
	problem  *model.Problem
	settings []string
}

// A family draws problems that are hard in one way.
type family struct {
	name string
	draw func(r *rand.Rand) (*model.Problem, []string)
}

var (
	ordinary = family{"ordinary", func(r *rand.Rand) (*model.Problem, []string) { return randomChain(r), nil }}
	combined = family{"combined recursions", combinedRecursion}
	singular = family{"singular Γ", singularNoise}
	hard     = []family{
		{"queue", queue}, {"rare reward", rareReward}, {"small radius", smallRadius}, {"slow chain", slowChain},
		{"unlike scales", unlikeScales}, {"cycle from a fixed start", cycle}, {"other recursions", otherRecursion},
	}
)

// trial returns the family's i-th problem, which depends on the seed and on nothing else.
func (f family) trial(seed uint64, i int) trial {
	problem, settings := f.draw(rand.New(rand.NewPCG(seed, uint64(i))))
	return trial{fmt.Sprintf("%s %d", f.name, i), problem, append(settings, fmt.Sprint("seed=", i+1))}
}

func (t trial) experiment(settings ...string) (*experiment.Experiment, error) {
	return experiment.FromProblem(t.problem, []byte("keep_paths: 0"), append(settings, t.settings...)...)
}

// logUniform draws a number whose order of magnitude is uniform.
func logUniform(r *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, r.Float64())
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomFeatures(r *rand.Rand, states int) *mat.Dense {
	features := mat.NewDense(states, 1+r.IntN(min(states-1, 3)), nil)
	features.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, features)
	return features
}

// randomChain has 2 to 7 states and up to 3 features. It is dense, or has each state's
// own loop, the next state and a few others as successors.
func randomChain(r *rand.Rand) *model.Problem {
	n := 2 + r.IntN(6)
	p := &model.Problem{States: n, Features: randomFeatures(r, n)}
	discount, density, noise := pick(r, 0.5, 0.8, 0.9, 0.95), pick(r, 0.2, 1), pick(r, 0, 0, 0.5)
	for from := range n {
		first, total := len(p.Outcomes), 0.0
		for to := range n {
			if to == from || to == (from+1)%n || r.Float64() < density {
				weight := 0.05 + r.ExpFloat64()
				total += weight
				p.Outcomes = append(p.Outcomes,
					model.Outcome{From: from, To: to, Probability: weight, Reward: r.NormFloat64(), RewardStd: noise, Discount: discount})
			}
		}
		for e := first; e < len(p.Outcomes); e++ {
			p.Outcomes[e].Probability /= total
		}
	}
	return p
}

// queue is an M/M/1 queue that pays for its length, with powers of the length as features.
func queue(r *rand.Rand) (*model.Problem, []string) {
	n, load, discount := 8+r.IntN(33), 0.5+0.45*r.Float64(), pick(r, 0.9, 0.99)
	unit := pick(r, 1, float64(n))
	p := &model.Problem{States: n, Features: mat.NewDense(n, 2+r.IntN(2), nil)}
	p.Features.Apply(func(s, power int, _ float64) float64 { return math.Pow(float64(s)/unit, float64(power)) }, p.Features)
	for s := range n {
		up := load / (1 + load)
		p.Outcomes = append(p.Outcomes,
			model.Outcome{From: s, To: min(s+1, n-1), Probability: up, Reward: -float64(s), Discount: discount},
			model.Outcome{From: s, To: max(s-1, 0), Probability: 1 - up, Reward: -float64(s), Discount: discount})
	}
	return p, nil
}

// rareReward splits a rare outcome off an ordinary chain, with a reward that makes a good part of the noise or of the mean.
func rareReward(r *rand.Rand) (*model.Problem, []string) {
	p, rarity := randomChain(r), logUniform(r, 1e-9, 1e-2)
	common := &p.Outcomes[r.IntN(len(p.Outcomes))]
	rare := *common
	rare.Probability, rare.Reward = rarity*common.Probability, pick(r, -1.0, 1)*logUniform(r, 0.3, 30)*math.Pow(rarity, -pick(r, 0.5, 0.5, 1))
	common.Probability -= rare.Probability
	p.Outcomes = append(p.Outcomes, rare)
	return p, nil
}

// smallRadius stops the paths of an ordinary chain, or of one with a rare reward, well before θ*.
func smallRadius(r *rand.Rand) (*model.Problem, []string) {
	p, _ := pick(r, ordinary.draw, rareReward)(r)
	return p, []string{fmt.Sprint("radius=", logUniform(r, 0.01, 1))}
}

// slowChain makes an ordinary chain stay where it is for 10 to 10,000 steps.
func slowChain(r *rand.Rand) (*model.Problem, []string) {
	p, leave := randomChain(r), logUniform(r, 1e-4, 0.1)
	for e := range p.Outcomes {
		o := &p.Outcomes[e]
		o.Probability *= leave
		if o.From == o.To {
			o.Probability += 1 - leave
		}
	}
	return p, nil
}

// unlikeScales stretches each feature of an ordinary chain by up to a thousand.
func unlikeScales(r *rand.Rand) (*model.Problem, []string) {
	p := randomChain(r)
	scales := []float64{1, logUniform(r, 1e-3, 1e3), logUniform(r, 1e-3, 1e3)}
	p.Features.Apply(func(_, i int, v float64) float64 { return scales[i] * v }, p.Features)
	return p, nil
}

// cycle goes nearly surely round up to 40 states, from one of them, so that the gap swings for long.
func cycle(r *rand.Rand) (*model.Problem, []string) {
	n, stay := 3+r.IntN(38), logUniform(r, 0.02, 0.3)
	p := &model.Problem{States: n, Features: randomFeatures(r, min(n, 3))}
	groups := p.Features
	p.Features = mat.NewDense(n, groups.RawMatrix().Cols, nil)
	for s := range n {
		p.Features.SetRow(s, groups.RawRowView(3*s/n))
		reward := math.Sin(2 * math.Pi * float64(s) / float64(n))
		p.Outcomes = append(p.Outcomes,
			model.Outcome{From: s, To: s, Probability: stay, Reward: reward, Discount: 0.5},
			model.Outcome{From: s, To: (s + 1) % n, Probability: 1 - stay, Reward: reward, Discount: 0.5})
	}
	return p, []string{fmt.Sprint("start=", r.IntN(n))}
}

// otherRecursion runs something other than plain TD(0) on an ordinary chain.
func otherRecursion(r *rand.Rand) (*model.Problem, []string) {
	return randomChain(r), []string{pick(r,
		"algorithm={kind: td, lambda: 0.5}", "algorithm={kind: etd}", "algorithm={kind: gtd2}", "algorithm={kind: tdc}",
		"sampling=iid", "sampling={stay: 0.9}", "iterate=average", "iterate=extrapolated", "schedule={power: 0.7, time: 1}")}
}

// combinedRecursion crosses an algorithm, an iterate and a schedule.
func combinedRecursion(r *rand.Rand) (*model.Problem, []string) {
	return randomChain(r), []string{
		"algorithm=" + pick(r, "td", "td", "{kind: td, lambda: 0.7}", "tdc"),
		"iterate=" + pick(r, "last", "average", "extrapolated"),
		"schedule=" + pick(r, "constant", "{power: 0.7, time: 1}", "{power: 1, time: 0.1}", "{power: 0.6, steps: 10}"),
	}
}

// singularNoise goes round a cycle with one noisy reward, so that Γ has rank 1 or 2 whatever the features.
func singularNoise(r *rand.Rand) (*model.Problem, []string) {
	n := 4 + r.IntN(3)
	p := &model.Problem{States: n, Features: mat.NewDense(n, 3, nil)}
	p.Features.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, p.Features)
	for s := range n {
		p.Outcomes = append(p.Outcomes, model.Outcome{From: s, To: (s + 1) % n, Probability: 1, Reward: r.NormFloat64(), Discount: 0.8})
	}
	p.Outcomes[0].Probability, p.Outcomes[0].RewardStd = 0.5, 1
	p.Outcomes = append(p.Outcomes, model.Outcome{From: 0, To: 0, Probability: 0.5, Discount: 0.8})
	return p, nil
}
