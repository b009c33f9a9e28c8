package recursion

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// The prices of this package's own operations, measured with BenchmarkEngines.
const (
	drawCost    = 0.7  // a transition
	uniformCost = 0.4  // a uniform reward
	powerCost   = 0.2  // a path's share of working out a stepsize
	ballCost    = 1    // comparing a norm with the radius
	lookUpCost  = 0.2  // a number of a table, into a lane
	sweepCost   = 0.05 // one coordinate of one vector that a step loads or stores
	// A tile waits for the slowest of its paths, which takes about this many times the mean over one episode.
	episodeWait = 4
	// Tables of this many transitions add a nanosecond to a step, as they outgrow the cache, up to mostMisses.
	cachedTransitions = 3e4
	mostMisses        = 10
)

// Offers returns each engine that can take the steps, with its prices. The caller must not change them.
func Offers(spec Spec) []job.Offer {
	type key struct{ stops, controlled, byEpisode bool }
	return model.Derived(spec.System, key{spec.Stops, spec.Controlled, spec.byEpisode()}, func() []job.Offer {
		offers := ownOffers(spec)
		for i := range offers {
			addSharedWork(&offers[i], spec)
		}
		return offers
	})
}

// addSharedWork adds the prices that are the same for every engine.
func addSharedWork(o *job.Offer, spec Spec) {
	s, d := spec.System, float64(spec.System.D)
	o.Step = o.OwnStep
	if spec.byEpisode() {
		o.Step = (o.Step + 2*cost.Scalar) * max(episodeBatch, episodeWait*s.EpisodeLength())
	}
	if spec.Stops { // near the edge of the ball, every step is looked at
		o.Step += ballCost
		if o.Engine != job.Sparse {
			o.Step += denseRowWork(s.Width)
		}
	}
	o.Read = d * 2 * lookUpCost
	if s.Iterate != model.Last {
		o.Read *= 2
	}
	terms, rowEntries := float64(len(s.Update.Transitions)*len(s.Update.Terms)), float64(rowCount(s.Update)*s.Width)
	o.SetUp += 40*cost.Loop*terms + 4*cost.Scalar*rowEntries
	if spec.Controlled {
		_, poisson := choosePoisson(s.Base)
		o.ControlStretch += 1 + 4*d*lookUpCost
		o.Linearize += 200*cost.Loop + float64(s.Copies())*(poisson.solve+cost.LaneOp*d*d)
		o.SetUp += poisson.setUp
	}
}

// ownOffers returns each engine that can take the steps, with the prices of its own work.
func ownOffers(spec Spec) []job.Offer {
	s, u := spec.System, spec.System.Base.Update
	all := []job.Offer{singleOffer(s, job.General, generalPrices(s.Base))}
	fitsPrimitives := len(u.Transitions) < vec.MaxLinks && rowCount(u)*vec.PathWidth(s.Width) <= vec.MaxRowNumbers
	if hasRankOne(u) && fitsPrimitives {
		all = append(all, singleOffer(s, job.Dense, densePrices(spec)))
		carriesTrace := u.Trace != nil && u.Trace.Decay != nil
		if mostEntries(u) == 1 && !carriesTrace {
			all = append(all, singleOffer(s, job.Sparse, sparsePrices(s)))
		}
	}
	if sizes := foldSizes(spec); sizes != nil {
		all = append(all, foldedOffer(spec, sizes))
	}
	return all
}

// rulePrices are those of a rule on one copy of the algorithm.
type rulePrices struct {
	step      float64
	addAgain  float64 // adding the step's rows to one more vector
	readsMean float64 // working out the terms at x̄
}

func densePrices(spec Spec) rulePrices {
	sweep := sweepCost * float64(vec.PathWidth(spec.System.Width)) // loading or storing one vector
	prices := rulePrices{step: 0.6 + 4*sweep, addAgain: 0.3 + 1.3*sweep, readsMean: 0.3}
	if spec.System.Update.Trace != nil {
		prices.step = 1 + 5*sweep
	} else if canChain(spec) {
		prices.step = 1 + 3*sweep
	}
	return prices
}

func sparsePrices(s *model.System) rulePrices {
	misses := min(1.5, float64(s.Width)/300) // as the tile outgrows the first-level cache
	return rulePrices{step: 1.1 + misses, addAgain: 0.3 + misses, readsMean: 0.5}
}

// rewardCost is the price of one draw of the reward's noise.
func rewardCost(u *model.Update) float64 {
	switch {
	case !u.Noisy():
		return 0
	case u.RewardNoise == model.Normal:
		return uniformCost + cost.Normal
	}
	return uniformCost
}

// singleOffer returns the offer of an engine that takes single steps by a rule.
func singleOffer(s *model.System, engine job.Engine, rule rulePrices) job.Offer {
	u, n := s.Base.Update, float64(s.Copies())
	draw := drawCost + 2*rewardCost(u) + min(mostMisses, float64(len(u.Transitions))/cachedTransitions)
	if u.Trace != nil && u.Trace.FollowOn != nil {
		draw += 2 * cost.Scalar
	}
	if !s.Schedule.Constant() {
		draw += powerCost
	}
	if s.Iterate != model.Last {
		rule.step += rule.addAgain
	}
	o := job.Offer{Engine: engine, Depth: 1, OwnStep: draw + n*rule.step}
	o.ControlStep = n * (rule.addAgain + rule.readsMean)
	o.Linearize = n * float64(u.Blocks*rowCount(u)) * min(sparseProductWork(mostEntries(u)), denseProductWork(s.Width))
	if engine != job.General && len(u.Transitions) < mostReadLinks {
		o.Linearize += n * 3 * cost.Scalar * float64(len(u.Transitions))
	}
	if u.Trace != nil {
		o.ControlStretch = n * 4 * float64(u.Blocks) * (1 + denseRowWork(s.Width))
	}
	return o
}

// foldedOffer is given how many runs there are of 1, 2, 4, … transitions.
func foldedOffer(spec Spec, sizes []int) job.Offer {
	shape, noise := newMapShape(spec), rewardCost(spec.System.Update)
	depth := 1 << (len(sizes) - 1)
	steps := float64(depth)
	rows, columns := float64(shape.width), float64(1+shape.inputs) // of a map
	runs, halves := float64(sizes[len(sizes)-1]), float64(sizes[max(0, len(sizes)-2)])
	rewardDraws := 0.0
	if noise > 0 {
		rewardDraws = steps
	}
	return job.Offer{
		Engine:      job.Folded,
		Depth:       depth,
		OwnStep:     (1.4+sweepCost*rows*columns)/steps + noise*max(1, 2/steps),
		ControlStep: (0.6+0.1*rows)/steps + noise/2,
		Linearize:   halves * rows * (1 + rewardDraws/2) * (1 + rows) * cost.LaneOp,
		SetUp:       runs * (60 + 2*rows*(1+rows+rewardDraws)) * cost.Loop,
	}
}

func generalPrices(s *model.System) rulePrices {
	sh := newShape(s)
	entries, whole := sh.sourceEntries(s.Update), denseRowWork(s.Width)
	price := func(operands ...operand) (total float64) {
		for _, o := range operands {
			if o.source == theTrace {
				total += whole
			} else {
				total += min(whole, sparseRowWork(entries[o.source]))
			}
		}
		return total
	}
	columns := float64(len(sh.columns))
	addAgain := price(sh.writes...) + 2*whole*float64(len(sh.common))
	lookUp := columns*(lookUpCost+2*cost.LaneOp) + cost.Scalar*float64(len(sh.sources))
	step := lookUp + price(sh.reads...) + addAgain
	if s.Update.Trace != nil {
		step += whole + price(operand{source: sh.traceSource})
	}
	readsMean := columns*2*cost.LaneOp + cost.Gather*float64(len(sh.reads))
	return rulePrices{step: step, addAgain: addAgain, readsMean: readsMean}
}
