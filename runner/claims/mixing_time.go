package claims

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

var mixingTime = claim{
	id: "mixing-time", source: "Prop. 3.1",
	statement: `τ_corr and the mixing time t_mix(1/4) are within constant factors of each other, whatever the chain.
		The proof's constants are t_mix < τ_corr ≤ 1 + 8·t_mix.`,
	measurement: `Both numbers, from the exact total-variation profile, on four built-in families that mix in different
		ways: two states that rarely swap, a lazy walk on a ring, a one-way ring that is almost periodic, and a drift
		along a line, which mixes abruptly.`,
	rule: `Holds if both inequalities are true on every chain, and otherwise fails.`,
	x:    axis{"t_mix", true}, y: axis{"τ_corr/t_mix", true},
	test: testMixingTime,
}

// mixingFamilies give a chain for each size n.
var mixingFamilies = []struct {
	name  string
	chain func(n int) *model.System
}{
	{"two states", func(n int) *model.System { return twoState(1 / float64(n*n)) }},
	{"lazy ring", walk(func(n, s int) []move {
		return []move{{s, 0.5}, {(s + 1) % n, 0.25}, {(s + n - 1) % n, 0.25}}
	})},
	{"one-way ring", walk(func(n, s int) []move { return []move{{s, 0.05}, {(s + 1) % n, 0.95}} })},
	{"drift on a line", walk(func(n, s int) []move { return []move{{min(s+1, n-1), 0.75}, {max(s-1, 0), 0.25}} })},
}

// walk returns the chains on n states with some moves. They have one constant feature, which mixing does not read.
func walk(moves func(n, from int) []move) func(n int) *model.System {
	return func(n int) *model.System {
		ones := mat.NewDense(n, 1, slices.Repeat([]float64{1}, n))
		return builtIn(n, ones, func(from int) []move { return moves(n, from) })
	}
}

func testMixingTime(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	type member struct {
		family string
		model.Mixing
	}
	var members []*member
	var tasks []pool.Task
	for _, family := range mixingFamilies {
		for _, n := range []int{3, 6, 12, 24, 48, 96} {
			m := &member{family: family.name}
			members = append(members, m)
			tasks = append(tasks, pool.Do(func() { m.Mixing = s.MixingOf(family.chain(n)) }))
		}
	}
	if err := s.Workers.Run(ctx, slices.Values(tasks)); err != nil {
		return err
	}

	var times, ratios []float64
	outside := 0
	for _, m := range members {
		tau, tMix := m.TauCorr, float64(m.TMix)
		if within := tMix < tau && tau <= 1+8*tMix; !within {
			outside++
		}
		times = append(times, tMix)
		ratios = append(ratios, tau/tMix)
		f.Plot(m.family, tMix, tau/tMix)
	}
	shortest, longest := slices.Min(times), slices.Max(times)
	for tMix := shortest; tMix < 2*longest; tMix *= 2 {
		f.PlotTheory("upper bound", tMix, 8+1/tMix)
		f.PlotTheory("lower bound", tMix, 1)
	}
	f.State("τ_corr/t_mix lies between %.2f and %.2f on %d chains, with t_mix from %.0f to %.0f.",
		slices.Min(ratios), slices.Max(ratios), len(times), shortest, longest)
	if outside == 0 {
		f.Holds()
	} else {
		f.Fails("%d of the chains break an inequality.", outside)
	}
	f.Note(familyNote)
	return nil
}
