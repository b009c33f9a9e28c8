package experiment

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// Resolved returns the experiment as YAML, with the defaults that its variants share written out: after a run, all
// of them. It does not depend on the file's path, its comments, the order of its keys or the spelling of its numbers.
func (e *Experiment) Resolved() string {
	var text strings.Builder
	for _, key := range document.TopKeys {
		text.WriteString(e.keys[key])
	}
	return text.String()
}

// Files returns what a results folder needs to rerun the experiment anywhere:
// experiment.yaml, and its inputs under inputs/. The paths have forward slashes.
func (e *Experiment) Files() map[string][]byte {
	files := map[string][]byte{"experiment.yaml": []byte(e.Resolved())}
	maps.Copy(files, e.inputs)
	return files
}

// resolve writes out the tree, once the variants have been read from it.
func (e *Experiment) resolve(root *node) (err error) {
	root = root.Without("sweep")
	for _, a := range e.axes {
		root = root.Without(a.key)
	}
	for key, value := range e.sharedKeys() {
		if root, err = root.With(key, root.Verbatim(value)); err != nil {
			return err
		}
	}
	w := document.Writer{}
	e.keys, e.inputs = map[string]string{}, w
	for _, key := range root.Keys {
		switch n := root.Get(key); {
		case n == nil:
		case key == "problem" && len(n.Keys) > 0:
			e.keys[key] = key + ":\n  " + strings.Join(w.Pairs(n), "\n  ") + "\n"
		default:
			e.keys[key] = key + ": " + w.Flow(n) + "\n"
		}
	}
	if e.Swept {
		e.keys["sweep"] = "sweep:\n"
	}
	for _, a := range e.axes {
		e.keys["sweep"] += "  " + document.Quote(a.key) + ": " + document.FlowList(a.values, w.Flow) + "\n"
	}
	return nil
}

// sharedKeys returns the keys that are not swept and have the same value in every variant, as YAML.
func (e *Experiment) sharedKeys() map[string]string {
	shared := e.Variants[0].written()
	for _, v := range e.Variants[1:] {
		own := v.written()
		maps.DeleteFunc(shared, func(key, value string) bool { return own[key] != value })
	}
	maps.DeleteFunc(shared, func(key, _ string) bool {
		return slices.ContainsFunc(e.axes, func(a *axis) bool { return overlap(a.key, key) })
	})
	return shared
}

// written returns a variant's settings and its problem's defaults, as YAML by key.
func (v *Variant) written() map[string]string {
	written := v.settings()
	maps.Copy(written, v.solved.Implied)
	if v.Stepsizes != nil {
		written["stepsizes"] = document.FlowList(v.Stepsizes, document.FormatNumber)
	}
	if v.Tests == nil {
		delete(written, "tests")
	}
	written["paths"] = v.writtenPaths()
	written["budget"] = BudgetText(v.Budget)
	if v.KeepsOnlyDrawn {
		written["keep_paths"] = "auto"
	}
	if v.Floor == On {
		written["floor"] = strconv.Itoa(v.FloorPaths)
	}
	return written
}

// writtenPaths leaves out the processes whose paths the budget decides.
func (v *Variant) writtenPaths() string {
	var counts []string
	for _, process := range v.Processes() {
		if paths, given := v.Paths[process]; given {
			counts = append(counts, process.String()+": "+strconv.Itoa(paths))
		}
	}
	switch distinct := slices.Compact(slices.Sorted(maps.Values(v.Paths))); {
	case len(counts) == 0:
		return "auto"
	case len(counts) == len(v.Processes()) && len(distinct) == 1:
		return strconv.Itoa(distinct[0])
	}
	return "{" + strings.Join(counts, ", ") + "}"
}

// settings returns those that a run cannot change and remain the same experiment.
func (v *Variant) settings() map[string]string {
	settings := map[string]string{
		"tests":              document.FlowList(v.TestNames(), document.Quote),
		"models":             document.FlowList(v.Models, model.Process.String),
		"seed":               strconv.FormatUint(v.Seed, 10),
		"floor":              v.Floor.String(),
		"variance_reduction": strconv.FormatBool(v.VarianceReduction),
		"exact":              v.Exact.String(),
		"keep_paths":         strconv.Itoa(v.KeepPaths),
	}
	if record := v.MoreSteps.written(); record != "" {
		settings["record"] = record
	}
	length := "steps"
	if v.System.ByEpisode {
		length = "episodes"
	}
	for key, value := range map[string]float64{
		"horizon": v.Horizon, length: float64(v.Steps), "radius": v.Radius, "precision": v.Precision,
	} {
		if value > 0 {
			settings[key] = document.FormatNumber(value)
		}
	}
	return settings
}

// Identity returns a short value for each key that makes this experiment what it
// is. It leaves out what a run may be extended in: the stepsizes, the paths, the budget and
// the floor's number of paths. Large values are hashes of their resolved content.
func (v *Variant) Identity() map[string]string {
	identity := v.settings()
	maps.Copy(identity, v.solved.Identity())
	return identity
}
