package estimators

import (
	"math"
	"slices"
)

// A Histogram counts a sample in bins. Histograms with the same edges merge exactly.
type Histogram struct {
	Edges []float64 // increasing; shared, and never changed
	// Counts[i] is the number of values x with Edges[i−1] < x ≤ Edges[i]. The first and last bins are unbounded.
	Counts []int64
}

// NewHistogram returns an empty histogram.
func NewHistogram(edges []float64) Histogram { return Histogram{edges, make([]int64, len(edges)+1)} }

// Add counts the values. It leaves out those that are NaN.
func (h Histogram) Add(values []float64) {
	var bins [64]int
	for chunk := range slices.Chunk(values, len(bins)) {
		h.findBins(bins[:len(chunk)], chunk)
		for i, x := range chunk {
			if !math.IsNaN(x) {
				h.Counts[bins[i]]++
			}
		}
	}
}

// findBins stores the number of edges below each value. It bisects for all of them
// together and without a branch, so that no step waits for another.
func (h Histogram) findBins(bins []int, values []float64) {
	clear(bins)
	for left := len(h.Edges); left > 0; left /= 2 {
		half := (left + 1) / 2
		middles := h.Edges[half-1:]
		for i, below := range bins {
			passed := 0
			if middles[below] < values[i] {
				passed = 1
			}
			bins[i] = below + half&-passed
		}
	}
}

// Merge returns the histogram of two samples together.
func (h Histogram) Merge(other Histogram) Histogram {
	merged := Histogram{h.Edges, slices.Clone(h.Counts)}
	for i, count := range other.Counts {
		merged.Counts[i] += count
	}
	return merged
}

// Total returns the size of the sample.
func (h Histogram) Total() (total int64) {
	for _, count := range h.Counts {
		total += count
	}
	return total
}

// CDF returns the share of the sample at or below each edge.
func (h Histogram) CDF() []float64 {
	cdf := make([]float64, len(h.Edges))
	total := float64(h.Total())
	var below int64
	for i := range cdf {
		below += h.Counts[i]
		cdf[i] = float64(below) / total
	}
	return cdf
}

// The layout of ChooseEdges, in widths of a central bin.
const (
	binsPerDeviation = 16 // to within a factor of √2
	centralBins      = 80 // on each side of the median
	nearTailBins     = 24 // on each side, eight to each doubling
	farTailBins      = 16 // on each side, one to each doubling

	// A bin with more than crowdedShare of the pilot is cut into refinedBins, up to refinements times.
	crowdedShare = 1.0 / 12
	refinedBins  = 8
	refinements  = 3
)

// ChooseEdges returns edges for samples like pilot: even bins around its median, wider ones in the tails, and
// narrower ones where it is crowded, as at an atom. A pilot of equal values has no spread; a small share of size,
// their order of magnitude, then stands in for it. The edges scale exactly with a power of two in the units.
func ChooseEdges(pilot []float64, size float64) []float64 {
	sample := slices.DeleteFunc(slices.Clone(pilot), func(x float64) bool { return !Finite(x) })
	if len(sample) == 0 {
		sample = []float64{0}
	}
	slices.Sort(sample)
	_, exponent := math.Frexp(deviation(sample, size) / binsPerDeviation / math.Sqrt2)
	width := math.Ldexp(1, exponent)
	centre := width * math.Round(sample[len(sample)/2]/width)

	edges := []float64{centre}
	distance := 0.0
	for i := range centralBins + nearTailBins + farTailBins {
		switch {
		case i < centralBins:
			distance++
		case i < centralBins+nearTailBins:
			doublings := (i - centralBins) / 8
			distance += math.Ldexp(centralBins/8, doublings)
		default:
			distance *= 2
		}
		edges = append(edges, centre-distance*width, centre+distance*width)
	}
	for range refinements {
		slices.Sort(edges)
		edges = append(edges, refine(slices.Clip(edges), sample)...)
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

// deviation returns a spread of a sorted sample that outliers do not move, and that is not 0.
func deviation(sorted []float64, size float64) float64 {
	const normalQuartiles = 1.349 // the interquartile range of a standard normal
	n := len(sorted)
	size = max(math.Abs(size), math.Abs(sorted[n/2]))
	for _, spread := range []float64{(sorted[3*n/4] - sorted[n/4]) / normalQuartiles, sorted[n-1] - sorted[0]} {
		if spread > 0x1p-44*math.Abs(sorted[n/2]) { // more than rounding
			return spread
		}
	}
	if size == 0 {
		size = 1
	}
	return 0x1p-12 * size
}

// refine returns the edges that cut the crowded bins.
func refine(edges, sample []float64) (cuts []float64) {
	h := NewHistogram(edges)
	h.Add(sample)
	for i := 1; i < len(edges); i++ {
		if float64(h.Counts[i]) <= crowdedShare*float64(len(sample)) {
			continue
		}
		for j := 1.0; j < refinedBins; j++ {
			cuts = append(cuts, edges[i-1]+(edges[i]-edges[i-1])*j/refinedBins)
		}
	}
	return cuts
}
