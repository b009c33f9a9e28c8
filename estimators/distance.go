package estimators

import "math"

// A Law is a sample's distribution function at some points.
type Law struct {
	CDF []float64
	// Samples is the size of the sample, or 0 if the law is known exactly.
	Samples int
}

// A Distance is the Kolmogorov distance between two samples: the largest difference of their distribution functions.
type Distance struct {
	Estimate // the standard error is that of the difference where it is largest
	// noise is √(1/n + 1/m). Two samples of one law are 0.87 times that apart, on average.
	noise float64
}

// Kolmogorov returns the distance between two independent samples, whose laws are given at the same points.
func Kolmogorov(a, b Law) Distance {
	inverse := func(l Law) float64 {
		if l.Samples == 0 {
			return 0
		}
		return 1 / float64(l.Samples)
	}
	place := 0
	for i := range a.CDF {
		if math.Abs(a.CDF[i]-b.CDF[i]) > math.Abs(a.CDF[place]-b.CDF[place]) {
			place = i
		}
	}
	f, g := a.CDF[place], b.CDF[place]
	variance := f*(1-f)*inverse(a) + g*(1-g)*inverse(b)
	return Distance{Estimate{math.Abs(f - g), math.Sqrt(variance)}, math.Sqrt(inverse(a) + inverse(b))}
}

// lift returns by how much its noise raises the distance. Near its top the true difference is a parabola,
// about D(1 − πt²) in the share t of the sample, and the noise a Brownian motion (Groeneboom, 1989).
func (d Distance) lift() float64 {
	const ofEqualLaws = 0.87
	if d.noise == 0 {
		return 0
	}
	return d.noise * min(ofEqualLaws, math.Cbrt(d.noise/(math.Pi*d.Mean)))
}

// LargestDistance returns the peak of several distances. Its interval comes from the band of
// Dvoretzky, Kiefer and Wolfowitz (1956), which holds at every point of every law at once.
func LargestDistance(distances []Distance) Peak {
	width := math.Sqrt(math.Log(2*float64(len(distances))/missRate) / 2)
	var p Peak
	for i, d := range distances {
		if i == 0 || d.Mean > p.Value {
			p.Index = i
			p.Value, p.Stderr = d.Mean, d.Stderr
			p.Lift = d.lift()
		}
		band := width * d.noise
		p.Low = max(p.Low, d.Mean-band)
		p.High = max(p.High, min(d.Mean+band, 1))
		p.Noise = max(p.Noise, band)
	}
	return p
}
