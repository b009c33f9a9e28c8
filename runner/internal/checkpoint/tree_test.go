package checkpoint

import (
	"math/bits"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const blockPaths = 4

func newSimulator(t *testing.T) *sim.Simulator {
	problem := &model.Problem{States: 1, Outcomes: []model.Outcome{{Probability: 1, Reward: 1, RewardStd: 1,
		Discount: 0.5}}}
	system := must(model.NewSystem(problem, algorithm.TD{}, model.Setup{}))
	spec := job.Spec{
		System: system, Process: model.TD, Alpha: 0.1, Mesh: model.NewMesh([]int{0, 3}, 1), KeepPaths: 6,
		Tests: []*observable.Test{must(observable.New("theta1", system))},
	}
	plain := job.Method{Engine: job.General, Depth: 1, Control: job.NoControl, BlockPaths: 64, Stretches: []int{4}}
	return must(sim.New(t.Context(), job.Job{Spec: spec, Method: plain}, nil, vec.Available()[0]))
}

func TestAnyOrderGroupingOrRepeatGivesTheSameBits(t *testing.T) {
	simulator := newSimulator(t)
	for seed := range 200 {
		order := rapid.Custom(func(t *rapid.T) []int {
			blocks := make([]int, rapid.IntRange(1, 40).Draw(t, "blocks"))
			for i := range blocks {
				blocks[i] = i
			}
			return rapid.Permutation(blocks).Draw(t, "order")
		}).Example(seed)
		paths := len(order)*blockPaths - seed%blockPaths
		block := func(i, limit int) Node {
			return Node{First: i, Sums: must(simulator.Run(t.Context(), i*blockPaths, min(limit, paths-i*blockPaths)))}
		}
		want := Tree{BlockPaths: blockPaths}
		shards := []Tree{want, want, want}
		for i, shuffled := range order {
			want = want.Add(block(i, blockPaths))
			shards[i%2] = shards[i%2].Add(block(shuffled, 1)).Add(block(shuffled, blockPaths))
			shards[2] = shards[2].Add(block(i/2, blockPaths))
		}
		got := shards[seed%3]
		for _, shard := range shards {
			for _, node := range shard.Nodes {
				got = got.Add(node)
			}
		}
		if !reflect.DeepEqual(got.Total(), want.Total()) || got.Total().Paths != paths ||
			got.PathsIn(1, paths+5) != paths-1 {
			t.Fatalf("order %v of %d paths gives another total", order, paths)
		}
		if len(got.Nodes) > bits.Len(uint(len(order)))+1 {
			t.Fatalf("%d nodes for %d blocks", len(got.Nodes), len(order))
		}
	}
}

func TestAStageCanBeTakenFromALaterTree(t *testing.T) {
	simulator := newSimulator(t)
	plain, staged := Tree{BlockPaths: blockPaths}, Tree{BlockPaths: blockPaths, FirstStage: 2 * blockPaths}
	totals := map[int]*sim.Sums{}
	for i := range 21 {
		node := Node{First: i, Sums: must(simulator.Run(t.Context(), i*blockPaths, blockPaths))}
		plain, staged = plain.Add(node), staged.Add(node)
		totals[i+1] = plain.Total()
	}
	for _, blocks := range []int{2, 4, 8, 16, 21} {
		if !reflect.DeepEqual(staged.Before(blocks*blockPaths).Total(), totals[blocks]) {
			t.Errorf("the first %d blocks have another total", blocks)
		}
	}
	if plain.Before(8*blockPaths).Paths() > 0 || staged.Add(plain.Nodes[0]).Before(8*blockPaths).Paths() == 0 {
		t.Error("only a subtree that joins stages hides them, and a staged tree takes none")
	}
}
