package runner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// checkpoint returns the plan's request and a snapshot of its finished work.
func (p *plan) checkpoint() *ledger.Checkpoint {
	saved := &ledger.Checkpoint{Streams: sim.StreamVersion, Shard: p.shard.Index, Shards: p.shard.Count}
	for i, st := range p.studies {
		v := ledger.Variant{Name: st.Name, Identity: st.identity, Stepsizes: st.Stepsizes, Paths: st.pathsByName(), FloorPaths: st.FloorPaths}
		for _, c := range st.cells {
			for _, j := range c.jobs {
				if tree := j.done(); len(tree.Nodes) > 0 {
					saved.Add(ledger.Job{Variant: i, Key: j.key, Length: j.spec.Mesh.Length(), Tree: tree})
				}
			}
		}
		saved.Variants = append(saved.Variants, v)
	}
	return saved
}

func checkStreams(saved *ledger.Checkpoint) error {
	if saved.Streams != sim.StreamVersion {
		return fmt.Errorf("its paths come from version %d of the random streams, and this tdsde has version %d, "+
			"so `tdsde status` reads it but only the tdsde that began it can go on", saved.Streams, sim.StreamVersion)
	}
	return nil
}

// match returns, for each saved variant, the study that extends it: by more paths
// or stepsizes, or not at all. If one has none, the error names what differs.
func (p *plan) match(saved *ledger.Checkpoint) ([]*study, error) {
	matches := make([]*study, len(saved.Variants))
	for i, v := range saved.Variants {
		named := slices.IndexFunc(p.studies, func(st *study) bool { return st.Name == v.Name })
		if named < 0 { // a sweep over one more key renames its variants
			named = slices.IndexFunc(p.studies, func(st *study) bool {
				return (st.Precision == 0 || !slices.Contains(matches, st)) && len(st.changesFrom(v)) == 0
			})
		}
		if named < 0 && v.Name != "" {
			return nil, fmt.Errorf("it has the variant %s, which this one lacks", v.Name)
		}
		matches[i] = p.studies[max(named, 0)]
		if changes := matches[i].changesFrom(v); len(changes) > 0 {
			return nil, errors.New(matches[i].prefix() + strings.Join(changes, "; "))
		}
	}
	return matches, nil
}

// changesFrom lists the differences from a saved variant that are no extension of it.
func (st *study) changesFrom(v ledger.Variant) []string {
	var changes []string
	keys := slices.Concat(slices.Collect(maps.Keys(v.Identity)), slices.Collect(maps.Keys(st.identity)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		there, here := v.Identity[key], st.identity[key]
		if moreFloors := key == "floor" && there == "auto" && here == "true"; there != here && !moreFloors {
			changes = append(changes, fmt.Sprintf("%s is %s there and %s here", key, orUnset(there), orUnset(here)))
		}
	}
	if i := slices.IndexFunc(v.Stepsizes, func(alpha float64) bool { return !slices.Contains(st.Stepsizes, alpha) }); i >= 0 {
		changes = append(changes, fmt.Sprintf("stepsizes has %g there and not here", v.Stepsizes[i]))
	}
	if i := slices.IndexFunc(st.processes, func(process model.Process) bool { return st.Paths[process] < v.Paths[process.String()] }); i >= 0 {
		process := st.processes[i]
		changes = append(changes, fmt.Sprintf("paths (%s) is %d there and only %d here", process, v.Paths[process.String()], st.Paths[process]))
	}
	if st.FloorPaths < v.FloorPaths {
		changes = append(changes, fmt.Sprintf("floor has %d paths there and only %d here", v.FloorPaths, st.FloorPaths))
	}
	return changes
}

func orUnset(value string) string {
	if value == "" {
		return "not set"
	}
	return value
}

// adopt adds a checkpoint's work to the plan, which must extend it.
func (p *plan) adopt(saved *ledger.Checkpoint) error {
	matches, err := p.match(saved)
	if err != nil {
		return err
	}
	jobs := saved.Jobs()
	for i, v := range saved.Variants {
		byKey := map[ledger.Key]ledger.Job{}
		for _, j := range jobs[i] {
			byKey[j.Key] = j
		}
		for _, c := range matches[i].cells {
			rejudged := c.stopsElsewhere(v, jobs[i])
			for _, j := range c.jobs {
				if done, ok := byKey[j.key]; ok && (j.key.Floor || !rejudged) {
					if err := j.adopt(done, saved.Streams == sim.StreamVersion); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// adopt adds saved work to the job. Work from other streams is only reported, so it may have another plan.
func (j *job) adopt(done ledger.Job, sameStreams bool) error {
	if !sameStreams && len(j.tree.Nodes) == 0 {
		j.tree = done.Tree
		return nil
	}
	if done.Tree.BlockPaths != j.tree.BlockPaths || sameStreams && done.Length != j.spec.Mesh.Length() ||
		len(j.tree.Nodes) > 0 && !sim.Mergeable(j.tree.Nodes[0].Sums, done.Tree.Nodes[0].Sums) {
		return fmt.Errorf("another build of tdsde planned %s at α = %g differently", j.key.Process, j.key.Alpha)
	}
	j.add(done.Tree.Nodes...)
	return nil
}

// stopsElsewhere reports whether a raised cap changes a stage that the saved cell
// has left behind. A fresh run might then stop earlier, so the cell starts again.
func (c *cell) stopsElsewhere(v ledger.Variant, jobs []ledger.Job) bool {
	if c.Precision == 0 {
		return false
	}
	passed := 0
	for _, j := range jobs {
		for stage := firstStage; j.Key.Alpha == c.alpha && !j.Key.Floor && stage < j.Tree.Extent(); stage *= 2 {
			passed = max(passed, stage)
		}
	}
	return slices.ContainsFunc(c.processes, func(process model.Process) bool { return v.Paths[process.String()] < min(passed, c.Paths[process]) })
}

// pathsByName returns the paths as a checkpoint stores them.
func (st *study) pathsByName() map[string]int {
	paths := map[string]int{}
	for process, count := range st.Paths {
		paths[process.String()] = count
	}
	return paths
}
