package integrator

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact/internal/continuous"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
)

// One piece in one dimension has so few outcomes that they can all be listed.
func TestSplittingMatchesEveryPairOfKicks(t *testing.T) {
	t.Parallel()
	const alpha, steps = 0.125, 4
	s := TwoState(t, 0.2)
	tests, d := ParseTests(t, s, "err1^6 + err1^3"), s.Diffusion(diffusion.Corrected, alpha)
	table, size := d.Noise.KickTable(), math.Sqrt(alpha*alpha*steps/2)
	drift := func(share float64) func(float64) float64 {
		flow := model.Flow(d.Drift, share*steps*alpha)
		return func(e float64) float64 { return flow.At(1, 0) + flow.At(1, 1)*e }
	}
	outer, inner := drift(model.GaussNode), drift(1-2*model.GaussNode)
	kick := func(outcome int, e float64) float64 {
		m := table.Entries[outcome/2*2:]
		return float64(1-2*(outcome%2)) * size * (m[0] + m[1]*e)
	}
	mean := func(echo float64) (total float64) {
		outcomes := 2 * table.Count
		for first := range outcomes {
			e := outer(d.Initial[0])
			y := kick(first, e)
			e = inner(e + y)
			for second := range outcomes {
				end := outer(e + kick(second, e+echo*y))
				cube := end * end * end
				total += (cube*cube + cube) / float64(outcomes*outcomes)
			}
		}
		return total
	}
	recording := readout.Recording{System: s, Alpha: alpha, Steps: []int{0, steps}}
	r := Request{recording, diffusion.Corrected, 6, model.NewMesh(recording.Steps, steps)}
	scheme := newSplitting(t.Context(), continuous.New(rankone.Whole(s)), r)
	got := scheme.values(scheme, tests)[0][1]
	Near(t, got, mean(math.Sqrt2-1), 1e-10)
	if without := mean(0); math.Abs(got/without-1) < 1e-3 {
		t.Errorf("the echo changes nothing: %g against %g", got, without)
	}
}
