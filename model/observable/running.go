package observable

import "slices"

// auc(X) at step k is the mean of X over the steps 1 … k, and at step 0 it is X itself. Between the steps at which X is
// known, it is taken to change linearly.

// Trapezoid returns the weights of X at two steps that are n apart, in the sum of X over the n steps after the first.
func Trapezoid(n int) (earlier, later float64) { return float64(n-1) / 2, float64(n+1) / 2 }

// A RunningMean turns the values of X at ascending steps, from 0, into those of auc(X).
//
// On a periodic chain X may swing from step to step, and be smooth only from one period to the next. So each phase has
// a sum of its own, and must be visited before any step is skipped.
type RunningMean struct{ phases []phaseSum }

// A phaseSum adds up X over the steps of one phase, up to the last that was added.
type phaseSum struct {
	step       int
	value, sum float64
}

// NewRunningMean is given the period, or 1.
func NewRunningMean(period int) *RunningMean {
	m := &RunningMean{make([]phaseSum, period)}
	for phase := 1; phase < period; phase++ {
		m.phases[phase].step = phase - period
	}
	return m
}

// Add takes in the value of X at a step.
func (m *RunningMean) Add(step int, x float64) {
	p := &m.phases[step%len(m.phases)]
	*p = m.extended(*p, step, x)
}

// At returns auc(X) at a step where X has the given value, and does not take that in.
func (m *RunningMean) At(step int, x float64) float64 {
	if step == 0 {
		return x
	}
	period, sum := len(m.phases), 0.0
	for phase, p := range m.phases {
		if phase == step%period {
			sum += m.extended(p, step, x).sum
		} else {
			sum += p.sum + float64((step-p.step)/period)*p.value
		}
	}
	return sum / float64(step)
}

func (m *RunningMean) extended(p phaseSum, step int, x float64) phaseSum {
	if n := (step - p.step) / len(m.phases); n > 0 {
		earlier, later := Trapezoid(n)
		p.sum += earlier*p.value + later*x
	}
	return phaseSum{step, x, p.sum}
}

// FinishCurve is given the values of the test's function at some steps, from 0. It makes them those of the test.
func (t *Test) FinishCurve(steps []int, values []float64) {
	if !t.Running {
		return
	}
	mean := NewRunningMean(1)
	for i, x := range values {
		values[i] = mean.At(steps[i], x)
		mean.Add(steps[i], x)
	}
}

// AnyRunning reports whether one of the tests is an auc.
func AnyRunning(tests []*Test) bool {
	return slices.ContainsFunc(tests, func(t *Test) bool { return t.Running })
}
