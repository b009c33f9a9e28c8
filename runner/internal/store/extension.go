package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/plan"
)

// extends returns nil if the request extends a saved one, and otherwise names what differs.
func (r *Request) extends(saved *checkpoint.Request) error {
	byName, byPaths := map[string]int{}, map[string][]int{}
	for i, v := range r.Variants {
		key := pathsKey(v)
		byName[v.Name], byPaths[key] = i, append(byPaths[key], i)
	}
	for _, old := range saved.Variants {
		isExtendedBy := func(i int) bool { return len(r.changes(old, i)) == 0 }
		i, named := byName[old.Name]
		switch {
		case named:
		case slices.ContainsFunc(byPaths[pathsKey(old)], isExtendedBy):
			continue // a sweep over one more key renames its variants
		case old.Name != "":
			return fmt.Errorf("it has the variant %s, which this one lacks", old.Name)
		}
		if changes := r.changes(old, i); len(changes) > 0 {
			return errors.New(plan.Prefix(r.Variants[i].Name) + strings.Join(changes, "; "))
		}
	}
	return nil
}

// Equals returns nil if the request is for the very same experiment as a saved one, and otherwise names what differs.
func (r *Request) Equals(saved *checkpoint.Request) error {
	if err := r.extends(saved); err != nil {
		return err
	}
	if len(saved.Variants) != len(r.Variants) {
		return errors.New("its sweep has fewer values")
	}
	if !asksAsMuch(saved, &r.Request) {
		return errors.New("it has fewer paths, stepsizes or models, or a smaller budget")
	}
	return nil
}

// asksAsMuch reports whether a saved request has every variant of another, at the same size.
func asksAsMuch(saved, other *checkpoint.Request) bool {
	size := func(v checkpoint.Variant) string {
		return fmt.Sprint(pathsKey(v), v.Identity["floor"], v.Stepsizes, v.Paths, v.FloorPaths, v.Budget)
	}
	sizes := map[string]bool{}
	for _, v := range saved.Variants {
		sizes[size(v)] = true
	}
	return !slices.ContainsFunc(other.Variants, func(v checkpoint.Variant) bool { return !sizes[size(v)] })
}

// changes lists the differences of the request's i-th variant from a saved one that are no extension of it.
func (r *Request) changes(there checkpoint.Variant, i int) []string {
	var list []string
	differs := func(format string, values ...any) { list = append(list, fmt.Sprintf(format, values...)) }
	here := r.Variants[i]
	for _, key := range differingKeys(there.Identity, here.Identity) {
		old, current := there.Identity[key], here.Identity[key]
		moreFloors := key == "floor" && old == "auto" && current == "true"
		if !moreFloors && key != "models" {
			differs("%s is %s there and %s here", key, cmp.Or(old, "not set"), cmp.Or(current, "not set"))
		}
		if key == "tests" && here.Name != "" {
			differs("a sweep's first variant chooses the default tests, so name the tests or list new values last")
		}
	}
	for _, alpha := range there.Stepsizes {
		if !slices.Contains(here.Stepsizes, alpha) {
			differs("stepsizes has %g there and not here", alpha)
			break
		}
	}
	if here.Budget < there.Budget {
		differs("budget is %s there and only %s here",
			experiment.BudgetText(there.Budget), experiment.BudgetText(here.Budget))
	}
	if here.FloorPaths < there.FloorPaths {
		differs("floor has %d paths there and only %d here", there.FloorPaths, here.FloorPaths)
	}
	for _, process := range slices.Sorted(maps.Keys(there.Paths)) {
		if _, listed := here.Paths[process]; !listed {
			differs("models has %s there and not here", process)
		}
	}
	if len(list) == 0 {
		if err := checkPaths(there, here, r.experiment.Variants[i]); err != nil {
			differs("%v", err)
		}
	}
	return list
}

// checkPaths names a process that has fewer paths than were saved. v is the variant that here describes.
// Where one of the two leaves the paths to the budget, the other is compared with those that it starts with.
func checkPaths(there, here checkpoint.Variant, v *experiment.Variant) error {
	if maps.Equal(there.Paths, here.Paths) {
		return nil
	}
	earlier := *v
	earlier.Stepsizes = there.Stepsizes
	earlier.Budget = there.Budget
	earlier.Paths = namedPaths(there)
	old, oldErr := plan.FirstPaths(&earlier)
	current, err := plan.FirstPaths(v)
	if err := cmp.Or(oldErr, err); err != nil {
		return err
	}
	for _, process := range v.Processes() {
		saved, listed := there.Paths[process.String()]
		switch {
		case !listed || saved == here.Paths[process.String()]:
		case saved == checkpoint.Auto && there.Budget > experiment.DefaultBudget:
			return fmt.Errorf("paths (%s) is auto there, "+
				"and a number could drop much of what its budget has bought", process)
		case current[process] < old[process]:
			return fmt.Errorf("paths (%s) is %d there and only %d here", process, old[process], current[process])
		}
	}
	return nil
}

// namedPaths returns those of a saved variant that are not left to the budget.
func namedPaths(saved checkpoint.Variant) map[model.Process]int {
	named := map[model.Process]int{}
	for name, paths := range saved.Paths {
		if process, _ := diffusion.Named(name); paths != checkpoint.Auto {
			named[process] = paths
		}
	}
	return named
}
