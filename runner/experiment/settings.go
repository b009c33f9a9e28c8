package experiment

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
	"github.com/tdsde/tdsde/runner/experiment/internal/problem"
)

// readSettings reads what is quick to check, so that a slip is reported before
// a large problem is solved.
func readSettings(root *node, swept bool) (*Variant, error) {
	if err := root.Only(document.TopKeys...); err != nil {
		return nil, err
	}
	v := &Variant{
		Models:            diffusion.Models(),
		Paths:             map[model.Process]int{},
		Budget:            DefaultBudget,
		Seed:              1,
		FloorPaths:        1024,
		VarianceReduction: true,
		KeepPaths:         16,
		KeepsOnlyDrawn:    true,
	}
	v.modelsLeftOpen = swept && root.Get("steps") != nil && !mentionsModels(root)
	for _, key := range document.TopKeys {
		if n := root.Get(key); n != nil {
			if err := v.readSetting(key, n); err != nil {
				return nil, err
			}
		}
	}
	if err := v.checkCombination(root); err != nil {
		return nil, err
	}
	v.ownStepsizes = root.Get("stepsizes") != nil
	v.lengthKey = root.Locate("stepsizes", "horizon", "problem")
	return v, v.checkLength()
}

// mentionsModels reports whether an experiment names models, gives one of them paths, or asks for their precision.
func mentionsModels(root *node) bool {
	hasPaths := func(m model.Process) bool { return root.Get("paths").Get(m.String()) != nil }
	return root.Get("models").Or(root.Get("precision")) != nil || slices.ContainsFunc(diffusion.Models(), hasPaths)
}

// readSetting reads a key, unless that needs the problem solved.
func (v *Variant) readSetting(key string, n *node) (err error) {
	switch key {
	case "stepsizes":
		err = v.readStepsizes(n)
	case "horizon":
		v.Horizon, err = n.Positive()
	case "steps", "episodes":
		v.Steps, err = n.Count(1, MaxSteps)
	case "record":
		err = v.readRecord(n)
	case "models":
		err = v.readModels(n)
	case "paths":
		err = v.readPaths(n)
	case "budget":
		err = v.readBudget(n)
	case "seed":
		v.Seed, err = n.Seed()
	case "radius":
		if !n.Is("never", "none", "inf", ".inf", "false", "off") {
			v.Radius, err = n.Positive()
		}
	case "floor":
		err = v.readFloor(n)
	case "variance_reduction":
		v.VarianceReduction, err = n.Boolean()
	case "exact":
		v.Exact, err = readMode(n)
	case "keep_paths":
		v.KeepsOnlyDrawn = n.Is("auto")
		if !v.KeepsOnlyDrawn {
			v.KeepPaths, err = n.Count(0, maxKeepPaths)
		}
	case "precision":
		err = v.readPrecision(n)
	}
	return err
}

// checkCombination refuses keys that have no meaning together.
func (v *Variant) checkCombination(root *node) error {
	method, err := problem.ReadMethod(root)
	steps, episodes := root.Get("steps"), root.Get("episodes")
	paths, hasPaths := v.Paths[model.TD]
	switch {
	case err != nil:
		return err
	case episodes != nil && steps.Or(root.Get("horizon")) != nil:
		return episodes.Errorf("a run ends after its episodes, its steps or its horizon; keep one of the three")
	case steps != nil && v.Horizon > 0:
		return steps.Errorf("horizon is set too; " +
			"keep steps for one sample budget at every stepsize, or horizon for one span of time")
	case episodes != nil && root.Get("models") != nil && len(v.Models) > 0:
		return root.Get("models").Errorf("a diffusion has no episodes; " +
			"remove models, or set horizon in place of episodes")
	case episodes != nil && root.Get("precision") != nil:
		return root.Get("precision").Errorf("this is the precision of a model's weak error, " +
			"and episodes have no models; set paths instead")
	case v.Radius > 0 && episodes != nil:
		return root.Get("radius").Errorf("a path is stopped by the step, not by the episode; " +
			"remove radius, or count steps")
	case v.Radius > 0 && method.Setup.Iterate != model.Last:
		return root.Get("radius").Errorf("a stopped path has no average; remove radius, or set iterate: last")
	case v.Steps == 0 && root.Get("rank_by") != nil:
		return root.Get("rank_by").Errorf("stepsizes are ranked after a number of steps or episodes; " +
			"set steps or episodes, or remove rank_by")
	case v.Precision > 0 && hasPaths && paths == 0:
		return root.Get("precision").Errorf("with no paths there is nothing to add to; " +
			"raise paths, which is the cap, or remove precision")
	}
	return nil
}

// takeSystem gives the variant its system, and reads the tests, which depend on that.
func (v *Variant) takeSystem(solved *problem.Solved, root *node) error {
	v.solved = solved
	v.System = solved.System
	v.Inputs = solved.Inputs
	v.Warnings = slices.Concat(solved.Warnings, v.Warnings)
	// Models that the system lacks are left out, so that a sweep over algorithms still runs. The inspection says why.
	if v.System.NoModels() != nil {
		v.LostModels = len(v.Models) > 0 && !v.modelsLeftOpen
		v.keepModels(func(model.Process) bool { return false })
	}
	if n := root.Get("rank_by"); n != nil {
		if err := v.readRankBy(n); err != nil {
			return err
		}
	}
	if n := root.Get("tests"); n != nil {
		return v.readTests(n)
	}
	return nil
}

func (v *Variant) readModels(n *node) error {
	if n.Is("all") {
		return nil
	}
	chosen := map[string]bool{}
	for _, item := range n.Listed() {
		if item.Is(model.TD.String()) || item.Is("none") {
			continue // TD always runs
		}
		if _, err := item.Choice("model", diffusion.Names(diffusion.Models())...); err != nil {
			return err
		}
		chosen[item.Text] = true
	}
	v.Models = slices.DeleteFunc(v.Models, func(m model.Process) bool { return !chosen[m.String()] })
	return nil
}

func (v *Variant) readPaths(n *node) error {
	if n.Is("auto") {
		return nil
	}
	n = n.Expanded("paths")
	if err := n.Only(append([]string{"default"}, diffusion.Names(diffusion.Processes())...)...); err != nil {
		return err
	}
	counts := map[string]int{}
	for _, key := range n.Keys {
		if given := n.Get(key); given != nil {
			var err error
			if counts[key], err = given.Count(0, MaxPaths); err != nil {
				return err
			}
		}
	}
	for _, process := range v.Processes() {
		for _, key := range []string{"default", process.String()} {
			if count, ok := counts[key]; ok {
				v.Paths[process] = count
			}
		}
	}
	return nil
}

func readMode(n *node) (Mode, error) {
	switch on, err := n.Boolean(); {
	case on:
		return On, nil
	case err == nil:
		return Off, nil
	case n.Is("auto"):
		return Auto, nil
	}
	return Auto, n.Errorf("expected auto, true or false, not %s", n.Describe())
}

func (v *Variant) readFloor(n *node) (err error) {
	if v.Floor, err = readMode(n); err == nil {
		return nil
	}
	if !n.IsNumber() {
		return n.Errorf("expected auto, true, false or a number of paths, not %s", n.Describe())
	}
	paths, err := n.Count(0, MaxPaths)
	v.Floor = Off
	if paths > 0 {
		v.Floor, v.FloorPaths = On, paths
	}
	return err
}

func (v *Variant) readPrecision(n *node) (err error) {
	if n.Is("none", "false", "off") {
		return nil
	}
	v.Precision, err = n.Positive()
	if v.Precision >= 1 {
		return n.Errorf("%s is not a fraction of the error; write 0.02 or 2%% for two per cent", n.Text)
	}
	return err
}
