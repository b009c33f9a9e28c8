package tails

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// overshoot is the α‖Â‖ from which single steps count as large. Under it the error is a power
// series in the trace that converges, and a run of steps gains less than it loses in probability.
const overshoot = 0.5

// The limits on following the runs of transitions that enlarge a trace most.
const (
	longestRun, mostRunWork = 1 << 14, 1e8
	// A largest trace has been found once a step more changes it by under this share.
	settledTrace = 1e-6
)

// bounds say how large a trace, and with it a step, can get.
type bounds struct {
	longestRow float64
	// longestMemory is the most steps' worth that a trace can hold; +Inf if there is no bound.
	longestMemory float64
	largestStep   float64 // a bound on ‖Â‖ over all transitions and traces; +Inf if the trace has none
	towardsTrace  []int   // by state, or −1 where no transition leads to a larger trace than the likeliest does
}

func boundsOf(s *model.System) *bounds {
	type key struct{}
	return model.Derived(s.Base, key{}, func() *bounds { return findBounds(s.Base) })
}

// CanOvershoot reports whether a step of the last iterate can be large at a stepsize, with the largest possible trace.
func CanOvershoot(s *model.System, alpha float64) bool {
	return alpha*boundsOf(s).largestStep > overshoot
}

func findBounds(s *model.System) *bounds {
	u, trace := s.Update, s.Update.Trace
	if trace == nil {
		return &bounds{longestRow: 1, largestStep: s.StepNorm()}
	}
	r := &bounds{longestMemory: math.Inf(1), largestStep: math.Inf(1), towardsTrace: towardsTrace(s)}
	for row := range u.Rows.RawMatrix().Rows {
		r.longestRow = max(r.longestRow, mat.Norm(u.Rows.RowView(row), 2))
	}
	if s.TraceIsUnbounded() {
		return r
	}
	followOn, carried := largestSums(s, trace.FollowOnShare), largestSums(s, trace.CarriedShare)
	if followOn == nil || carried == nil {
		return r
	}
	// z = ρ(c + (1 + Emphasis·g)φ), where c is a sum of such terms, each with the shares that have survived since.
	largestTerm := (1 + trace.Emphasis*floats.Max(followOn)) * r.longestRow
	r.longestMemory = max(floats.Max(followOn), floats.Max(carried))
	r.largestStep = 0
	scratch := make([]float64, s.D)
	for e, t := range u.Transitions {
		largestTrace := trace.Ratio[e] * (1 + carried[t.From]) * largestTerm
		size := 0.0
		for _, term := range u.Terms {
			read := lengthBound(u, term.Read, e, largestTrace, scratch)
			size += read * lengthBound(u, term.Write, e, largestTrace, scratch)
		}
		r.largestStep = max(r.largestStep, size)
	}
	return r
}

// lengthBound bounds that of the sum of some parts on a transition, given that of the trace. It overwrites scratch.
func lengthBound(u *model.Update, parts []model.Part, e int, trace float64, scratch []float64) float64 {
	clear(scratch)
	u.AddParts(scratch, 1, parts, e, nil)
	length := floats.Norm(scratch, 2)
	for _, p := range parts {
		if p.Row == nil {
			length += math.Abs(p.Weight(e)) * trace
		}
	}
	return length
}

func runLimit(s *model.System) int { return min(longestRun, mostRunWork/len(s.Update.Transitions)) }

// largestSums bounds, by state, what g ← share·(g + 1) can be on arriving there. It returns nil if it finds no bound.
func largestSums(s *model.System, share func(e int) float64) []float64 {
	sums := make([]float64, s.N)
	for range runLimit(s) {
		grown := false
		for e, t := range s.Update.Transitions {
			sum := share(e) * (sums[t.From] + 1)
			grown = grown || sum > sums[t.To]*(1+settledTrace)
			sums[t.To] = max(sums[t.To], sum)
		}
		if !grown {
			return sums
		}
	}
	most := 0.0
	for e := range s.Update.Transitions {
		most = max(most, share(e))
	}
	if most < 1 { // a geometric series
		return slices.Repeat([]float64{most / (1 - most)}, s.N)
	}
	return nil
}

// towardsTrace looks some steps ahead for the run along which most of a trace survives, by value iteration.
func towardsTrace(s *model.System) []int {
	const lookahead = 64
	trace, transitions := s.Update.Trace, s.Update.Transitions
	value, next := make([]float64, s.N), make([]float64, s.N)
	gain := func(e int) float64 {
		return min(trace.LargestShare(e)*(1+value[transitions[e].To]), math.MaxFloat64)
	}
	for range min(lookahead, runLimit(s)) {
		clear(next)
		for e, t := range transitions {
			next[t.From] = max(next[t.From], gain(e))
		}
		value, next = next, value
	}
	best := slices.Repeat([]int{-1}, s.N)
	for state := range best {
		likeliest, most := s.First[state], s.First[state]
		for e := s.First[state]; e < s.First[state+1]; e++ {
			if transitions[e].Probability > transitions[likeliest].Probability {
				likeliest = e
			}
			if gain(e) > gain(most) {
				most = e
			}
		}
		if gain(most) > gain(likeliest) {
			best[state] = most
		}
	}
	return best
}
