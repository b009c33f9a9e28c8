package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/runner/experiment"
)

const maxShards = 10000

// A Shard is part Index, from 0, of Count parts of about equal cost.
type Shard struct{ Index, Count int }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// UnmarshalText reads "I/N".
func (s *Shard) UnmarshalText(text []byte) error {
	index, count, _ := strings.Cut(string(text), "/")
	var indexErr, countErr error
	s.Index, indexErr = strconv.Atoi(index)
	s.Count, countErr = strconv.Atoi(count)
	if indexErr != nil || countErr != nil {
		return badInput("%q is not a shard; write I/N, such as 0/4", text)
	}
	return nil
}

func (s Shard) check(e *experiment.Experiment) error {
	if s.Count < 1 || s.Count > maxShards {
		return badInput("there cannot be %d shards; give 1 to %d", s.Count, maxShards)
	}
	if s.Index < 0 || s.Index >= s.Count {
		return badInput("there is no shard %s; they count from 0 to %d", s, s.Count-1)
	}
	if slices.ContainsFunc(e.Variants, func(v *experiment.Variant) bool { return v.Precision > 0 }) {
		return badInput("precision cannot be used with shards, since it needs all the paths so far; give a number of paths instead")
	}
	return nil
}

// RunShard simulates one shard of an experiment into the checkpoint in o.Dir.
// It writes no tables: Merge does, from all the shards.
func RunShard(ctx context.Context, e *experiment.Experiment, shard Shard, o Options) error {
	if err := shard.check(e); err != nil {
		return err
	}
	if o.Dir == "" {
		return badInput("a shard needs a folder")
	}
	s, err := newSession(ctx, e, shard, o)
	if err != nil {
		return err
	}
	if err := s.claimFolder(); err != nil {
		return err
	}
	defer s.folder.close()
	return s.work(ctx, nil, nil)
}

// divide returns the spans of each shard. Every shard gets one stretch of every
// job, and blocks left over, the costliest first, go to the shards with least to do.
func (p *plan) divide(count int) [][]span {
	blockCost := func(j *job) float64 { return j.pathCost * float64(min(j.paths, j.done().BlockPaths)) }
	jobs := p.jobs()
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(blockCost(b), blockCost(a)) })

	shards, loads, byLoad := make([][]span, count), make([]float64, count), make([]int, count)
	for i := range byLoad {
		byLoad[i] = i
	}
	for _, j := range jobs {
		size := j.done().BlockPaths
		blocks := ceilDiv(j.paths, size)
		shares := slices.Repeat([]int{blocks / count}, count)
		slices.SortStableFunc(byLoad, func(a, b int) int { return cmp.Compare(loads[a], loads[b]) })
		for _, i := range byLoad[:blocks%count] {
			shares[i]++
		}
		first := 0
		for i, share := range shares {
			if end := min(j.paths, first+share*size); end > first {
				shards[i] = append(shards[i], span{j, first, end})
				loads[i] += float64(end-first) * j.pathCost
				first = end
			}
		}
	}
	return shards
}

func remainingCost(spans []span) float64 {
	cost := 0.0
	for _, sp := range spans {
		cost += float64(sp.remaining()) * sp.job.pathCost
	}
	return cost
}

func finished(spans []span) bool {
	return !slices.ContainsFunc(spans, func(sp span) bool { return sp.remaining() > 0 })
}
