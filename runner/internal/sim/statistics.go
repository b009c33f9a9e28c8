package sim

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
)

func (r *recorder) recordTest(step, test int) {
	values := r.flat(r.values)
	r.batches[test].Values(values, r.coordinates)
	var control *testControl
	if r.control != nil && r.control[step].tests[test].gradient != nil {
		control = &r.control[step].tests[test]
	}
	switch r.spec.Tests[test].Kind {
	case observable.Variance:
		r.recordVariance(step, test, control)
	case observable.Skewness:
		*r.sums.shapeOf(step, test) = r.shape(values)
	case observable.Law:
		law := r.sums.lawOf(step, test)
		if law != nil {
			law.Add(values)
		}
		r.recordMean(step, test, nil)
	case observable.Mean, observable.Probability:
		if r.spec.Tests[test].Running {
			r.recordRunningMean(step, test, control)
		} else {
			r.recordMean(step, test, control)
		}
	}
}

// recordMean is given the test's values in r.values. Without a control, both versions are the plain one.
func (r *recorder) recordMean(step, test int, control *testControl) {
	values, means := r.flat(r.values), r.sums.meansOf(step, test)
	plain := r.centre(values)
	means[0], means[len(means)-1] = plain, plain
	if control == nil {
		return
	}
	r.subtractControl(control)
	means[1] = r.centre(values)
	means[1].Mean += plain.Mean + control.known // centre had taken the plain mean out of the values
}

// recordRunningMean is recordMean for an auc. Each version has its own totals.
func (r *recorder) recordRunningMean(step, test int, control *testControl) {
	means := r.sums.meansOf(step, test)
	for version := range means {
		if version > 0 && control != nil {
			r.subtractControl(control)
			floats.AddConst(control.known, r.flat(r.values))
		}
		means[version] = r.centre(r.runningMeans(r.totals[test][version], step))
	}
}

// runningMeans takes r.values into the paths' totals, and returns their means over the steps so far. A total is the
// sum up to a recorded step, and that step's part in the sum up to the next.
func (r *recorder) runningMeans(totals []float64, step int) []float64 {
	values, means, steps := r.flat(r.values), r.flat(r.other), r.spec.Mesh.Steps
	if step == 0 {
		copy(means, values)
	} else {
		_, later := observable.Trapezoid(steps[step] - steps[step-1])
		floats.AddScaled(totals, later, values)
		floats.ScaleTo(means, 1/float64(steps[step]), totals)
	}
	if step+1 < len(steps) {
		earlier, _ := observable.Trapezoid(steps[step+1] - steps[step])
		floats.AddScaled(totals, earlier, values)
	}
	return means
}

// subtractControl takes the control variate of a mean from r.values, but for its known part.
func (r *recorder) subtractControl(control *testControl) {
	r.addLinearTerm(r.values, control, -1)
	if control.curvature != nil {
		r.subtractQuadraticTerm(control)
	}
}

// recordVariance is given Lθ in r.values. var(Lθ) − var(LY) is the covariance of Lθ − LY and Lθ + LY.
func (r *recorder) recordVariance(step, test int, control *testControl) {
	values := r.flat(r.values)
	other := r.flat(r.other)
	pairs := r.sums.pairsOf(step, test)
	plain := r.centre(values)
	pairs[0] = estimators.Pair{X: plain, Y: plain, Comoments: r.comoments(values, values)}
	pairs[len(pairs)-1] = pairs[0]
	if control == nil {
		return
	}
	copy(other, values)
	r.addLinearTerm(r.values, control, -1)
	r.addLinearTerm(r.other, control, 1)
	pairs[1] = r.pair(values, other)
	pairs[1].X.Mean += plain.Mean
	pairs[1].Y.Mean += plain.Mean
	*r.sums.knownOf(step, test) = control.known
}

// addLinearTerm adds sign·∇φ·Y to c.
func (r *recorder) addLinearTerm(c column, control *testControl, sign float64) {
	floats.ScaleTo(r.weights, sign, control.gradient)
	for j, t := range r.tiles {
		r.kernel.MulAdd(c[j:j+1], r.weights, t.y[1:])
	}
}

// subtractQuadraticTerm takes ½Yᵀ∇²φY from r.values.
func (r *recorder) subtractQuadraticTerm(control *testControl) {
	for j, y := range r.iterateY {
		control.curvature.Apply(r.kernel, r.terms, y)
		for i := range y {
			r.kernel.SubProducts(r.values[j:j+1], &y[i], r.terms[i:i+1])
		}
	}
}

// recordCovariance centres the columns, so it comes last.
func (r *recorder) recordCovariance(step int) {
	d := len(r.coordinates)
	for j, coordinate := range r.coordinates {
		r.sums.coordinates[step*d+j] = r.centre(coordinate)
		for i := j; i >= 0 && r.sums.hasEntry(i, j); i-- {
			*r.sums.comomentsOf(step, i, j) = r.comoments(r.coordinates[i], coordinate)
		}
	}
}

// centre returns the moments of x and subtracts its mean. Starting from one of the
// values gives equal values a spread of exactly zero.
func (r *recorder) centre(x []float64) estimators.Moments {
	pivot := x[0]
	sum, _ := r.kernel.Centre(&r.parts, x, pivot)
	shift := sum / float64(len(x))
	_, squares := r.kernel.Centre(&r.parts, x, shift)
	return estimators.Moments{Mean: pivot + shift, Squares: squares}
}

func (r *recorder) comoments(x, y []float64) (c estimators.Comoments) {
	c.XY, c.XXY, c.XYY, c.XXYY = r.kernel.Comoments(&r.parts, x, y)
	return c
}

func (r *recorder) pair(x, y []float64) estimators.Pair {
	p := estimators.Pair{X: r.centre(x), Y: r.centre(y)}
	p.Comoments = r.comoments(x, y)
	return p
}

// shape takes the powers 3 to 6 of the centred x as its comoments with x².
func (r *recorder) shape(x []float64) estimators.Shape {
	moments := r.centre(x)
	c := r.comoments(x, floats.MulTo(r.flat(r.other), x, x))
	return estimators.Shape{Mean: moments.Mean, Powers: [5]float64{moments.Squares, c.XY, c.XXY, c.XYY, c.XXYY}}
}
