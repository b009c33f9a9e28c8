package store

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/tables"
)

// The rules for reading files change between releases, and so do defaults. So a
// stored experiment is used only where it still gives what its folder recorded.

const transitionsKey = "problem.transitions"

// ExperimentText returns the experiment that the archive is for. Format 1 has it only in experiment.yaml.
func (a *Archive) ExperimentText() string {
	if a.Request.Format1() {
		return experimentFileIn(a.Dir)
	}
	return a.Request.Experiment
}

// experimentFileIn returns "" if dir has no such file.
func experimentFileIn(dir string) string {
	text, _ := atomicfile.Read(filepath.Join(dir, ExperimentFile))
	return string(text)
}

// parseStored reads the experiment that is stored in dir, with the defaults of a saved request, or else with today's.
func parseStored(dir, text string, saved *checkpoint.Request) (*experiment.Experiment, error) {
	e, err := experiment.ParseIn(dir, "the experiment stored in "+dir, []byte(text))
	if err != nil {
		return nil, err
	}
	if saved == nil {
		return e, plan.FillDefaults(e)
	}
	return e, plan.FillDefaultsAfter(e, func() error { return takeDefaults(e, saved) })
}

// Experiment reads the archive's experiment again, inputs and all. It is refused unless that gives exactly the
// identity of each variant in the checkpoint.
func (a *Archive) Experiment() (*experiment.Experiment, error) {
	e, err := parseStored(a.Dir, a.ExperimentText(), a.Request)
	if err == nil {
		err = checkpointRecord(a).checkSame(e)
	}
	if err != nil {
		return nil, refusal.New("%s holds paths whose problem this tdsde cannot read as it was (%w). "+
			"The paths are intact: if %s or %s/ was changed or moved, put it back, "+
			"and otherwise use the tdsde that began the run", a.Dir, err, ExperimentFile, inputsDir)
	}
	return e, nil
}

// checkSame returns nil if an experiment has just the variants that were recorded, and otherwise names what differs.
func (r *record) checkSame(e *experiment.Experiment) error {
	if len(e.Variants) != len(r.variants) {
		return fmt.Errorf("it had %d variants, and now has %d", len(r.variants), len(e.Variants))
	}
	for _, v := range e.Variants {
		differences, found := r.variants[v.Name]
		if !found {
			return fmt.Errorf("it had no variant %q", v.Name)
		}
		if keys := differences(v); len(keys) > 0 {
			return fmt.Errorf("%sit now differs in %s", plan.Prefix(v.Name), strings.Join(keys, ", "))
		}
	}
	return nil
}

// CheckMeaning refuses an experiment whose file lies in a results folder, if it has taken over from the
// folder's stored experiment a value that is not the recorded one. What the user has replaced is no such value.
func CheckMeaning(e *experiment.Experiment) error {
	if e.Path == "" {
		return nil
	}
	dir := filepath.Dir(e.Path)
	r := readRecord(dir)
	if r == nil || r.checkSame(e) == nil {
		return nil
	}
	stored, err := parseStored(dir, r.text, nil)
	if err != nil {
		return nil //nolint:nilerr // e could be read, so the user has given the problem anew
	}
	stored.KeepNames(slices.Collect(maps.Keys(r.variants)))
	var identities []map[string]string
	for _, v := range e.Variants {
		identities = append(identities, v.Identity())
	}
	for _, v := range stored.Variants {
		identity := v.Identity()
		replaced := func(key string) bool { return !takesOver(identities, identity, key) }
		keys := slices.DeleteFunc(r.misread(v), replaced)
		if len(keys) > 0 {
			return refusal.New("%s no longer means what the folder's %s recorded: %s%s would differ, "+
				"since this tdsde reads it by other rules or its files have changed. "+
				"To repeat that run, use the tdsde that made it, or give those keys anew. "+
				"To accept the difference, copy the file and %s/ to a folder of their own, and run it there",
				e.Path, r.source, plan.Prefix(v.Name), strings.Join(keys, ", "), inputsDir)
		}
	}
	return nil
}

// misread returns the keys in which a variant of the stored experiment now means something else.
func (r *record) misread(v *experiment.Variant) []string {
	differences, found := r.variants[v.Name]
	if !found {
		return nil
	}
	return slices.DeleteFunc(differences(v), func(key string) bool {
		// Labels change no result, and the text may be from before the run gained models or floors.
		harmless := key == "problem.labels" || key == "models" || key == "floor"
		return harmless || r.mayBeEdited && !comesFromInput(r.text, key)
	})
}

// takesOver reports whether one of the identities has a stored variant's value of a key.
// That the key is absent from both counts only on the same chain, since most problems lack it.
func takesOver(identities []map[string]string, stored map[string]string, key string) bool {
	return slices.ContainsFunc(identities, func(identity map[string]string) bool {
		return identity[key] == stored[key] && (stored[key] != "" || identity[transitionsKey] == stored[transitionsKey])
	})
}

// comesFromInput reports whether a resolved experiment takes a key from one of its stored files.
// A part of the problem that it does not list comes with the transitions.
func comesFromInput(resolved, key string) bool {
	name, inProblem := strings.CutPrefix(key, "problem.")
	for line := range strings.Lines(resolved) {
		if lineKey, value, _ := strings.Cut(strings.TrimSpace(line), ":"); lineKey == name || lineKey == key {
			return strings.Contains(value, inputsDir+"/")
		}
	}
	return inProblem && key != transitionsKey && comesFromInput(resolved, transitionsKey)
}

func isSameText(stored, resolved string) bool { return stored == resolved }

// tablesAreOf reports whether the experiment of dir's tables matches a resolved
// one, either as it was stored or as this release would store the same problem.
func tablesAreOf(dir, resolved string, matches func(stored, resolved string) bool) bool {
	metadata, err := tables.ReadMetadata(dir)
	if err != nil || matches(metadata.Experiment, resolved) {
		return err == nil
	}
	e, err := parseStored(dir, metadata.Experiment, nil)
	if err != nil || !matches(e.Resolved(), resolved) {
		return false
	}
	r := tablesRecord(dir)
	return r != nil && r.checkSame(e) == nil
}
