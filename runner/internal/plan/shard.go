package plan

import (
	"cmp"
	"slices"
)

// A Range is a job's paths from First, where a block begins, up to End.
type Range struct {
	Job        *Job
	First, End int
}

// Paths returns how many paths the range has.
func (s Range) Paths() int { return s.End - s.First }

// Blocks returns how many blocks the range has. The last may be short.
func (s Range) Blocks() int {
	return (s.Paths() + s.Job.Method.BlockPaths - 1) / s.Job.Method.BlockPaths
}

// Divide splits the first stage into count parts of about equal cost. Every part gets
// one range of every job, and blocks left over, the costliest first, go to the parts with least to do.
func (v *Variant) Divide(count int) [][]Range {
	blockCost := func(s Range) float64 { return s.Job.PathCost * float64(min(s.Paths(), s.Job.Method.BlockPaths)) }
	whole := v.Ranges(v.FirstStage())
	slices.SortStableFunc(whole, func(a, b Range) int { return cmp.Compare(blockCost(b), blockCost(a)) })

	parts := make([][]Range, count)
	loads := make([]float64, count)
	byLoad := make([]int, count)
	for i := range byLoad {
		byLoad[i] = i
	}
	for _, paths := range whole {
		shares := slices.Repeat([]int{paths.Blocks() / count}, count)
		slices.SortStableFunc(byLoad, func(a, b int) int { return cmp.Compare(loads[a], loads[b]) })
		for _, i := range byLoad[:paths.Blocks()%count] {
			shares[i]++
		}
		first := 0
		for i, share := range shares {
			part := Range{paths.Job, first, min(paths.End, first+share*paths.Job.Method.BlockPaths)}
			if part.Paths() > 0 {
				parts[i] = append(parts[i], part)
				loads[i] += float64(part.Paths()) * paths.Job.PathCost
				first = part.End
			}
		}
	}
	return parts
}

// PartFor says which of count parts a shard takes of the variant at a position among
// so many variants. The first parts are the largest, so they go to each shard in turn.
func PartFor(shard, count, position, variants int) int {
	return (shard + position*max(1, count/variants)) % count
}

// DealsWhole reports whether a sweep has enough variants that one which adds paths goes whole to a single shard.
func DealsWhole(count, variants int) bool {
	const fewVariants = 8
	return variants >= min(count, fewVariants)
}
