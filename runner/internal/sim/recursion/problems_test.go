package recursion

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A size describes a random problem. Each row of features has that many entries, or with 0 is dense.
type size struct {
	states, successors, features, entries int
	noise                                 float64
	offPolicy, episodic                   bool
}

func (z size) problem() *model.Problem {
	random := rand.New(rand.NewPCG(1, uint64(z.states)))
	p := &model.Problem{States: z.states, OffPolicy: z.offPolicy, Features: mat.NewDense(z.states, z.features, nil)}
	for from := range z.states {
		outcomes := make([]model.Outcome, z.successors)
		total := 0.0
		target := 0.0
		for i, jump := range append([]int{-1}, random.Perm(z.states - 1)[:z.successors-1]...) {
			o := model.Outcome{
				From: from, To: (from + 2 + jump) % z.states, Probability: 0.5 + random.Float64(), Ratio: 1,
				Reward: random.NormFloat64(), RewardStd: z.noise * float64(random.IntN(3)), Discount: 0.7,
			}
			if z.offPolicy {
				o.Ratio = 0.8 + 0.4*random.Float64()
			}
			if z.episodic && o.To < 2 {
				o.Discount = 0
			}
			outcomes[i] = o
			total += o.Probability
			target += o.Probability * o.Ratio
		}
		for i := range outcomes {
			outcomes[i].Probability /= total
			if z.offPolicy {
				outcomes[i].Ratio *= total / target
			}
		}
		p.Outcomes = append(p.Outcomes, outcomes...)
		for i := range z.entries {
			p.Features.Set(from, (from+7*i)%z.features, 0.5+random.Float64()/2)
		}
		for i := 0; i < z.features && z.entries == 0; i++ {
			p.Features.Set(from, i, random.NormFloat64()/math.Sqrt(float64(z.features)))
		}
	}
	return p
}

// ownRecursion is a problem that gives A(s) and b(s).
func (z size) ownRecursion() *model.Problem {
	p := z.problem()
	random := rand.New(rand.NewPCG(2, 2))
	d := z.features
	normal := func(int, int, float64) float64 { return random.NormFloat64() / float64(d) }
	p.Features, p.Recursion = nil, &model.Recursion{B: mat.NewDense(z.states, d, nil)}
	p.Recursion.B.Apply(normal, p.Recursion.B)
	for range z.states {
		a := mat.NewDense(d, d, nil)
		a.Apply(normal, a)
		for i := range d {
			a.Set(i, i, a.At(i, i)+1)
		}
		p.Recursion.A = append(p.Recursion.A, a)
	}
	return p
}

// ableEngines returns every engine that can step spec.
func ableEngines(spec Spec) (all []*Recursion) {
	for _, o := range Offers(spec) {
		all = append(all, must(New(spec, o.Engine, min(o.Depth, 4), vec.Available()[0])))
	}
	return all
}

func cheapest(spec Spec) job.Offer {
	return slices.MinFunc(Offers(spec), func(a, b job.Offer) int { return cmp.Compare(a.OwnStep, b.OwnStep) })
}

func newCheapest(spec Spec, kernel *vec.Kernel) *Recursion {
	return must(New(spec, cheapest(spec).Engine, cheapest(spec).Depth, kernel))
}

func newStreams(first int) *vec.Streams {
	streams := new(vec.Streams)
	streams.Seed([4]uint64{1, 2, 3, 4}, first)
	return streams
}

// lane returns one path's coordinates.
func lane(rows []vec.Row, p int) (x []float64) {
	for i := range rows {
		x = append(x, rows[i][p])
	}
	return x
}

// An event is one step of one path.
type event struct {
	transition int
	noise      float64
}

// An observer tells which steps an engine takes, by making the same draws.
type observer struct {
	*Stepper
	paths *Paths
}

func newObserver(r *Recursion) observer {
	s := r.NewStepper()
	return observer{s, s.Start(newStreams(0), r.spec.System.Initial)}
}

// next returns the events of one path in a call of Advance.
func (o observer) next(p, n int) (events []event) {
	system, d := o.spec.System, o.draws
	add := func(transitions ...int) {
		for step, e := range transitions {
			events = append(events, event{transition: e})
			if d.noisy {
				events[len(events)-1].noise = d.noise[step][p] * noiseScale(system)
			}
		}
	}
	switch engine := o.engine.(type) {
	case *folds:
		for level, l := range slices.Backward(engine.levels) {
			d.each(
				o.paths,
				l.chain,
				l.depth,
				n/l.depth,
				func() { add(engine.transitions(level, int(d.picks[0][p]))...) },
			)
			n %= l.depth
		}
	case *singleSteps:
		streams := o.paths.streams
		if system.ByEpisode {
			streams = new(vec.Streams)
			o.kernel.Bits(streams[:], o.paths.streams)
		}
		for n > 0 {
			d.steps(streams, &o.paths.states, engine.chain, 1)
			add(int(d.picks[0][p]))
			if !system.ByEpisode || system.Update.Transitions[d.picks[0][p]].Ends {
				n--
			}
		}
	}
	return events
}

func (f *folds) transitions(level, run int) []int {
	if level == 0 {
		return []int{run}
	}
	halves := f.levels[level].halves[run]
	return append(f.transitions(level-1, halves[0]), f.transitions(level-1, halves[1])...)
}
