package runner

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/slurm"
)

// borrow adds whatever work of a checkpoint is also the plan's, whichever experiment
// it was done for. A stage of a precision must be judged with no later paths, so it borrows none.
func (p *plan) borrow(saved *ledger.Checkpoint) {
	if checkStreams(saved) != nil {
		return
	}
	wanted := map[ledger.Key][]span{}
	for _, sp := range p.allSpans() {
		if sp.job.cell.Precision == 0 {
			wanted[sp.job.key] = append(wanted[sp.job.key], sp)
		}
	}
	for variant, jobs := range saved.Jobs() {
		for _, done := range jobs {
			for _, sp := range wanted[done.Key] {
				if maps.Equal(sp.job.cell.identity, saved.Variants[variant].Identity) {
					sp.borrow(done)
				}
			}
		}
	}
}

func (sp span) borrow(done ledger.Job) {
	done.Tree.Nodes = slices.DeleteFunc(slices.Clone(done.Tree.Nodes), func(n ledger.Node) bool {
		first := n.First * done.Tree.BlockPaths
		end := first + n.Sums.Paths
		return end <= sp.first || first >= sp.end || end > sp.job.paths
	})
	if len(done.Tree.Nodes) > 0 {
		_ = sp.job.adopt(done, true) // what does not fit is done again
	}
}

// borrowNearby borrows from the folder's shards or, for a shard, from the folder above.
func (p *plan) borrowNearby(dir string) {
	sources := shardDirs(dir)
	if above := filepath.Dir(filepath.Dir(filepath.Clean(dir))); p.shard.Count > 0 && slurm.ShardDir(above, p.shard.Index) == filepath.Clean(dir) {
		sources = []string{above}
	}
	for _, source := range sources {
		if saved, err := readCheckpoint(source); err == nil {
			p.borrow(saved)
		}
	}
}
