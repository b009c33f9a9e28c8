package discrete

import (
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A worker does the arithmetic of a step, for the moments that arrive in its share of the states.
//
// A map takes e to e + αΣⱼδⱼuⱼ, where δⱼ = cⱼ + σⱼz + vⱼ·e is what term j reads and uⱼ is what it writes along. By
// Taylor's theorem, one term takes a monomial a to the finite sum
//
//	Σₙ (αδ)ⁿ(u·∇)ⁿa/n!.
//
// On moments, a factor δ is a contraction and u·∇ is a derivative, as in package poly, so no matrix is stored. With
// several terms every contraction comes before every derivative, since they all read e as it was before the step.
type worker struct {
	*rankone.Update
	share
	// monomials are those of e, with a lane for each monomial of y and column.
	monomials *poly.Monomials
	trace     *traceMoments // nil without one
	// The current stepsize, and the first, which an average's sum keeps.
	alpha, sumAlpha float64
	// noiseMoments[n][i] = C(n, i)·E zⁱ, for the standardised reward noise z.
	noiseMoments [][]float64
	// rangeDifferences[s] is what ranges of targets add to the moments of s, less what they add to those of s − 1.
	// All workers share it. It is nil if there are no ranges.
	rangeDifferences [][]float64

	// Scratch for series, by degree.
	powers, pending [][][]float64
	// Scratch with a trace, each as long as the moments of a state.
	weighted, contracted, updated, advanced []float64
}

// newWorkers returns a worker for each share of a step on so many columns of moments.
func (q *Equations) newWorkers(trunc Truncation, columns int, alpha float64) (workers []*worker) {
	q.FindTerms()
	monomials := poly.New(q.Dim, trunc.Degree).InLanes(columns * int(q.sitesPerState(trunc.TraceDegree)))
	length := monomials.UpTo(trunc.Degree)
	noiseMoments := linalg.Table(trunc.Degree+1, trunc.Degree+1)
	for n, row := range noiseMoments {
		for i := range n + 1 {
			row[i] = poly.Count(n-i, i) * q.System.Update.RewardNoise.Moment(i)
		}
	}
	var rangeDifferences [][]float64
	if q.Counts.HasRanges {
		rangeDifferences = linalg.Table(len(q.States)+1, length)
	}
	for _, s := range q.shares(q.OperatorCost(trunc, float64(columns))) {
		w := &worker{
			Update: q.Update, share: s, monomials: monomials, alpha: alpha, sumAlpha: alpha,
			noiseMoments: noiseMoments, rangeDifferences: rangeDifferences,
		}
		for degree := range trunc.Degree + 1 {
			w.powers = append(w.powers, monomials.Scratch(degree))
			w.pending = append(w.pending, linalg.Table(int(q.Counts.Terms)+1, monomials.UpTo(max(0, degree-1))))
		}
		if q.TraceDim > 0 {
			w.trace = q.newTraceMoments(trunc.TraceDegree, monomials.Len(), columns)
			w.weighted, w.contracted = make([]float64, length), make([]float64, length)
			w.updated, w.advanced = make([]float64, length), make([]float64, length)
		}
		workers = append(workers, w)
	}
	return workers
}

// newMoments returns zero moments for each state.
func (w *worker) newMoments() [][]float64 {
	return linalg.Table(len(w.States), w.monomials.UpTo(w.monomials.Degree))
}

func (w *worker) stepsize(write *rankone.Write) float64 {
	if write.ToSum {
		return w.sumAlpha
	}
	return w.alpha
}

// addUnchanged adds the part L₀ of a step: the moments of a state go to a group's targets as they are. With a trace it
// does nothing and addChange adds that part, so that the costly step of the trace is taken once.
func (w *worker) addUnchanged(dst [][]float64, moments []float64, g *rankone.Group) {
	if w.trace == nil {
		w.toTargets(dst, g.Targets, func(to []float64, p float64) { linalg.AddScaled(to, p, moments) })
	}
}

// addChange adds the part D of a step for one map h of a group. withTransition says that the caller wants L₀ too, and
// has called addUnchanged.
func (w *worker) addChange(dst [][]float64, moments []float64, g *rankone.Group, h *rankone.Map, withTransition bool) {
	pending := w.series(moments, w.monomials.Degree, h.Reads, g.Writes)
	if w.trace == nil {
		w.toTargets(dst, h.Targets, func(to []float64, p float64) { w.addSeries(to, pending, p, g.Writes) })
		return
	}
	clear(w.updated)
	if withTransition {
		copy(w.updated, moments)
	}
	w.addSeries(w.updated, pending, 1, g.Writes)
	w.trace.advance(w.advanced, w.updated, g) // last, since the terms use the trace as it was
	w.toTargets(dst, h.Targets, func(to []float64, p float64) { linalg.AddScaled(to, p, w.advanced) })
}

// series sums the Taylor series of some terms, on the moments up to a degree. Sort its products by the first term k
// that they hold. Those of one k share a factor αuₖ·∇, so that the series is
//
//	moments + Σₖ α(uₖ·∇)·pending[k].
//
// series returns pending, and addSeries takes the derivatives. So they can be added straight to each target, and the
// constant term, which is the part L₀, is never added to the small part D and taken away again.
func (w *worker) series(moments []float64, degree int, reads []rankone.Read, writes []rankone.Write) [][]float64 {
	powers, pending := w.powers[degree], w.pending[degree][:len(reads)]
	for k := range reads {
		read, write := &reads[k], &writes[k]
		// powers[n] = E[δⁿ·monomials], at first without the reward's noise.
		powers[0], powers[1] = moments, pending[k]
		for n := 1; n <= degree; n++ {
			w.monomials.Contract(powers[n], powers[n-1], read.Affine)
			if read.Traced != nil {
				w.addTracedContraction(powers[n], powers[n-1], read.Traced)
			}
		}
		// Horner's rule in u·∇, from the highest power down. Each power first gains the reward's noise and the whole
		// series of the later terms. The result is left in powers[1], which is pending[k].
		for n := degree; n > 0; n-- {
			if read.Std != 0 {
				w.addRewardNoise(powers, n, read.Std)
			}
			if n == degree {
				continue
			}
			if k+1 < len(reads) {
				later := w.series(powers[n], degree-n, reads[k+1:], writes[k+1:])
				w.addSeries(powers[n], later, 1, writes[k+1:])
			}
			w.addDerivative(powers[n], powers[n+1], w.stepsize(write)/float64(n+1), write)
		}
	}
	return pending
}

// addRewardNoise turns powers[n] from E[δⁿ·monomials] into E[(δ + σz)ⁿ·monomials], by the binomial theorem. It needs
// the lower powers without the noise. The odd moments of z are 0.
func (w *worker) addRewardNoise(powers [][]float64, n int, std float64) {
	stdPower := 1.0
	for i := 2; i <= n; i += 2 {
		stdPower = stdPower * std * std
		linalg.AddScaled(powers[n], w.noiseMoments[n][i]*stdPower, powers[n-i][:len(powers[n])])
	}
}

// addSeries adds weight·Σₖ α(uₖ·∇)·pending[k] to dst, for a result of series.
func (w *worker) addSeries(dst []float64, pending [][]float64, weight float64, writes []rankone.Write) {
	for k, row := range pending {
		w.addDerivative(dst, row, weight*w.stepsize(&writes[k]), &writes[k])
	}
}

// addDerivative adds scale times the derivative of the moments along a term's u, which may depend on the trace.
func (w *worker) addDerivative(dst, moments []float64, scale float64, write *rankone.Write) {
	w.monomials.AddDerivative(dst, moments, scale, write.Vector)
	for l, vector := range write.Traced {
		weighted := w.weighted[:len(moments)]
		w.trace.multiply(weighted, moments, l)
		w.monomials.AddDerivative(dst, weighted, scale, vector)
	}
}

// addTracedContraction adds to dst the part of a contraction that depends on the trace.
func (w *worker) addTracedContraction(dst, moments []float64, traced []poly.Affine) {
	contracted, weighted := w.contracted[:len(dst)], w.weighted[:len(dst)]
	for l, perUnit := range traced {
		w.monomials.Contract(contracted, moments, perUnit)
		w.trace.multiply(weighted, contracted, l)
		linalg.AddScaled(dst, 1, weighted)
	}
}

// toTargets calls add on the moments of each target in the share, with its probability. A range of any length takes two
// calls, on rangeDifferences: one adds at its first state, and one subtracts just past its last.
func (w *worker) toTargets(dst [][]float64, targets []rankone.Target, add func(to []float64, probability float64)) {
	for _, t := range targets {
		if t.Count == 1 {
			if w.has(t.First) {
				add(dst[t.First], t.Probability)
			}
			continue
		}
		if w.has(t.First) {
			add(w.rangeDifferences[t.First], t.Probability)
		}
		if end := t.First + t.Count; w.has(end) {
			add(w.rangeDifferences[end], -t.Probability)
		}
	}
}

// addRanges adds the cumulative sums of rangeDifferences to dst, and clears them. That completes a step, once all the
// workers are done.
func (w *worker) addRanges(dst [][]float64) {
	if w.rangeDifferences == nil {
		return
	}
	for s, difference := range w.rangeDifferences[:len(dst)] {
		moments, nextDifference := dst[s][:len(difference)], w.rangeDifferences[s+1][:len(difference)]
		for a, v := range difference {
			moments[a] += v
			nextDifference[a] += v
			difference[a] = 0
		}
	}
	clear(w.rangeDifferences[len(dst)])
}
