package recursion

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// Prices are costs, in the sense of package cost. They are for one path unless they say otherwise.
type Prices struct {
	Depth int     // the steps that one draw takes
	Step  float64 // one step, or one episode if the system counts those
	Read  float64 // one call of Read

	ControlStep    float64 // what the control variate adds to a step
	ControlStretch float64 // one call of AddNoise
	Linearize      float64 // one call, for all the paths of a Stepper

	SetUp float64 // New
}

// The prices of this package's own operations, measured with BenchmarkEngines.
const (
	drawCost   = 0.7  // a transition
	noiseCost  = 0.4  // a uniform reward
	lookUpCost = 0.2  // a number of a table, into a lane
	sweepCost  = 0.05 // one coordinate of one vector that a step loads or stores
	// A tile waits for the slowest of its paths, which takes about this many times the mean over one episode.
	episodeWait = 4
	// Tables of this many transitions add a nanosecond to a step, as they outgrow the cache, up to mostMisses.
	cachedTransitions = 3e4
	mostMisses        = 10
)

type engineKind string

const (
	folded  engineKind = "folded"
	dense   engineKind = "dense"
	sparse  engineKind = "sparse"
	general engineKind = "general"
)

// Cost returns the prices of the engine that New would choose.
func Cost(spec Spec) Prices {
	_, prices := choose(spec)
	return prices
}

// choose returns the engine with the cheapest step.
func choose(spec Spec) (engineKind, Prices) {
	offers, kind := offers(spec), general
	for _, other := range []engineKind{dense, sparse, folded} {
		offer, able := offers[other]
		if able && offer.Step < offers[kind].Step {
			kind = other
		}
	}
	s, prices := spec.System, offers[kind]
	d := float64(s.D)
	if spec.byEpisode() {
		prices.Step = (prices.Step + 2*cost.Scalar) * max(episodeRun, episodeWait*episodeLength(s))
	}
	prices.Read = d * 2 * lookUpCost
	if s.Iterate != model.Last {
		prices.Read *= 2
	}
	prices.SetUp += 100*float64(len(s.Update.Transitions)*len(s.Update.Terms)) + 4*cost.Scalar*float64(rowCount(s.Update)*s.Width)
	if spec.Controlled {
		_, poisson := choosePoisson(s.Base)
		prices.ControlStretch += 1 + 4*d*lookUpCost
		prices.Linearize += 500 + float64(copies(s))*(poisson.solve+2*cost.LaneFMA*d*d)
		prices.SetUp += poisson.setUp
	}
	return kind, prices
}

// offers returns the prices of the steps of each engine that can take them.
func offers(spec Spec) map[engineKind]Prices {
	s, u := spec.System, spec.System.Base.Update
	noise := 0.0
	if u.Noisy() {
		noise = noiseCost
		if s.Update.RewardNoise == model.Normal {
			noise += cost.Normal
		}
	}
	entries := mostEntries(u)
	draw := drawCost + 2*noise + min(mostMisses, float64(len(u.Transitions))/cachedTransitions)
	if u.Trace != nil && u.Trace.FollowOn != nil {
		draw += 2 * cost.Scalar
	}
	// single takes the prices of one copy: its step, and adding the step's rows to one more vector.
	single := func(step, again, control float64) Prices {
		if s.Iterate != model.Last {
			step += again
		}
		n := float64(copies(s))
		prices := Prices{Depth: 1, Step: draw + n*step, ControlStep: n * (again + control)}
		prices.Linearize = n * float64(u.Blocks*rowCount(u)) * min(sparseProductCost(entries), denseProductCost(s.Width))
		if u.Trace != nil {
			prices.ControlStretch = n * 4 * float64(u.Blocks) * (1 + denseRowCost(s.Width))
		}
		return prices
	}
	offers := map[engineKind]Prices{general: single(generalCosts(s.Base))}
	if hasRankOne(u) {
		sweep, misses := sweepCost*float64(vec.PathWidth(s.Width)), min(1.5, float64(s.Width)/300)
		switch {
		case u.Trace != nil:
			offers[dense] = single(1+5*sweep, 0.3+1.3*sweep, 0.3)
		case chains(spec):
			offers[dense] = single(1+3*sweep, 0.3+1.3*sweep, 0.3)
		default:
			offers[dense] = single(0.6+4*sweep, 0.3+1.3*sweep, 0.3)
		}
		if entries == 1 && (u.Trace == nil || u.Trace.Decay == nil) {
			offers[sparse] = single(1.1+misses, 0.3+misses, 0.5)
		}
	}
	depth := foldDepth(spec)
	if depth > 0 {
		if spec.Stops {
			depth = 1
		}
		w, steps := float64(mapWidth(spec)), float64(depth)
		offers[folded] = Prices{
			Depth: depth, Step: (1+0.05*w*(w+1))/steps + noise, ControlStep: (0.5+0.05*w)/steps + noise/2,
			Linearize: 2000, SetUp: foldBytes * (steps - 1) / steps * 4,
		}
	}
	return offers
}

// generalCosts returns the prices of the general rule: a step, adding its rows to one more vector, and the terms at x̄.
func generalCosts(s *model.System) (step, again, control float64) {
	sh := newShape(s)
	entries, whole := sh.sourceEntries(s.Update), denseRowCost(s.Width)
	price := func(operands ...operand) (total float64) {
		for _, o := range operands {
			if o.source == theTrace {
				total += whole
			} else {
				total += min(whole, sparseRowCost(entries[o.source]))
			}
		}
		return total
	}
	columns := float64(len(sh.columns))
	again = price(sh.writes...) + 2*whole*float64(len(sh.common))
	step = columns*(lookUpCost+2*cost.LaneOp) + cost.Scalar*float64(len(sh.sources)) + price(sh.reads...) + again
	if s.Update.Trace != nil {
		step += whole + price(operand{source: sh.traceSource})
	}
	return step, again, columns*2*cost.LaneOp + cost.Gather*float64(len(sh.reads))
}

// The prices of one product with a row, or of adding one, for a path.
func denseRowCost(width int) float64    { return 0.3 + 1.5*sweepCost*float64(vec.PathWidth(width)) }
func sparseRowCost(entries int) float64 { return 0.3 + cost.Scalar*float64(entries) }

// The prices of a row's product with x̄.
func denseProductCost(width int) float64    { return 2 * cost.LaneFMA * float64(width) }
func sparseProductCost(entries int) float64 { return cost.Loop + cost.Gather*float64(entries) }

// episodeLength returns the mean count of steps in an episode.
func episodeLength(s *model.System) float64 {
	rate := 0.0
	for _, t := range s.Update.Transitions {
		if t.Ends {
			rate += s.Stationary[t.From] * t.Probability
		}
	}
	return 1 / rate
}

type poissonKind int

const (
	storedPoisson poissonKind = iota
	fundamentalPoisson
	solvedPoisson
)

type poissonPrices struct{ solve, setUp float64 }

// mostStoredPoisson is the most numbers that W may take as a map of x̄, unless the fundamental matrix has more.
const mostStoredPoisson = 1 << 21

// choosePoisson returns the cheapest way to find W at x̄ that fits in memory.
func choosePoisson(s *model.System) (poissonKind, poissonPrices) {
	n, d := float64(s.N), float64(s.D)
	size := float64(newPoissonLayout(s).size) * (d + 1)
	solve := 5000 + cost.Stream*d*(n*n+8*float64(len(s.Update.Transitions)))
	kind, other := solvedPoisson, poissonPrices{solve: solve}
	if s.Update.Trace == nil {
		kind, other = fundamentalPoisson, poissonPrices{min(fundamentalCosts(s)), cost.Stream * n * n * n}
	}
	stored := poissonPrices{size * cost.LaneOp, (d + 1) * solve}
	if size*8 > foldBytes {
		stored.solve *= 2
	}
	if s.D <= vec.MaxMapWidth || size <= max(mostStoredPoisson, n*n) && stored.solve < other.solve {
		return storedPoisson, stored
	}
	return kind, other
}

// fundamentalCosts returns the prices of the two ways to form Z·g.
func fundamentalCosts(s *model.System) (sparse, dense float64) {
	u, n, d := s.Update, float64(s.N), float64(s.D)
	counts, written := entryCounts(u), 0.0
	type place struct{ state, block, row int }
	seen, means := map[place]bool{}, n*d*2*cost.Stream
	for _, term := range u.Terms {
		for _, part := range term.Write {
			for e, t := range u.Transitions {
				entries := float64(counts[part.Row[e]])
				means += 3*cost.Loop + cost.Gather*entries
				at := place{t.From, part.Block, int(part.Row[e])}
				if !seen[at] {
					seen[at], written = true, written+entries
				}
			}
		}
	}
	return means + n*written*cost.Gather + n*d*cost.Scalar, means + n*n*vec.Lanes*math.Ceil(d/vec.Lanes)*cost.LaneFMA
}
