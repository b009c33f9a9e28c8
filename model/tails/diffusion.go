package tails

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
)

// A model takes movesPerChange of Euler's steps in the time that its drift or its noise needs to change the error.
const movesPerChange = 8

// A diffusionMover takes Euler's steps of a model, with its own noise and the drift F. The size of
// a tail needs no better, and no correction of order α.
type diffusionMover struct {
	system   *model.System
	stepsize func(step float64) float64
	kicks    *model.KickTable // nil if the noise is 0
	growth   float64
	change   []float64 // scratch
}

func newDiffusionMover(s *model.System, process model.Process, stepsize func(float64) float64) *diffusionMover {
	noise := s.Noise(process)
	return &diffusionMover{s, stepsize, noise.KickTable(), noise.Growth(), make([]float64, s.D)}
}

func (m *diffusionMover) move(e *ensemble, step, until float64) float64 {
	alpha, d := m.stepsize(step), m.system.D
	rate := m.system.Rate() + alpha*m.growth
	until = min(until, step+1/(movesPerChange*alpha*rate))
	time := alpha * (until - step)
	for _, p := range e.paths {
		for i := range d {
			m.change[i] = -time * floats.Dot(m.system.A.RawRowView(i), p.x)
		}
		if m.kicks != nil {
			sign := float64(2*e.random.IntN(2) - 1)
			m.addKick(p.x, e.random.IntN(m.kicks.Count), sign*math.Sqrt(alpha*time))
		}
		floats.Add(p.x, m.change)
	}
	return until
}

// addKick adds scale·Mⱼ·(1, x) to the change.
func (m *diffusionMover) addKick(x []float64, j int, scale float64) {
	columns := m.kicks.Columns
	for i := range x {
		row := m.kicks.Entries[(j*len(x)+i)*columns:][:columns]
		m.change[i] += scale * (row[0] + floats.Dot(row[1:], x[:columns-1]))
	}
}

// diffusionMoveCost is that of moving one path.
func diffusionMoveCost(s *model.System) float64 {
	d := float64(s.D)
	return 10*cost.Loop + 2*d*(2*cost.Loop+cost.Stream*d)
}
