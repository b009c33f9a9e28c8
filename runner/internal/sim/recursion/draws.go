package recursion

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// bitRows is the most random words that a path draws at once. More would crowd the first-level cache.
const bitRows = 12

// draws turns the paths' random streams into transitions and reward noise.
type draws struct {
	kernel *vec.Kernel
	noisy  bool
	law    model.RewardNoise
	bits   []vec.Words
	picks  []vec.Indices // by draw
	noise  []vec.Row     // by step
}

func newDraws(s *model.System, kernel *vec.Kernel) *draws {
	d := &draws{
		kernel: kernel, noisy: s.Update.Noisy(), law: s.Update.RewardNoise,
		bits: make([]vec.Words, bitRows), picks: make([]vec.Indices, batchLength(s)),
	}
	if d.noisy {
		d.noise = make([]vec.Row, max(job.MaxDepth, batchLength(s)+1))
	}
	return d
}

// noiseScale takes the noise that is drawn to variance 1.
func noiseScale(s *model.System) float64 {
	switch s.Update.RewardNoise {
	case model.Uniform: // on (−½, ½)
		return math.Sqrt(12)
	case model.TwoPoint: // ±¼
		return 4
	}
	return 1
}

// startChain has one state, whose entries lead to the first states of the paths.
func startChain(spec Spec) *vec.Chain {
	law := spec.System.Start
	if spec.Stationary {
		law = spec.System.Stationary
	}
	var weights []float64
	var states []int
	for state, weight := range law {
		if weight > 0 {
			weights, states = append(weights, weight), append(states, state)
		}
	}
	return vec.NewChain([]int{0, len(states)}, weights, states)
}

// transitionChain has the update's transitions for its entries.
func transitionChain(s *model.System) *vec.Chain {
	transitions := s.Update.Transitions
	weights, next := make([]float64, len(transitions)), make([]int, len(transitions))
	for e, t := range transitions {
		weights[e], next[e] = t.Probability, t.To
	}
	return vec.NewChain(s.First, weights, next)
}

func (d *draws) start(p *Paths, starts *vec.Chain) {
	d.kernel.Bits(d.bits[:1], p.streams)
	d.kernel.Draw(&d.picks[0], &p.states, &d.bits[0], starts)
}

// each draws count times from a chain whose entries are depth steps long. After each
// draw it calls update, with the entries in d.picks[0] and their rewards' noise in d.noise.
func (d *draws) each(p *Paths, chain *vec.Chain, depth, count int, update func()) {
	words := 1
	if d.noisy {
		words += (depth + 1) / 2 // a word gives two rewards
	}
	for count > 0 {
		batch := min(count, len(d.bits)/words)
		count -= batch
		d.kernel.Bits(d.bits[:batch*words], p.streams)
		for bits := d.bits[:batch*words]; len(bits) > 0; bits = bits[words:] {
			d.kernel.Draw(&d.picks[0], &p.states, &bits[0], chain)
			if d.noisy {
				d.drawNoise(d.noise[:2*(words-1)], bits[1:words])
			}
			update()
		}
	}
}

// steps draws the next count steps into d.picks and d.noise. A step takes the same
// words of a stream however many are drawn with it.
func (d *draws) steps(streams *vec.Streams, states *vec.Indices, chain *vec.Chain, count int) {
	words := 1
	if d.noisy {
		words++
	}
	for step := 0; step < count; {
		bits := d.bits[:min((count-step)*words, bitRows)]
		d.kernel.Bits(bits, streams)
		for ; len(bits) > 0; bits, step = bits[words:], step+1 {
			d.kernel.Draw(&d.picks[step], states, &bits[0], chain)
			if d.noisy { // the next step overwrites the second row
				d.drawNoise(d.noise[step:step+2], bits[1:2])
			}
		}
	}
}

func (d *draws) drawNoise(noise []vec.Row, bits []vec.Words) {
	switch d.law {
	case model.Uniform:
		d.kernel.Uniforms(noise, bits, 32)
	case model.TwoPoint:
		d.kernel.Uniforms(noise, bits, 1)
	case model.Normal:
		d.kernel.Normals(noise, bits)
	}
}
