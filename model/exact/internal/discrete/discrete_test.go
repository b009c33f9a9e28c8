package discrete

import (
	"runtime"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
)

func TestStepsAllocateNothing(t *testing.T) {
	r := New(rankone.Whole(ThreeState(t))).NewStepper(Truncation{Degree: 4}, 0x1p-6)
	if allocations := testing.AllocsPerRun(100, func() { r.Step(0x1p-6) }); allocations > 0 {
		t.Errorf("%g allocations a step", allocations)
	}
}

func TestALargeQuickChainIsSmoothed(t *testing.T) {
	t.Parallel()
	s := System(t, RandomProblem(Seeded(5), 600, 5, 2), model.Setup{})
	if New(rankone.Recurrent(s)).smoothingSteps(3) == 0 {
		t.Error("the Poisson equation is solved")
	}
}

// Package exact checks, on the same systems, that the shares change no bit.
func TestALargeStepIsShared(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, s := range LargeSteps(t) {
		for _, cores := range []int{1, 16} {
			runtime.GOMAXPROCS(cores)
			q := New(rankone.Whole(s))
			if shares := len(q.newWorkers(q.FirstTruncation(2, 0.01).Finer(), 1, 0.01)); (shares > 1) != (cores > 1) {
				t.Errorf("%s has %d shares on %d cores", name, shares, cores)
			}
		}
	}
}

// The truncations agree on this walk at every step, while from about step 1,900 the mean grows to over 1e200.
func TestAnEmphasisThatGrowsWithTheEpisodeEndsTheExactValues(t *testing.T) {
	t.Parallel()
	q := New(rankone.Whole(SystemOf(t, Walk(1), algorithm.ETD{}, model.Setup{})))
	if from := q.RareRuns(0x1p-8, 2500, false).MatterFrom(t.Context(), 2); from <= 1000 || from > 1800 {
		t.Errorf("rare runs are said to matter from step %d", from)
	}
	// A bounded trace does the same, and sooner at a larger stepsize.
	s := SystemOf(t, Walk(0.999), algorithm.ETD{}, model.Setup{})
	q = New(rankone.Whole(s))
	from := q.RareRuns(0x1p-5, 450, false).MatterFrom(t.Context(), 2)
	if truth := Untruncated(s, 0x1p-5, 450); from > 450 || truth[from-1] > 1 || truth[450] < 1e6 {
		t.Errorf("rare runs are said to matter from step %d, and the last mean is %g", from, truth[450])
	}
	if stationary := q.RareRuns(0x1p-5, 0, true).MatterFrom(t.Context(), 2); stationary == Never {
		t.Error("the stationary moments are vouched for")
	}
}
