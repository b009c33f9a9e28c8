package recursion

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// A learner follows an algorithm's rule as the manual writes it, on θ itself and with no Update.
type learner struct {
	theta, w, z                []float64
	f, lastDiscount, lastRatio float64
}

func newLearner(theta []float64) *learner {
	return &learner{theta: slices.Clone(theta), w: make([]float64, len(theta)), z: make([]float64, len(theta))}
}

func (l *learner) step(s *model.System, alpha float64, e event) {
	o := s.Source.Outcomes[s.Update.Transitions[e.transition].Outcome]
	if own := s.Source.Problem.Recursion; own != nil {
		var slope mat.VecDense
		slope.MulVec(own.A[o.From], mat.NewVecDense(s.Width, l.theta))
		floats.AddScaled(l.theta, alpha, own.B.RawRowView(o.From))
		floats.AddScaled(l.theta, -alpha, slope.RawVector().Data)
		return
	}
	phi := s.Source.Features.RawRowView(o.From)
	next := s.Source.Features.RawRowView(o.To)
	gamma := o.Discount
	rho := o.Ratio
	delta := o.Reward + o.RewardStd*e.noise + gamma*floats.Dot(next, l.theta) - floats.Dot(phi, l.theta)
	phiW := floats.Dot(phi, l.w)
	trace := func(lambda, emphasis float64) {
		for i := range l.z {
			l.z[i] = rho * (l.lastDiscount*lambda*l.z[i] + emphasis*phi[i])
		}
	}
	switch a := s.Algorithm.(type) {
	case algorithm.TD:
		trace(a.Lambda, 1)
		floats.AddScaled(l.theta, alpha*delta, l.z)
	case algorithm.ETD:
		l.f = l.lastDiscount*l.lastRatio*l.f + 1
		trace(a.Lambda, a.Lambda+(1-a.Lambda)*l.f)
		floats.AddScaled(l.theta, alpha*delta, l.z)
	case algorithm.GTD2:
		for i := range phi {
			l.theta[i] += alpha * rho * phiW * (phi[i] - gamma*next[i])
			l.w[i] += a.Eta * alpha * (rho*delta - phiW) * phi[i]
		}
	case algorithm.TDC:
		trace(a.Lambda, 1)
		zW := floats.Dot(l.z, l.w)
		for i := range phi {
			l.theta[i] += alpha * (delta*l.z[i] - gamma*(1-a.Lambda)*zW*next[i])
			l.w[i] += a.Eta * alpha * (delta*l.z[i] - phiW*phi[i] - a.Beta*l.w[i])
		}
	}
	l.lastDiscount, l.lastRatio = gamma, rho
}

// errors returns the learner's part of x − x*.
func (l *learner) errors(s *model.System) []float64 {
	return floats.SubTo(make([]float64, s.Base.D), slices.Concat(l.theta, l.w)[:s.Base.D], s.Base.ThetaStar)
}

var algorithms = []model.Algorithm{
	algorithm.TD{},
	algorithm.TD{Lambda: 0.8},
	algorithm.ETD{},
	algorithm.ETD{Lambda: 0.4},
	algorithm.GTD2{Eta: 2},
	algorithm.TDC{Eta: 0.5},
	algorithm.TDC{Eta: 1, Beta: 0.7},
	algorithm.TDC{Lambda: 0.6, Eta: 2, Beta: 1},
	algorithm.Linear{},
}

var setups = map[string]model.Setup{
	"plain":          {},
	"stay, averaged": {Sampling: model.Sampling{Stay: 0.3}, Iterate: model.Average},
	"extrapolated":   {Iterate: model.Extrapolated},
	"iid, scheduled, average": {
		Sampling: model.Sampling{
			Independent: true,
		},
		Iterate:  model.Average,
		Schedule: model.Schedule{Power: 0.7, Steps: 9},
	},
	"scheduled, extrapolated": {Iterate: model.Extrapolated, Schedule: model.Schedule{Power: 1, Time: 2}},
	"episodes":                {ByEpisode: true},
}

var sizes = []size{
	{states: 4, successors: 2, features: 1, noise: 0.5, offPolicy: true, episodic: true},
	{states: 5, successors: 3, features: 2, episodic: true},
	{states: 6, successors: 2, features: 3, noise: 1, episodic: true},
	{states: 9, successors: 2, features: 9, entries: 1, noise: 0.5, offPolicy: true, episodic: true},
	{states: 21, successors: 2, features: 20, entries: 2, episodic: true},
	{states: 36, successors: 2, features: 34, noise: 1, offPolicy: true, episodic: true},
}

// eachSystem runs test on every algorithm, setup and size that go together.
func eachSystem(t *testing.T, test func(t *testing.T, s *model.System)) {
	t.Helper()
	for _, a := range algorithms {
		for name, setup := range setups {
			for _, z := range sizes {
				problem := z.problem()
				switch {
				case a == algorithm.Linear{} && (setup.ByEpisode || z.features > 9):
					continue
				case a == algorithm.Linear{}:
					z.offPolicy = false
					problem = z.ownRecursion()
				case z.features > 9 && (testing.Short() || setup.Iterate == model.Extrapolated):
					continue
				}
				setup := setup
				if must(a.Update(must(model.NewSystem(problem, a, model.Setup{})).Source)).Trace != nil {
					setup.Sampling = model.Sampling{}
				}
				setup.Initial = slices.Repeat([]float64{0.5}, z.features)
				t.Run(
					fmt.Sprintf("%s/%s/d=%d", a, name, z.features),
					func(t *testing.T) { test(t, must(model.NewSystem(problem, a, setup))) },
				)
			}
		}
	}
}

func near(got, want []float64) bool {
	return floats.Distance(got, want, 2) <= 1e-10*(1+floats.Norm(want, 2))
}

func TestEveryEngineFollowsEveryRule(t *testing.T) {
	const alpha, path = 1.0 / 16, 37
	eachSystem(t, func(t *testing.T, s *model.System) {
		for _, r := range ableEngines(Spec{System: s, Alpha: alpha}) {
			stepper, seen := r.NewStepper(), newObserver(r)
			paths, rows := stepper.Start(newStreams(0), s.Initial), make([]vec.Row, s.D)
			theta := floats.AddTo(make([]float64, s.Width), s.Initial[:s.Width], s.ThetaStar[:s.Width])
			first := newLearner(theta)
			twin := newLearner(theta)
			sum := make([]float64, s.Base.D)
			k := 0
			for call, n := range []int{1, 7, 2, 39} {
				if call == 2 {
					stepper.ClearSums(paths)
					clear(sum)
				}
				for _, e := range seen.next(path, n) {
					floats.AddScaled(sum, alpha, first.errors(s))
					if s.Iterate == model.Extrapolated {
						floats.AddScaled(
							sum,
							alpha,
							floats.SubTo(make([]float64, len(sum)), first.errors(s), twin.errors(s)),
						)
					}
					stepsize := alpha * math.Pow(1+float64(k)/s.Schedule.Offset(alpha), -s.Schedule.Power)
					first.step(s, stepsize, e)
					twin.step(s, 2*stepsize, e)
					k++
				}
				want := map[model.Iterate][]float64{
					model.Last:         first.errors(s),
					model.Average:      slices.Concat(first.errors(s), sum),
					model.Extrapolated: slices.Concat(first.errors(s), twin.errors(s), sum),
				}[s.Iterate]
				stepper.Advance(paths, n)
				stepper.Read(paths, rows)
				if !near(lane(rows, path), want) || near(lane(rows, path+1), want) && k > 40 && s.Width > 1 {
					t.Fatalf(
						"after %d steps the %s engine is at\n%v, and the rule at\n%v",
						k,
						r.kind,
						lane(rows, path),
						want,
					)
				}
			}
		}
	})
}

// poissonAt returns W(s, y)x.
func poissonAt(s *model.System, e []float64, state int, m *model.Memory) []float64 {
	w, u := s.TracePoisson(e), s.Update
	value := slices.Clone(w.Constant.RawRowView(state))
	if w.FollowOn != nil {
		floats.AddScaled(value, m.FollowOn, w.FollowOn.RawRowView(state))
	}
	for b := range u.Blocks {
		if w.Gain != nil {
			floats.AddScaled(u.Block(value, b), w.Gain.At(state, b), m.Carried)
		}
		if w.Response[b] != nil {
			floats.AddScaled(value, floats.Dot(m.Carried, u.Block(e, b)), w.Response[b].RawRowView(state))
		}
	}
	return value
}

// increments returns Σ Ξₑx over some events, at the error e, and moves the memory through them.
func increments(s *model.System, e []float64, events []event, m *model.Memory) []float64 {
	u := s.Update
	sum := poissonAt(s, e, u.Transitions[events[0].transition].From, m)
	floats.Scale(-1, sum)
	var drift mat.VecDense
	drift.MulVec(s.Drift(), mat.NewVecDense(s.D+1, append([]float64{1}, e...)))
	for _, event := range events {
		x := slices.Clone(e)
		u.Step(x, m, 1, event.transition, event.noise)
		floats.Add(sum, x)
		floats.Sub(sum, e)
		floats.Sub(sum, drift.RawVector().Data[1:])
	}
	floats.Add(sum, poissonAt(s, e, u.Transitions[events[len(events)-1].transition].To, m))
	return sum
}

func TestEveryEngineFormsTheMartingale(t *testing.T) {
	const weight, path = 0.3, 11
	eachSystem(t, func(t *testing.T, s *model.System) {
		if s.ByEpisode {
			return
		}
		base := s.Base
		solvers := []poissonSolver{directPoisson{base}}
		if s.Update.Trace == nil {
			byEntries, inFull := newFundamental(base), newFundamental(base)
			byEntries.sparse, inFull.sparse = true, false
			solvers = []poissonSolver{byEntries, inFull}
		}
		for _, r := range ableEngines(Spec{System: s, Alpha: 1.0 / 16, Controlled: true}) {
			stepper, seen := r.NewStepper(), newObserver(r)
			paths := stepper.Start(newStreams(0), s.Initial)
			memories := []*model.Memory{s.Update.NewMemory(), s.Update.NewMemory()}
			for call, n := range []int{7, 2, 35} {
				if call > 0 && r.kind != job.Folded {
					r.martingale.poisson = solvers[call%len(solvers)]
					clear(stepper.linearized)
				}
				mean := []float64{1}
				y := make([]vec.Row, s.D)
				want := make([]float64, s.D)
				for i := range s.D {
					mean = append(mean, math.Sin(float64(n+i*i)))
				}
				events := seen.next(path, n)
				for c := range s.Copies() {
					floats.ScaleTo(
						want[c*base.D:][:base.D],
						weight*speed(c),
						increments(base, mean[1+c*base.D:][:base.D], events, memories[c]),
					)
				}
				stepper.Linearize(mean)
				stepper.Advance(paths, n)
				stepper.AddNoise(paths, y, weight)
				if !near(lane(y, path), want) {
					t.Fatalf(
						"in call %d the %s engine gives\n%v, and the increments\n%v",
						call,
						r.kind,
						lane(y, path),
						want,
					)
				}
			}
		}
	})
}
