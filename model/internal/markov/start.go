package markov

import (
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The limits on following the chain from its start.
const (
	mostFollowedSteps = 4096
	followingWork     = 100_000_000 // multiply-adds
	// forgottenStart is the total variation from μ under which the start no longer counts.
	forgottenStart = 1e-3
)

// LawsFrom yields k and the law of Sₖ, from k = 0 until that law is μ, or until it costs too much to follow.
// workPerStep is what the caller spends on each. The slice is reused.
func (c *Chain) LawsFrom(start []float64, workPerStep int) iter.Seq2[int, []float64] {
	last := min(mostFollowedSteps, followingWork/(len(c.transitions)+workPerStep))
	return func(yield func(int, []float64) bool) {
		law, next := slices.Clone(start), make([]float64, c.N)
		for k := 0; yield(k, law); k++ {
			mixed := floats.Distance(law, c.Stationary, 1) <= 2*forgottenStart
			if mixed || k == last {
				return
			}
			clear(next)
			for _, t := range c.transitions {
				next[t.To] += law[t.From] * t.Probability
			}
			law, next = next, law
		}
	}
}
