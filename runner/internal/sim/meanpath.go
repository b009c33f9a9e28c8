package sim

import (
	"math"
	"slices"
)

// A meanPath is x̄ as it follows the flows. Like the control variate, it rests at the middle of the last stretch.
type meanPath struct {
	flows    *flows
	x, spare []float64
	behind   float64 // the steps from there to the stretch's end
	tiny     float64
}

func (s *Simulator) newMeanPath() *meanPath {
	return &meanPath{flows: s.flows, x: slices.Clone(s.initial), spare: make([]float64, len(s.initial)), tiny: negligible * s.unit}
}

// enter moves on to the middle of the next stretch, and returns the flow that leads there.
func (m *meanPath) enter(s stretch) flow {
	f := m.flows.over(s.from()-m.behind, m.behind+s.toMiddle())
	m.move(f)
	m.behind = s.steps() - s.toMiddle()
	return f
}

// onward returns the flow to the end of the last stretch, which is at the given step.
func (m *meanPath) onward(end float64) flow { return m.flows.over(end-m.behind, m.behind) }

// restartAverage moves on to the end of the last stretch and clears the sums there. It returns the flow that leads there.
func (m *meanPath) restartAverage(end float64) flow {
	f := m.onward(end)
	m.move(f)
	m.behind = 0
	clear(m.x[1+m.flows.spec.System.Moving():])
	return f
}

func (m *meanPath) move(f flow) {
	f.movePoint(m.spare, m.x)
	m.x, m.spare = m.spare, m.x
	for i, v := range m.x[1:] {
		if math.Abs(v) < m.tiny {
			m.x[1+i] = 0
		}
	}
}
