package discrete

import (
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A worker does the arithmetic of a step, for the moments that arrive in its share of the states.
//
// A map takes e to e + αΣⱼδⱼuⱼ, with δⱼ = cⱼ + σⱼz + vⱼ·e. By Taylor's theorem, one term takes a monomial a to
//
//	Σₙ (αδ)ⁿ(u·∇)ⁿa/n!,
//
// a finite sum. On moments, a factor δ is a contraction and u·∇ is a derivative, so no matrix is stored.
// With several terms every contraction comes before every derivative, since they all read e as it was.
type worker struct {
	*rankone.Update
	share
	// monomials are those of e. Their lanes hold the monomials of y, and within each the columns.
	monomials *poly.Monomials
	trace     *traceMoments // nil without one
	// The stepsize, and that of an average's sum.
	alpha, sumAlpha float64
	// noiseMoments[n][i] = C(n, i)·E zⁱ, for the standardised reward noise z.
	noiseMoments [][]float64
	// rangeEdges[s] is what ranges of targets add to the moments of s and all later states. All workers have the same.
	rangeEdges [][]float64

	// Scratch for series, by degree.
	powers, pending [][][]float64
	// Scratch with a trace, each as long as the moments of a state.
	weighted, contracted, updated, advanced []float64
}

// newWorkers returns one for each share of a step on so many columns of moments.
func (q *Equations) newWorkers(cut Truncation, columns int, alpha float64) (workers []*worker) {
	q.FindTerms()
	monomials := poly.New(q.Dim, cut.Degree).InLanes(columns * int(q.sitesPerState(cut.TraceDegree)))
	length := monomials.UpTo(cut.Degree)
	noiseMoments := linalg.Table(cut.Degree+1, cut.Degree+1)
	for n, row := range noiseMoments {
		for i := range n + 1 {
			row[i] = poly.Count(n-i, i) * q.System.Update.RewardNoise.Moment(i)
		}
	}
	var rangeEdges [][]float64
	if q.Counts.HasRanges {
		rangeEdges = linalg.Table(len(q.States)+1, length)
	}
	for _, s := range q.shares(q.OperatorCost(cut, float64(columns))) {
		w := &worker{
			Update: q.Update, share: s, monomials: monomials, alpha: alpha, sumAlpha: alpha,
			noiseMoments: noiseMoments, rangeEdges: rangeEdges,
		}
		for degree := range cut.Degree + 1 {
			w.powers = append(w.powers, monomials.Scratch(degree))
			w.pending = append(w.pending, linalg.Table(int(q.Counts.Terms)+1, monomials.UpTo(max(0, degree-1))))
		}
		if q.TraceDim > 0 {
			w.trace = q.newTraceMoments(cut.TraceDegree, monomials.Len(), columns)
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

// addUnchanged adds the part L₀ of a step: the moments of a state go to a group's targets as they are.
// With a trace, whose step is the costly part, addChange does that along with its own work.
func (w *worker) addUnchanged(dst [][]float64, moments []float64, g *rankone.Group) {
	if w.trace == nil {
		w.toTargets(dst, g.Targets, func(to []float64, p float64) { linalg.AddScaled(to, p, moments) })
	}
}

// addChange adds the part D of a step for one map of a group. whole says that L₀ is wanted too.
func (w *worker) addChange(dst [][]float64, moments []float64, g *rankone.Group, h *rankone.Map, whole bool) {
	pending := w.series(moments, w.monomials.Degree, h.Reads, g.Writes)
	if w.trace == nil {
		w.toTargets(dst, h.Targets, func(to []float64, p float64) { w.addSeries(to, pending, p, g.Writes) })
		return
	}
	clear(w.updated)
	if whole {
		copy(w.updated, moments)
	}
	w.addSeries(w.updated, pending, 1, g.Writes)
	w.trace.advance(w.advanced, w.updated, g) // last, since the terms use the trace as it was
	w.toTargets(dst, h.Targets, func(to []float64, p float64) { linalg.AddScaled(to, p, w.advanced) })
}

// series sums the Taylor series of some terms on the moments up to a degree, without its constant term and
// without the last derivative, which addSeries takes. Row k of the result is the part in which term k is the first.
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
		// Horner's rule. The later terms act on each power of this one.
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

// addRewardNoise turns powers[n] into that of δ + σz, by the binomial theorem. The odd moments of z are 0.
func (w *worker) addRewardNoise(powers [][]float64, n int, std float64) {
	stdPower := 1.0
	for i := 2; i <= n; i += 2 {
		stdPower = stdPower * std * std
		linalg.AddScaled(powers[n], w.noiseMoments[n][i]*stdPower, powers[n-i][:len(powers[n])])
	}
}

// addSeries takes the last derivatives of a series, and adds the result to dst with a weight.
func (w *worker) addSeries(dst []float64, pending [][]float64, weight float64, writes []rankone.Write) {
	for k, row := range pending {
		w.addDerivative(dst, row, weight*w.stepsize(&writes[k]), &writes[k])
	}
}

// addDerivative takes it along a vector that may depend on the trace.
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

// toTargets calls add on the moments of each target in the share, with its probability. A range of any length
// takes two calls: it adds at its first state and takes away past its last, and addRanges sums those edges.
func (w *worker) toTargets(dst [][]float64, targets []rankone.Target, add func(to []float64, probability float64)) {
	for _, t := range targets {
		if t.Count == 1 {
			if w.has(t.First) {
				add(dst[t.First], t.Probability)
			}
			continue
		}
		if w.has(t.First) {
			add(w.rangeEdges[t.First], t.Probability)
		}
		if end := t.First + t.Count; w.has(end) {
			add(w.rangeEdges[end], -t.Probability)
		}
	}
}

// addRanges completes a step, once all the workers are done.
func (w *worker) addRanges(dst [][]float64) {
	if w.rangeEdges == nil {
		return
	}
	for s, edge := range w.rangeEdges[:len(dst)] {
		moments, nextEdge := dst[s][:len(edge)], w.rangeEdges[s+1][:len(edge)]
		for a, v := range edge {
			moments[a] += v
			nextEdge[a] += v
			edge[a] = 0
		}
	}
	clear(w.rangeEdges[len(dst)])
}
