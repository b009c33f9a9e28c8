package tabulate

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/observe"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/theory"
	"github.com/tdsde/tdsde/runner/tables"
)

func (t *tabulation) addMoments(o observe.Observation, calculated *theory.Cell, i int) {
	test := t.Tests[i]
	exact, noExact := calculated.Means(o.Process, i)
	bias, noBias := calculated.SchemeBias(o.Process, i)
	for step, m := range o.Curves[i] {
		shown := m.Shown()
		row := tables.Moment{
			Variant: t.Name, Alpha: o.Alpha, Process: o.Process.String(), Test: test.Name,
			Step: int64(o.Steps[step]), Time: o.Time(step), Paths: int64(o.Paths()),
			Low: known(shown.Low + test.Offset), High: known(shown.High + test.Offset),
			Exact: known(exact[step] + test.Offset), SchemeBias: known(bias[step]),
		}
		row.Mean, row.Stderr = columns(shown.Estimate, test.Offset)
		if row.Mean != nil && row.Stderr == nil && step == len(o.Steps)-1 && ranking.IsError(test.Name) {
			row.StderrBelow = known(m.Stderr)
		}
		cancelled := cmp.Or(zeroIfCancelled(row.Mean, test), zeroIfCancelled(row.Exact, test))
		zeroIfCancelled(row.Low, test)
		zeroIfCancelled(row.High, test)
		if o.Sums != nil {
			row.Stopped, row.Diverged = new(int64(o.Sums.Stopped(step))), new(int64(o.Sums.Diverged(step)))
		}
		row.Note = t.note(m.Doubt.Words, cancelled, noExact.IfNull(row.Exact), noBias.IfNull(row.SchemeBias))
		t.set.Moments = append(t.set.Moments, row)
	}
}

// zeroIfCancelled sets to 0 a value that is only what rounding left of φ(θ*), as θ₁⁸ is near θ = 0.
func zeroIfCancelled(value *float64, test *observable.Test) (note string) {
	bound := observe.ExpansionRounding(test, math.Abs(test.Offset))
	if value == nil || *value == 0 || math.Abs(*value) > bound {
		return ""
	}
	*value = 0
	return fmt.Sprintf("0 to within a rounding error of %.1g", bound)
}

func (t *tabulation) addDistribution(o observe.Observation, i int) {
	if t.set.Distributions == nil {
		t.set.Distributions = []tables.Distribution{}
	}
	test := t.Tests[i]
	for _, step := range o.LawSteps() {
		histogram, why := o.Law(step, i)
		if why.Given() { // without edges there are no rows; gaps and weak_error say why
			continue
		}
		row := tables.Distribution{
			Variant: t.Name, Alpha: o.Alpha, Process: o.Process.String(), Test: test.Name,
			Step: int64(o.Steps[step]), Time: o.Time(step), Paths: int64(o.Paths()),
		}
		cdf := histogram.CDF()
		for edge := range cdf {
			row.X, row.CDF = histogram.Edges[edge]+test.Offset, &cdf[edge]
			// A large offset can round two edges to one.
			mergesWithNext := edge+1 < len(cdf) && histogram.Edges[edge+1]+test.Offset <= row.X
			if !mergesWithNext {
				t.set.Distributions = append(t.set.Distributions, row)
			}
		}
	}
}

func (t *tabulation) addCovariances(o observe.Observation, calculated *theory.Cell) {
	measure := o.Covariances()
	for step, k := range o.DetailedSteps {
		row := tables.Covariance{
			Variant: t.Name, Alpha: o.Alpha, Process: o.Process.String(), Step: int64(k), Time: o.Time(step),
		}
		entry := 0
		for i, j := range sim.CovariancePairs(t.System.Base.D) {
			m := measure(step, i, j)
			predicted, noPredicted := calculated.PredictedCovariance(step, entry)
			row.I, row.J = int64(i+1), int64(j+1)
			row.Value, row.Stderr = columns(m.Shown().Estimate, 0)
			row.Predicted = known(predicted)
			row.Note = t.note(m.Doubt.Words, noPredicted.IfNull(row.Predicted))
			t.set.Covariances = append(t.set.Covariances, row)
			entry++
		}
	}
}

func trajectory(s observe.Sample, path int) []tables.Trajectory {
	fixedPoint := s.System.Base.ThetaStar
	rows := make([]tables.Trajectory, 0, s.DetailedCount()*len(fixedPoint))
	for step, k := range s.DetailedSteps {
		row := tables.Trajectory{
			Variant: s.Name, Alpha: s.Alpha, Process: s.Process.String(),
			Path: int64(path), Step: int64(k), Time: s.Time(step),
		}
		e := s.Sums.Kept(path, step)
		for i, star := range fixedPoint {
			row.I = int64(i + 1)
			if e != nil {
				row.Value = known(star + e[i])
			}
			row.Note = reason.NotComputed("the path has diverged").IfNull(row.Value)
			rows = append(rows, row)
		}
	}
	return rows
}
