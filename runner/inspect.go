package runner

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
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
	// ExactSeconds estimates the time of the exact moments on one core.
	ExactSeconds float64 `json:"exact_seconds"`

	uncorrelated, additiveNoise bool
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

// Inspect returns the theory and the plan of an experiment. It simulates nothing.
func Inspect(ctx context.Context, e *experiment.Experiment) (Inspections, error) {
	s, err := newSession(ctx, e, Shard{}, Options{})
	if err != nil {
		return nil, err
	}
	if err := s.inspect(ctx, s.options.Workers); err != nil {
		return nil, err
	}
	return s.inspections(), nil
}

func (p *plan) inspections() Inspections {
	all := make(Inspections, len(p.studies))
	for i, st := range p.studies {
		all[i] = st.inspection
	}
	return all
}

// inspect gives each study its inspection. Those that share a system share its theory.
func (p *plan) inspect(ctx context.Context, workers int) error {
	shared := map[*model.System]*Inspection{}
	var systems, studies []task
	for _, st := range p.studies {
		if shared[st.System] == nil {
			shared[st.System] = new(Inspection)
			for _, part := range shared[st.System].parts(st.System) {
				systems = append(systems, func(context.Context) error { part(); return nil })
			}
		}
		studies = append(studies, func(context.Context) error { st.inspect(*shared[st.System]); return nil })
	}
	if err := runDetached(ctx, workers, systems); err != nil {
		return err
	}
	return runDetached(ctx, workers, studies)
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
				in.TauCorr, in.TMix = known(m.TauCorr), new(int64(m.TMix))
				in.PaperAlpha0 = known(s.Bounds().Alpha0)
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
	in.NormA, in.DecayRate, in.ApproximationError = s.NormA, known(s.DecayRate), known(s.ApproximationError())
}

func (in *Inspection) describeNoise(s *model.System) {
	noise := s.Noise(model.SDE)
	gamma, sigma := noise.Covariance(make([]float64, s.D)), s.Sigma()
	in.GammaStar, in.Sigma = rowsOf(gamma), rowsOf(sigma)
	in.DEff = known(model.EffectiveDimension(gamma))
	in.FloorPerAlpha, in.ValueFloorPerAlpha = known(mat.Trace(sigma)), known(s.ValueVariance(sigma))
	if modes, ok := noise.Modes(); ok {
		in.NoiseRank = new(int64(len(modes)))
	}
	in.uncorrelated, in.additiveNoise = s.SameNoise(model.SDE, model.IID), s.SameNoise(model.SDE, model.OU)
}

// inspect adds to the theory of the study's system what depends on the rest of the experiment.
func (st *study) inspect(in Inspection) {
	in.Variant, in.Stepsizes, in.Plan = st.Name, st.Stepsizes, []PlannedJob{}
	if st.Steps > 0 {
		in.Steps = new(int64(st.Steps))
	} else {
		in.Horizon = new(st.Horizon)
	}
	for _, test := range st.Tests {
		in.Tests = append(in.Tests, test.Name)
	}
	assumptions, failures := checkAssumptions(st.System)
	in.Assumptions = assumptions
	st.findExceededLimits(&in)
	in.Warnings = append([]string{}, slices.Concat(st.Warnings, failures, st.stepsizeWarnings(), st.radiusWarnings(), in.missingValues(st.System))...)
	for _, limit := range []**float64{&in.TDStabilityLimit, &in.SDEStabilityLimit} {
		if *limit != nil {
			*limit = known(**limit)
		}
	}
	for _, c := range st.cells {
		in.ExactSeconds += c.solveCost() / 1e9
		for _, j := range c.jobs {
			planned := PlannedJob{Alpha: c.alpha, Process: j.key.Process, Floor: j.key.Floor, Paths: j.paths, Seconds: float64(j.paths) * j.pathCost / 1e9}
			if !j.key.Floor {
				planned.Steps = new(int64(j.spec.Mesh.Length()))
			}
			in.Plan = append(in.Plan, planned)
		}
	}
	st.inspection = &in
}

// known returns a pointer to v, or nil if v is NaN or infinite.
func known(v float64) *float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return new(v + 0) // −0 + 0 is 0
}

func allKnown(values []float64) []*float64 {
	pointers := make([]*float64, len(values))
	for i, v := range values {
		pointers[i] = known(v)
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
