package claims

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
)

var longRunCovariance = claim{
	id: "long-run-covariance", source: "eq. (6), (7)", assumes: a1AndA2,
	statement: `The covariance Γ(θ) of the martingale part of TD's noise, found from the Poisson equation, is the sum
		of the noise's covariances over all lags. So it is the variance per step of a long sum of the noise.`,
	measurement: `At θ* and at θ₀ (a random point if they are the same), on the eight leading axes of Γ or all if there
		are fewer: Γ from the Poisson equation, the lags summed one by one, and sums of the noise over batches along
		simulated chains. The batches are at least 8·τ_corr long, and two lengths are combined to cancel the bias of
		order 1/length.`,
	rule: `Holds if the two formulas agree to 1e-8, and the batch means match along each axis within what chance
		allows, with the trace known to 5%. Fails if the lags differ from Γ by over 1%, and the batch means contradict
		it too.`,
	x: axis{"steps in a batch", true}, y: axis{"variance of the sum per step", true},
	test: testLongRunCovariance,
}

func testLongRunCovariance(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	places := []struct {
		name  string
		e     []float64
		share float64
	}{{"θ*", s.Origin(), claimbudget.FirstOfTwo}, {"θ₀", s.AwayFromOrigin(), claimbudget.All}}
	if measure.IsZero(s.Initial) {
		places[1].name = "a random θ"
	}

	var agreement estimators.Agreement // of the batch means with eq. (6)
	var mismatch float64               // of eq. (7) with eq. (6), relative
	var uncertainty float64            // of the batch means' trace, relative
	for i, place := range places {
		if measure.NoNoiseAt(s.System, measure.OneStep, place.e) {
			continue
		}
		noise, err := s.NoiseAt(place.e)
		if err != nil {
			return err
		}
		lagSum, oneStep, err := noise.SumLags(ctx)
		if err != nil {
			return err
		}
		batches, err := noise.BatchMeans(ctx, i, place.share)
		if err != nil {
			return err
		}

		trace := mat.Trace(noise.Gamma)
		size := max(trace, oneStep) // the lags can cancel Γ to nothing
		mismatch = max(mismatch, measure.Distance(noise.Gamma, lagSum)/size)
		margin := 2 * batches.Trace.Stderr
		uncertainty = max(uncertainty, margin/(max(trace, batches.Trace.Mean)+rounding*size))
		name := func(int) string { return place.name }
		for axis, variance := range batches.ByAxis {
			calculated := []float64{noise.Gamma.At(axis, axis)}
			agreement.Compare(name, []estimators.Estimate{variance}, calculated, batches.Count, rounding*size)
		}
		for j, length := range batches.Lengths {
			f.PlotEstimate("at "+place.name, float64(length), batches.PerStep[j], trace)
		}
		f.State("At %s the trace is %.4g by eq. (6), %.4g by eq. (7) and %.4g ± %.2g by batch means; "+
			"one step gives %.4g.", place.name, trace, mat.Trace(lagSum), batches.Trace.Mean, margin, oneStep)
	}
	if agreement.Count == 0 {
		return errNoNoise
	}

	worst := agreement.Worst()
	f.State("The formulas differ by %.1e, and the batch means by at most %.1f standard errors (limit %.1f).",
		mismatch, worst.Size, worst.Limit)
	switch batchesDisagree := worst.Size > worst.Limit; {
	case mismatch > 0.01 && batchesDisagree:
		f.Fails("Γ is not the long-run covariance of the noise.")
	case mismatch > 1e-8:
		f.Unresolved("The formulas differ by too little for the batch means to say which is right.")
	case batchesDisagree:
		f.Unresolved("The formulas agree, but the batch means at %s do not. "+
			"A transition too rare to be sampled can cause that.", worst.Where)
	case uncertainty > 0.05:
		f.Unresolved("The chain mixes too slowly for enough batches: the trace is known to %.0f%%.", 100*uncertainty)
	default:
		f.Holds()
	}
	if s.SameNoise(model.SDE, measure.OneStep) {
		f.Note("The lags add nothing on this problem, so the one-step covariance would pass too.")
	}
	return nil
}
