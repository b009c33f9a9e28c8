package exact

import (
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
)

func BenchmarkSolve(b *testing.B) {
	texts := []string{"theta1", "sqerr", "var(theta1)"}
	schedule := model.Schedule{Power: 0.7, Time: 2}
	long := System(b, Queue(40, 0.99), model.Setup{})
	for _, c := range []struct {
		name string
		r    Request
	}{
		{"three-state/2^-9", request(b, ThreeState(b), 0x1p-9, 8, texts...)},
		{"three-state/2^-30", request(b, ThreeState(b), 0x1p-30, 8, texts...)},
		{"queue-40/2^-30", request(b, long, 0x1p-30, long.NaturalHorizon(), texts...)},
		{"queue-40/2^-40", request(b, long, 0x1p-40, long.NaturalHorizon(), texts...)},
		{"trace/2^-9", request(b, Varied(b, algorithm.TD{Lambda: 0.8}, model.Setup{}), 0x1p-9, 8, texts...)},
		{"average/1e6", request(b, Varied(b, algorithm.TD{}, model.Setup{Iterate: model.Average}), 0.125, 0.125e6,
			texts...)},
		{"schedule/4e5", request(b, Varied(b, algorithm.TD{}, model.Setup{Schedule: schedule}), 0.125, 5e4, texts...)},
		{"tabular-25/2^-9", request(b, System(b, RandomProblem(Seeded(1), 25, 4, 0), model.Setup{}), 0x1p-9, 8,
			texts...)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				solved(b, c.r)
			}
			b.ReportMetric(SolveCost(c.r), "estimated-ns")
		})
	}
}
