package store

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// FillDefaults completes an experiment that is to run in dir. If that holds a run of the same file, the defaults
// are the run's: a pilot chose some of them by prices, and this build's may differ.
func FillDefaults(e *experiment.Experiment, dir string) error {
	return plan.FillDefaultsAfter(e, func() error {
		if dir == "" {
			return nil
		}
		for _, folder := range append([]string{dir}, ShardDirs(dir)...) {
			saved, err := readCheckpoint(filepath.Join(folder, CheckpointFile))
			if err == nil && saved.Fingerprint == e.Fingerprint() && CheckBuild(&saved.Request) == nil {
				return takeDefaults(e, &saved.Request)
			}
		}
		return nil
	})
}

// takeDefaults gives an experiment the defaults of its saved request. Its stored file leaves out
// those in which the variants of a sweep differ.
func takeDefaults(e *experiment.Experiment, saved *checkpoint.Request) error {
	byName := map[string]checkpoint.Variant{}
	for _, v := range saved.Variants {
		byName[v.Name] = v
	}
	if saved.Format1() && e.Swept {
		e.KeepNames(slices.Collect(maps.Keys(byName)))
	}
	for _, v := range e.Variants {
		old, found := byName[v.Name]
		if !found {
			continue
		}
		if err := takeVariantDefaults(v, old); err != nil {
			return err
		}
		// Earlier releases gave auto its numbers, and every variant its sample paths.
		if saved.Streams != sim.StreamVersion {
			v.Paths, v.FloorPaths = namedPaths(old), old.FloorPaths
			v.KeepsOnlyDrawn = false
		}
	}
	return nil
}

func takeVariantDefaults(v *experiment.Variant, old checkpoint.Variant) error {
	v.Stepsizes = old.Stepsizes
	v.ChooseModels(func(m model.Process) bool {
		_, wasRun := old.Paths[m.String()]
		return wasRun
	})
	v.Horizon, _ = strconv.ParseFloat(old.Identity["horizon"], 64) // 0 with a number of steps
	var tests []string
	if err := yaml.Unmarshal([]byte(old.Identity["tests"]), &tests); err != nil {
		return err
	}
	return v.SetTests(tests)
}
