package sim

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
)

// discrete is the dynamics of the recursion itself, whose steps package recursion takes.
type discrete struct {
	*Simulator
	tables      *recursion.Recursion
	longestStep float64 // from inside the ball
}

func recursionSpec(spec Spec, level controlLevel) recursion.Spec {
	return recursion.Spec{
		System: spec.System, Alpha: spec.Alpha, Stops: spec.Radius > 0, Controlled: level > noControl, Stationary: spec.Floor,
	}
}

func recursionPrices(spec Spec, level controlLevel) prices {
	p := recursion.Cost(recursionSpec(spec, level))
	return prices{
		depth: p.Depth, step: p.Step, read: p.Read, setUp: p.SetUp,
		controlStep: p.ControlStep, controlStretch: p.ControlStretch, linearize: p.Linearize,
	}
}

func newDiscrete(s *Simulator) *discrete {
	spec := recursionSpec(s.spec, s.level)
	d := &discrete{Simulator: s, tables: recursion.New(spec, s.kernel)}
	if spec.Stops {
		d.longestStep = recursion.Reach(spec, s.spec.Radius)
	}
	return d
}

func (d *discrete) reach() float64 { return d.longestStep }

// noiseWeight returns the stepsize by which the control variate takes a stretch's noise: the mean of its αₖ.
func (d *discrete) noiseWeight(s stretch) float64 {
	schedule := d.spec.System.Schedule
	if schedule.Constant() {
		return d.spec.Alpha
	}
	return schedule.Span(d.spec.Alpha, s.from(), s.steps()).Time / s.steps()
}

// newCovariances gives α²ΣₖΓₖ(x̄), where Γₖ goes by the law of the state and the trace at step k.
func (d *discrete) newCovariances() func(stretch, []float64) *mat.SymDense {
	system := noiseSystem(d.spec)
	visits, stationary := system.NewVisits(), system.Noise(d.spec.Process).Field(d.stretchCount())
	return func(s stretch, mean []float64) *mat.SymDense {
		visits.Advance(s.units)
		weight := d.noiseWeight(s)
		if visits.Stationary() {
			return scaled(weight*weight*float64(s.units), stationary(mean[:system.D]))
		}
		return scaled(weight*weight, visits.Covariance(mean[:system.D]))
	}
}

type discreteStepper struct {
	*discrete
	steps  *recursion.Stepper
	weight float64
	errors []vec.Row
}

func (d *discrete) newStepper() stepper {
	return &discreteStepper{discrete: d, steps: d.tables.NewStepper(), errors: rows(d.spec.System.D)}
}

func (d *discreteStepper) start(t *tile) { t.paths = d.steps.Start(&t.streams, d.initial[1:]) }

func (d *discreteStepper) prepare(s stretch, mean []float64) {
	if mean != nil {
		d.weight = d.noiseWeight(s)
		d.steps.Linearize(mean)
	}
}

func (d *discreteStepper) advance(t *tile, _, count int) { d.steps.Advance(t.paths, count) }

func (d *discreteStepper) finish(t *tile) { d.steps.AddNoise(t.paths, t.y[1:], d.weight) }

func (d *discreteStepper) read(t *tile) []vec.Row {
	d.steps.Read(t.paths, d.errors)
	return d.errors
}

func (d *discreteStepper) clearSums(t *tile) { d.steps.ClearSums(t.paths) }

func (d *discreteStepper) squaredNorms(t *tile) *vec.Row { return d.steps.SquaredNorms(t.paths) }
