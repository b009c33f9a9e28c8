package sim

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// singleSteps holds what the updaters that take one step at a time share. With
// v(s) = φ(s)·e, a step adds α(δₑ(θ*) + σₑz + γₑv(s′) − v(s))·φ(s) to e.
type singleSteps struct {
	system *model.System
	alpha  float64
	chain  *vec.Chain
	edges  []vec.Edge // by outcome
}

func newSingleSteps(s *model.System, alpha float64) singleSteps {
	edges, weights, next := make([]vec.Edge, len(s.Outcomes)), make([]float64, len(s.Outcomes)), make([]int, len(s.Outcomes))
	scale := alpha * rewardScale(s.Problem.Noise)
	for e, o := range s.Outcomes {
		weights[e], next[e] = o.Probability, o.To
		edges[e] = vec.Edge{
			From: uint32(o.From), To: uint32(o.To),
			Offset: alpha * s.Residual[e], Slope: o.Discount, Spread: scale * o.RewardStd,
		}
	}
	return singleSteps{s, alpha, vec.NewChain(s.First, weights, next), edges}
}

// controlMaps gives v(s) at θ̄.
func (s singleSteps) controlMaps() []float64 {
	maps := make([]float64, 0, s.system.N*(s.system.D+1))
	for state := range s.system.N {
		maps = append(append(maps, 0), s.system.Features.RawRowView(state)...)
	}
	return maps
}

func (s singleSteps) tableBytes() int { return s.chain.Bytes() + 32*len(s.edges) }

// denseStep is the updater for wide problems, with the lanes across the features.
type denseStep struct {
	singleSteps
	features []float64
}

func newDenseStep(s *model.System, alpha float64) *denseStep {
	step := &denseStep{singleSteps: newSingleSteps(s, alpha)}
	step.features = vec.Aligned(s.N * step.width())
	for state := range s.N {
		copy(step.features[state*step.width():], s.Features.RawRowView(state))
	}
	return step
}

func (s *denseStep) width() int { return (s.system.D + 3) &^ 3 }

func (s *denseStep) bytes() int { return s.tableBytes() + 8*len(s.features) }

func (s *denseStep) steps(w *walker, t *tile, n int) {
	values := aimedValues(w)
	var noise *vec.Row
	if w.noisy {
		noise = &w.noise[0]
	}
	w.rounds(t, s.chain, 1, n, func() {
		w.kernel.RankOne(t.walk.e, s.features, s.edges, &w.picks, noise, s.alpha, t.walk.updates, values)
	})
}

// sparseStep is the updater for tabular, aggregated and other sparse features. Its
// cost does not grow with D.
type sparseStep struct {
	singleSteps
	nonzero  int
	features []feature // nonzero for each state, padded with zeros
}

type feature struct {
	index int
	value float64
}

func newSparseStep(s *model.System, alpha float64) *sparseStep {
	step := &sparseStep{singleSteps: newSingleSteps(s, alpha), nonzero: nonzeroFeatures(s)}
	step.features = make([]feature, s.N*step.nonzero)
	for state := range s.N {
		row := step.of(uint32(state))[:0]
		for i, v := range s.Features.RawRowView(state) {
			if v != 0 {
				row = append(row, feature{i, v})
			}
		}
	}
	return step
}

func (s *sparseStep) of(state uint32) []feature { return s.features[int(state)*s.nonzero:][:s.nonzero] }

func (s *sparseStep) width() int { return s.system.D }

func (s *sparseStep) bytes() int { return s.tableBytes() + 16*len(s.features) }

func (s *sparseStep) steps(w *walker, t *tile, n int) {
	values, step := aimedValues(w), s.step
	if s.nonzero == 1 && t.walk.squares == nil {
		step = s.stepOneFeature
	}
	w.rounds(t, s.chain, 1, n, func() { step(&t.walk, &w.picks, &w.noise[0], values) })
}

func (s *sparseStep) step(walk *walk, picks *vec.Indices, noise *vec.Row, values []float64) {
	d := s.system.D
	for p, pick := range picks {
		edge, e, slope := &s.edges[pick], walk.e[p*d:], 0.0
		here, next, reward := s.of(edge.From), s.of(edge.To), edge.Offset+edge.Spread*noise[p]
		for j, f := range here {
			slope += edge.Slope*next[j].value*e[next[j].index] - f.value*e[f.index]
		}
		for _, f := range here {
			change := (reward + s.alpha*slope) * f.value
			if walk.squares != nil {
				walk.squares[p] += change * (2*(s.system.ThetaStar[f.index]+e[f.index]) + change)
			}
			e[f.index] += change
			if values != nil {
				walk.updates[p*d+f.index] += (reward + edge.Slope*values[edge.To] - values[edge.From]) * f.value
			}
		}
	}
}

// stepOneFeature is step without its loops, which takes half the time.
func (s *sparseStep) stepOneFeature(walk *walk, picks *vec.Indices, noise *vec.Row, values []float64) {
	d, alpha, edges, features, e := s.system.D, s.alpha, s.edges, s.features, walk.e
	for p, pick := range picks {
		edge := &edges[pick]
		here, next, reward := features[edge.From], features[edge.To], edge.Offset+edge.Spread*noise[p]
		own := &e[p*d+here.index]
		*own += (reward + alpha*(edge.Slope*next.value*e[p*d+next.index]-here.value**own)) * here.value
		if values != nil {
			walk.updates[p*d+here.index] += (reward + edge.Slope*values[edge.To] - values[edge.From]) * here.value
		}
	}
}
