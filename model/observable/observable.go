// Package observable reads and evaluates tests: functions φ(θ), with the statistic to take of them.
//
// A test is an expression in theta1…, err1… (θᵢ − θ*ᵢ), w1… (a gradient method's second weights),
// value(s) (φ(s)ᵀθ) and the errors sqerr, msve, mspbe and rms, with + − * ^, division by constants,
// abs and sqrt. Its mean is taken, unless its [Kind] says otherwise.
//
// Tests are evaluated as φ(θ* + e) − φ(θ*), operation by operation, so that a large θ* does not cancel
// a small e away. φ(θ*) is called the offset, and e has the coordinates of the system's Base.
//
// Begin with [Test] here. parse.go turns its text into an expr (expr.go), which is a tree of nodes. Those give its
// values (nodes.go), its derivatives (derivatives.go) and its monomials (terms.go). atoms.go builds the errors,
// and running.go the mean over the steps.
package observable

import (
	"math"

	"github.com/tdsde/tdsde/model"
)

// The limits of a test's text.
const (
	maxDegree  = 16    // also the largest power of anything but a number
	maxLength  = 10000 // bytes
	maxNesting = 32    // of parentheses, signs and powers
)

// A Test is a statistic of θ that is compared between processes. It is
// immutable and safe for concurrent use.
type Test struct {
	// Name is the text as the user wrote it.
	Name string
	Kind Kind
	// Running marks auc(X): on each path, the mean of X over the steps so far. All that follows describes X.
	Running bool
	// Offset is φ(θ*), which Value leaves out. It is 0 but for a Mean or a Law, and a
	// square root that is undefined at θ* counts as 0 in it.
	Offset float64
	// Polynomial says that the moments up to Degree decide the test. It is false with abs
	// or sqrt, and for a Probability or a Law.
	Polynomial bool
	// Degree is 2 for a Variance and 3 for a Skewness. With abs or sqrt it bounds the growth.
	Degree int

	root   expr
	system *model.System
}

// New reads a test of the system's iterate.
func New(text string, s *model.System) (*Test, error) {
	p := newParser(text, s.Base)
	root, kind, err := p.parse()
	if err != nil {
		return nil, err
	}
	t := &Test{
		Name:       text,
		Kind:       kind,
		Running:    p.isRunning,
		Offset:     root.offset,
		Polynomial: !root.rough && kind != Law,
		Degree:     int(math.Ceil(root.degree)),
		root:       root,
		system:     s,
	}
	switch kind {
	case Variance:
		t.Offset, t.Degree = 0, 2
	case Skewness:
		t.Offset, t.Degree = 0, 3
	}
	return t, nil
}

// IsLinear reports whether the test is the mean of an affine function of θ.
func (t *Test) IsLinear() bool { return t.Polynomial && t.Degree <= 1 }

// FirstStep returns the step from which the test's weak error is taken, in a run of last steps. Before an average
// begins the iterate is another. And at first the recursion's law is a few atoms, which no diffusion resembles.
func (t *Test) FirstStep(last int) int {
	first := t.system.AverageStart(last)
	if first > 0 {
		// The gap jumps as the average begins, so the simulation can bound it only from the next recorded step.
		first = model.NextEvenStep(first, last)
	}
	if t.Kind.Distributional() {
		return max(first, model.Quarters(last)[0])
	}
	return first
}

// Operations returns about how many multiply-adds a Batch takes for one path.
func (t *Test) Operations() int { return t.root.operations() }

// Value returns φ(θ* + e) − Offset. It is NaN where φ takes the square root of
// a negative number.
func (t *Test) Value(e []float64) float64 {
	return t.root.at(columns(e))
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
