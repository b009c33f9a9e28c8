package exact

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

func TestTheNumberOfCoresChangesNoBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const states, reach = 600, 12
	banded := randomProblem(seeded(1), states, 1, 12) // whose targets come in runs
	banded.Outcomes = nil
	for from := range states {
		for to := range reach {
			o := model.Outcome{From: from, To: (from + to) % states, Probability: 1.0 / reach, Reward: float64(from % 3), Discount: 0.9}
			banded.Outcomes = append(banded.Outcomes, o)
		}
	}
	for state := range states {
		banded.Features.SetRow(state, banded.Features.RawRowView(state/40*40))
	}
	for name, s := range map[string]*model.System{
		"random": system(t, randomProblem(seeded(2), 200, 6, 8), model.Setup{}),
		"banded": system(t, banded, model.Setup{}),
		"traced": systemOf(t, randomProblem(seeded(3), 60, 3, 2), algorithm.TD{Lambda: 0.3}, model.Setup{}),
	} {
		var results []string
		for _, cores := range []int{1, 16} {
			runtime.GOMAXPROCS(cores)
			f := wholeFrame(s)
			if parts := len(newJump(f, f.firstTruncation(2, 0.01).finer(), 1, 0.01).parts); (parts > 1) != (cores > 1) {
				t.Fatalf("%s has %d shares on %d cores", name, parts, cores)
			}
			means := solved(t, request(t, s, 0.01, 0.1, "sqerr")).Means[model.TD][0].Values
			results = append(results, fmt.Sprintf("%x %x", means, stationaryOf(t, s, model.TD, 0.01, "sqerr")[0].Value))
		}
		if results[0] != results[1] {
			t.Errorf("%s: one core gives\n%s\nand many\n%s", name, results[0], results[1])
		}
	}
}
