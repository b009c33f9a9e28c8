// Package observable reads and evaluates test functions φ(θ).
//
// A test is an expression in theta1…, err1… (θᵢ − θ*ᵢ), sqerr (‖θ − θ*‖²),
// value(s) (φ(s)ᵀθ) and msve (Σμ(s)(φ(s)ᵀθ − V(s))²), with + − * ^, division
// by constants, abs and sqrt; or it is var(L) for an affine L.
//
// Tests are evaluated as φ(θ* + e) − φ(θ*), operation by operation, so that a
// large θ* does not cancel a small e away.
package observable

import (
	"math"

	"github.com/tdsde/tdsde/model"
)

// The limits of a test's text.
const (
	MaxDegree  = 16    // also the largest power of anything but a number
	MaxLength  = 10000 // bytes
	MaxNesting = 32    // of parentheses, signs and powers
)

// A Test is a function of θ whose mean is compared between processes. It is
// immutable and safe for concurrent use.
type Test struct {
	// Name is the text as the user wrote it.
	Name string
	// Offset is φ(θ*), which Value leaves out. It is 0 for a variance, and a
	// square root that is undefined at θ* counts as 0 in it.
	Offset float64
	// Variance marks var(L). Value, Gradient and Terms are then those of L·e.
	Variance bool
	// Polynomial is false for a test with abs or sqrt.
	Polynomial bool
	// Degree is 2 for a variance. With abs or sqrt it bounds the growth.
	Degree int

	root expr
}

// New reads a test of the system's θ.
func New(text string, s *model.System) (*Test, error) {
	root, variance, err := parse(text, s)
	if err != nil {
		return nil, err
	}
	t := &Test{
		Name:       text,
		Offset:     root.offset,
		Variance:   variance,
		Polynomial: !root.rough,
		Degree:     int(math.Ceil(root.degree)),
		root:       root,
	}
	if variance {
		t.Offset, t.Degree = 0, 2
	}
	return t, nil
}

// Value returns φ(θ* + e) − Offset. It is NaN where φ takes the square root of
// a negative number.
func (t *Test) Value(e []float64) float64 {
	return t.root.at(columns(e))
}

// Gradient returns ∇φ(θ* + e). It is always finite: what has no derivative
// there contributes 0.
func (t *Test) Gradient(e []float64) []float64 {
	gradient := make([]float64, len(e))
	t.root.addGradient(gradient, columns(e), 1)
	for i, g := range gradient {
		if !finite(g) {
			gradient[i] = 0
		}
	}
	return gradient
}

// A Batch evaluates a test on many paths. It belongs to one goroutine.
type Batch struct {
	root    expr
	scratch [][]float64
}

// NewBatch returns a Batch for up to the given number of paths.
func (t *Test) NewBatch(paths int) *Batch {
	return &Batch{root: t.root, scratch: t.root.newScratch(paths)}
}

// Values sets dst[p] to the Value of path p, whose coordinate i is e[i][p].
func (b *Batch) Values(dst []float64, e [][]float64) {
	b.root.values(dst, e, b.scratch)
}

// columns views one point as a batch of one path.
func columns(e []float64) [][]float64 {
	batch := make([][]float64, len(e))
	for i := range e {
		batch[i] = e[i : i+1]
	}
	return batch
}

func finite(v float64) bool {
	return !math.IsNaN(v) && !math.IsInf(v, 0)
}
