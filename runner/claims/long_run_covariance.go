package claims

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
)

var longRunCovariance = claim{
	id: "long-run-covariance", source: "eq. (6), (7)", assumes: a1a2,
	statement: "The covariance Γ(θ) of the martingale part of TD's noise, found from the Poisson equation, is the sum of " +
		"the noise's covariances over all lags. So it is the variance per step of a long sum of the noise.",
	measurement: "At θ* and at θ₀ (a random point if they are the same), on the eight leading axes of Γ or all if there are fewer: " +
		"Γ from the Poisson equation, the lags summed one by one, and sums of the noise over batches along one simulated chain. " +
		"The batches are at least 8·τ_corr long, and two lengths are combined to cancel the bias of order 1/length.",
	rule: "Holds if the two formulas agree to 1e-8, and the batch means match along each axis within what chance allows, with the " +
		"trace known to 5%. Fails if the lags differ from Γ by over 1%, and the batch means contradict it too.",
	x: axis{"steps in a batch", true}, y: axis{"variance of the sum per step", true},
	test: testLongRunCovariance,
}

func testLongRunCovariance(ctx context.Context, s *study) (f finding, err error) {
	var agreement estimators.Agreement
	var mismatch, uncertainty float64
	for i, e := range [][]float64{s.origin(), s.displacement()} {
		place := [...]string{"θ*", "θ₀"}[i]
		if i == 1 && isZero(s.Initial) {
			place = "a random θ"
		}
		if silent(s.System, model.IID, e) {
			continue
		}
		n, gamma, err := s.projectNoise(e)
		if err != nil {
			return f, err
		}
		lagged, oneStep, err := n.sumLags(ctx)
		if err != nil {
			return f, err
		}
		b, err := n.batchMeans(ctx, s.random(uint64(1+i)))
		if err != nil {
			return f, err
		}
		trace, size := mat.Trace(gamma), max(mat.Trace(gamma), oneStep)
		mismatch = max(mismatch, distance(gamma, lagged)/size)
		total := last(b.longRun).Estimate(b.count)
		uncertainty = max(uncertainty, 2*total.Stderr/(max(trace, total.Mean)+1e-9*size))
		for axis := range n.width {
			measured, calculated := []estimators.Estimate{b.longRun[axis].Estimate(b.count)}, []float64{gamma.At(axis, axis)}
			agreement.Compare(func(int) string { return place }, measured, calculated, b.count, 1e-9*size)
		}
		for j, length := range b.lengths {
			f.plotEstimate("at "+place, float64(length), b.plain[j].Estimate(b.count), trace)
		}
		f.state("At %s the trace is %.4g by eq. (6), %.4g by eq. (7) and %.4g ± %.2g by batch means; one step gives %.4g.",
			place, trace, mat.Trace(lagged), total.Mean, 2*total.Stderr, oneStep)
	}
	if agreement.Count == 0 {
		return f, noNoise
	}
	worst := agreement.Worst()
	f.state("The formulas differ by %.1e, and the batch means by at most %.1f standard errors (limit %.1f).",
		mismatch, worst.Size, worst.Limit)
	switch {
	case mismatch > 0.01 && worst.Size > worst.Limit:
		f.conclude(fails, "Γ is not the long-run covariance of the noise.")
	case mismatch > 1e-8:
		f.conclude(unresolved, "The formulas differ by too little for the batch means to say which is right.")
	case worst.Size > worst.Limit:
		f.conclude(unresolved, "The formulas agree, but the batch means at %s do not. A transition too rare to be sampled can cause that.",
			worst.Where)
	case uncertainty > 0.05:
		f.conclude(unresolved, "The chain mixes too slowly for enough batches: the trace is known to %.0f%%.", 100*uncertainty)
	default:
		f.outcome = holds
	}
	if s.SameNoise(model.SDE, model.IID) {
		f.note("The lags add nothing on this problem, so the one-step covariance would pass too.")
	}
	return f, nil
}

// projectedNoise is the noise g = δₑφ(s) − h at one θ, along some axes. It is built
// from the definition, and shares nothing with the Poisson equation.
type projectedNoise struct {
	*study
	width    int
	means    *mat.Dense // by outcome
	features *mat.Dense // by state
}

// projectNoise also returns Γ along the same axes.
func (s *study) projectNoise(e []float64) (n projectedNoise, gamma *mat.Dense, err error) {
	const mostAxes = 8
	full := s.Noise(s.diffusion).Covariance(e)
	vectors, _, err := axes(full)
	if err != nil {
		return n, nil, err
	}
	n = projectedNoise{study: s, width: min(s.D, mostAxes), features: new(mat.Dense)}
	basis := mat.NewDense(n.width, s.D, slices.Concat(vectors[:n.width]...))
	n.features.Mul(s.Source.Features, basis.T())
	n.means = mat.NewDense(len(s.Source.Outcomes), n.width, nil)
	drift := make([]float64, n.width)
	for i, o := range s.Source.Outcomes {
		delta := s.Update.Terms[0].Constant[i] + s.Update.DotParts(e, s.Update.Terms[0].Read, i, nil)
		floats.ScaleTo(n.means.RawRowView(i), delta, n.features.RawRowView(o.From))
		floats.AddScaled(drift, s.Stationary[o.From]*o.Probability, n.means.RawRowView(i))
	}
	for i := range s.Source.Outcomes {
		floats.Sub(n.means.RawRowView(i), drift)
	}
	gamma = new(mat.Dense)
	gamma.Product(basis, full, basis.T())
	return n, gamma, nil
}

// sumLags returns C₀ + Σ(Cₘ + Cₘᵀ) and tr C₀, where Cₘ = Σ πₑ gₑ (Pᵐ⁻¹ḡ)(s′)ᵀ.
func (n projectedNoise) sumLags(ctx context.Context) (sum *mat.Dense, oneStep float64, err error) {
	next := mat.NewDense(n.N, n.width, nil)
	for i, o := range n.Source.Outcomes {
		floats.AddScaled(next.RawRowView(o.From), o.Probability, n.means.RawRowView(i))
	}
	future, err := n.sumPowers(ctx, next)
	if err != nil {
		return nil, 0, err
	}
	sum = mat.NewDense(n.width, n.width, nil)
	for i, o := range n.Source.Outcomes {
		weight, g, phi, later := n.Stationary[o.From]*o.Probability, n.means.RawRowView(i), n.features.RawRowView(o.From), future.RawRowView(o.To)
		oneStep += weight * (floats.Dot(g, g) + o.RewardStd*o.RewardStd*floats.Dot(phi, phi))
		for axis := range n.width {
			row := sum.RawRowView(axis)
			floats.AddScaled(row, weight*(g[axis]+later[axis]), g)
			floats.AddScaled(row, weight*g[axis], later)
			floats.AddScaled(row, weight*o.RewardStd*o.RewardStd*phi[axis], phi)
		}
	}
	return sum, oneStep, nil
}

// sumPowers returns ΣPᵐg for a centred g, which it overwrites. On a periodic chain
// the series oscillates, and Euler's ½Σ((I + P)/2)ᵐg gives its mean value.
func (n projectedNoise) sumPowers(ctx context.Context, g *mat.Dense) (*mat.Dense, error) {
	const mostWork = 3e8
	stay := 0.0
	if n.Mixing().Period > 1 {
		stay = 0.5
	}
	sum, next := mat.NewDense(n.N, n.width, nil), mat.NewDense(n.N, n.width, nil)
	negligible := 1e-11 * mat.Norm(n.means, math.Inf(1)) / n.Mixing().Scale
	for work := 0; mat.Norm(g, math.Inf(1)) > negligible; work += len(n.Source.Outcomes) + 16 {
		if work > mostWork || ctx.Err() != nil {
			return nil, undecidable("The chain mixes too slowly for its lags to be summed one by one.")
		}
		sum.Add(sum, g)
		next.Scale(stay, g)
		for _, o := range n.Source.Outcomes {
			floats.AddScaled(next.RawRowView(o.From), (1-stay)*o.Probability, g.RawRowView(o.To))
		}
		g, next = next, g
	}
	sum.Scale(1-stay, sum)
	return sum, nil
}

type batches struct {
	count   int
	lengths []int
	plain   []estimators.Moments // of ‖Σg‖²/length, by length
	longRun []estimators.Moments // by axis, then the trace
}

// batchMeans cuts a chain into batches of 2m steps. With a and b the sums over the two
// halves, ((a + b)² − (a² + b²)/2)/m has the mean Γ but for terms that fall geometrically in m.
func (n projectedNoise) batchMeans(ctx context.Context, random *rand.Rand) (b batches, err error) {
	const mostBatches, mostSteps = 2e5, 3e7
	b.lengths = slices.Compact([]int{1, n.Mixing().Period})
	for float64(last(b.lengths)) < min(16*n.Mixing().Scale, mostSteps) || len(b.lengths) < 4 {
		b.lengths = append(b.lengths, 2*last(b.lengths))
	}
	half := last(b.lengths) / 2
	if b.count = n.samples(min(mostBatches, mostSteps/float64(2*half))); b.count < fewestPaths {
		return b, undecidable("The chain mixes too slowly for batch means.")
	}
	b.plain, b.longRun = make([]estimators.Moments, len(b.lengths)), make([]estimators.Moments, n.width+1)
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
	return b, ctx.Err()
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
