package estimators

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestUndrawnNamesTheAtomThatCarriesTheMean(t *testing.T) {
	common := []Atom{{0.5, 1}, {0.5, -1}}
	for _, c := range []struct {
		rare    Atom
		paths   float64
		undrawn bool
	}{
		{Atom{1e-40, 1e50}, 1e6, true},  // it is never drawn, and is all of the mean
		{Atom{1e-40, 1e30}, 1e6, false}, // it is all of the variance, but moves the mean by nothing
		{Atom{1e-3, 1e3}, 5e3, true},    // it is due five times
		{Atom{1e-3, 1e3}, 5e4, false},
		{Atom{1e-3, 2}, 5e3, false},
	} {
		culprit, undrawn := Undrawn(slices.Values(append([]Atom{c.rare}, common...)), c.paths)
		if undrawn != c.undrawn || undrawn && culprit != c.rare {
			t.Errorf("%+v: got %v, for %+v", c, undrawn, culprit)
		}
	}
}

// The mean of z² is 1, and its skewness √8. The control has too few paths.
func TestAnIntervalCoversOnceThePathsAreEnoughForTheSkewness(t *testing.T) {
	coverage := func(paths int) float64 {
		const trials = 8000
		random, held, errors := rand.New(rand.NewPCG(1, 2)), 0.0, Critical95(paths)
		for range trials {
			var m Moments
			for n := range paths {
				m = m.Merge(n, Moments{Mean: math.Pow(random.NormFloat64(), 2)}, 1)
			}
			if interval := m.Estimate(paths).Within(errors); interval.Low <= 1 && 1 <= interval.High {
				held++
			}
		}
		return held / trials
	}
	enough := int(PathsToBeNormal(math.Sqrt(8)))
	if with, without := coverage(enough), coverage(enough/8); with < 0.92 || without > 0.9 {
		t.Errorf("%d paths cover %g, and an eighth of them %g", enough, with, without)
	}
}
