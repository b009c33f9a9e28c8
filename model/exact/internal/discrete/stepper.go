package discrete

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A Stepper follows the moments from their start, a step at a time. It keeps the running mean ē, and the moments of
// w = e − ē, so a variance is never a difference of large numbers.
//
// A map takes e to e + αΣⱼδⱼuⱼ, where δⱼ is the affine function that term j reads. Let δ̄ⱼ be the mean of δⱼ(ē) over
// the maps of a group, and Δē the step of ē. Then
//
//	w ← w + shift + αΣⱼ(δⱼ − δ̄ⱼ)uⱼ,  shift = αΣⱼδ̄ⱼuⱼ − Δē.
//
// The shift is a translation that the whole group shares. What is left has no large constant, however far ē is from 0.
type Stepper struct {
	// The worker of the first share also does what is done once in a step.
	*worker
	workers   []*centredWorker
	stepShare func(*centredWorker) // made once, so that a step allocates nothing

	steps         int
	mean          []float64   // ē
	meanLost      []float64   // what rounding has left out of ē, for compensated summation
	moments, next [][]float64 // of w by state, now and after the step

	// Of the current step.
	meanStep   []float64 // Δē
	atMean     []float64 // δⱼ(ē), by group, map and term
	groupMeans []float64 // δ̄ⱼ, by group and term
}

// A centredWorker does one share of a Stepper's steps. It adds only scratch to its worker.
type centredWorker struct {
	*worker
	shift        linalg.Sparse // the group's translation
	shifted      []float64     // the moments after it
	shiftScratch [][]float64
	reads        []rankone.Read
	tracedReads  [][]poly.Affine
}

// NewStepper starts at the system's e₀ and law of S₀, with a first stepsize.
func (q *Equations) NewStepper(trunc Truncation, alpha float64) *Stepper {
	workers := q.newWorkers(trunc, 1, alpha)
	r := &Stepper{
		worker:   workers[0],
		mean:     slices.Clone(q.System.Initial),
		meanLost: make([]float64, q.Dim),
		meanStep: make([]float64, q.Dim),
		moments:  workers[0].newMoments(),
		next:     workers[0].newMoments(),
	}
	r.stepShare = func(s *centredWorker) { s.step(r) }
	for _, w := range workers {
		r.workers = append(r.workers, &centredWorker{
			worker:       w,
			shift:        make(linalg.Sparse, q.Dim),
			shiftScratch: w.monomials.Scratch(trunc.Degree),
			tracedReads:  make([][]poly.Affine, int(q.Counts.Terms)+1),
		})
	}
	for s, p := range q.System.Start {
		r.moments[s][0] = p
	}
	return r
}

// Step takes one step at a stepsize.
func (r *Stepper) Step(alpha float64) {
	for _, s := range r.workers {
		s.alpha = alpha
	}
	r.findMeanStep()
	together(r.workers, r.stepShare)
	r.addRanges(r.next)
	clearRows(r.moments)
	r.moments, r.next = r.next, r.moments
	linalg.AddCompensated(r.mean, r.meanLost, r.meanStep)

	r.steps++
	// Subnormal numbers are slow, so now and then set to 0 what is decaying towards them. ē has the root of that
	// threshold, since it gets squared.
	if r.steps%64 == 0 {
		linalg.Flush(r.mean, math.Sqrt(linalg.Negligible))
		for _, moments := range r.moments {
			linalg.Flush(moments, linalg.Negligible)
		}
	}
}

// findMeanStep finds the reads δⱼ(ē), their means δ̄ⱼ, and the mean update
//
//	Δē = αΣ p·E[δⱼ(ē) + vⱼ·w; S = s]·uⱼ,  over all states s, their maps of probability p, and the terms j.
//
// With a trace that would need the moments of y too. There δ̄ⱼ is taken as 0 and Δē as the mean of w, so that ē follows
// the mean one step behind.
func (r *Stepper) findMeanStep() {
	clear(r.meanStep)
	r.atMean, r.groupMeans = r.atMean[:0], r.groupMeans[:0]
	for s, g := range r.AllGroups {
		first, terms := len(r.atMean), len(g.Writes)
		r.atMean = slices.Grow(r.atMean, len(g.Maps)*terms)[:first+len(g.Maps)*terms]
		for k := range g.Writes {
			var ofMean, ofDeviation float64 // Σ p·δ(ē), and Σ p·E[v·w; S = s]
			for i := range g.Maps {
				h := &g.Maps[i]
				value := h.Reads[k].At(r.mean)
				r.atMean[first+i*terms+k] = value
				ofMean += h.Probability * value
				ofDeviation += h.Probability * h.Reads[k].Slope.Dot(r.moments[s][1:])
			}
			if r.trace != nil {
				r.groupMeans = append(r.groupMeans, 0)
				continue
			}
			r.groupMeans = append(r.groupMeans, ofMean/g.Probability)
			meanRead := r.moments[s][0]*ofMean + ofDeviation
			g.Writes[k].Vector.AddTo(r.meanStep, r.stepsize(&g.Writes[k])*meanRead)
		}
	}
	if r.trace != nil {
		for _, moments := range r.moments {
			for i := range r.meanStep {
				r.meanStep[i] += moments[(1+i)*r.monomials.Lanes]
			}
		}
	}
}

// step adds to the next moments those that arrive in the worker's share of the states.
func (s *centredWorker) step(r *Stepper) {
	atMean, groupMeans := r.atMean, r.groupMeans
	reachesMap := func(h rankone.Map) bool { return s.reaches(h.Targets) }
	for state, g := range s.AllGroups {
		occupied := r.moments[state][0] != 0
		if occupied && (s.reaches(g.Targets) || slices.ContainsFunc(g.Maps, reachesMap)) {
			s.translate(r.moments[state], g, groupMeans, r.meanStep)
			s.addUnchanged(r.next, s.shifted, g)
			for i, h := range g.Maps {
				if reachesMap(h) {
					h.Reads = s.centredReads(h.Reads, r.mean, atMean[i*len(g.Writes):], groupMeans)
					s.addChange(r.next, s.shifted, g, &h, true)
				}
			}
		}
		atMean = atMean[len(g.Maps)*len(g.Writes):]
		groupMeans = groupMeans[len(g.Writes):]
	}
}

// translate finds a group's shift, αΣⱼδ̄ⱼuⱼ − Δē, and the moments of w + shift.
func (s *centredWorker) translate(moments []float64, g *rankone.Group, groupMeans, meanStep []float64) {
	for i, step := range meanStep {
		s.shift[i] = linalg.Entry{Index: i, Value: -step}
	}
	for k := range g.Writes {
		for _, e := range g.Writes[k].Vector {
			s.shift[e.Index].Value += s.stepsize(&g.Writes[k]) * groupMeans[k] * e.Value
		}
	}
	s.shifted = append(s.shifted[:0], moments...)
	s.monomials.Translate(s.shifted, s.shift, s.shiftScratch)
}

// centredReads returns each δⱼ − δ̄ⱼ as a function of w + shift, whose moments translate has found. The result is valid
// until the next call.
func (s *centredWorker) centredReads(reads []rankone.Read, mean, atMean, groupMeans []float64) []rankone.Read {
	s.reads = append(s.reads[:0], reads...)
	for k := range s.reads {
		read := &s.reads[k]
		read.Constant = s.lessShift(atMean[k]-groupMeans[k], read.Slope)
		if read.Traced == nil {
			continue
		}
		s.tracedReads[k] = append(s.tracedReads[k][:0], read.Traced...)
		read.Traced = s.tracedReads[k]
		for l, perUnit := range read.Traced {
			read.Traced[l].Constant = s.lessShift(perUnit.At(mean), perUnit.Slope)
		}
	}
	return s.reads
}

// lessShift returns constant − slope·shift.
func (s *centredWorker) lessShift(constant float64, slope linalg.Sparse) float64 {
	for _, e := range slope {
		constant -= e.Value * s.shift[e.Index].Value
	}
	return constant
}

// ClearSums sets the coordinates that hold an average's sum to 0.
func (r *Stepper) ClearSums() {
	firstSum := r.System.Moving()
	clear(r.mean[firstSum:])
	clear(r.meanLost[firstSum:])
	for _, moments := range r.moments {
		r.monomials.ClearFrom(moments, firstSum)
	}
}

// Observe sets a law to the moments summed over the states.
func (r *Stepper) Observe(law *poly.Law) {
	clear(law.Central)
	for _, moments := range r.moments {
		if r.trace == nil {
			linalg.AddScaled(law.Central, 1, moments)
			continue
		}
		for a := range law.Central {
			law.Central[a] += moments[a*r.monomials.Lanes]
		}
	}
	copy(law.Centre, r.mean)
	law.Complete()
}

// State returns ē, which the next step overwrites, and the moments of w as a table by site.
func (r *Stepper) State() (mean, bySite []float64) {
	bySite = make([]float64, len(r.moments)*len(r.moments[0]))
	r.store(bySite, r.moments)
	return r.mean, bySite
}

// SetState is the reverse of State.
func (r *Stepper) SetState(mean, bySite []float64) {
	r.load(r.moments, bySite)
	copy(r.mean, mean)
	clear(r.meanLost)
}
