package store

import (
	"crypto/sha256"
	"fmt"
	"maps"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// A Request is an experiment, or a shard of one, as its checkpoint records it.
type Request struct {
	checkpoint.Request
	experiment *experiment.Experiment
}

// NewRequest returns the request for shard i of an experiment's count, which is 0 for a whole run.
func NewRequest(e *experiment.Experiment, i, count int) *Request {
	r := &Request{experiment: e}
	r.Request = checkpoint.Request{
		Streams: sim.StreamVersion, Rounding: rounding(), Shard: i, Shards: count,
		Experiment: e.Resolved(), Fingerprint: e.Fingerprint(),
	}
	for _, v := range e.Variants {
		r.Variants = append(r.Variants, describe(v))
	}
	return r
}

// ForShard returns the same experiment's request for another shard.
func (r *Request) ForShard(i, count int) *Request {
	shard := *r
	shard.Shard, shard.Shards = i, count
	return &shard
}

func describe(v *experiment.Variant) checkpoint.Variant {
	paths := map[string]int{}
	for _, process := range v.Processes() {
		count, named := v.Paths[process]
		if !named {
			count = checkpoint.Auto
		}
		paths[process.String()] = count
	}
	return checkpoint.Variant{
		Name:       v.Name,
		Identity:   v.Identity(),
		Stepsizes:  v.Stepsizes,
		Paths:      paths,
		FloorPaths: v.FloorPaths,
		Budget:     v.Budget,
	}
}

// pathsKey is the same for variants whose jobs have the same paths, however many of them they run.
func pathsKey(v checkpoint.Variant) string {
	identity := maps.Clone(v.Identity)
	for _, key := range []string{"models", "floor", "exact", "precision"} {
		delete(identity, key)
	}
	return shortHash(fmt.Sprintf("%q", identity)) // fmt sorts the keys
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

// A foreignError says why this program cannot add to some saved work.
type foreignError struct{ error }

// CheckBuild says why this program cannot add to saved work, if it cannot.
func CheckBuild(saved *checkpoint.Request) error {
	if saved.Streams != sim.StreamVersion || saved.Format1() {
		return foreignError{fmt.Errorf("its paths come from version %d of the random streams, and this tdsde has "+
			"version %d, so only the release that began it can go on", saved.Streams, sim.StreamVersion)}
	}
	if saved.Rounding != rounding() {
		return foreignError{fmt.Errorf("its paths come from a build for %s, and this one, for %s, rounds differently, "+
			"so only the build and the kind of processor that began it can go on", saved.Rounding, rounding())}
	}
	return nil
}
