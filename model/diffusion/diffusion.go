// Package diffusion holds the models of the recursion, one to a file. Each is a linear diffusion
//
//	dx = (F + αG)x dt + √α B(x) dW,  x(0) = x₀ + α·shift,  x = (1, e),
//
// where e is the error from the fixed point and F is the mean dynamics. A [Model] says which noise BBᵀ it has,
// and gives G and the shift if they are not 0. The simulator, the exact solver, the verdicts and the report
// work from that alone.
//
// Begin with sde.go, the paper's own model. corrected.go shows every field in use.
package diffusion

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Model defines one diffusion.
type Model struct {
	Name        string // in experiments and tables
	DisplayName string // in figures
	Meaning     string // a few words that explain the name

	Noise Covariance
	// Frozen says that the covariance is that at θ*, wherever θ is.
	Frozen bool

	// DriftCorrection returns G, a new matrix whose top row is 0. It is nil where the drift is F.
	DriftCorrection func(Expansion) *mat.Dense
	// StartCorrection returns the shift of e₀. It is nil where the model starts at x₀.
	StartCorrection func(Expansion) []float64

	// WeakOrder is the order expected of its error on a polynomial, when the chain starts in its stationary law.
	WeakOrder float64
	// Rival marks a model with the SDE's drift and some other noise, which a run tries to rule out.
	Rival bool
}

// A Covariance names the matrix BBᵀ of a model's noise.
type Covariance int

// The covariances.
const (
	NoNoise Covariance = iota
	OneStep            // that of one update, as if the samples were independent
	LongRun            // Γ, which adds the covariances between the updates of all steps
)

// An Expansion gives the terms of the recursion's mean in powers of α. A *model.System is one.
type Expansion interface {
	// Drift returns a new copy of F, the term of order 1.
	Drift() *mat.Dense
	// Correction returns C, the drift of order α that comes from the correlation of the chain with the error.
	Correction() *mat.Dense
	// StartShift returns the move of order α that comes from the law of the first state.
	StartShift() []float64
}

// A Process is the recursion itself, or one of its models. Tables and figures list processes by rising number.
type Process int

// Recursion is the process that the models describe, whatever its algorithm. Its noise is Γ in the long run.
const Recursion Process = 0

var registered = map[Process]Model{
	Recursion: {Name: "td", DisplayName: "TD", Meaning: "the algorithm itself", Noise: LongRun},
}

// Register adds a model under a number of its own. It is for the init function of the model's file.
func Register(p Process, m Model) {
	_, numberTaken := registered[p]
	if _, nameTaken := Named(m.Name); numberTaken || nameTaken {
		panic(fmt.Sprintf("diffusion: the number %d or the name %s is taken", int(p), m.Name))
	}
	registered[p] = m
}

// Processes lists the recursion and then its models.
func Processes() []Process { return slices.Sorted(maps.Keys(registered)) }

// Models lists the models.
func Models() []Process { return Processes()[1:] }

// Named returns the process that has this name in experiments and tables.
func Named(name string) (Process, bool) {
	for p, m := range registered {
		if m.Name == name {
			return p, true
		}
	}
	return 0, false
}

// Names returns the name of each process.
func Names(list []Process) []string {
	names := make([]string, len(list))
	for i, p := range list {
		names[i] = p.String()
	}
	return names
}

// Model returns the definition of a process.
func (p Process) Model() Model { return registered[p] }

// String returns the process's name in experiments and tables.
func (p Process) String() string { return p.Model().Name }

// Discrete reports whether the process is the recursion, which moves in steps that the chain drives.
func (p Process) Discrete() bool { return p == Recursion }

// Random reports whether the process has noise.
func (p Process) Random() bool { return p.Model().Noise != NoNoise }

// CorrectsDrift reports whether the process's drift has a term G.
func (p Process) CorrectsDrift() bool { return p.Model().DriftCorrection != nil }
