package experiment

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Resolved returns the experiment as YAML, with the defaults that its variants
// share written out. It does not depend on the file's path, its comments, the
// order of its keys or the spelling of its numbers.
func (e *Experiment) Resolved() string { return e.resolved }

// Files returns what a results folder needs to rerun the experiment anywhere:
// experiment.yaml, and its inputs under inputs/. The paths have forward slashes.
func (e *Experiment) Files() map[string][]byte {
	files := map[string][]byte{"experiment.yaml": []byte(e.resolved)}
	maps.Copy(files, e.inputs)
	return files
}

func (e *Experiment) resolve(root *node, axes []*axis) (err error) {
	root = root.without("sweep")
	for _, a := range axes {
		root = root.without(strings.Split(a.key, ".")...)
	}
	shared := e.Variants[0].written()
	for _, v := range e.Variants[1:] {
		own := v.written()
		maps.DeleteFunc(shared, func(key, value string) bool { return own[key] != value })
	}
	maps.DeleteFunc(shared, func(key, _ string) bool {
		return slices.ContainsFunc(axes, func(a *axis) bool { return overlap(a.key, key) })
	})
	for key, value := range shared {
		if root, err = root.with(strings.Split(key, "."), &node{kind: verbatim, from: root.from, text: value}); err != nil {
			return err
		}
	}
	w := &writer{}
	for _, key := range topKeys {
		if n := root.get(key); n != nil && key == "problem" && n.kind == mapping && len(n.keys) > 0 {
			w.block(key, n)
		} else if n != nil {
			w.WriteString(key + ": " + w.flow(n) + "\n")
		}
	}
	w.sweep(axes)
	e.resolved, e.inputs = w.String(), w.inputs
	return nil
}

// written returns a variant's settings and its problem's defaults, as YAML by key.
func (v *Variant) written() map[string]string {
	written := v.settings()
	maps.Copy(written, v.solved.implied)
	written["stepsizes"] = flowList(v.Stepsizes, formatNumber)
	var counts []string
	for _, process := range v.processes() {
		counts = append(counts, process+": "+strconv.Itoa(v.Paths[process]))
	}
	written["paths"] = "{" + strings.Join(counts, ", ") + "}"
	if distinct := slices.Compact(slices.Sorted(maps.Values(v.Paths))); len(distinct) == 1 {
		written["paths"] = strconv.Itoa(distinct[0])
	}
	if v.Floor == On {
		written["floor"] = strconv.Itoa(v.FloorPaths)
	}
	return written
}

// settings returns those that a run cannot change and remain the same experiment.
func (v *Variant) settings() map[string]string {
	var tests []string
	for _, test := range v.Tests {
		tests = append(tests, test.Name)
	}
	settings := map[string]string{
		"tests": flowList(tests, quote), "models": flowList(v.Models, quote), "seed": strconv.FormatUint(v.Seed, 10),
		"floor": v.Floor.String(), "variance_reduction": strconv.FormatBool(v.VarianceReduction),
		"exact": v.Exact.String(), "keep_paths": strconv.Itoa(v.KeepPaths),
	}
	for key, value := range map[string]float64{"horizon": v.Horizon, "steps": float64(v.Steps), "radius": v.Radius, "precision": v.Precision} {
		if value > 0 {
			settings[key] = formatNumber(value)
		}
	}
	return settings
}

// A writer spells a tree in one way, and gathers the files that it names.
type writer struct {
	strings.Builder
	inputs map[string][]byte
}

func (w *writer) store(path string, in *input) string {
	if w.inputs == nil {
		w.inputs = map[string][]byte{}
	}
	w.inputs["inputs/"+path] = in.data
	return quote("inputs/" + path)
}

func (w *writer) flow(n *node) string {
	switch {
	case n.stored != nil:
		return w.store(n.stored.name(), n.stored)
	case n.kind == list:
		return flowList(n.items, w.flow)
	case n.kind == mapping:
		return "{" + strings.Join(w.pairs(n), ", ") + "}"
	case n.kind == verbatim:
		return n.text
	}
	return quote(n.text)
}

// pairs returns a mapping's "key: value"s: the known keys in their order, then the rest.
func (w *writer) pairs(n *node) (pairs []string) {
	order := append([]string{"kind", "from", "to"}, problemKeys...)
	rank := func(key string) int { return (slices.Index(order, key) + len(order) + 1) % (len(order) + 1) }
	keys := slices.Sorted(slices.Values(n.keys))
	slices.SortStableFunc(keys, func(a, b string) int { return rank(a) - rank(b) })
	for _, key := range keys {
		if value := n.get(key); value != nil {
			pairs = append(pairs, quote(key)+": "+w.flow(value))
		}
	}
	return pairs
}

func (w *writer) block(key string, n *node) {
	w.WriteString(key + ":\n  " + strings.Join(w.pairs(n), "\n  ") + "\n")
}

// sweep keeps the base name of a swept file, because it names the variant.
func (w *writer) sweep(axes []*axis) {
	if len(axes) > 0 {
		w.WriteString("sweep:\n")
	}
	for _, a := range axes {
		values := make([]string, len(a.values))
		for i, value := range a.values {
			if in := value.stored; in != nil && a.names[i] != in.hash()[:hashDigits] {
				values[i] = w.store(in.hash()+"/"+a.names[i], in)
			} else {
				values[i] = w.flow(value)
			}
		}
		w.WriteString("  " + quote(a.key) + ": [" + strings.Join(values, ", ") + "]\n")
	}
}

func flowList[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

var plainScalar = regexp.MustCompile(`^-?\w[\w.+*/^()-]*$`)

// quote spells text as a YAML scalar. Go's escapes are all YAML's too.
func quote(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
