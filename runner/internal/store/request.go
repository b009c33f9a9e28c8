package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// A Request is an experiment, or a shard of one, as its checkpoint records it.
type Request struct {
	ledger.Request
	experiment *experiment.Experiment
}

// NewRequest returns the request for shard i of an experiment's count, which is 0 for a whole run.
func NewRequest(e *experiment.Experiment, i, count int) *Request {
	r := &Request{experiment: e}
	r.Request = ledger.Request{Streams: sim.StreamVersion, Rounding: rounding(), Shard: i, Shards: count, Experiment: e.Resolved()}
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

func describe(v *experiment.Variant) ledger.Variant {
	paths := map[string]int{}
	for process, count := range v.Paths {
		paths[process.String()] = count
	}
	return ledger.Variant{Name: v.Name, Identity: v.Identity(), Stepsizes: v.Stepsizes, Paths: paths, FloorPaths: v.FloorPaths}
}

// pathsKey is the same for variants whose jobs have the same paths, however many of them they run.
func pathsKey(v ledger.Variant) string {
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

// CheckBuild says why this program cannot add to saved work, if it cannot.
func CheckBuild(saved *ledger.Request) error {
	if saved.Streams != sim.StreamVersion || saved.Format1() {
		return fmt.Errorf("its paths come from version %d of the random streams, and this tdsde has version %d, "+
			"so `tdsde status` reads it but only the tdsde that began it can go on", saved.Streams, sim.StreamVersion)
	}
	if saved.Rounding != rounding() {
		return fmt.Errorf("its paths come from a build for %s, and this one, for %s, rounds differently; "+
			"go on with the build and the kind of processor that began it", saved.Rounding, rounding())
	}
	return nil
}

// Extends returns nil if the request extends a saved one, and otherwise names what differs.
func (r *Request) Extends(saved *ledger.Request) error {
	byName, byPaths := map[string]ledger.Variant{}, map[string][]ledger.Variant{}
	for _, v := range r.Variants {
		key := pathsKey(v)
		byName[v.Name], byPaths[key] = v, append(byPaths[key], v)
	}
	for _, old := range saved.Variants {
		extends := func(v ledger.Variant) bool { return len(changes(old, v)) == 0 }
		v, named := byName[old.Name]
		switch {
		case named:
		case slices.ContainsFunc(byPaths[pathsKey(old)], extends): // a sweep over one more key renames its variants
			continue
		case old.Name != "":
			return fmt.Errorf("it has the variant %s, which this one lacks", old.Name)
		default:
			v = r.Variants[0]
		}
		if !extends(v) {
			return errors.New(plan.Prefix(v.Name) + strings.Join(changes(old, v), "; "))
		}
	}
	return nil
}

// Equals returns nil if the request is for the very same experiment as a saved one, and otherwise names what differs.
func (r *Request) Equals(saved *ledger.Request) error {
	if err := r.Extends(saved); err != nil {
		return err
	}
	if len(saved.Variants) != len(r.Variants) {
		return errors.New("its sweep has fewer values")
	}
	if (&Request{Request: *saved}).Extends(&r.Request) != nil {
		return errors.New("it has fewer paths, stepsizes or models")
	}
	return nil
}

// changes lists the differences of a variant from a saved one that are no extension of it.
func changes(there, here ledger.Variant) []string {
	var list []string
	keys := slices.Concat(slices.Collect(maps.Keys(there.Identity)), slices.Collect(maps.Keys(here.Identity)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		old, current := there.Identity[key], here.Identity[key]
		moreFloors := key == "floor" && old == "auto" && current == "true"
		if old != current && !moreFloors && key != "models" {
			list = append(list, fmt.Sprintf("%s is %s there and %s here", key, orUnset(old), orUnset(current)))
		}
	}
	for _, alpha := range there.Stepsizes {
		if !slices.Contains(here.Stepsizes, alpha) {
			list = append(list, fmt.Sprintf("stepsizes has %g there and not here", alpha))
			break
		}
	}
	for _, process := range slices.Sorted(maps.Keys(there.Paths)) {
		paths, listed := here.Paths[process]
		if !listed {
			list = append(list, fmt.Sprintf("models has %s there and not here", process))
		} else if paths < there.Paths[process] {
			list = append(list, fmt.Sprintf("paths (%s) is %d there and only %d here", process, there.Paths[process], paths))
			break
		}
	}
	if here.FloorPaths < there.FloorPaths {
		list = append(list, fmt.Sprintf("floor has %d paths there and only %d here", there.FloorPaths, here.FloorPaths))
	}
	return list
}

func orUnset(value string) string {
	if value == "" {
		return "not set"
	}
	return value
}
