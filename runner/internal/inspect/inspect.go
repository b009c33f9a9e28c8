// Package inspect says what the theory knows of a variant before any path is run:
// the paper's objects, the limits on the stepsize, the assumptions that fail, and the cost.
package inspect

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

// An Inspection is what the theory says of one variant, and what running it will
// cost. What is infinite or too costly is nil, with a warning.
type Inspection struct {
	Variant     string   `json:"variant,omitempty"`
	States      int      `json:"states"` // how many are recurrent
	Labels      []string `json:"labels"`
	Dimension   int      `json:"dimension"`
	FeatureRank int      `json:"feature_rank"`
	// These three are indexed by the user's states.
	Stationary []float64  `json:"stationary"`
	Values     []*float64 `json:"values"`
	TrueValues []*float64 `json:"true_values"`

	A         [][]float64 `json:"A"`
	B         []float64   `json:"b"`
	ThetaStar []float64   `json:"theta_star"`
	GammaStar [][]float64 `json:"gamma_star"`
	Sigma     [][]float64 `json:"sigma"`

	NoiseRank          *int64    `json:"noise_rank"`
	DEff               *float64  `json:"d_eff"`
	TauCorr            *float64  `json:"tau_corr"`
	TMix               *int64    `json:"t_mix"`
	NormA              float64   `json:"norm_a"`
	DecayRate          *float64  `json:"decay_rate"`
	FloorPerAlpha      *float64  `json:"floor_per_alpha"`
	ValueFloorPerAlpha *float64  `json:"value_floor_per_alpha"`
	ApproximationError *float64  `json:"approximation_error"`
	BiasPerAlpha       []float64 `json:"bias_per_alpha"`
	PaperAlpha0        *float64  `json:"paper_alpha0"`
	TDStabilityLimit   *float64  `json:"td_stability_limit"`
	SDEStabilityLimit  *float64  `json:"sde_stability_limit"`
	AsymptoticStepsize float64   `json:"asymptotic_stepsize"`

	Assumptions map[string]bool `json:"assumptions"`
	Warnings    []string        `json:"warnings"`

	// The experiment, with its defaults. One of Horizon and Steps is nil.
	Stepsizes []float64    `json:"stepsizes"`
	Horizon   *float64     `json:"horizon"`
	Steps     *int64       `json:"steps"`
	Tests     []string     `json:"tests"`
	Plan      []PlannedJob `json:"plan"`
	// These estimate the time of the exact moments, and of the whole run, on one core.
	ExactSeconds float64 `json:"exact_seconds"`
	Seconds      float64 `json:"seconds"`

	// Uncorrelated says that Γ is the covariance of one step, and AdditiveNoise that it does not depend on θ.
	Uncorrelated  bool `json:"-"`
	AdditiveNoise bool `json:"-"`

	exceededLimits map[model.Process]float64
}

// A PlannedJob is the paths of one process at one stepsize.
type PlannedJob struct {
	Alpha   float64 `json:"alpha"`
	Process string  `json:"process"`
	Floor   bool    `json:"floor"`
	Paths   int     `json:"paths"`
	Steps   *int64  `json:"steps"`   // of TD or of the integrator in one path; nil for the floor
	Seconds float64 `json:"seconds"` // an estimate, on one core
}

// Inspections has one entry for each variant. In JSON it is a list under a sweep, and otherwise one object.
type Inspections []*Inspection

// MarshalJSON implements json.Marshaler.
func (all Inspections) MarshalJSON() ([]byte, error) {
	if len(all) == 1 && all[0].Variant == "" {
		return json.Marshal(all[0])
	}
	return json.Marshal([]*Inspection(all))
}

// An Inspector inspects the variants of one experiment, each once. Those that share a
// system share its theory. It is safe for concurrent use.
type Inspector struct {
	mutex   sync.Mutex
	systems map[*model.System]*sharedTheory
}

type sharedTheory struct {
	waiting int // variants
	once    sync.Once
	theory  Inspection
	err     error
}

// NewInspector returns an inspector for the variants.
func NewInspector(variants []*experiment.Variant) *Inspector {
	i := &Inspector{systems: map[*model.System]*sharedTheory{}}
	for _, v := range variants {
		if i.systems[v.System] == nil {
			i.systems[v.System] = new(sharedTheory)
		}
		i.systems[v.System].waiting++
	}
	return i
}

// take returns a system's theory, and forgets it when its last variant has come.
func (i *Inspector) take(s *model.System) *sharedTheory {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	shared := i.systems[s]
	shared.waiting--
	if shared.waiting == 0 {
		delete(i.systems, s)
	}
	return shared
}

// Inspect returns a variant's inspection. It fails only if ctx ends.
func (i *Inspector) Inspect(ctx context.Context, v *plan.Variant, workers *pool.Pool) (*Inspection, error) {
	shared := i.take(v.System)
	shared.once.Do(func() {
		var tasks []pool.Task
		for _, part := range shared.theory.parts(v.System) {
			tasks = append(tasks, pool.Do(part))
		}
		shared.err = workers.RunDetached(ctx, tasks)
	})
	if shared.err != nil {
		return nil, shared.err
	}
	in := shared.theory
	if err := workers.RunDetached(ctx, []pool.Task{pool.Do(func() { in.describeVariant(v) })}); err != nil {
		return nil, err
	}
	return &in, nil
}

// parts returns independent functions that fill in the theory of a system. A
// stability limit is left at +Inf if there is none, and nil if it is not known.
func (in *Inspection) parts(s *model.System) []func() {
	limit := func(process model.Process) *float64 {
		if value, ok := exact.StabilityLimit(s, process, 2); ok {
			return &value
		}
		return nil
	}
	return []func(){
		func() {
			if m := s.Mixing(); m.Known && m.Period == 1 {
				in.TauCorr, in.TMix = Known(m.TauCorr), new(int64(m.TMix))
				in.PaperAlpha0 = Known(s.Bounds().Alpha0)
			}
			in.AsymptoticStepsize = s.AsymptoticStepsize()
		},
		func() { in.describeMeans(s) },
		func() { in.describeNoise(s) },
		func() { in.BiasPerAlpha = exact.StationaryBias(s) },
		func() { in.TDStabilityLimit = limit(model.TD) },
		func() { in.SDEStabilityLimit = limit(model.SDE) },
	}
}

func (in *Inspection) describeMeans(s *model.System) {
	in.States, in.Labels, in.Dimension, in.FeatureRank = s.RecurrentStates(), s.Problem.Labels, s.D, s.Rank
	in.Stationary = make([]float64, s.Problem.States)
	for state, user := range s.UserState {
		in.Stationary[user] = s.Stationary[state]
	}
	in.Values, in.TrueValues = allKnown(s.Values()), allKnown(s.TrueValues())
	in.A, in.B, in.ThetaStar = rowsOf(s.A), s.B, s.ThetaStar
	in.NormA, in.DecayRate, in.ApproximationError = s.NormA, Known(s.DecayRate), Known(s.ApproximationError())
}

func (in *Inspection) describeNoise(s *model.System) {
	noise := s.Noise(model.SDE)
	gamma, sigma := noise.Covariance(make([]float64, s.D)), s.Sigma()
	in.GammaStar, in.Sigma = rowsOf(gamma), rowsOf(sigma)
	in.DEff = Known(model.EffectiveDimension(gamma))
	in.FloorPerAlpha, in.ValueFloorPerAlpha = Known(mat.Trace(sigma)), Known(s.ValueVariance(sigma))
	if modes, ok := noise.Modes(); ok {
		in.NoiseRank = new(int64(len(modes)))
	}
	in.Uncorrelated, in.AdditiveNoise = s.SameNoise(model.SDE, model.IID), s.SameNoise(model.SDE, model.OU)
}

// describeVariant adds to the theory of a system what depends on the rest of the experiment.
func (in *Inspection) describeVariant(v *plan.Variant) {
	in.Variant, in.Stepsizes, in.Plan = v.Name, v.Stepsizes, []PlannedJob{}
	if v.Steps > 0 {
		in.Steps = new(int64(v.Steps))
	} else {
		in.Horizon = new(v.Horizon)
	}
	for _, test := range v.Tests {
		in.Tests = append(in.Tests, test.Name)
	}
	assumptions, failures := checkAssumptions(v.System)
	in.Assumptions = assumptions
	in.findExceededLimits(v)
	in.Warnings = append([]string{}, slices.Concat(v.Warnings, failures, in.stepsizeWarnings(v), radiusWarnings(v), in.missingValues(v.System))...)
	for _, limit := range []**float64{&in.TDStabilityLimit, &in.SDEStabilityLimit} {
		if *limit != nil {
			*limit = Known(**limit)
		}
	}
	in.ExactSeconds = v.ExactCost() / cost.Second
	in.Seconds = in.ExactSeconds + v.WritingCost()/cost.Second
	for _, j := range v.Jobs() {
		key := j.Key()
		planned := PlannedJob{Alpha: key.Alpha, Process: key.Process, Floor: key.Floor, Paths: j.Paths, Seconds: j.Cost() / cost.Second}
		if !key.Floor {
			planned.Steps = new(int64(j.Spec.Mesh.Length()))
		}
		in.Plan = append(in.Plan, planned)
		in.Seconds += planned.Seconds
	}
}

// Known returns a pointer to v, or nil if v is NaN or infinite.
func Known(v float64) *float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return new(v + 0) // −0 + 0 is 0
}

func allKnown(values []float64) []*float64 {
	pointers := make([]*float64, len(values))
	for i, v := range values {
		pointers[i] = Known(v)
	}
	return pointers
}

func rowsOf(m mat.Matrix) [][]float64 {
	n, _ := m.Dims()
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = mat.Row(nil, i, m)
	}
	return rows
}
