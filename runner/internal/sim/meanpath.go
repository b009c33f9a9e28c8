package sim

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
)

// A coordinate of the mean path counts as 0 below negligible times the problem's own size: subnormals are slow.
const negligible = 1e-150

// A meanPath is x̄ as it follows the flows. Like the control variate, it rests at the middle of the last stretch.
type meanPath struct {
	flows    *flow.Cache
	x, spare []float64
	behind   float64 // the steps from there to the stretch's end
	tiny     float64
	moving   int // the coordinates of e that come before an average's sums
}

func (s *Simulator) newMeanPath() *meanPath {
	return &meanPath{
		flows:  s.flows,
		x:      slices.Clone(s.initial),
		spare:  make([]float64, len(s.initial)),
		tiny:   negligible * s.errorUnit,
		moving: s.spec.System.Moving(),
	}
}

// enter moves on to the middle of the next stretch, and returns the flow that leads there.
func (m *meanPath) enter(s job.Stretch) flow.Flow {
	f := m.flows.Over(s.From()-m.behind, m.behind+s.ToMiddle())
	m.move(f)
	m.behind = s.Steps() - s.ToMiddle()
	return f
}

// onward returns the flow to the end of the last stretch, which is at the given step.
func (m *meanPath) onward(end float64) flow.Flow { return m.flows.Over(end-m.behind, m.behind) }

// restartAverage moves on to the end of the last stretch and clears the sums there. It returns
// the flow that leads there.
func (m *meanPath) restartAverage(end float64) flow.Flow {
	f := m.onward(end)
	m.move(f)
	m.behind = 0
	clear(m.x[1+m.moving:])
	return f
}

func (m *meanPath) move(f flow.Flow) {
	f.MovePoint(m.spare, m.x)
	m.x, m.spare = m.spare, m.x
	for i, v := range m.x[1:] {
		if math.Abs(v) < m.tiny {
			m.x[1+i] = 0
		}
	}
}
