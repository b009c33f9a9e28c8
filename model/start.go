package model

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The limits on following the chain from its start.
const (
	mostFollowedSteps = 4096
	followingWork     = 1e8 // multiply-adds
	// forgottenStart is the total variation from μ under which the start no longer counts.
	forgottenStart = 1e-3
	// turningCoordinates is for how many coordinates the steps of the greatest pull are recorded.
	turningCoordinates = 4
)

// startLaws yields the law of Sₖ from k = 0 until it is μ, or until it costs too much to follow.
// workPerStep is what the caller spends on each. The slice is reused.
func (s *System) startLaws(workPerStep int) iter.Seq2[int, []float64] {
	steps := min(mostFollowedSteps, int(followingWork)/(len(s.Update.Transitions)+workPerStep))
	return func(yield func(int, []float64) bool) {
		law, next := slices.Clone(s.Start), make([]float64, s.N)
		for k := 0; yield(k, law) && k < steps && floats.Distance(law, s.Stationary, 1) > 2*forgottenStart; k++ {
			clear(next)
			for _, t := range s.Update.Transitions {
				next[t.To] += law[t.From] * t.Probability
			}
			law, next = next, law
		}
	}
}

// StartPull returns E[W(Sₖ)]x at x* + e, by step k and coordinate of Base, for as long as the chain is followed. Until
// the chain has mixed, the recursion's mean is off its smooth course by α times this. It is nil if there is no W.
func (s *System) StartPull(e []float64) [][]float64 {
	base := s.Base
	if base.StationaryStart || base.NoNoise != nil {
		return nil
	}
	w := base.Poisson(e)
	var pulls [][]float64
	for _, law := range base.startLaws(base.N * base.D) {
		pull := make([]float64, base.D)
		for state, weight := range law {
			floats.AddScaled(pull, weight, w.RawRowView(state))
		}
		pulls = append(pulls, pull)
	}
	return pulls
}

// StartSwing is StartPull for the variance of direction·θ, which is off its smooth course by α² times this. It is
// the variance of the sum of k updates at θ₀, less its steady growth. A trace is taken as empty.
func (s *System) StartSwing(direction []float64) []float64 {
	base := s.Base
	if base.StationaryStart {
		return nil
	}
	u := base.Update
	moves, drift := make([]float64, len(u.Transitions)), 0.0
	for e, t := range u.Transitions {
		x := slices.Clone(base.Initial)
		u.Step(x, u.NewMemory(), 1, e, 0)
		moves[e] = floats.Dot(direction, floats.SubTo(x, x, base.Initial))
		drift += base.Stationary[t.From] * t.Probability * moves[e]
	}
	floats.AddConst(-drift, moves)

	var variances []float64
	var mean, square float64
	sums, next := make([]float64, base.N), make([]float64, base.N) // E[the sum; Sₖ = s]
	for _, law := range base.startLaws(2 * len(moves)) {
		variances = append(variances, square-mean*mean)
		clear(next)
		for e, t := range u.Transitions {
			next[t.To] += t.Probability * (sums[t.From] + law[t.From]*moves[e])
			mean += t.Probability * law[t.From] * moves[e]
			square += t.Probability * (2*sums[t.From] + law[t.From]*moves[e]) * moves[e]
		}
		sums, next = next, sums
	}
	last := len(variances) - 1
	growth := (variances[last] - variances[last/2]) / float64(max(last-last/2, 1))
	for k := range variances {
		variances[k] -= growth * float64(k)
	}
	return variances
}

// turningPoints returns the steps at which the coordinates that swing most are highest and lowest,
// unless that is where they end.
func turningPoints(pulls [][]float64) []int {
	type swing struct {
		size  float64
		steps [2]int
	}
	if len(pulls) == 0 {
		return nil
	}
	swings, curve := make([]swing, len(pulls[0])), make([]float64, len(pulls))
	for i := range swings {
		for k, pull := range pulls {
			curve[k] = pull[i]
		}
		low, high := floats.Min(curve), floats.Max(curve)
		// Rounding must not choose among equal peaks, or equal coordinates.
		swings[i].size = float64(float32(high - low))
		for side, extreme := range []float64{low, high} {
			if math.Abs(extreme-curve[len(curve)-1]) > (high-low)/100 {
				swings[i].steps[side] = slices.IndexFunc(curve, func(v float64) bool { return math.Abs(v-extreme) <= 1e-6*(high-low) })
			}
		}
	}
	slices.SortStableFunc(swings, func(a, b swing) int { return cmp.Compare(b.size, a.size) })
	var steps []int
	for _, largest := range swings[:min(len(swings), turningCoordinates)] {
		steps = append(steps, largest.steps[:]...)
	}
	return steps
}

// Occupancy returns the share of its time that a path has spent in each state, before each of some
// increasing steps. Where the chain is no longer followed, it is taken to have mixed.
func (s *System) Occupancy(steps []int) [][]float64 {
	shares, visits, followed := make([][]float64, 0, len(steps)), make([]float64, s.N), 0
	for k, law := range s.startLaws(s.N) {
		for len(shares) < len(steps) && steps[len(shares)] == k {
			shares = append(shares, slices.Clone(visits))
		}
		floats.Add(visits, law)
		followed++
	}
	for _, k := range steps[len(shares):] {
		shares = append(shares, floats.AddScaledTo(make([]float64, s.N), visits, float64(k-followed), s.Stationary))
	}
	for i, k := range steps {
		floats.Scale(1/float64(max(k, 1)), shares[i])
	}
	return shares
}
