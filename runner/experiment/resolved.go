package experiment

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model"
)

// Resolved returns the experiment as YAML, with the defaults that its variants share written out: after a run, all
// of them. It does not depend on the file's path, its comments, the order of its keys or the spelling of its numbers.
func (e *Experiment) Resolved() string {
	var text strings.Builder
	for _, key := range topKeys {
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

func (e *Experiment) resolve(root *node) (err error) {
	root = root.without("sweep")
	for _, a := range e.axes {
		root = root.without(strings.Split(a.key, ".")...)
	}
	for key, value := range e.sharedKeys() {
		written := &node{kind: verbatim, from: root.from, text: value}
		if root, err = root.with(strings.Split(key, "."), written); err != nil {
			return err
		}
	}
	w := &writer{}
	e.keys = map[string]string{}
	for _, key := range topKeys {
		switch n := root.get(key); {
		case key == "sweep":
			w.sweep(e.axes)
		case n == nil:
		case key == "problem" && n.kind == mapping && len(n.keys) > 0:
			w.block(key, n)
		default:
			w.WriteString(key + ": " + w.flow(n) + "\n")
		}
		e.keys[key] = w.String()
		w.Reset()
	}
	e.inputs = w.inputs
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
	maps.Copy(written, v.solved.implied)
	if v.Stepsizes != nil {
		written["stepsizes"] = flowList(v.Stepsizes, formatNumber)
	}
	if v.Tests == nil {
		delete(written, "tests")
	}
	written["paths"], written["budget"] = v.writtenPaths(), BudgetText(v.Budget)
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
	var tests []string
	for _, test := range v.Tests {
		tests = append(tests, test.Name)
	}
	settings := map[string]string{
		"tests": flowList(tests, quote), "models": flowList(v.Models, model.Process.String), "seed": strconv.FormatUint(v.Seed, 10),
		"floor": v.Floor.String(), "variance_reduction": strconv.FormatBool(v.VarianceReduction),
		"exact": v.Exact.String(), "keep_paths": strconv.Itoa(v.KeepPaths),
	}
	length := "steps"
	if v.System.ByEpisode {
		length = "episodes"
	}
	for key, value := range map[string]float64{"horizon": v.Horizon, length: float64(v.Steps), "radius": v.Radius, "precision": v.Precision} {
		if value > 0 {
			settings[key] = formatNumber(value)
		}
	}
	return settings
}
