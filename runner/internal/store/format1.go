package store

import (
	"path/filepath"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/ledger"
)

// loadFormat1 returns the experiment of a checkpoint that keeps no copy of it. A sweep's file leaves
// out the defaults in which its variants differ, and today's are others, so they come from the request.
func loadFormat1(dir string, saved *ledger.Request) (*experiment.Experiment, error) {
	e, err := experiment.Load(filepath.Join(dir, ExperimentFile), nil)
	if err != nil || !e.Swept {
		return e, err
	}
	e.KeepNames(variantNames(saved))
	byName := map[string]ledger.Variant{}
	for _, v := range saved.Variants {
		byName[v.Name] = v
	}
	for _, v := range e.Variants {
		if old, found := byName[v.Name]; found {
			if err := takeDefaults(v, old); err != nil {
				return nil, err
			}
		}
	}
	return e, nil
}

func takeDefaults(v *experiment.Variant, old ledger.Variant) error {
	v.Stepsizes, v.AutoPaths, v.Paths = old.Stepsizes, false, map[model.Process]int{}
	for _, process := range append([]model.Process{model.TD}, v.Models...) {
		v.Paths[process] = old.Paths[process.String()]
	}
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

func variantNames(saved *ledger.Request) []string {
	var names []string
	for _, v := range saved.Variants {
		names = append(names, v.Name)
	}
	return names
}
