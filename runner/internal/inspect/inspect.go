// Package inspect says what the theory knows of a variant before any path is run:
// the paper's objects, the limits on the stepsize, the assumptions that fail, and the cost.
//
// Begin with [Inspection], which an [Inspector] fills in: the theory of a system in theory.go, and the
// warnings and notes in warnings.go. Its text is written in text.go.
package inspect

import (
	"encoding/json"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/experiment"
)

// An Inspection is what the theory says of one variant, and what running it will
// cost. What does not exist, is infinite or is too costly is nil, and Warnings or Notes say why.
type Inspection struct {
	Variant     string             `json:"variant,omitempty"`
	Inputs      []experiment.Input `json:"inputs"`
	Algorithm   string             `json:"algorithm"`
	Sampling    string             `json:"sampling"`
	OffPolicy   bool               `json:"off_policy"`
	States      int                `json:"states"` // how many are recurrent
	Labels      []string           `json:"labels"`
	Dimension   int                `json:"dimension"`
	FeatureRank int                `json:"feature_rank"`
	// These three are indexed by the user's states.
	Stationary []float64  `json:"stationary"`
	Values     []*float64 `json:"values"`
	TrueValues []*float64 `json:"true_values"`

	// These cover θ and then, for a gradient method, w.
	A                 [][]float64 `json:"A"`
	B                 []float64   `json:"b"`
	ThetaStar         []float64   `json:"theta_star"`
	GammaStar         [][]float64 `json:"gamma_star"`
	Sigma             [][]float64 `json:"sigma"`
	AverageCovariance [][]float64 `json:"average_covariance"`
	BiasPerAlpha      []float64   `json:"bias_per_alpha"`

	NoiseRank          *int64   `json:"noise_rank"`
	DEff               *float64 `json:"d_eff"`
	TauCorr            *float64 `json:"tau_corr"`
	TMix               *int64   `json:"t_mix"`
	NormA              float64  `json:"norm_a"`
	DecayRate          *float64 `json:"decay_rate"`
	Stable             bool     `json:"stable"`
	FloorPerAlpha      *float64 `json:"floor_per_alpha"`
	ValueFloorPerAlpha *float64 `json:"value_floor_per_alpha"`
	AverageVariance    *float64 `json:"average_variance"`
	ApproximationError *float64 `json:"approximation_error"`
	PaperAlpha0        *float64 `json:"paper_alpha0"`
	TDStabilityLimit   *float64 `json:"td_stability_limit"`
	SDEStabilityLimit  *float64 `json:"sde_stability_limit"`
	AsymptoticStepsize float64  `json:"asymptotic_stepsize"`

	Assumptions map[string]bool `json:"assumptions"`
	Warnings    []string        `json:"warnings"`
	// Notes explain missing values that are no cause for a warning.
	Notes []string `json:"notes"`

	// The experiment, with its defaults. Only one of Horizon, Steps and Episodes is not nil.
	Stepsizes   []float64    `json:"stepsizes"`
	Horizon     *float64     `json:"horizon"`
	Steps       *int64       `json:"steps"`
	Episodes    *int64       `json:"episodes"`
	Iterate     string       `json:"iterate"`
	AverageFrom *float64     `json:"average_from"`
	Schedule    *Schedule    `json:"schedule"`
	Models      []string     `json:"models"`
	Tests       []string     `json:"tests"`
	Plan        []PlannedJob `json:"plan"`
	// These estimate the time of the exact moments, and of the whole run, on one core.
	ExactSeconds float64 `json:"exact_seconds"`
	Seconds      float64 `json:"seconds"`
	// Budget is in seconds, and SecondsLeft is what the plan leaves of it for more paths.
	Budget      float64 `json:"budget"`
	SecondsLeft float64 `json:"seconds_left"`

	// Uncorrelated says that Γ is the covariance of one step, and AdditiveNoise that it does not depend on θ.
	Uncorrelated  bool `json:"-"`
	AdditiveNoise bool `json:"-"`

	tdLimit, sdeLimit         float64 // +Inf if there is none, and NaN if it is not known
	tdLimitCost, sdeLimitCost float64
	// exceededLimits has the stepsize from which a process is unstable, if the grid reaches that.
	exceededLimits map[model.Process]float64
}

// A Schedule is as in the experiment file.
type Schedule struct {
	Power float64 `json:"power"`
	Steps float64 `json:"steps,omitempty"`
	Time  float64 `json:"time,omitempty"`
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

func (all Inspections) isSweep() bool { return len(all) != 1 || all[0].Variant != "" }

// MarshalJSON implements json.Marshaler.
func (all Inspections) MarshalJSON() ([]byte, error) {
	if !all.isSweep() {
		return json.Marshal(all[0])
	}
	return json.Marshal([]*Inspection(all))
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
