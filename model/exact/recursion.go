package exact

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A recursion follows the moments from their start, a step at a time. They are those of u = e − ē
// about the running mean ē, so a variance is never a difference of large numbers.
type recursion struct {
	*jump
	steps          int
	mean, meanLost []float64 // ē, and what its rounding has lost
	moments, next  [][]float64

	senders []*sender     // one for each share of a step
	send    func(*sender) // made once, so that a step allocates nothing

	// Scratch. atMean has each read at ē, and groupMeans their means over each group.
	atMean, groupMeans, drift []float64
}

// A sender does one share of a recursion's steps.
type sender struct {
	*jump
	shifted     []float64
	shift       linalg.Sparse
	shiftLadder [][]float64
	reads       []read
	tracedReads [][]affineRow
}

func newRecursion(f *frame, cut truncation, alpha float64) *recursion {
	j := newJump(f, cut, 1, alpha)
	r := &recursion{
		jump: j, moments: j.newMoments(), next: j.newMoments(), mean: slices.Clone(f.system.Initial), meanLost: make([]float64, f.dim),
		drift: make([]float64, f.dim),
	}
	r.send = func(s *sender) { s.sendAll(r) }
	for _, part := range j.parts {
		r.senders = append(r.senders, &sender{
			jump: part, shift: make(linalg.Sparse, f.dim), shiftLadder: j.ladder(j.degree), tracedReads: make([][]affineRow, int(f.tally.terms)+1),
		})
	}
	for s, p := range f.system.Start {
		r.moments[s][0] = p
	}
	return r
}

// step moves u, group by group, by the mean update less that of ē, and then by what
// is left of each branch's update.
func (r *recursion) step() {
	r.findDrift()
	for _, s := range r.senders {
		s.alpha = r.alpha
	}
	together(r.senders, r.send)
	for _, moments := range r.moments {
		clear(moments)
	}
	r.finish(r.next)
	r.moments, r.next = r.next, r.moments
	addCompensated(r.mean, r.meanLost, r.drift)
	r.steps++
	if r.steps%64 == 0 {
		flush(r.mean, math.Sqrt(negligible))
		for _, moments := range r.moments {
			flush(moments, negligible)
		}
	}
}

// sendAll adds to the recursion's next moments those that come to the sender's share of the states.
func (s *sender) sendAll(r *recursion) {
	atMean, groupMeans := r.atMean, r.groupMeans
	for state, g := range s.allGroups {
		reached := s.reaches(g.targets) || slices.ContainsFunc(g.branches, func(b branch) bool { return s.reaches(b.targets) })
		if r.moments[state][0] != 0 && reached {
			s.shifted = append(s.shifted[:0], r.moments[state]...)
			s.sendGroup(r, g, s.shifted, atMean, groupMeans)
		}
		atMean, groupMeans = atMean[len(g.branches)*len(g.writes):], groupMeans[len(g.writes):]
	}
}

// sendGroup sends the moments, which it overwrites, along the branches of a group.
func (s *sender) sendGroup(r *recursion, g *group, moments, atMean, groupMeans []float64) {
	for i, change := range r.drift {
		s.shift[i] = linalg.Entry{Index: i, Value: -change}
	}
	for k := range g.writes {
		for _, e := range g.writes[k].vector {
			s.shift[e.Index].Value += s.stepsize(&g.writes[k]) * groupMeans[k] * e.Value
		}
	}
	s.translate(moments, s.shift, s.shiftLadder)
	s.carry(r.next, moments, g)
	for i := range g.branches {
		if !s.reaches(g.branches[i].targets) {
			continue
		}
		s.reads = append(s.reads[:0], g.branches[i].reads...)
		for k := range s.reads {
			read := &s.reads[k]
			read.constant = s.unshifted(atMean[i*len(s.reads)+k]-groupMeans[k], read.slope)
			if read.traced != nil {
				s.tracedReads[k] = append(s.tracedReads[k][:0], read.traced...)
				read.traced = s.tracedReads[k]
				for l, row := range read.traced {
					read.traced[l].constant = s.unshifted(row.at(r.mean), row.slope)
				}
			}
		}
		s.update(r.next, moments, g, &g.branches[i], s.reads, true)
	}
}

// unshifted returns the constant with which a read of u + shift gives that of u.
func (s *sender) unshifted(constant float64, slope linalg.Sparse) float64 {
	for _, e := range slope {
		constant -= e.Value * s.shift[e.Index].Value
	}
	return constant
}

// findDrift finds the reads at ē, and the step of ē. That is the mean update; with a trace
// it is the mean of u, so that ē follows one step behind.
func (r *recursion) findDrift() {
	clear(r.drift)
	r.atMean, r.groupMeans = r.atMean[:0], r.groupMeans[:0]
	for s, g := range r.allGroups {
		first, terms := len(r.atMean), len(g.writes)
		r.atMean = slices.Grow(r.atMean, len(g.branches)*terms)[:first+len(g.branches)*terms]
		for k := range g.writes {
			mean, deviation := 0.0, 0.0
			for i := range g.branches {
				b := &g.branches[i]
				value := b.reads[k].at(r.mean)
				r.atMean[first+i*terms+k] = value
				mean += b.probability * value
				deviation += b.probability * b.reads[k].slope.Dot(r.moments[s][1:])
			}
			if r.trace != nil {
				r.groupMeans = append(r.groupMeans, 0)
				continue
			}
			r.groupMeans = append(r.groupMeans, mean/g.probability)
			g.writes[k].vector.AddTo(r.drift, r.stepsize(&g.writes[k])*(r.moments[s][0]*mean+deviation))
		}
	}
	if r.trace != nil {
		for _, moments := range r.moments {
			for i := range r.drift {
				r.drift[i] += moments[(1+i)*r.lanes]
			}
		}
	}
}

// clearSums sets an average's sum to 0.
func (r *recursion) clearSums() {
	clear(r.mean[r.firstSum():])
	clear(r.meanLost[r.firstSum():])
	for _, moments := range r.moments {
		r.clearFrom(moments, r.firstSum())
	}
}

// observe sums the moments over the states.
func (r *recursion) observe(law *snapshot) {
	clear(law.central)
	for _, moments := range r.moments {
		if r.lanes == 1 {
			addScaled(law.central, 1, moments)
			continue
		}
		for a := range law.central {
			law.central[a] += moments[a*r.lanes]
		}
	}
	copy(law.centre, r.mean)
	law.complete()
}
