package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/noise"
)

// StartShift returns E[W(S₀, y₀)]x₀. The recursion moves by α times this, beyond the mean
// dynamics, while its noise forgets the start.
func (s *System) StartShift() []float64 {
	if s.StationaryStart {
		return make([]float64, s.D)
	}
	return linalg.Apply(s.Poisson(s.Initial).T(), s.Start)
}

// MeanTransient returns E[W(Sₖ)]x at x* + e, by step k and coordinate of Base, for as long as the chain is followed.
// Until the chain has mixed, the recursion's mean is off its smooth curve by α times this. It is nil if there is no W.
func (s *System) MeanTransient(e []float64) (transient [][]float64) {
	base := s.Base
	if base.StationaryStart || base.NoNoise != nil {
		return nil
	}
	w := base.Poisson(e)
	for _, law := range base.LawsFrom(base.Start, base.N*base.D) {
		transient = append(transient, markov.Mean(w, law))
	}
	return transient
}

// VarianceTransient is MeanTransient for the variance of direction·θ, which is off its smooth curve by α² times this.
// It is the variance of the sum of k updates at θ₀, less its steady growth. A trace is taken as empty.
func (s *System) VarianceTransient(direction []float64) []float64 {
	base := s.Base
	if base.StationaryStart {
		return nil
	}
	variances := base.sumVariances(base.centredUpdates(direction))
	last := len(variances) - 1
	middle := last / 2
	growth := (variances[last] - variances[middle]) / float64(max(last-middle, 1))
	for k := range variances {
		variances[k] -= growth * float64(k)
	}
	return variances
}

// centredUpdates returns direction·Gₑx₀, by transition.
func (s *System) centredUpdates(direction []float64) []float64 {
	u := s.Update
	updates := make([]float64, len(u.Transitions))
	mean := 0.0
	for e := range updates {
		x := slices.Clone(s.Initial)
		u.Step(x, u.NewMemory(), 1, e, 0)
		floats.Sub(x, s.Initial)
		updates[e] = floats.Dot(direction, x)
		mean += s.Frequency(e) * updates[e]
	}
	floats.AddConst(-mean, updates)
	return updates
}

// sumVariances returns, by step k, the variance of the sum Yₖ of the values of the first k transitions.
func (s *System) sumVariances(values []float64) (variances []float64) {
	var mean, square float64                                 // E Yₖ and E Yₖ²
	sums, next := make([]float64, s.N), make([]float64, s.N) // E[Yₖ; Sₖ = s]
	for _, law := range s.LawsFrom(s.Start, 2*len(values)) {
		variances = append(variances, square-mean*mean)
		clear(next)
		for e, t := range s.Update.Transitions {
			next[t.To] += t.Probability * (sums[t.From] + law[t.From]*values[e])
			mean += t.Probability * law[t.From] * values[e]
			square += t.Probability * (2*sums[t.From] + law[t.From]*values[e]) * values[e]
		}
		sums, next = next, sums
	}
	return variances
}

// Occupancy returns the share of its time that a path has spent in each state, before each of some
// increasing steps. Where the chain is no longer followed, it is taken to have mixed.
func (s *System) Occupancy(steps []int) (shares [][]float64) {
	visits := make([]float64, s.N)
	followed := 0
	for k, law := range s.LawsFrom(s.Start, s.N) {
		for len(shares) < len(steps) && steps[len(shares)] == k {
			shares = append(shares, slices.Clone(visits))
		}
		floats.Add(visits, law)
		followed++
	}
	for _, k := range steps[len(shares):] {
		shares = append(shares, floats.AddScaledTo(make([]float64, s.N), visits, float64(k-followed), s.Stationary))
	}
	for i, k := range steps {
		floats.Scale(1/float64(max(k, 1)), shares[i])
	}
	return shares
}

// NewVisits returns the law of the state and the trace before the first step, to be advanced from there.
func (s *System) NewVisits() *noise.Visits {
	return noise.NewVisits(s.Fluctuations, s.Start, s.StationaryStart)
}

// UnmixedSteps returns about how many steps the visits take to become stationary,
// and how many operations each of those costs.
func (s *System) UnmixedSteps() (steps, work float64) {
	const lifetimes, mixings = 24, 4 // to come within numeric.SameTolerance
	steps = lifetimes * s.TraceLifetime()
	if !floats.Equal(s.Start, s.Stationary) {
		steps = max(steps, mixings*s.Mixing().Scale)
	}
	y := float64(s.trace.Len())
	return steps, float64(len(s.Update.Transitions)) * (8*y*y + 400)
}
