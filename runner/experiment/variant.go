package experiment

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment/internal/problem"
	"github.com/tdsde/tdsde/runner/internal/lists"
)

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

// An Input says how one of the experiment's matrices was read: its key, its file, and a line that describes it.
type Input = problem.Input

// A Variant is one problem with all its settings.
type Variant struct {
	Name  string
	Swept map[string]any // each swept key's value: a float64 or a string. A parameter that the algorithm lacks has none

	// System is shared by the variants that have the same problem, recursion and starting point.
	System    *model.System
	Stepsizes []float64 // descending and distinct
	Horizon   float64   // 0 when Steps is set
	Steps     int       // 0 when Horizon is set; episodes, if System.ByEpisode
	MoreSteps Record
	Tests     []*observable.Test
	RankBy    *observable.Test // nil leaves it to the ranking, which takes an error
	Models    []model.Process  // in the order of diffusion.Models
	// LostModels says that the run would have had models, but that its system has none.
	LostModels bool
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

	solved *problem.Solved
	// modelsLeftOpen holds in a sweep of so many steps that mentions no model, until ChooseModels.
	modelsLeftOpen bool
	// lengthKey is where to report a run that is too short or too long, and ownStepsizes says that the file has them.
	lengthKey    *node
	ownStepsizes bool
}

// AutoPaths reports whether the paths are added in stages, where a verdict needs them.
func (v *Variant) AutoPaths() bool { return len(v.Paths) == 0 && v.Precision == 0 && v.Steps == 0 }

// Processes returns the recursion and then the models.
func (v *Variant) Processes() []model.Process { return append([]model.Process{model.TD}, v.Models...) }

// ChooseModels keeps the models that pass keep, if the experiment leaves them open. Only its first call counts.
func (v *Variant) ChooseModels(keep func(model.Process) bool) {
	if v.modelsLeftOpen {
		v.keepModels(keep)
		v.modelsLeftOpen = false
	}
}

func (v *Variant) keepModels(keep func(model.Process) bool) {
	v.Models = lists.Filter(v.Models, keep)
	maps.DeleteFunc(v.Paths, func(p model.Process, _ int) bool { return !slices.Contains(v.Processes(), p) })
}

// StepsAt returns the number of steps at a stepsize: Steps, or ⌊T/α⌋ with a
// quotient that is whole but for rounding taken as whole.
func (v *Variant) StepsAt(alpha float64) int {
	if v.Steps > 0 {
		return v.Steps
	}
	return int(stepsIn(v.Horizon, alpha))
}

func stepsIn(horizon, alpha float64) float64 { return math.Floor(horizon / alpha * (1 + 1e-13)) }
