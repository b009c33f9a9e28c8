package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// A family draws problems that are hard in one way, with the settings that belong to each.
type family struct {
	name string
	draw func(r *rand.Rand) trial
}

var (
	ordinary = family{"ordinary", randomChain}
	rare     = family{"rare reward", rareReward}
	stopped  = family{"small radius", smallRadius}
	cyclic   = family{"cycle from a fixed start", cycle}
	combined = family{"combined recursions", combinedRecursion}
	singular = family{"singular Γ", singularNoise}
	hard     = []family{
		{"queue", queue}, rare, stopped, {"slow chain", slowChain}, {"unlike scales", unlikeScales}, cyclic,
		{"other recursions", otherRecursion},
	}
)

// trial returns the family's i-th problem, which depends on the seed and on nothing else.
func (f family) trial(seed uint64, i int) trial {
	t := f.draw(newRandom(seed, i))
	t.name, t.family = fmt.Sprintf("%s %d", f.name, i), f.name
	t.text = []byte("keep_paths: 0")
	return t.with(fmt.Sprint("seed=", i+1))
}

// randomChain has 2 to 7 states and up to 3 features. It is dense, or has each state's
// own loop, the next state and a few others as successors.
func randomChain(r *rand.Rand) trial {
	n := 2 + r.IntN(6)
	p := &model.Problem{States: n, Features: normalMatrix(r, n, fewFeatures(r, n))}
	discount := pick(r, 0.5, 0.8, 0.9, 0.95)
	density := pick(r, 0.2, 1)
	noise := pick(r, 0, 0, 0.5)
	for from := range n {
		var row []model.Outcome
		total := 0.0
		for to := range n {
			if to == from || to == (from+1)%n || r.Float64() < density {
				weight := 0.05 + r.ExpFloat64()
				total += weight
				row = append(row, model.Outcome{
					From: from, To: to, Probability: weight,
					Reward: r.NormFloat64(), RewardStd: noise, Discount: discount,
				})
			}
		}
		for _, o := range row {
			o.Probability /= total
			p.Outcomes = append(p.Outcomes, o)
		}
	}
	return trial{problem: p}
}

// queue is an M/M/1 queue that pays for its length, with powers of the length as features.
func queue(r *rand.Rand) trial {
	n := 8 + r.IntN(33)
	load := 0.5 + 0.45*r.Float64()
	discount := pick(r, 0.9, 0.99)
	unit := pick(r, 1, float64(n))
	p := &model.Problem{States: n, Features: mat.NewDense(n, 2+r.IntN(2), nil)}
	feature := func(s, power int, _ float64) float64 { return math.Pow(float64(s)/unit, float64(power)) }
	p.Features.Apply(feature, p.Features)
	up := load / (1 + load)
	for s := range n {
		addOutcome(p, s, min(s+1, n-1), up, -float64(s), discount)
		addOutcome(p, s, max(s-1, 0), 1-up, -float64(s), discount)
	}
	return trial{problem: p}
}

// rareReward splits a rare outcome off an ordinary chain.
// Its reward makes a good part of the noise, if it goes as rarity^−½, or of the mean, if as rarity^−1.
func rareReward(r *rand.Rand) trial {
	t := randomChain(r)
	rarity := logUniform(r, 1e-9, 1e-2)
	common := &t.problem.Outcomes[r.IntN(len(t.problem.Outcomes))]
	split := *common
	split.Probability *= rarity
	split.Reward = pick(r, -1.0, 1) * logUniform(r, 0.3, 30) * math.Pow(rarity, -pick(r, 0.5, 0.5, 1))
	common.Probability -= split.Probability
	t.problem.Outcomes = append(t.problem.Outcomes, split)
	return t
}

// smallRadius stops the paths of an ordinary chain, or of one with a rare reward, well before θ*.
func smallRadius(r *rand.Rand) trial {
	t := pick(r, randomChain, rareReward)(r)
	return t.with(fmt.Sprint("radius=", logUniform(r, 0.01, 1)))
}

// slowChain makes an ordinary chain stay where it is for 10 to 10,000 steps.
func slowChain(r *rand.Rand) trial {
	t := randomChain(r)
	leave := logUniform(r, 1e-4, 0.1)
	for e := range t.problem.Outcomes {
		o := &t.problem.Outcomes[e]
		o.Probability *= leave
		if o.From == o.To {
			o.Probability += 1 - leave
		}
	}
	return t
}

// unlikeScales stretches each feature of an ordinary chain by up to a thousand.
func unlikeScales(r *rand.Rand) trial {
	t := randomChain(r)
	scales := []float64{1, logUniform(r, 1e-3, 1e3), logUniform(r, 1e-3, 1e3)}
	t.problem.Features.Apply(func(_, i int, v float64) float64 { return scales[i] * v }, t.problem.Features)
	return t
}

// cycle goes nearly surely round up to 40 states, from one of them, so that the gap swings for long.
// Each third of the cycle has the same features.
func cycle(r *rand.Rand) trial {
	n := 3 + r.IntN(38)
	stay := logUniform(r, 0.02, 0.3)
	d := fewFeatures(r, 3)
	thirds := normalMatrix(r, 3, d)
	p := &model.Problem{States: n, Features: mat.NewDense(n, d, nil)}
	for s := range n {
		p.Features.SetRow(s, thirds.RawRowView(3*s/n))
		reward := math.Sin(2 * math.Pi * float64(s) / float64(n))
		addOutcome(p, s, s, stay, reward, 0.5)
		addOutcome(p, s, (s+1)%n, 1-stay, reward, 0.5)
	}
	return trial{problem: p}.with(fmt.Sprint("start=", r.IntN(n)))
}

// otherRecursion runs something other than plain TD(0) on an ordinary chain.
func otherRecursion(r *rand.Rand) trial {
	return randomChain(r).with(pick(r,
		"algorithm={kind: td, lambda: 0.5}", "algorithm={kind: etd}", "algorithm={kind: gtd2}", "algorithm={kind: tdc}",
		"sampling=iid", "sampling={stay: 0.9}", "iterate=average", "iterate=extrapolated",
		"schedule={power: 0.7, time: 1}"))
}

// combinedRecursion crosses an algorithm, an iterate and a schedule.
func combinedRecursion(r *rand.Rand) trial {
	return randomChain(r).with(
		"algorithm="+pick(r, "td", "td", "{kind: td, lambda: 0.7}", "tdc"),
		"iterate="+pick(r, "last", "average", "extrapolated"),
		"schedule="+pick(r, "constant", "{power: 0.7, time: 1}", "{power: 1, time: 0.1}", "{power: 0.6, steps: 10}"))
}

// singularNoise goes round a cycle with one noisy reward, so that Γ has rank 1 or 2 whatever the features.
func singularNoise(r *rand.Rand) trial {
	n := 4 + r.IntN(3)
	p := &model.Problem{States: n, Features: normalMatrix(r, n, 3)}
	for s := range n {
		addOutcome(p, s, (s+1)%n, 1, r.NormFloat64(), 0.8)
	}
	p.Outcomes[0].Probability, p.Outcomes[0].RewardStd = 0.5, 1
	addOutcome(p, 0, 0, 0.5, 0, 0.8)
	return trial{problem: p}
}

func addOutcome(p *model.Problem, from, to int, probability, reward, discount float64) {
	p.Outcomes = append(p.Outcomes,
		model.Outcome{From: from, To: to, Probability: probability, Reward: reward, Discount: discount})
}
