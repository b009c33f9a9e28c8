package claims

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
)

var longRunCovariance = claim{
	id: "long-run-covariance", source: "eq. (6), (7)", assumes: a1a2,
	statement: "The covariance Γ(θ) of the martingale part of TD's noise, found from the Poisson equation, is the sum of " +
		"the noise's covariances over all lags. So it is the variance per step of a long sum of the noise.",
	measurement: "At θ* and at θ₀ (a random point if they are the same), on the eight leading axes of Γ or all if there are fewer: " +
		"Γ from the Poisson equation, the lags summed one by one, and sums of the noise over batches along simulated chains. " +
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
		if silent(s.System, diffusion.IID, e) {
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
		b, err := n.batchMeans(ctx, uint64(i), [...]float64{0.4, 1}[i])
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
	if s.SameNoise(model.SDE, diffusion.IID) {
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

// lagsPerMixing is about how many times τ_corr the lags take to become negligible.
const lagsPerMixing = 8

// sumPowers returns ΣPᵐg for a centred g, which it overwrites. On a periodic chain
// the series oscillates, and Euler's ½Σ((I + P)/2)ᵐg gives its mean value.
func (n projectedNoise) sumPowers(ctx context.Context, g *mat.Dense) (*mat.Dense, error) {
	each := float64(len(n.Source.Outcomes)+4*n.N+16) * (2*cost.Loop + cost.Stream*float64(n.width))
	stay := 0.0
	if n.Mixing().Period > 1 {
		stay = 0.5
	}
	sum, next := mat.NewDense(n.N, n.width, nil), mat.NewDense(n.N, n.width, nil)
	negligible := 1e-11 * mat.Norm(n.means, math.Inf(1)) / n.Mixing().Scale
	for mat.Norm(g, math.Inf(1)) > negligible {
		if !n.buy(each) || ctx.Err() != nil {
			n.lacking += each * lagsPerMixing * n.Mixing().Scale
			return nil, undecidable("The budget does not cover a sum over the lags, whose cost grows with the mixing time.")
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
