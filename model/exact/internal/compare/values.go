package compare

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/linear"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/observable"
)

// values holds the values of one process, by test.
type values struct {
	process model.Process
	now     []readout.Value // at the step that was last read
	curves  []Curve
	running []runningTest
}

// A runningTest is an auc. The function that it averages has the value latest at the step that was last read.
type runningTest struct {
	*observable.RunningMean
	test   int
	latest float64
}

// finishReading turns the values that were just read into those of the tests.
func (v *values) finishReading(step int) {
	for i := range v.running {
		r := &v.running[i]
		r.latest = v.now[r.test].Value
		v.now[r.test].Value = r.At(step, r.latest)
	}
}

// addToRunningMeans takes in the step that was last read.
func (v *values) addToRunningMeans(step int) {
	for _, r := range v.running {
		r.Add(step, r.latest)
	}
}

type modelValues struct {
	values
	solution *linear.Solution
}

func (r Request) newValues(process model.Process) values {
	v := values{process: process, now: make([]readout.Value, len(r.Tests))}
	for t, test := range r.Tests {
		v.curves = append(v.curves, Curve{Values: numeric.NaNs(len(r.Steps))})
		if test.Running {
			mean := observable.NewRunningMean(r.System.Mixing().Period)
			v.running = append(v.running, runningTest{RunningMean: mean, test: t})
		}
	}
	return v
}
