package measure

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

const (
	mostBatches   = 2e5
	enoughBatches = 2e4 // to know the trace of Γ to 5%, even where one axis has it all
	batchChains   = 16  // independent ones, for the workers to share
)

// BatchMeans estimate Γ as the variance per step of a sum of the noise, along simulated chains.
type BatchMeans struct {
	Count   int
	Lengths []int                 // the last is that of a batch, and twice the one before
	PerStep []estimators.Estimate // of ‖Σg‖²/length, over the first so many steps of a batch
	ByAxis  []estimators.Estimate // of the diagonal of Γ
	Trace   estimators.Estimate
}

// BatchMeans draws as many batches as a share of the allowance pays for. Each place has random streams of its own.
func (n *Noise) BatchMeans(ctx context.Context, place int, share float64) (BatchMeans, error) {
	s := n.study
	lengths := slices.Compact([]int{1, s.Mixing().Period})
	longEnough := min(16*s.Mixing().Scale, 1<<60)
	for float64(last(lengths)) < longEnough || len(lengths) < 4 {
		lengths = append(lengths, 2*last(lengths))
	}
	batchPrice := 12 * cost.Loop * float64(last(lengths)+len(lengths)+n.axes)
	bought := s.Budget.BuySamples(batchPrice, mostBatches, share)
	s.Budget.Lacking += batchPrice * max(0, enoughBatches-float64(bought))
	if bought == 0 {
		return BatchMeans{}, finding.Undecidable(
			"The budget does not cover batch means, whose cost grows with the mixing time.")
	}

	perChain := bought / batchChains
	var chains [batchChains][]estimators.Moments
	var tasks []pool.Task
	for i := range chains {
		random := s.Random(uint64(firstBatchStream + place*batchChains + i))
		tasks = append(tasks, pool.Task{Cost: batchPrice * float64(perChain), Run: func(ctx context.Context) error {
			chains[i] = n.drawBatches(ctx, random, lengths, perChain)
			return ctx.Err()
		}})
	}
	if err := s.Workers.Run(ctx, slices.Values(tasks)); err != nil {
		return BatchMeans{}, err
	}

	count := batchChains * perChain
	var estimates []estimators.Estimate
	for statistic, merged := range chains[0] {
		for i := 1; i < batchChains; i++ {
			merged = merged.Merge(i*perChain, chains[i][statistic], perChain)
		}
		estimates = append(estimates, merged.Estimate(count))
	}
	perStep, byAxis := estimates[:len(lengths)], estimates[len(lengths):][:n.axes]
	return BatchMeans{count, lengths, perStep, byAxis, last(estimates)}, nil
}

// drawBatches cuts one chain into batches of 2m steps. It returns the moments of the statistics of BatchMeans, in turn.
//
// With a and b the sums over the halves of a batch, (a + b)²/2m has the mean Γ but for a bias of order 1/m.
// In ((a + b)² − (a² + b²)/2)/m that cancels, and what is left falls geometrically in m.
func (n *Noise) drawBatches(ctx context.Context, random *rand.Rand, lengths []int, count int) []estimators.Moments {
	m := last(lengths) / 2
	addStep := n.newChain(random)
	sum, firstHalf := make([]float64, n.axes), make([]float64, n.axes)
	moments := make([]estimators.Moments, len(lengths)+n.axes+1)
	var statistics []float64
	for batch := 0; batch < count && ctx.Err() == nil; batch++ {
		clear(sum)
		statistics = statistics[:0]
		steps := 0
		for _, length := range lengths {
			copy(firstHalf, sum) // which it is at the last length
			for ; steps < length; steps++ {
				addStep(sum)
			}
			statistics = append(statistics, floats.Dot(sum, sum)/float64(length))
		}
		trace := 0.0
		for axis, whole := range sum {
			a := firstHalf[axis]
			b := whole - a
			variance := (whole*whole - (a*a+b*b)/2) / float64(m)
			statistics = append(statistics, variance)
			trace += variance
		}
		statistics = append(statistics, trace)
		for i, value := range statistics {
			moments[i] = moments[i].Merge(batch, estimators.Moments{Mean: value}, 1)
		}
	}
	return moments
}

// newChain starts a stationary chain. The function that it returns takes one step, and adds that step's g to a sum.
func (n *Noise) newChain(random *rand.Rand) func(sum []float64) {
	s := n.study
	outcomes := s.Source.Outcomes
	pick := func(cumulative []float64) int {
		i, _ := slices.BinarySearch(cumulative, (1-random.Float64())*last(cumulative))
		return i
	}
	cumulative := make([]float64, len(outcomes)) // within each state
	for i, o := range outcomes {
		cumulative[i] = o.Probability
		if i > s.First[o.From] {
			cumulative[i] += cumulative[i-1]
		}
	}
	rewardNoise := [...]func() float64{
		model.Uniform:  func() float64 { return math.Sqrt(12) * (random.Float64() - 0.5) },
		model.TwoPoint: func() float64 { return float64(2*random.IntN(2) - 1) },
		model.Normal:   random.NormFloat64,
	}[s.Source.Problem.Noise]

	state := pick(floats.CumSum(make([]float64, s.N), s.Stationary))
	return func(sum []float64) {
		first, end := s.First[state], s.First[state+1]
		i := first + pick(cumulative[first:end])
		floats.Add(sum, n.g.RawRowView(i))
		if std := outcomes[i].RewardStd; std > 0 {
			floats.AddScaled(sum, std*rewardNoise(), n.features.RawRowView(state))
		}
		state = outcomes[i].To
	}
}
