// Package experiment reads an experiment file: it builds the problem, and expands a sweep into variants.
// A horizon, stepsizes or tests that the file leaves out stay empty until the experiment is run or inspected.
//
// Begin with [Load] and [Variant]. The sweep is expanded in sweep.go, each variant's settings are read in settings.go,
// and resolved.go writes the experiment out again. Under internal, document holds the YAML, and problem reads the keys
// that make a system.
package experiment

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tdsde/tdsde/configs"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/model/presets"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
	"github.com/tdsde/tdsde/runner/experiment/internal/problem"
)

// The limits of an experiment. Those of its problem are in package load.
const (
	MaxFileBytes = load.MaxTreeBytes
	maxVariants  = 10_000
	MaxStepsizes = 100
	maxTests     = 5_000
	MaxSteps     = 1e10 // of a path
	MaxPaths     = 1e12
	maxKeepPaths = 10_000
)

type node = document.Node

// An Error is a fault of the user's input. It gives the place, the cause and the way out.
type Error struct {
	Variant string // the one at fault, under a sweep
	Err     error
}

func (e *Error) Error() string {
	if e.Variant != "" {
		return e.Err.Error() + " (in the variant " + e.Variant + ")"
	}
	return e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// An Experiment is a file's variants, with all that is needed to rerun them.
type Experiment struct {
	Name     string // the file's base name without its extension, or "default"
	Path     string // of the file, if it came from one
	Swept    bool
	Variants []*Variant // one, named "", without a sweep

	axes        []*axis
	choices     [][]int           // each variant's index along every axis
	keys        map[string]string // the resolved experiment, as the lines of each top key
	inputs      document.Writer
	fingerprint string

	completed  sync.Once
	incomplete error
}

// Load reads the experiment file at path, or the built-in default if path is "".
// Each of sets is key=value, with a dotted key and a YAML value; a file named
// there is relative to the working directory.
func Load(path string, sets []string) (*Experiment, error) {
	if path == "" {
		text := configs.Default
		if document.ChoosesProblem(sets) {
			text = nil // the default's settings suit only its own problem
		}
		return read(&document.Source{Name: "the default experiment"}, "default", text, sets, nil)
	}
	text, err := document.ReadFile(path, MaxFileBytes)
	if _, isPreset := presets.Find(path); err != nil && isPreset {
		err = fmt.Errorf("%w; for the preset, leave out the file and give --set problem.preset=%s", err, path)
	}
	if err != nil {
		return nil, &Error{Err: err}
	}
	base := filepath.Base(path)
	name := strings.TrimSuffix(base, filepath.Ext(base))
	if strings.Trim(name, ".") == "" {
		name = base
	}
	e, err := read(&document.Source{Name: path, Dir: filepath.Dir(path)}, name, text, sets, nil)
	if err == nil {
		e.Path = path
	}
	return e, err
}

// Parse is Load for the text of a file. Files that it names are relative to the
// working directory.
func Parse(text []byte, sets ...string) (*Experiment, error) {
	return ParseIn("", "experiment", text, sets...)
}

// ParseIn is Parse with files relative to dir, and errors that name the text as given.
func ParseIn(dir, name string, text []byte, sets ...string) (*Experiment, error) {
	return read(&document.Source{Name: name, Dir: dir}, "default", text, sets, nil)
}

// FromProblem is Parse for a problem built in Go. The text holds the other keys,
// and may be empty.
func FromProblem(p *model.Problem, text []byte, sets ...string) (*Experiment, error) {
	if p == nil {
		return nil, &Error{Err: errors.New("the problem is nil")}
	}
	return read(&document.Source{Name: "experiment"}, "default", text, sets, p)
}

func read(from *document.Source, name string, text []byte, sets []string, own *model.Problem) (*Experiment, error) {
	root, sweep, err := readDocument(from, text, sets, own)
	if err != nil {
		return nil, &Error{Err: err}
	}
	e := &Experiment{Name: name, Swept: len(sweep) > 0, axes: sweep, choices: usefulChoices(root, sweep)}
	if e.Variants, err = readVariants(root, sweep, e.choices); err != nil {
		return nil, err
	}
	if err := e.resolve(root); err != nil {
		return nil, &Error{Err: err}
	}
	return e, nil
}

// readDocument returns the file's tree and its sweep, with the settings of the command line applied.
func readDocument(from *document.Source, text []byte, sets []string, own *model.Problem) (*node, []*axis, error) {
	root, err := document.Parse(from, text)
	if err == nil && own != nil {
		root, err = problem.WithSnapshot(root, own)
	}
	if err != nil {
		return nil, nil, err
	}
	overrides, err := document.ReadOverrides(sets)
	if err != nil {
		return nil, nil, err
	}
	for _, o := range overrides {
		if root, err = o.Apply(root); err != nil {
			return nil, nil, err
		}
	}
	axes, err := readSweep(root)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range axes {
		for _, o := range overrides {
			if err := o.ApplyWithin(root, a.key, a.values); err != nil {
				return nil, nil, err
			}
		}
	}
	return root, axes, checkSweptAlgorithm(root, axes)
}
