package plan

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
)

const (
	// mostForNoise is how many times smaller the smallest stepsize may be made, for the sake of the noise.
	mostForNoise = 1 << 16
	// gridQuestionCost is what one exact answer may cost while a grid is laid out. A sweep lays out thousands.
	gridQuestionCost = 0.05 * cost.Second
)

// tuningGrid returns the default stepsizes of a run of so many steps or episodes. They halve from the recursion's
// stability limit down to where smaller ones can only learn less, so that the best one lies between.
func tuningGrid(v *experiment.Variant) []float64 {
	bottom := belowBestFromFixedStart(v, smallestWorthTrying(v))
	return halvingBetween(largestWorthTrying(v, math.Ldexp(bottom, gridLength-1)), bottom)
}

func halvingBetween(top, bottom float64) []float64 {
	return halving(top, min(1+int(math.Round(math.Log2(top/bottom))), experiment.MaxStepsizes))
}

// smallestWorthTrying returns a power of two at which the run hardly moves θ, and gains more than its noise loses.
func smallestWorthTrying(v *experiment.Variant) float64 {
	s, stepsInOne := v.System, 1.0
	if s.ByEpisode {
		stepsInOne = min(s.EpisodeLength(), experiment.MaxSteps)
	}
	alpha := powerOfTwoBelow(1 / s.Rate())
	for i := 0; i < mostHalvings && s.Schedule.Elapsed(alpha, v.Steps)*stepsInOne*s.Rate() >= 0.5; i++ {
		alpha /= 2
	}
	return min(alpha, powerOfTwoBelow(max(bestInShortRun(s.Base)/4, alpha/mostForNoise)))
}

// bestInShortRun returns the best stepsize while θ is still near its start e, or +Inf if none is best. Each step then
// lowers an error φ by α∇φᵀAe, and raises it by ½α² tr ∇²φΓ. Of sqerr and msve, it takes the one that asks for less.
func bestInShortRun(s *model.System) float64 {
	best := math.Inf(1)
	if s.NoNoise != nil {
		return best
	}
	drift := mat.NewVecDense(s.D, nil)
	drift.MulVec(s.A, mat.NewVecDense(s.D, s.Initial))
	gamma := mat.DenseCopyOf(s.Noise(model.SDE).Covariance(s.Initial))
	for _, name := range []string{"sqerr", "msve"} {
		if test, err := observable.New(name, s); err == nil {
			gain := floats.Dot(test.Gradient(s.Initial), drift.RawVector().Data)
			loss := floats.Dot(mat.DenseCopyOf(test.Hessian(s.Initial)).RawMatrix().Data, gamma.RawMatrix().Data)
			if gain > 0 && loss > 0 {
				best = min(best, gain/loss)
			}
		}
	}
	return best
}

// belowBestFromFixedStart lowers a grid's smallest stepsize until a larger one is better. A slow chain may stay near a
// fixed start for the whole run, so the long-run drift and noise do not say where that is. The exact error does, if it
// is cheap. An error that no stepsize lowers leaves the grid as it is.
func belowBestFromFixedStart(v *experiment.Variant, bottom float64) float64 {
	s := v.System
	if s.StationaryStart || s.ByEpisode {
		return bottom
	}
	test, err := observable.New("msve", s)
	if err != nil {
		return bottom
	}
	change := func(alpha float64) float64 { // NaN if it is too costly
		solution, _ := exact.Solve(context.Background(), exact.Request{ // which never ends
			System: s, Alpha: alpha, Steps: []int{0, v.Steps}, Tests: []*observable.Test{test},
			Budget: gridQuestionCost,
		})
		values := solution.Means[model.TD][0].Values
		return values[1] - values[0]
	}
	above := change(2 * bottom)
	for alpha := bottom; alpha >= bottom/mostForNoise && !math.IsNaN(above); alpha /= 2 {
		here := change(alpha)
		if above < min(here, 0) {
			return alpha
		}
		above = here
	}
	return bottom
}

// largestWorthTrying returns the largest power of two at which the recursion is stable, or least if that is more.
// Where that is too costly to find, it goes as far as a stable mean allows, and the paths show the rest. A schedule may
// begin above the limit, if it soon falls under it.
func largestWorthTrying(v *experiment.Variant, least float64) float64 {
	const mostDoublings, soon = 8, 16 // steps
	s := v.System
	isStable := func(alpha float64) bool {
		alpha *= s.Iterate.Fastest()
		if s.Stable && s.NoNoise == nil {
			if found := exact.StableWithin(s, model.TD, alpha, 2, gridQuestionCost); found.Known {
				return found.Stable
			}
		}
		return alpha*s.Rate() <= 2
	}
	top := powerOfTwoBelow(1 / s.Rate())
	if isStable(top) {
		for i := 0; i < mostDoublings && isStable(2*top); i++ {
			top *= 2
		}
	}
	for top > least && !isStable(top) {
		top /= 2
	}
	if !s.Schedule.Constant() {
		limit, step := top, min(soon, v.Steps-1)
		for i := 0; i < mostDoublings && s.Schedule.Stepsize(top, step) <= limit; i++ {
			top *= 2
		}
	}
	return max(top, least)
}

// shareGrids gives the variants that the ranking pools one grid, which holds all their own.
func shareGrids(variants []*experiment.Variant) {
	row := func(v *experiment.Variant) [2]string {
		return [2]string{ranking.Group(v.Swept), ranking.Setting(v.Swept)}
	}
	for _, pooled := range lists.GroupBy(variants, row) {
		tops := lists.Map(pooled, func(v *experiment.Variant) float64 { return v.Stepsizes[0] })
		bottoms := lists.Map(pooled, func(v *experiment.Variant) float64 { return lists.Last(v.Stepsizes) })
		grid := halvingBetween(floats.Max(tops), floats.Min(bottoms))
		for _, v := range pooled {
			v.Stepsizes = grid
		}
	}
}
