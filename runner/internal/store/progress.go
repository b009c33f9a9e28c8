package store

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/plan"
)

// longestBlock is the most paths that any release has put in a block.
const longestBlock = 1024

// Progress is how far a request has come, by its checkpoints alone. No plan
// enters it, so it needs no input, and holds for the work of any release.
type Progress struct {
	// Paths counts those that the request names. Of floors, and where the budget decides, it counts the stages begun.
	Paths, Done int
	// Complete has the archives that lack none of their work. Of a whole run that says only that no part is lost.
	Complete map[*Archive]bool

	recursionPaths map[string]int // those done over the horizon, by variant
}

// Unfinished lists the shards, out of count, of which no archive is complete.
func (p Progress) Unfinished(count int) (unfinished []int) {
	complete := map[int]bool{}
	for a := range p.Complete {
		complete[a.Request.Shard] = complete[a.Request.Shard] || a.Request.Shards == count
	}
	for i := range count {
		if !complete[i] {
			unfinished = append(unfinished, i)
		}
	}
	return unfinished
}

// Tally counts the paths that the archives hold of a request.
//
// Only a plan knows a shard's exact share. So a shard is complete unless it lacks what any plan would give it. If
// all of them pass, and together still leave a gap in a job, then those with the least of that job are to blame.
func Tally(request *checkpoint.Request, archives []*Archive) Progress {
	p := Progress{Complete: map[*Archive]bool{}, recursionPaths: map[string]int{}}
	for _, a := range archives {
		// A shard of a smaller experiment may hold all its blocks, yet must run to take the new name.
		if saved := a.Request; (saved.Complete || saved.Shards == 0 || saved.Format1()) && asksAsMuch(saved, request) {
			p.Complete[a] = true
		}
	}
	suspects := map[*Archive]bool{}
	byName := func(a, b checkpoint.Variant) int { return strings.Compare(a.Name, b.Name) }
	for position, v := range slices.SortedFunc(slices.Values(request.Variants), byName) {
		jobs := askedJobs(v)
		for _, a := range archives {
			if !a.addTrees(jobs, v) && a.isSureToHave(v, position) {
				delete(p.Complete, a)
			}
		}
		for key, j := range jobs {
			done := j.pathsBefore(math.MaxInt)
			p.Paths, p.Done = p.Paths+max(j.asked, done), p.Done+done
			if key.Process == model.TD.String() && !key.Floor {
				p.recursionPaths[v.Name] += done
			}
			if j.pathsBefore(j.asked) < j.asked {
				p.blameGap(j, archives, suspects)
			}
		}
	}
	for a := range suspects {
		suspects[a] = a.Request.Shards > 0 && p.Unfinished(a.Request.Shards) == nil
	}
	for a, blamed := range suspects {
		if blamed {
			delete(p.Complete, a)
		}
	}
	return p
}

// blameGap notes the archives that have the least of an unfinished job. Format 1 has no mark of completion,
// so there a shard is also unfinished if it has under an even share of the job's blocks, or nothing at all.
func (p Progress) blameGap(j *jobTally, archives []*Archive, suspects map[*Archive]bool) {
	held := func(a *Archive) int { return blocksIn(j.trees[a].Paths(), j.blockPaths) }
	fewest := math.MaxInt
	for _, a := range archives {
		if a.Request.Shards > 0 {
			fewest = min(fewest, held(a))
		}
	}
	for _, a := range archives {
		if held(a) == fewest {
			suspects[a] = true
		}
		if count := a.Request.Shards; a.Request.Format1() && count > 0 {
			if len(a.files) == 0 || held(a) < blocksIn(j.asked, j.blockPaths)/count {
				delete(p.Complete, a)
			}
		}
	}
}

func blocksIn(paths, blockPaths int) int { return (paths + blockPaths - 1) / blockPaths }

// isComplete reports whether the archive by itself lacks none of its work.
func (a *Archive) isComplete() bool { return Tally(a.Request, []*Archive{a}).Complete[a] }

// autoPaths finds paths that an experiment leaves open, for which a request of format 2 gives numbers all the same.
var autoPaths = regexp.MustCompile(`(?m)^ *paths: .*auto`)

// isSureToHave reports whether any plan gives the archive some of the variant at a position in the order of names.
// The parts of a variant get their first blocks in order, so part i has one if there are more than i.
func (a *Archive) isSureToHave(v checkpoint.Variant, position int) bool {
	count, variants := max(a.Request.Shards, 1), len(a.Request.Variants)
	blocks, auto := 0, false
	for _, paths := range v.Paths {
		blocks += len(v.Stepsizes) * blocksIn(max(paths, 0), longestBlock)
		auto = auto || paths == checkpoint.Auto
	}
	auto = auto || autoPaths.MatchString(a.Request.Experiment)
	switch {
	case a.Request.Format1():
		return false // it divided the whole sweep, not each variant
	case auto && plan.DealsWhole(count, variants):
		blocks = 1
	case auto:
		blocks = max(blocks, len(v.Stepsizes))
	}
	return plan.PartFor(a.Request.Shard, count, position, variants) < blocks
}

// A jobTally is what each archive holds of one job.
type jobTally struct {
	asked, blockPaths int
	trees             map[*Archive]checkpoint.Tree
}

func newJobTally(asked int) *jobTally {
	return &jobTally{asked: asked, blockPaths: longestBlock, trees: map[*Archive]checkpoint.Tree{}}
}

// askedJobs returns a variant's jobs over the horizon. Which floors it has is known only once they begin.
func askedJobs(v checkpoint.Variant) map[checkpoint.Key]*jobTally {
	jobs := map[checkpoint.Key]*jobTally{}
	for _, alpha := range v.Stepsizes {
		for process, paths := range v.Paths {
			jobs[checkpoint.Key{Alpha: alpha, Process: process}] = newJobTally(max(paths, 0))
		}
	}
	return jobs
}

// addTrees adds the archive's work on a variant to its jobs, and reports whether its own file could be read.
func (a *Archive) addTrees(jobs map[checkpoint.Key]*jobTally, v checkpoint.Variant) (hasFile bool) {
	for _, name := range a.filesOf(v) {
		saved, err := a.read(name, v)
		if err != nil {
			continue
		}
		hasFile = name == fileOf(v)
		for _, done := range saved.Jobs {
			if done.Key.Floor && jobs[done.Key] == nil {
				jobs[done.Key] = newJobTally(v.FloorPaths)
			}
			if j := jobs[done.Key]; j != nil && done.Tree.Paths() > j.trees[a].Paths() {
				j.trees[a], j.blockPaths = done.Tree, done.Tree.BlockPaths
				j.asked = cmp.Or(j.asked, done.Tree.FirstStage)
			}
		}
	}
	return hasFile || v.Name == "" // a single experiment's work lies with its request
}

// pathsBefore returns how many of the paths up to end some archive holds.
func (j *jobTally) pathsBefore(end int) int {
	type stretch struct{ first, end int }
	var stretches []stretch
	for _, tree := range j.trees {
		for _, n := range tree.Nodes {
			first := n.First * tree.BlockPaths
			stretches = append(stretches, stretch{first, min(end, first+n.Sums.Paths)})
		}
	}
	slices.SortFunc(stretches, func(a, b stretch) int { return cmp.Compare(a.first, b.first) })
	paths, reached := 0, 0
	for _, s := range stretches {
		paths += max(0, s.end-max(s.first, reached))
		reached = max(reached, s.end)
	}
	return paths
}
