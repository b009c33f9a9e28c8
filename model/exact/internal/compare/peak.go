package compare

import (
	"math"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A peak is the largest size of a gap so far. Where steps are skipped the gap is smooth, so the latest samples of it
// predict a turning point among the next steps.
type peak struct {
	size     float64 // once it is NaN or +Inf, it stays so
	step     int
	noSpread bool // the size is NaN because a skewness has no variance

	samples int       // how many have been taken since doubling began
	latest  [4]sample // newest first
	next    sample    // the one being taken. On a periodic chain it is the largest gap over one period
}

type sample struct {
	step int
	gap  float64
}

// updatePeak takes in the values that were read at a step.
func (g *gap) updatePeak(step int) {
	if step < g.firstStep || !numeric.Finite(g.size) {
		return
	}
	if size := math.Abs(g.ofRecursion.Value - g.ofModel.Value); !(size <= g.size) {
		g.size, g.step = size, step
		g.noSpread = g.ofRecursion.NoSpread || g.ofModel.NoSpread
	}
}

// updateSample takes them into the next sample.
func (g *gap) updateSample(step int) {
	if difference := g.ofRecursion.Value - g.ofModel.Value; !(math.Abs(difference) < math.Abs(g.next.gap)) {
		g.next = sample{step, difference}
	}
}

// addSample makes the next sample the newest.
func (p *peak) addSample() {
	copy(p.latest[1:], p.latest[:])
	p.latest[0] = p.next
	p.next.gap = 0
	p.samples++
}

// turningPoint extrapolates the cubic through the latest samples, up to the step next. If its size has a maximum there,
// and the newest sample is near enough to the peak for that to matter, it returns the step of the maximum.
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
	// Bisect on the sign of its derivative.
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
