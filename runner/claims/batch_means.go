package claims

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

const (
	// enoughBatches know the trace of Γ to 5%, even where one axis has it all.
	mostBatches, enoughBatches = 2e5, 2e4
	// The batches come from batchChains independent chains, for the workers to share.
	batchChains = 16
	// firstBatchStream comes after the random streams that other claims use.
	firstBatchStream = 100
)

type batches struct {
	count   int
	lengths []int
	plain   []estimators.Moments // of ‖Σg‖²/length, by length
	longRun []estimators.Moments // by axis, then the trace
}

func (n projectedNoise) newBatches(lengths []int, count int) batches {
	return batches{count, lengths, make([]estimators.Moments, len(lengths)), make([]estimators.Moments, n.width+1)}
}

func (b *batches) add(other batches) {
	for j := range b.plain {
		b.plain[j] = b.plain[j].Merge(b.count, other.plain[j], other.count)
	}
	for axis := range b.longRun {
		b.longRun[axis] = b.longRun[axis].Merge(b.count, other.longRun[axis], other.count)
	}
	b.count += other.count
}

// batchMeans draws as many batches as a share of the allowance pays for. Each place has random streams of its own.
func (n projectedNoise) batchMeans(ctx context.Context, place uint64, share float64) (batches, error) {
	lengths := slices.Compact([]int{1, n.Mixing().Period})
	for float64(last(lengths)) < min(16*n.Mixing().Scale, 1<<60) || len(lengths) < 4 {
		lengths = append(lengths, 2*last(lengths))
	}
	each := 12 * cost.Loop * float64(last(lengths)+len(lengths)+n.width)
	count := n.buySamples(each, mostBatches, share)
	n.lacking += each * max(0, enoughBatches-float64(count))
	if count == 0 {
		return batches{}, undecidable("The budget does not cover batch means, whose cost grows with the mixing time.")
	}
	chains, tasks := make([]batches, batchChains), make([]pool.Task, batchChains)
	for i := range chains {
		chains[i] = n.newBatches(lengths, count/batchChains)
		tasks[i] = pool.Task{Cost: each * float64(chains[i].count), Run: func(ctx context.Context) error {
			return n.fill(ctx, chains[i], n.random(firstBatchStream+place*batchChains+uint64(i)))
		}}
	}
	if err := n.workers.Run(ctx, slices.Values(tasks)); err != nil {
		return batches{}, err
	}
	for _, other := range chains[1:] {
		chains[0].add(other)
	}
	return chains[0], nil
}

// fill cuts a chain into batches of 2m steps. With a and b the sums over the two halves,
// ((a + b)² − (a² + b²)/2)/m has the mean Γ but for terms that fall geometrically in m.
func (n projectedNoise) fill(ctx context.Context, b batches, random *rand.Rand) error {
	half := last(b.lengths) / 2
	step, sum, first := n.walker(random), make([]float64, n.width), make([]float64, n.width)
	for batch := 0; batch < b.count && ctx.Err() == nil; batch++ {
		add := func(m *estimators.Moments, x float64) { *m = m.Merge(batch, estimators.Moments{Mean: x}, 1) }
		clear(sum)
		steps := 0
		for j, length := range b.lengths {
			for copy(first, sum); steps < length; steps++ {
				step(sum)
			}
			add(&b.plain[j], floats.Dot(sum, sum)/float64(length))
		}
		trace := 0.0
		for axis, whole := range sum {
			second := whole - first[axis]
			estimate := (whole*whole - (first[axis]*first[axis]+second*second)/2) / float64(half)
			add(&b.longRun[axis], estimate)
			trace += estimate
		}
		add(&b.longRun[n.width], trace)
	}
	return ctx.Err()
}

// walker returns a function that takes a stationary chain one step on, and adds its noise to sum.
func (n projectedNoise) walker(random *rand.Rand) func(sum []float64) {
	pick := func(cumulative []float64) int {
		i, _ := slices.BinarySearch(cumulative, (1-random.Float64())*last(cumulative))
		return i
	}
	cumulative := make([]float64, len(n.Source.Outcomes))
	for i, o := range n.Source.Outcomes {
		if cumulative[i] = o.Probability; i > n.First[o.From] {
			cumulative[i] += cumulative[i-1]
		}
	}
	rewardNoise := [...]func() float64{
		model.Uniform:  func() float64 { return math.Sqrt(12) * (random.Float64() - 0.5) },
		model.TwoPoint: func() float64 { return float64(2*random.IntN(2) - 1) },
		model.Normal:   random.NormFloat64,
	}[n.Source.Problem.Noise]
	state := pick(floats.CumSum(make([]float64, n.N), n.Stationary))
	return func(sum []float64) {
		i := n.First[state] + pick(cumulative[n.First[state]:n.First[state+1]])
		floats.Add(sum, n.means.RawRowView(i))
		if std := n.Source.Outcomes[i].RewardStd; std > 0 {
			floats.AddScaled(sum, std*rewardNoise(), n.features.RawRowView(state))
		}
		state = n.Source.Outcomes[i].To
	}
}
