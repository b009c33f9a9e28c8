package exact

import "math"

// A peak follows the largest gap between two curves. Where steps are skipped the gap is smooth,
// so the last samples foretell a turning point among the next steps, and that step is looked at too.
type peak struct {
	size     float64 // NaN or +Inf for good, once a gap has been
	step     int
	noSpread bool
	rounding float64 // of a variance or a skewness: the most at any recorded step that counts
	// The last samples, oldest first.
	steps   [4]int
	gaps    [4]float64
	samples int
	// latest is the next sample: on a periodic chain, the largest gap over its phases.
	latest     float64
	latestStep int
}

func (p *peak) see(step int, a, b reading) {
	if gap := math.Abs(a.value - b.value); !(gap <= p.size) && finite(p.size) {
		p.size, p.step, p.noSpread = gap, step, a.noSpread || b.noSpread
	}
}

// seePhase takes the gap at one of the steps that make up the next sample.
func (p *peak) seePhase(step int, a, b reading) {
	if gap := a.value - b.value; !(math.Abs(gap) < math.Abs(p.latest)) {
		p.latest, p.latestStep = gap, step
	}
}

func (p *peak) addSample() {
	copy(p.steps[:], p.steps[1:])
	copy(p.gaps[:], p.gaps[1:])
	p.steps[3], p.gaps[3] = p.latestStep, p.latest
	p.latest = 0
	p.samples++
}

// turningPoint returns the step before next at which the cubic through the samples is largest,
// if it turns there and could be the peak.
func (p *peak) turningPoint(next int) (step int, ok bool) {
	if p.samples < len(p.steps) || !(math.Abs(p.gaps[3]) > nearPeak*p.size) {
		return 0, false
	}
	// Newton's form, from the newest sample back, in units of the stride ahead.
	stride := float64(next - p.steps[3])
	var t, c [4]float64
	for i := range t {
		t[i], c[i] = float64(p.steps[3-i]-p.steps[3])/stride, p.gaps[3-i]/p.gaps[3]
	}
	for order := 1; order < len(c); order++ {
		for i := len(c) - 1; i >= order; i-- {
			c[i] = (c[i] - c[i-1]) / (t[i] - t[i-order])
		}
	}
	rises := func(x float64) bool {
		return c[1]+c[2]*(2*x-t[1])+c[3]*(x*(x-t[1])+(2*x-t[1])*(x-t[2])) > 0
	}
	if !rises(0) || rises(1) {
		return 0, false
	}
	low, high := 0.0, 1.0
	for range 40 {
		if middle := (low + high) / 2; rises(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return p.steps[3] + int(math.Round(low*stride)), true
}
