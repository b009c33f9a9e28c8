package experiment

import (
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/runner/experiment/internal/document"
	"github.com/tdsde/tdsde/runner/internal/lists"
)

// maxRecorded is how many steps the key record may add at one stepsize.
const maxRecorded = 10_000

// A Record asks for more steps at which to record a run: episodes, if it is counted in those.
type Record struct {
	listed []int // ascending
	every  int   // 0 if they are listed

	key *node
}

// Steps returns those within a run of last steps, in ascending order.
func (r Record) Steps(last int) []int {
	within, _ := slices.BinarySearch(r.listed, last+1)
	steps := slices.Clone(r.listed[:within])
	for k := r.every; r.every > 0 && k <= last; k += r.every {
		steps = append(steps, k)
	}
	return steps
}

// written returns the key's value as YAML, or "" if it asks for nothing.
func (r Record) written() string {
	switch {
	case r.every > 0:
		return "{every: " + strconv.Itoa(r.every) + "}"
	case len(r.listed) > 0:
		return document.FlowList(r.listed, strconv.Itoa)
	}
	return ""
}

func (v *Variant) readRecord(n *node) (err error) {
	r := &v.MoreSteps
	r.key = n
	switch {
	case n.Is("none", "false", "off"):
		return nil
	case n.IsMap():
		if err := n.Only("every"); err != nil {
			return err
		}
		if n.Get("every") == nil {
			return n.Errorf("expected a list of steps, or their spacing, as in {every: 100}")
		}
		r.every, err = n.Get("every").Count(1, MaxSteps)
		return err
	}
	items := n.Listed()
	if len(items) > maxRecorded {
		return n.Errorf("there are %d steps, and the limit is %d; list fewer", len(items), maxRecorded)
	}
	r.listed = make([]int, len(items))
	for i, item := range items {
		if r.listed[i], err = item.Count(0, MaxSteps); err != nil {
			return err
		}
	}
	r.listed = lists.Ascending(r.listed)
	return nil
}

// checkRecord compares the record with the longest run, once that is known.
func (v *Variant) checkRecord() error {
	r, last := v.MoreSteps, v.Steps
	if v.Horizon > 0 && v.Stepsizes != nil {
		last = v.StepsAt(lists.Last(v.Stepsizes))
	}
	if r.every > 0 && last/r.every > maxRecorded {
		return r.key.Errorf("one in every %d of a run of %d makes %d records, and the limit is %d; "+
			"set every: %d or more", r.every, last, last/r.every, maxRecorded, last/(maxRecorded+1)+1)
	}
	return nil
}
