package recursion

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// ends returns the errors of the tile whose first path has the index first, after some calls of Advance.
func ends(r *Recursion, first int, calls ...int) []vec.Row {
	s, rows := r.NewStepper(), make([]vec.Row, r.spec.System.D)
	p := s.Start(newStreams(first), r.spec.System.Initial)
	for _, n := range calls {
		s.Advance(p, n)
	}
	s.Read(p, rows)
	return rows
}

func TestAPathDependsOnNeitherItsNeighboursNorTheKernel(t *testing.T) {
	const shift = 40
	eachSystem(t, func(t *testing.T, s *model.System) {
		spec := Spec{System: s, Alpha: 1.0 / 16}
		want := ends(newCheapest(spec, vec.Available()[0]), 0, 3, 2)
		for _, kernel := range vec.Available() {
			got := ends(newCheapest(spec, kernel), shift, 3, 2)
			if !slices.Equal(lane(got, 5), lane(want, shift+5)) {
				t.Errorf(
					"among other paths, and on %s, a path ends at %v in place of %v",
					kernel.Name,
					lane(got, 5),
					lane(want, shift+5),
				)
			}
		}
	})
}

// A tile near the edge of the ball takes its steps one by one, and another takes many at once.
func TestUnderStopsEveryStepCanBeLookedAt(t *testing.T) {
	const steps = 40
	eachSystem(t, func(t *testing.T, s *model.System) {
		if s.ByEpisode || s.Iterate != model.Last {
			return
		}
		spec := Spec{System: s, Alpha: 1.0 / 16, Stops: true}
		for _, r := range ableEngines(spec) {
			stepper, rows := r.NewStepper(), make([]vec.Row, s.D)
			paths, before := stepper.Start(newStreams(0), s.Initial), s.Initial[:s.Width]
			for range steps {
				stepper.Advance(paths, 1)
				stepper.Read(paths, rows)
				e := lane(rows, 0)[:s.Width]
				if !near(stepper.SquaredNorms(paths)[:1], []float64{SquaredNorm(s, e)}) {
					t.Fatalf(
						"the %s engine gives ‖θ‖² = %g, want %g",
						r.kind,
						stepper.SquaredNorms(paths)[0],
						SquaredNorm(s, e),
					)
				}
				reach := Reach(spec, math.Sqrt(SquaredNorm(s, before)))
				if floats.Distance(e, before, 2) > reach {
					t.Fatalf("a step of %g is longer than its bound %g", floats.Distance(e, before, 2), reach)
				}
				before = e
			}
			if !slices.Equal(rows, ends(r, 0, steps)) {
				t.Errorf("the %s engine's bits depend on how many steps it takes at once", r.kind)
			}
		}
	})
}

// With one state and one feature the bound on a step is met.
func TestReachIsTight(t *testing.T) {
	problem := &model.Problem{States: 1, Outcomes: []model.Outcome{{Probability: 1, Reward: 3, Discount: 0}}}
	got := Reach(Spec{System: must(model.NewSystem(problem, algorithm.TD{}, model.Setup{})), Alpha: 0.5}, 4)
	if got < 3.5 || got > 3.6 {
		t.Errorf("the reach is %g, want just over α(r + radius) = 3.5", got)
	}
}

// The control is the same sum without W, whose mean is not 0 from a fixed start.
func TestTheMartingaleHasMeanZero(t *testing.T) {
	const tiles, limit = 60, 4
	z := size{states: 5, successors: 2, features: 2, noise: 0.3, offPolicy: true}
	for _, a := range algorithms[:len(algorithms)-1] {
		s := must(model.NewSystem(z.problem(), a, model.Setup{Start: []float64{1, 0, 0, 0, 0}}))
		worstScore := func(r *Recursion) (worst float64) {
			stepper, samples := r.NewStepper(), make([][]float64, s.D)
			stepper.Linearize([]float64{1, 2, -3, 1, 4}[:s.D+1])
			for tile := range tiles {
				paths, y := stepper.Start(newStreams(tile*vec.Lanes), s.Initial), make([]vec.Row, s.D)
				stepper.Advance(paths, 3)
				stepper.AddNoise(paths, y, 1)
				for i := range y {
					samples[i] = append(samples[i], y[i][:]...)
				}
			}
			for _, sample := range samples {
				mean, deviation := stat.MeanStdDev(sample, nil)
				worst = max(worst, math.Abs(mean)/stat.StdErr(deviation, float64(len(sample))))
			}
			return worst
		}
		r := newCheapest(Spec{System: s, Alpha: 1.0 / 16, Controlled: true}, vec.Available()[0])
		whole := worstScore(r)
		clear(r.martingale.poisson.(poissonMaps).rows)
		withoutW := worstScore(r)
		if !(whole < limit && withoutW > limit) {
			t.Errorf("%s: the mean is %.1f standard errors from 0, and %.1f without W", a, whole, withoutW)
		}
	}
}

// A run finds only after its set-up that the mean path leaves the ball, and then has no control variate.
func TestAControlVariateThatIsNeverAskedForChangesNothing(t *testing.T) {
	s := must(
		model.NewSystem(
			size{states: 4, successors: 2, features: 4, entries: 1}.problem(),
			algorithm.TD{},
			model.Setup{},
		),
	)
	plain := ableEngines(Spec{System: s, Alpha: 0.1})
	for i, r := range ableEngines(Spec{System: s, Alpha: 0.1, Controlled: true}) {
		if !slices.Equal(ends(r, 0, 9), ends(plain[i], 0, 9)) {
			t.Errorf("the %s engine's paths differ", r.kind)
		}
	}
}

func TestAFloorCountsStepsAndNotEpisodes(t *testing.T) {
	problem := sizes[1].problem()
	var results [2][]vec.Row
	for i, setup := range []model.Setup{{}, {ByEpisode: true}} {
		spec := Spec{System: must(model.NewSystem(problem, algorithm.TD{}, setup)), Alpha: 0.1, Stationary: true}
		results[i] = ends(newCheapest(spec, vec.Available()[0]), 0, 9)
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("the floor's paths differ when the system counts episodes")
	}
}

func TestAnUnusedTraceDoesNotStaySubnormal(t *testing.T) {
	problem := &model.Problem{States: 2, Outcomes: []model.Outcome{
		{From: 0, To: 1, Probability: 1, Discount: 0.9}, {From: 1, To: 1, Probability: 1 - 1e-9, Discount: 0.9},
		{From: 1, To: 0, Probability: 1e-9, Discount: 0.9},
	}}
	s := must(model.NewSystem(problem, algorithm.TD{Lambda: 0.6}, model.Setup{Start: []float64{1, 0}}))
	stepper := newCheapest(Spec{System: s, Alpha: 0.1}, vec.Available()[0]).NewStepper()
	paths := stepper.Start(newStreams(0), s.Initial)
	stepper.Advance(paths, 2000)
	if paths.carried[0][0] != 0 || paths.carried[0][1] == 0 {
		t.Errorf("the trace is %v", paths.carried[0][:2])
	}
}

func TestTheChoiceSuitsTheShape(t *testing.T) {
	small, wide := size{states: 5, successors: 5, features: 2}, size{states: 40, successors: 3, features: 32}
	tabular := size{states: 50, successors: 3, features: 50, entries: 1}
	for _, c := range []struct {
		size
		algorithm model.Algorithm
		iterate   model.Iterate
		want      job.Engine
	}{
		{small, algorithm.TDC{Eta: 1}, model.Average, job.Folded},
		{small, algorithm.TD{Lambda: 0.5}, model.Last, job.Dense},
		{wide, algorithm.TD{}, model.Extrapolated, job.Dense},
		{wide, algorithm.GTD2{Eta: 1}, model.Last, job.General},
		{tabular, algorithm.TD{}, model.Average, job.Sparse},
		{tabular, algorithm.ETD{}, model.Last, job.Sparse},
	} {
		s := must(model.NewSystem(c.problem(), c.algorithm, model.Setup{Iterate: c.iterate}))
		got := cheapest(Spec{System: s}).Engine
		if got != c.want {
			t.Errorf(
				"%s, %s, with %d features: the engine is %s, want %s",
				c.algorithm,
				c.iterate,
				c.features,
				got,
				c.want,
			)
		}
	}
}

func TestKeptStepsizesAreTheSchedules(t *testing.T) {
	s := stepsizes{alpha: 0.5, schedule: model.Schedule{Power: 0.7, Steps: 3}}
	for _, span := range [][2]int{{0, 50}, {0, 60}, {70, 5}, {60, mostKept}, {0, 200}, {mostKept, 100}} {
		for k := span[0]; k < span[0]+span[1]; k++ {
			got, want := s.at(k), s.schedule.Stepsize(0.5, k)
			if got != want {
				t.Fatalf("step %d has the stepsize %g, want %g", k, got, want)
			}
		}
	}
}
