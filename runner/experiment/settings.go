package experiment

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/model/observable"
)

// topKeys are the keys of an experiment, in the order in which they are written.
var topKeys = []string{
	"problem", "algorithm", "sampling", "iterate", "average_from", "initial", "start",
	"stepsizes", "schedule", "horizon", "steps", "episodes", "tests", "models", "paths", "budget", "seed",
	"radius", "floor", "variance_reduction", "exact", "keep_paths", "precision", "sweep",
}

// settings reads each key that does not need the problem solved.
var settings = []struct {
	key  string
	read func(v *Variant, n *node) error
}{
	{"stepsizes", (*Variant).readStepsizes},
	{"horizon", func(v *Variant, n *node) (err error) { v.Horizon, err = n.positive(); return err }},
	{"steps", func(v *Variant, n *node) (err error) { v.Steps, err = n.count(1, MaxSteps); return err }},
	{"episodes", func(v *Variant, n *node) (err error) { v.Steps, err = n.count(1, MaxSteps); return err }},
	{"models", (*Variant).readModels},
	{"paths", (*Variant).readPaths},
	{"budget", (*Variant).readBudget},
	{"seed", func(v *Variant, n *node) (err error) { v.Seed, err = n.seed(); return err }},
	{"radius", (*Variant).readRadius},
	{"floor", (*Variant).readFloor},
	{"variance_reduction", func(v *Variant, n *node) (err error) { v.VarianceReduction, err = n.boolean(); return err }},
	{"exact", (*Variant).readExact},
	{"keep_paths", (*Variant).readKeepPaths},
	{"precision", (*Variant).readPrecision},
}

// readSettings reads what is quick to check, so that a slip is reported before
// a large problem is solved.
func readSettings(root *node) (*Variant, error) {
	if err := root.only(topKeys...); err != nil {
		return nil, err
	}
	v := &Variant{
		Models: diffusion.Models(), Paths: map[model.Process]int{},
		Budget: DefaultBudget, Seed: 1, FloorPaths: 1024, VarianceReduction: true, KeepPaths: 16, KeepsOnlyDrawn: true,
	}
	for _, setting := range settings {
		if n := root.get(setting.key); n != nil {
			if err := setting.read(v, n); err != nil {
				return nil, err
			}
		}
	}
	if err := v.checkCombination(root); err != nil {
		return nil, err
	}
	if paths, given := v.Paths[model.TD]; v.Precision > 0 && given && paths == 0 {
		return nil, root.get("precision").errorf("with no paths there is nothing to add to; raise paths, which is the cap, or remove precision")
	}
	v.ownStepsizes = root.get("stepsizes") != nil
	v.lengthKey = root.get("stepsizes").or(root.get("horizon")).or(root.get("problem"))
	return v, v.checkSteps()
}

// checkCombination refuses keys that have no meaning together.
func (v *Variant) checkCombination(root *node) error {
	r, err := readRecursion(root)
	steps, episodes := root.get("steps"), root.get("episodes")
	switch {
	case err != nil:
		return err
	case episodes != nil && steps.or(root.get("horizon")) != nil:
		return episodes.errorf("a run ends after its episodes, its steps or its horizon; keep one of the three")
	case steps != nil && v.Horizon > 0:
		return steps.errorf("horizon is set too; keep steps for one sample budget at every stepsize, or horizon for one span of time")
	case episodes != nil && root.get("models") != nil && len(v.Models) > 0:
		return root.get("models").errorf("a diffusion has no episodes; remove models, or set horizon in place of episodes")
	case episodes != nil && root.get("precision") != nil:
		return root.get("precision").errorf("this is the precision of a model's weak error, and episodes have no models; set paths instead")
	case v.Radius > 0 && episodes != nil:
		return root.get("radius").errorf("a path is stopped by the step, not by the episode; remove radius, or count steps")
	case v.Radius > 0 && r.setup.Iterate != model.Last:
		return root.get("radius").errorf("a stopped path has no average; remove radius, or set iterate: last")
	}
	return nil
}

// dropModels leaves out the models where the system has none, so that a sweep over algorithms still runs. The inspection says why.
func (v *Variant) dropModels() {
	if v.System.NoModels() == nil {
		return
	}
	for _, dropped := range v.Models {
		delete(v.Paths, dropped)
	}
	v.Models = nil
}

// checkSteps refuses a stepsize that takes no step, or too many.
func (v *Variant) checkSteps() error {
	if v.Horizon == 0 || v.Stepsizes == nil {
		return nil
	}
	at := v.lengthKey
	if largest := v.Stepsizes[0]; stepsIn(v.Horizon, largest) < 1 {
		return at.errorf("the stepsize %g is larger than the horizon %g, so it takes no step; raise horizon, or drop that stepsize",
			largest, v.Horizon)
	}
	smallest := v.Stepsizes[len(v.Stepsizes)-1]
	if steps := stepsIn(v.Horizon, smallest); steps > MaxSteps {
		cause := "the stepsize"
		if !v.ownStepsizes {
			cause = "this chain mixes so slowly that the default stepsize"
		}
		return at.errorf("%s %g takes %.3g steps to reach the horizon %g, and the limit is %g; set larger stepsizes or a shorter horizon",
			cause, smallest, steps, v.Horizon, float64(MaxSteps))
	}
	return nil
}

func (v *Variant) readStepsizes(n *node) (err error) {
	if n.kind == mapping {
		v.Stepsizes, err = readGrid(n)
		return err
	}
	items := n.listed()
	if len(items) == 0 || len(items) > MaxStepsizes {
		return n.errorf("there are %d stepsizes; give from 1 to %d, or remove the key for the default", len(items), MaxStepsizes)
	}
	for _, item := range items {
		alpha, err := item.positive()
		if err != nil {
			return err
		}
		v.Stepsizes = append(v.Stepsizes, alpha)
	}
	slices.Sort(v.Stepsizes)
	slices.Reverse(v.Stepsizes)
	if v.Stepsizes = slices.Compact(v.Stepsizes); len(v.Stepsizes) < len(items) {
		v.Warnings = append(v.Warnings, n.warning("a stepsize is given twice, and runs once"))
	}
	return nil
}

// readGrid reads {from, to, ratio}. The grid begins at from, and goes no further than to.
func readGrid(n *node) ([]float64, error) {
	if err := n.only("from", "to", "ratio"); err != nil {
		return nil, err
	}
	from, to, ratio := 0.0, 0.0, 2.0
	for i, value := range []*float64{&from, &to, &ratio} {
		if given := n.get([]string{"from", "to", "ratio"}[i]); given != nil {
			var err error
			if *value, err = given.positive(); err != nil {
				return nil, err
			}
		}
	}
	if from == 0 || to == 0 || ratio == 1 {
		return nil, n.errorf("a grid needs from, to and a ratio other than 1, as in {from: 2^-3, to: 2^-10, ratio: 2}")
	}
	if to < from == (ratio > 1) {
		ratio = 1 / ratio
	}
	var grid []float64
	for k := 0.0; ; k++ {
		alpha := from * math.Pow(ratio, k)
		if fraction, _ := math.Frexp(ratio); fraction != 0.5 && k > 0 {
			alpha = tidy(alpha)
		}
		if alpha < min(from, to)*(1-1e-9) || alpha > max(from, to)*(1+1e-9) {
			break
		}
		if grid = append(grid, alpha); len(grid) > MaxStepsizes {
			return nil, n.errorf("the grid has more than %d stepsizes, which is the limit; take a ratio further from 1", MaxStepsizes)
		}
	}
	slices.Sort(grid)
	slices.Reverse(grid)
	return slices.Compact(grid), nil
}

// tidy gives a computed stepsize the bits of the typed one that it stands for,
// 0.001 or 2^-30, because those bits choose its random numbers.
func tidy(alpha float64) float64 {
	if power := model.PowerOfTwoBelow(alpha * math.Sqrt2); math.Abs(alpha/power-1) < 1e-9 {
		return power
	}
	return load.Round(alpha, 12)
}

func (v *Variant) readModels(n *node) error {
	if n.is("all") {
		return nil
	}
	chosen := map[string]bool{}
	for _, item := range n.listed() {
		if item.is(model.TD.String()) || item.is("none") {
			continue // TD always runs
		}
		if _, err := item.choice("model", diffusion.Names(diffusion.Models())...); err != nil {
			return err
		}
		chosen[item.text] = true
	}
	v.Models = slices.DeleteFunc(v.Models, func(m model.Process) bool { return !chosen[m.String()] })
	return nil
}

func (v *Variant) readPaths(n *node) error {
	if n.is("auto") {
		return nil
	}
	n = n.expanded("paths")
	if err := n.only(append([]string{"default"}, diffusion.Names(diffusion.Processes())...)...); err != nil {
		return err
	}
	counts := map[string]int{}
	for _, key := range n.keys {
		if given := n.get(key); given != nil {
			var err error
			if counts[key], err = given.count(0, MaxPaths); err != nil {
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

func (v *Variant) readRadius(n *node) (err error) {
	if !n.is("never", "none", "inf", ".inf", "false", "off") {
		v.Radius, err = n.positive()
	}
	return err
}

func (v *Variant) readFloor(n *node) error {
	mode, ok := n.mode()
	if v.Floor = mode; ok {
		return nil
	}
	if !n.isNumber() {
		return n.errorf("expected auto, true, false or a number of paths, not %s", n.describe())
	}
	paths, err := n.count(0, MaxPaths)
	if v.Floor = Off; paths > 0 {
		v.Floor, v.FloorPaths = On, paths
	}
	return err
}

func (v *Variant) readExact(n *node) error {
	mode, ok := n.mode()
	if v.Exact = mode; !ok {
		return n.errorf("expected auto, true or false, not %s", n.describe())
	}
	return nil
}

func (v *Variant) readKeepPaths(n *node) (err error) {
	if v.KeepsOnlyDrawn = n.is("auto"); !v.KeepsOnlyDrawn {
		v.KeepPaths, err = n.count(0, MaxKeepPaths)
	}
	return err
}

func (v *Variant) readPrecision(n *node) (err error) {
	if n.is("none", "false", "off") {
		return nil
	}
	if v.Precision, err = n.positive(); v.Precision >= 1 {
		return n.errorf("%s is not a fraction of the error; write 0.02 or 2%% for two per cent", n.text)
	}
	return err
}

func (v *Variant) readTests(n *node) error {
	items := n.listed()
	if len(items) == 0 || len(items) > MaxTests {
		return n.errorf("there are %d tests; give from 1 to %d, or remove the key for the default", len(items), MaxTests)
	}
	seen := map[string]bool{}
	for _, item := range items {
		if item.kind != scalar {
			return item.errorf("a test is text, like theta1^2, not %s; put it in quotes", item.describe())
		}
		if seen[item.text] {
			v.Warnings = append(v.Warnings, item.warning("%s is given twice, and runs once", item.describe()))
			continue
		}
		test, err := observable.New(item.text, v.System)
		if err != nil {
			return item.errorf("%w", err)
		}
		v.Tests, seen[item.text] = append(v.Tests, test), true
	}
	return nil
}
