package tabulate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/tables"
)

// columns returns the mean and the standard error as they are stored.
func columns(e estimators.Estimate, offset float64) (mean, stderr *float64) {
	mean = known(e.Mean + offset)
	if mean == nil {
		return nil, nil
	}
	return mean, known(e.Stderr)
}

func (t *tabulation) addMoments(o observation, i int) {
	test := t.Tests[i]
	exact, whyExact := o.exactCurve(o.process, i)
	bias, whyBias := o.schemeBias(o.process, i)
	for step, r := range o.curves[i] {
		shown := r.shown()
		row := tables.Moment{
			Variant: t.Name, Alpha: o.alpha, Process: o.process.String(), Test: test.Name, Step: int64(o.steps[step]), Time: o.time(step),
			Paths: int64(o.paths()), Low: known(shown.Low + test.Offset), High: known(shown.High + test.Offset),
			Exact: known(exact[step] + test.Offset), SchemeBias: known(bias[step]),
		}
		row.Mean, row.Stderr = columns(shown.Estimate, test.Offset)
		cancelled := joinNotes(zeroIfCancelled(row.Mean, test), zeroIfCancelled(row.Exact, test))
		zeroIfCancelled(row.Low, test)
		zeroIfCancelled(row.High, test)
		if o.sums != nil {
			row.Stopped, row.Diverged = new(int64(o.sums.Stopped(step))), new(int64(o.sums.Diverged(step)))
		}
		row.Note = t.notes.join(r.doubt.words, cancelled, whyExact.unless(row.Exact), whyBias.unless(row.SchemeBias))
		t.set.Moments = append(t.set.Moments, row)
	}
}

func (t *tabulation) addDistribution(o observation, i int) {
	if t.set.Distributions == nil {
		t.set.Distributions = []tables.Distribution{}
	}
	for _, step := range o.lawSteps() {
		histogram, why := o.law(step, i)
		if !why.none() { // without edges there are no rows; gaps and weak_error say why
			continue
		}
		row := tables.Distribution{
			Variant: t.Name, Alpha: o.alpha, Process: o.process.String(), Test: t.Tests[i].Name,
			Step: int64(o.steps[step]), Time: o.time(step), Paths: int64(o.paths()),
		}
		cdf := histogram.CDF()
		for edge := range cdf {
			row.X, row.CDF = histogram.Edges[edge]+t.Tests[i].Offset, &cdf[edge]
			if edge+1 == len(cdf) || histogram.Edges[edge+1]+t.Tests[i].Offset > row.X { // a large offset can merge edges
				t.set.Distributions = append(t.set.Distributions, row)
			}
		}
	}
}

func (t *tabulation) addCovariances(o observation) {
	doubts, whyPredicted := o.doubts(t.sqerr()), o.noPrediction()
	for step, k := range o.steps {
		entry := 0
		for i, j := range sim.CovariancePairs(t.System.Base.D) {
			row := tables.Covariance{
				Variant: t.Name, Alpha: o.alpha, Process: o.process.String(), Step: int64(k), I: int64(i + 1), J: int64(j + 1), Time: o.time(step),
			}
			r := o.read(step, func() estimators.Estimate { return o.sums.Covariance(step, i, j) })
			if r.doubt = r.doubt.or(doubts[step]); r.doubt.none() {
				r.doubt = o.unevenCovariance(step, i, j)
			}
			row.Value, row.Stderr = columns(r.shown().Estimate, 0)
			if o.theory.covariances != nil {
				row.Predicted = known(o.alpha * o.theory.covariances[step][entry])
			}
			entry++
			row.Note = t.notes.join(r.doubt.words, whyPredicted.unless(row.Predicted))
			t.set.Covariances = append(t.set.Covariances, row)
		}
	}
}

// Trajectories yields the rows of the kept paths, a path at a time and in the order of their file.
func (r *Results) Trajectories(sums Sums) iter.Seq[[]tables.Trajectory] {
	byName := slices.SortedFunc(slices.Values(r.Processes), func(a, b model.Process) int { return cmp.Compare(a.String(), b.String()) })
	return func(yield func([]tables.Trajectory) bool) {
		for _, c := range slices.Backward(r.cells) {
			for _, process := range byName {
				s := c.sample(process, false, sums)
				for path := 0; s.sums != nil && path < min(s.sums.KeptPaths(), c.plan.Job(process, false).Spec.KeepPaths); path++ {
					if !yield(s.trajectory(path)) {
						return
					}
				}
			}
		}
	}
}

func (s sample) trajectory(path int) []tables.Trajectory {
	fixedPoint := s.System.Base.ThetaStar
	rows := make([]tables.Trajectory, 0, len(s.steps)*len(fixedPoint))
	for step, k := range s.steps {
		row := tables.Trajectory{
			Variant: s.Name, Alpha: s.alpha, Process: s.process.String(), Path: int64(path), Step: int64(k), Time: s.time(step),
		}
		e := s.sums.Kept(path, step)
		for i, star := range fixedPoint {
			row.I, row.Value = int64(i+1), nil
			if e != nil {
				row.Value = known(star + e[i])
			}
			row.Note = notComputed("the path has diverged").unless(row.Value)
			rows = append(rows, row)
		}
	}
	return rows
}
