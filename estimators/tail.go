package estimators

import (
	"iter"
	"math"
)

// An Atom is one way in which a path can move a mean: by Size, with a Probability.
// That may be over 1 for what a path meets repeatedly.
type Atom struct{ Probability, Size float64 }

// PathsToBeNormal returns how many paths make the mean of a quantity with this skewness normal enough for an error bar.
// It is then as skewed as a count of FewestEvents events.
func PathsToBeNormal(skewness float64) float64 {
	return max(fewestPaths, FewestEvents*skewness*skewness)
}

// Undrawn is the rule for every error bar. It reports whether the paths that carry a mean cannot be expected among
// so many, and which atom is most to blame. The atoms come by falling |Size|.
// An interval misleads in two ways:
//
//   - the farthest atoms, which are not due even once, move the mean by a good part of its standard error;
//   - the others are so few or so uneven that their mean is more skewed than a count of FewestEvents.
func Undrawn(falling iter.Seq[Atom], paths float64) (culprit Atom, undrawn bool) {
	var due float64             // how often the atoms so far are expected in all the paths
	var missed float64          // what those that are not due would add to the sum over the paths
	var variance, third float64 // the cumulants of the sum of the others
	var mostMissed, mostSkewing Atom
	weight := func(a Atom, power float64) float64 { return a.Probability * math.Pow(math.Abs(a.Size), power) }
	for a := range falling {
		count := paths * a.Probability
		due += count
		if due < notDue {
			missed += count * math.Abs(a.Size)
			if weight(a, 1) > weight(mostMissed, 1) {
				mostMissed = a
			}
			continue
		}
		variance += count * a.Size * a.Size
		third += count * a.Size * a.Size * a.Size
		if due < FewestEvents+count && weight(a, 3) > weight(mostSkewing, 3) {
			mostSkewing = a
		}
	}
	stderr := math.Sqrt(variance)
	if !(missed <= missedShift*stderr) {
		return mostMissed, true
	}
	// A count of n events has the skewness 1/√n.
	normalEnough := math.Abs(third)*math.Sqrt(FewestEvents) <= variance*stderr
	return mostSkewing, !normalEnough
}
