package sim

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
)

// discrete is the dynamics of the recursion itself, whose steps package recursion takes.
type discrete struct {
	*Simulator
	tables *recursion.Recursion
}

func newDiscrete(s *Simulator) (*discrete, error) {
	spec := recursion.SpecOf(s.spec, s.method.Controlled())
	tables, err := recursion.New(spec, s.method.Engine, s.method.Depth, s.kernel)
	if spec.Stops {
		s.reach = recursion.Reach(spec, s.spec.Radius)
	}
	return &discrete{s, tables}, err
}

// noiseWeight returns the stepsize by which the control variate takes a stretch's noise: the mean of its αₖ.
func (d *discrete) noiseWeight(s job.Stretch) float64 {
	schedule := d.spec.System.Schedule
	if schedule.Constant() {
		return d.spec.Alpha
	}
	return schedule.Span(d.spec.Alpha, s.From(), s.Steps()).Time / s.Steps()
}

// newCovariances gives α²ΣₖΓₖ(x̄), where Γₖ is the covariance of the increment at step k. It is Γ once the state
// and the trace have their stationary law.
func (d *discrete) newCovariances() func(job.Stretch, []float64) *mat.SymDense {
	system := d.spec.NoiseSystem()
	visits, stationary := system.NewVisits(), system.Noise(d.spec.Process).Field(job.CountStretches(d.intervals))
	return func(s job.Stretch, mean []float64) *mat.SymDense {
		visits.Advance(s.Units)
		weight := d.noiseWeight(s)
		if visits.Stationary() {
			return scaled(weight*weight*float64(s.Units), stationary(mean[:system.D]))
		}
		return scaled(weight*weight, visits.Covariance(mean[:system.D]))
	}
}

type discreteStepper struct {
	*discrete
	steps  *recursion.Stepper
	weight float64 // the noiseWeight of the present stretch
	errors []vec.Row
}

func (d *discrete) newStepper() stepper {
	return &discreteStepper{discrete: d, steps: d.tables.NewStepper(), errors: lanes.New(d.spec.System.D)}
}

func (d *discreteStepper) start(t *tile) { t.paths = d.steps.Start(&t.streams, d.initial[1:]) }

func (d *discreteStepper) prepare(s job.Stretch, mean []float64) {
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
