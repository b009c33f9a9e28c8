package discrete

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A Stepper follows the moments from their start, a step at a time. They are those of w = e − ē about the running
// mean ē, so a variance is never a difference of large numbers. With Δē for the step of ē, a map takes
//
//	w ← w + (αΣⱼδ̄ⱼuⱼ − Δē) + αΣⱼ(δⱼ − δ̄ⱼ)uⱼ,
//
// where δ̄ⱼ is the mean of δⱼ(ē) over the map's group. The first bracket is a translation that the
// whole group shares. What is left has no large constant, however far ē is from θ*.
type Stepper struct {
	*worker // the first sender's
	senders []*sender
	send    func(*sender) // made once, so that a step allocates nothing

	steps         int
	mean          []float64   // ē
	meanLost      []float64   // what its rounding has left out
	moments, next [][]float64 // of w by state, now and after the step

	// Of the current step.
	meanStep   []float64 // Δē
	atMean     []float64 // δⱼ(ē), by group, map and term
	groupMeans []float64 // δ̄ⱼ, by group and term
}

// A sender does one share of a Stepper's steps. It adds only scratch to its worker.
type sender struct {
	*worker
	shift        linalg.Sparse // the group's translation
	shifted      []float64     // the moments after it
	shiftScratch [][]float64
	reads        []rankone.Read
	tracedReads  [][]poly.Affine
}

// NewStepper starts at the system's e₀ and law of S₀, with a first stepsize.
func (q *Equations) NewStepper(cut Truncation, alpha float64) *Stepper {
	workers := q.newWorkers(cut, 1, alpha)
	r := &Stepper{
		worker:   workers[0],
		mean:     slices.Clone(q.System.Initial),
		meanLost: make([]float64, q.Dim),
		meanStep: make([]float64, q.Dim),
		moments:  workers[0].newMoments(),
		next:     workers[0].newMoments(),
	}
	r.send = func(s *sender) { s.sendAll(r) }
	for _, w := range workers {
		r.senders = append(r.senders, &sender{
			worker:       w,
			shift:        make(linalg.Sparse, q.Dim),
			shiftScratch: w.monomials.Scratch(cut.Degree),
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
	for _, s := range r.senders {
		s.alpha = alpha
	}
	r.findMeanStep()
	together(r.senders, r.send)
	r.addRanges(r.next)
	clearRows(r.moments)
	r.moments, r.next = r.next, r.moments
	linalg.AddCompensated(r.mean, r.meanLost, r.meanStep)

	r.steps++
	if r.steps%64 == 0 {
		linalg.Flush(r.mean, math.Sqrt(linalg.Negligible))
		for _, moments := range r.moments {
			linalg.Flush(moments, linalg.Negligible)
		}
	}
}

// findMeanStep finds the reads at ē, their means δ̄, and Δē, which is the mean update.
// With a trace δ̄ is taken as 0 and Δē as the mean of w, so that ē follows one step behind.
func (r *Stepper) findMeanStep() {
	clear(r.meanStep)
	r.atMean, r.groupMeans = r.atMean[:0], r.groupMeans[:0]
	for s, g := range r.AllGroups {
		first, terms := len(r.atMean), len(g.Writes)
		r.atMean = slices.Grow(r.atMean, len(g.Maps)*terms)[:first+len(g.Maps)*terms]
		for k := range g.Writes {
			var ofMean, ofDeviation float64 // Σ pₑδ(ē), and Σ pₑE[v·w; S = s]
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

// sendAll adds to the next moments those that arrive in the sender's share of the states.
func (s *sender) sendAll(r *Stepper) {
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
func (s *sender) translate(moments []float64, g *rankone.Group, groupMeans, meanStep []float64) {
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

// centredReads returns each δⱼ − δ̄ⱼ as a function of w + shift. They hold until the next call.
func (s *sender) centredReads(reads []rankone.Read, mean, atMean, groupMeans []float64) []rankone.Read {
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
func (s *sender) lessShift(constant float64, slope linalg.Sparse) float64 {
	for _, e := range slope {
		constant -= e.Value * s.shift[e.Index].Value
	}
	return constant
}

// ClearSums sets an average's sum to 0.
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
