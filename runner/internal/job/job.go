package job

import (
	"errors"
	"slices"
)

// A Job is a simulation with every choice made.
type Job struct {
	Spec   Spec
	Method Method
	// Pilot is the method of the few paths from which the bins of a law are chosen. Only a Spec with a law needs it.
	Pilot Method
}

// A Method holds the choices that are made for the sake of speed. They change the last bits of the sums, and with
// Control their variance, but not what they estimate. The names here are part of the checkpoint's format.
type Method struct {
	Engine Engine
	// Depth is how many steps one draw takes. It is 1 unless the engine is Folded.
	Depth   int
	Control Control
	// BlockPaths is how many paths are recorded together: a power of two.
	BlockPaths int
	// Stretches holds the units in a stretch, for each interval. The last stands for all later intervals too.
	Stretches []int
	// Plain has no control variates. It takes this method's place if the mean path leaves the ball of Spec.Radius.
	Plain *Method `json:",omitempty"`
}

// An Engine is one way to take steps.
type Engine string

// The engines of the recursion, which package recursion describes.
const (
	Folded  Engine = "folded"
	Dense   Engine = "dense"
	Sparse  Engine = "sparse"
	General Engine = "general"
)

// The engines of a diffusion, which package kick describes.
const (
	KickTable  Engine = "table"
	MatrixFree Engine = "matrix-free"
	DriftOnly  Engine = "drift"
)

// A Control says how much is used of the control variate Y, the path's noise linearised about the mean path.
type Control string

// The controls.
const (
	NoControl Control = "none"
	// LinearControl subtracts the term ∇φ·Y from the means.
	LinearControl Control = "linear"
	// QuadraticControl also follows the covariance of Y, which variances and the quadratic term need.
	QuadraticControl Control = "quadratic"
)

// Controlled reports whether the paths carry control variates.
func (m Method) Controlled() bool { return m.Control != NoControl }

// Check says why a job cannot be simulated, if it cannot.
func (j Job) Check() error {
	if err := j.Spec.check(); err != nil {
		return err
	}
	m := j.Method
	complete := m.Depth >= 1 && m.BlockPaths >= 1 && len(m.Stretches) > 0 && slices.Min(m.Stretches) >= 1
	if !complete || !slices.Contains([]Control{NoControl, LinearControl, QuadraticControl}, m.Control) {
		return errors.New("the job has no method")
	}
	return nil
}
