package measure

import (
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

// A Trial is an experiment that a claim sets up. The claim adjusts its fields, has it solved or simulated or both,
// and then reads its values and its orders.
type Trial struct {
	System    *model.System
	Stepsizes []float64 // falling
	Horizon   float64
	Tests     []*observable.Test
	Radii     []float64 // paths are simulated for each; 0 stops none
	Optional  bool      // no outcome turns on it

	study        *Study
	solutions    map[subject]*exact.Solution
	unstableFrom map[model.Process]float64 // the smallest stepsize known to be past a mean-square stability limit
	simulated    *tables.Set
}

// A subject is one test at one stepsize.
type subject struct {
	test  *observable.Test
	alpha float64
}

// NewTrial returns a trial on the study's stepsizes and horizon. The tests are spelled as in an experiment file.
func (s *Study) NewTrial(system *model.System, tests ...string) (*Trial, error) {
	t := &Trial{
		System: system, Stepsizes: s.Stepsizes(), Horizon: s.Horizon, Radii: []float64{0}, study: s,
		solutions: map[subject]*exact.Solution{}, unstableFrom: map[model.Process]float64{}, simulated: &tables.Set{},
	}
	if t.TooLong() {
		return nil, ErrTooCostly
	}
	for _, text := range tests {
		test, err := observable.New(text, system)
		if err != nil {
			return nil, err
		}
		t.Tests = append(t.Tests, test)
	}
	return t, nil
}

// NewTrialFrom is NewTrial on the system that From returns.
func (s *Study) NewTrialFrom(e []float64, setup model.Setup, tests ...string) (*Trial, error) {
	system, err := s.From(e, setup)
	if err != nil {
		return nil, err
	}
	return s.NewTrial(system, tests...)
}

// TooLong reports whether the paths at the smallest stepsize are past an experiment's limit.
func (t *Trial) TooLong() bool { return t.Horizon/last(t.Stepsizes) > experiment.MaxSteps }

// Steps returns the recorded steps at a stepsize.
func (t *Trial) Steps(alpha float64) []int {
	return t.System.RecordedSteps(t.variant(0).StepsAt(alpha))
}

// variant returns the trial at one radius, in place of what the user's variant asks for. It is only simulated.
func (t *Trial) variant(radius float64) *experiment.Variant {
	v := *t.study.variant
	v.System = t.System
	v.Stepsizes = t.Stepsizes
	v.Horizon, v.Steps = t.Horizon, 0
	v.Tests = t.Tests
	v.Radius = radius
	v.Floor, v.Exact = experiment.Off, experiment.Off
	v.VarianceReduction = true
	v.Paths, v.Precision = nil, 0
	v.KeepPaths = 0
	v.Swept, v.Warnings = nil, nil
	return &v
}

// A Value is a test's mean under TD.
type Value struct {
	Exact     float64
	Simulated estimators.Estimate
}

// ExactValue returns a value that is not simulated.
func ExactValue(exact float64) Value { return Value{exact, estimate(nil, nil)} }

// Over returns the value divided by x.
func (v Value) Over(x float64) Value {
	return Value{v.Exact / x, estimators.Estimate{Mean: v.Simulated.Mean / x, Stderr: v.Simulated.Stderr / x}}
}

// Values returns TD's values by recorded step. The trial must have been solved.
func (t *Trial) Values(test *observable.Test, alpha float64) (values []Value) {
	for _, exact := range t.Exact(model.TD, test, alpha) {
		values = append(values, ExactValue(exact))
	}
	recorded := 0
	for _, row := range t.simulated.Moments {
		if row.Process == model.TD.String() && row.Test == test.Name && row.Alpha == alpha {
			values[recorded].Simulated = estimate(row.Mean, row.Stderr)
			recorded++
		}
	}
	return values
}

func estimate(mean, stderr *float64) estimators.Estimate {
	return estimators.Estimate{Mean: orNaN(mean), Stderr: orNaN(stderr)}
}

func orNaN(cell *float64) float64 {
	if cell == nil {
		return math.NaN()
	}
	return *cell
}
