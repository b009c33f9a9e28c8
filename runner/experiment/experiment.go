// Package experiment reads an experiment file: it builds the problem, and expands a sweep into variants.
// A horizon, stepsizes or tests that the file leaves out stay empty until the experiment is run or inspected.
package experiment

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tdsde/tdsde/configs"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/presets"
)

// The limits of an experiment. Those of its problem are in package load.
const (
	MaxFileBytes = load.MaxTreeBytes
	MaxValues    = load.MaxTreeValues // in the file, with aliases expanded
	MaxNesting   = 32
	MaxVariants  = 10_000
	MaxStepsizes = 100
	MaxTests     = 5_000
	MaxSteps     = 1e10 // of a path
	MaxPaths     = 1e12
	MaxKeepPaths = 10_000

	maxStatesSquaredByFeatures = 4e9
	maxTransitionsByFeatures   = 1e8
)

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
	keys        map[string]string // the resolved experiment, as the lines of each top key
	inputs      map[string][]byte
	fingerprint string

	completed  sync.Once
	incomplete error
}

// A Mode says whether an optional part of a run is done.
type Mode int

// The modes. Auto does the part where it is affordable.
const (
	Auto Mode = iota
	On
	Off
)

// String returns the mode as an experiment file has it.
func (m Mode) String() string { return [...]string{"auto", "true", "false"}[m] }

// A Variant is one problem with all its settings.
type Variant struct {
	Name  string
	Swept map[string]any // each swept key's value: a float64 or a string

	// System is shared by the variants that have the same problem, recursion and starting point.
	System    *model.System
	Stepsizes []float64 // descending and distinct
	Horizon   float64   // 0 when Steps is set
	Steps     int       // 0 when Horizon is set; episodes, if System.ByEpisode
	Tests     []*observable.Test
	Models    []model.Process // in the order of diffusion.Models
	// Paths has the numbers that the experiment names, for td and some of Models. 0 means exact answers only.
	Paths map[model.Process]int
	// Budget is the CPU time, by the model of cost, for all that is left to auto.
	Budget time.Duration
	Seed   uint64
	Radius float64 // 0 means that no path is stopped

	Floor             Mode
	FloorPaths        int
	VarianceReduction bool
	Exact             Mode
	KeepPaths         int
	// KeepsOnlyDrawn says that in a sweep only the variants that the report draws keep paths.
	KeepsOnlyDrawn bool
	Precision      float64 // 0 means that every path is run

	Inputs   []Input
	Warnings []string // from reading them

	solved *solved
	// lengthKey is where to report a run that is too short or too long, and ownStepsizes says that the file has them.
	lengthKey    *node
	ownStepsizes bool
}

// AutoPaths reports whether the paths are added in stages, where a verdict needs them.
func (v *Variant) AutoPaths() bool { return len(v.Paths) == 0 && v.Precision == 0 && v.Steps == 0 }

// Processes returns the recursion and then the models.
func (v *Variant) Processes() []model.Process { return append([]model.Process{model.TD}, v.Models...) }

// StepsAt returns the number of steps at a stepsize: Steps, or ⌊T/α⌋ with a
// quotient that is whole but for rounding taken as whole.
func (v *Variant) StepsAt(alpha float64) int {
	if v.Steps > 0 {
		return v.Steps
	}
	return int(stepsIn(v.Horizon, alpha))
}

func stepsIn(horizon, alpha float64) float64 { return math.Floor(horizon / alpha * (1 + 1e-13)) }

// Load reads the experiment file at path, or the built-in default if path is "".
// Each of sets is key=value, with a dotted key and a YAML value; a file named
// there is relative to the working directory.
func Load(path string, sets []string) (*Experiment, error) {
	if path == "" {
		text := configs.Default
		if choosesProblem(sets) {
			text = nil // the default's settings suit only its own problem
		}
		return read(&source{name: "the default experiment"}, "default", text, sets, nil)
	}
	text, err := readFile(path, MaxFileBytes)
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
	e, err := read(&source{name: path, dir: filepath.Dir(path)}, name, text, sets, nil)
	if err == nil {
		e.Path = path
	}
	return e, err
}

// Parse is Load for the text of a file. Files that it names are relative to the
// working directory.
func Parse(text []byte, sets ...string) (*Experiment, error) {
	return read(&source{name: "experiment"}, "default", text, sets, nil)
}

// ParseIn is Parse with files relative to dir, and errors that name the text as given.
func ParseIn(dir, name string, text []byte, sets ...string) (*Experiment, error) {
	return read(&source{name: name, dir: dir}, "default", text, sets, nil)
}

// FromProblem is Parse for a problem built in Go. The text holds the other keys,
// and may be empty.
func FromProblem(p *model.Problem, text []byte, sets ...string) (*Experiment, error) {
	if p == nil {
		return nil, &Error{Err: errors.New("the problem is nil")}
	}
	return read(&source{name: "experiment"}, "default", text, sets, p)
}

func read(from *source, name string, text []byte, sets []string, own *model.Problem) (*Experiment, error) {
	r := newReader()
	root, sweep, err := readDocument(from, text, sets, own)
	if err != nil {
		return nil, &Error{Err: err}
	}
	e := &Experiment{Name: name, Swept: len(sweep) > 0, axes: sweep}
	if e.Variants, err = r.variants(root, sweep); err != nil {
		return nil, err
	}
	e.fingerprint = fingerprint(e.Variants)
	if err := e.resolve(root); err != nil {
		return nil, &Error{Err: err}
	}
	return e, nil
}

// readDocument returns the file's tree and its sweep, with the settings of the command line applied.
func readDocument(from *source, text []byte, sets []string, own *model.Problem) (*node, []*axis, error) {
	root, err := parseDocument(from, text)
	if err == nil && own != nil {
		root, err = withSnapshot(root, own)
	}
	if err != nil {
		return nil, nil, err
	}
	overrides, err := readOverrides(sets)
	if err != nil {
		return nil, nil, err
	}
	for _, o := range overrides {
		if root, err = o.apply(root); err != nil {
			return nil, nil, err
		}
	}
	axes, err := readSweep(root)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range axes {
		for _, o := range overrides {
			if err := o.applyWithin(a, root); err != nil {
				return nil, nil, err
			}
		}
	}
	return root, axes, checkSweptAlgorithm(root, axes)
}
