package estimators_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tdsde/tdsde/estimators"
)

func drawSample(n int, draw func() float64) []float64 {
	sample := make([]float64, n)
	for i := range sample {
		sample[i] = draw()
	}
	return sample
}

func TestHistogramsCountAtOrBelowEachEdge(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 40 {
		edges := make([]float64, size)
		for i := range edges {
			edges[i] = float64(i)
		}
		sample := drawSample(200, func() float64 { return float64(random.IntN(90)-5) / 2 })
		left, right := estimators.NewHistogram(edges), estimators.NewHistogram(edges)
		left.Add(sample[:50])
		right.Add(append(slices.Clone(sample[50:]), math.NaN()))
		for i, got := range left.Merge(right).CDF() {
			want := float64(floats.Count(func(x float64) bool { return x <= edges[i] }, sample)) / 200
			if got != want {
				t.Fatalf("of %d edges, number %d has the share %g, want %g", size, i, got, want)
			}
		}
	}
}

func TestChosenEdgesResolveUnlikeLaws(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, draw := range map[string]func() float64{
		"normal":  func() float64 { return 1e6 + random.NormFloat64() },
		"squared": func() float64 { return math.Pow(random.NormFloat64(), 2) },
		"heavy":   func() float64 { return random.NormFloat64() / random.NormFloat64() },
	} {
		pilot := drawSample(128, draw)
		h := estimators.NewHistogram(estimators.ChooseEdges(pilot, 0))
		h.Add(drawSample(20000, draw))
		if fullest := slices.Max(h.Counts); fullest > 2400 || h.Counts[0]+h.Counts[len(h.Edges)] > 2 {
			t.Errorf("%s: one bin has %d of 20,000 values, and the open ones %d and %d", name, fullest, h.Counts[0],
				h.Counts[len(h.Edges)])
		}
		floats.Scale(0x1p-60, pilot)
		scaled := estimators.ChooseEdges(pilot, 0)
		floats.Scale(0x1p60, scaled)
		if !slices.Equal(scaled, h.Edges) {
			t.Errorf("%s: the edges depend on the units", name)
		}
	}
	for _, pilot := range [][]float64{nil, {0, 0}, {3, 3, math.NaN()}} {
		if edges := estimators.ChooseEdges(pilot, 0); len(edges) < 200 || floats.HasNaN(edges) {
			t.Errorf("the pilot %v gives the edges %v", pilot, edges)
		}
	}
}

func shapeOf(sample []float64) estimators.Shape {
	shape := estimators.Shape{Mean: sample[0]}
	for i, x := range sample[1:] {
		shape = shape.Merge(i+1, estimators.Shape{Mean: x}, 1)
	}
	return shape
}

func TestSkewnessIntervalsCover(t *testing.T) {
	const runs, size, want = 300, 1000, 0.5656854249492381 // of the root of a uniform, negated
	random := rand.New(rand.NewPCG(5, 6))
	covered, narrow := 0, 0
	for range runs {
		sample := drawSample(size, func() float64 { return -math.Sqrt(random.Float64()) })
		got := shapeOf(sample[:300]).Merge(300, shapeOf(sample[300:]), size-300).Skewness(size)
		if math.Abs(got.Mean-stat.Skew(sample, nil)) > 1e-10 {
			t.Fatalf("the skewness is %g, want %g", got.Mean, stat.Skew(sample, nil))
		}
		score := math.Abs(got.Mean-want) / got.Stderr
		if score < 1.96 {
			covered++
		}
		if score < 1.96/1.5 {
			narrow++
		}
	}
	if covered < 275 || covered > 295 || narrow > 265 {
		t.Errorf("of %d intervals %d cover, and %d if a third narrower", runs, covered, narrow)
	}
}
