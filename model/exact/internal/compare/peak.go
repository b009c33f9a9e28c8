package compare

import (
	"math"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A peak is the largest size of a gap so far. Where steps are skipped the gap is smooth,
// so the last samples foretell a turning point among the next steps.
type peak struct {
	size     float64 // NaN or +Inf for good, once the gap has been
	step     int
	noSpread bool

	samples int       // so far
	latest  [4]sample // newest first
	next    sample    // on a periodic chain, the largest gap over its phases
}

type sample struct {
	step int
	gap  float64
}

// see takes the values that were read at a step.
func (g *gap) see(step int) {
	if step < g.firstStep || !numeric.Finite(g.size) {
		return
	}
	if size := math.Abs(g.own.Value - g.other.Value); !(size <= g.size) {
		g.size, g.step = size, step
		g.noSpread = g.own.NoSpread || g.other.NoSpread
	}
}

// seeInSample takes them as a part of the next sample.
func (g *gap) seeInSample(step int) {
	if difference := g.own.Value - g.other.Value; !(math.Abs(difference) < math.Abs(g.next.gap)) {
		g.next = sample{step, difference}
	}
}

func (p *peak) addSample() {
	copy(p.latest[1:], p.latest[:])
	p.latest[0] = p.next
	p.next.gap = 0
	p.samples++
}

// turningPoint returns the step before next at which the cubic through the samples is largest,
// if it turns there and could be the peak.
func (p *peak) turningPoint(next int) (step int, turns bool) {
	const nearPeak, bisections = 0.9, 40
	newest := p.latest[0]
	if p.samples < len(p.latest) || !(math.Abs(newest.gap) > nearPeak*p.size) {
		return 0, false
	}
	// Time runs from 0 at the newest sample to 1 at next, and the gap is in units of the newest.
	stride := float64(next - newest.step)
	var t, c [4]float64
	for i, s := range p.latest {
		t[i] = float64(s.step-newest.step) / stride
		c[i] = s.gap / newest.gap
	}
	// Divided differences give Newton's form, c₀ + c₁x + c₂x(x − t₁) + c₃x(x − t₁)(x − t₂).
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
	for range bisections {
		if middle := (low + high) / 2; rises(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return newest.step + int(math.Round(low*stride)), true
}
