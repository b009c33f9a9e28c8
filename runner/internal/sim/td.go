package sim

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// td is the recursion itself, whose steps package recursion takes.
type td struct {
	*Simulator
	tables *recursion.Recursion
}

func (spec Spec) recursion() recursion.Spec {
	return recursion.Spec{
		System: spec.System, Alpha: spec.Alpha, Stops: spec.Radius > 0, Controlled: spec.VarianceReduction, Stationary: spec.Floor,
	}
}

func tdMethod(spec Spec) method {
	prices := recursion.Cost(spec.recursion())
	return method{depth: prices.Depth, step: prices.Step, steer: prices.ControlStep, collect: prices.ControlStretch, aim: prices.Linearize}
}

func newTD(s *Simulator) *td { return &td{s, recursion.New(s.spec.recursion(), s.kernel)} }

func (p *td) bytes() int { return p.tables.Bytes() }

// newSpread gives α²ΣₖΓₖ(θ̄), where Γₖ weighs the states by the law of Sₖ.
func (p *td) newSpread() func([]float64, *leg, int) *mat.SymDense {
	s := p.spec.System
	law, next, visits := slices.Clone(s.Start), make([]float64, s.N), make([]float64, s.N)
	mixed, field := s.StationaryStart, s.Noise(model.TD).Field(p.stretches())
	return func(mean []float64, _ *leg, steps int) *mat.SymDense {
		if mixed {
			gamma := field(mean)
			gamma.ScaleSym(p.spec.Alpha*p.spec.Alpha*float64(steps), gamma)
			return gamma
		}
		clear(visits)
		for ; steps > 0 && !mixed; steps-- {
			floats.Add(visits, law)
			clear(next)
			for _, t := range s.Update.Transitions {
				next[t.To] += law[t.From] * t.Probability
			}
			law, next = next, law
			mixed = floats.Distance(law, s.Stationary, 1) < 1e-10
		}
		floats.AddScaled(visits, float64(steps), s.Stationary)
		floats.Scale(p.spec.Alpha*p.spec.Alpha, visits)
		return s.Noise(model.TD).CovarianceUnder(mean, visits)
	}
}

type tdStepper struct {
	*td
	steps *recursion.Stepper
}

func (p *td) newStepper() stepper { return tdStepper{p, p.tables.NewStepper()} }

func (s tdStepper) start(t *tile) { t.paths = s.steps.Start(&t.streams, s.initial[1:]) }

func (s tdStepper) advance(t *tile, _ *leg, steps int) { s.steps.Advance(t.paths, steps) }

func (s tdStepper) settle(t *tile, _ *leg) { s.steps.Read(t.paths, t.x[1:]) }

func (s tdStepper) knownSquares(t *tile) *vec.Row { return s.steps.SquaredNorms(t.paths) }

func (s tdStepper) aim(mean []float64, _ *leg) { s.steps.Linearize(mean) }

func (s tdStepper) collect(t *tile, _ int) { s.steps.AddNoise(t.paths, t.y[1:], s.spec.Alpha) }
