package claims

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

var mixingTime = claim{
	id: "mixing-time", source: "Prop. 3.1",
	statement: "τ_corr and the mixing time t_mix(1/4) are within constant factors of each other, whatever the chain. " +
		"The proof's constants are t_mix < τ_corr ≤ 1 + 8·t_mix.",
	measurement: "Both numbers, from the exact total-variation profile, on four built-in families that mix in different ways: two states " +
		"that rarely swap, a lazy walk on a ring, a one-way ring that is almost periodic, and a drift along a line, which mixes abruptly.",
	rule: "Holds if both inequalities are true on every chain, and otherwise fails.",
	x:    axis{"t_mix", true}, y: axis{"τ_corr/t_mix", true},
	test: testMixingTime,
}

// mixingFamilies give the chance of each move from s in a chain of size n.
var mixingFamilies = []struct {
	name   string
	states func(n int) int
	moves  func(n, s int, add func(int, float64))
}{
	{"two states", func(int) int { return 2 }, func(n, s int, add func(int, float64)) {
		add(s, 1-1/float64(n*n))
		add(1-s, 1/float64(n*n))
	}},
	{"lazy ring", func(n int) int { return n }, func(n, s int, add func(int, float64)) {
		add(s, 0.5)
		add((s+1)%n, 0.25)
		add((s+n-1)%n, 0.25)
	}},
	{"one-way ring", func(n int) int { return n }, func(n, s int, add func(int, float64)) {
		add(s, 0.05)
		add((s+1)%n, 0.95)
	}},
	{"drift on a line", func(n int) int { return n }, func(n, s int, add func(int, float64)) {
		add(min(s+1, n-1), 0.75)
		add(max(s-1, 0), 0.25)
	}},
}

var mixingSizes = []int{3, 6, 12, 24, 48, 96}

// familyMixings returns the mixing of each family's chain of each size.
func (s *study) familyMixings(ctx context.Context) ([][]model.Mixing, error) {
	mixings := make([][]model.Mixing, len(mixingFamilies))
	var tasks []pool.Task
	for i, family := range mixingFamilies {
		mixings[i] = make([]model.Mixing, len(mixingSizes))
		for j, n := range mixingSizes {
			tasks = append(tasks, pool.Task{Run: func(context.Context) error {
				problem := chain(family.states(n), func(s int, add func(int, float64)) { family.moves(n, s, add) })
				system, err := model.NewSystem(problem, algorithm.TD{}, model.Setup{})
				if err == nil {
					mixings[i][j] = s.mixing(system)
				}
				return err
			}})
		}
	}
	return mixings, s.workers.Run(ctx, slices.Values(tasks))
}

func testMixingTime(ctx context.Context, s *study) (f finding, err error) {
	mixings, err := s.familyMixings(ctx)
	if err != nil {
		return f, err
	}
	low, high, shortest, longest := math.Inf(1), 0.0, math.Inf(1), 0.0
	count, outside := 0, 0
	for i, family := range mixingFamilies {
		for _, m := range mixings[i] {
			t := float64(m.TMix)
			if count++; !(t < m.TauCorr && m.TauCorr <= 1+8*t) {
				outside++
			}
			low, high, shortest, longest = min(low, m.TauCorr/t), max(high, m.TauCorr/t), min(shortest, t), max(longest, t)
			f.plot(family.name, t, m.TauCorr/t, none)
		}
	}
	for t := shortest; t < 2*longest; t *= 2 {
		f.plot("upper bound", t, none, 8+1/t)
		f.plot("lower bound", t, none, 1)
	}
	f.state("τ_corr/t_mix lies between %.2f and %.2f on %d chains, with t_mix from %.0f to %.0f.", low, high, count, shortest, longest)
	if f.outcome = holds; outside > 0 {
		f.conclude(fails, "%d of the chains break an inequality.", outside)
	}
	f.note(familyNote)
	return f, nil
}
