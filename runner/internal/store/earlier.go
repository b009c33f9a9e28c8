package store

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/ledger"
)

// takeDefaults gives an experiment the defaults of the release that saved its request. Its file leaves out
// those in which the variants of a sweep differ, and those that are auto, and this release's may be others.
func takeDefaults(e *experiment.Experiment, saved *ledger.Request) error {
	var names []string
	byName := map[string]ledger.Variant{}
	for _, v := range saved.Variants {
		names, byName[v.Name] = append(names, v.Name), v
	}
	if saved.Format1() && e.Swept {
		e.KeepNames(names)
	}
	for _, v := range e.Variants {
		if old, found := byName[v.Name]; found {
			if err := takeVariantDefaults(v, old); err != nil {
				return err
			}
		}
	}
	return nil
}

func takeVariantDefaults(v *experiment.Variant, old ledger.Variant) error {
	v.Stepsizes, v.Paths, v.FloorPaths = old.Stepsizes, namedPaths(old), old.FloorPaths
	v.KeepsOnlyDrawn = false
	v.Horizon, _ = strconv.ParseFloat(old.Identity["horizon"], 64) // 0 with a number of steps
	var names []string
	if err := yaml.Unmarshal([]byte(old.Identity["tests"]), &names); err != nil {
		return err
	}
	v.Tests = nil
	for _, name := range names {
		test, err := observable.New(name, v.System)
		if err != nil {
			return err
		}
		v.Tests = append(v.Tests, test)
	}
	return nil
}
