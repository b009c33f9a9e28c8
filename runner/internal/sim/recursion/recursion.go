// Package recursion steps a linear recursion, given as a [model.Update], on a tile of paths.
//
// An engine is one way to take the steps. A fixed model of cost chooses it once, from the
// shape of the update, so that the choice depends on neither the machine nor a clock:
//
//   - folded, for small recursions: one draw and one affine map take several steps;
//   - dense, for wide rows: each path's vector lies along the processor's registers;
//   - sparse, for rows with few entries: a step touches only those.
//
// The package also forms the martingale Σ Ξₑx̄ that serves as the control variate.
// What a path does depends on its own random stream, and not on the paths beside it.
package recursion

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A Spec says which recursion to step, and what will be asked of its paths.
type Spec struct {
	System *model.System
	Alpha  float64
	// Stops says that ‖θ‖ may be looked at after any step.
	Stops bool
	// Controlled says that the control variate is wanted.
	Controlled bool
	// Stationary starts the chain from μ, whatever the system's own start is.
	Stationary bool
}

// An engine holds the tables for one way to take steps.
type engine interface {
	// width is the length of a path's vector, with its padding.
	width() int
	advance(s *Stepper, p *Paths, steps int)
	// controlMaps gives, as maps of x̄, the numbers that advance reads from the martingale.
	controlMaps() []float64
	bytes() int
}

// A Recursion holds the tables for one Spec. It is safe for concurrent use.
type Recursion struct {
	spec       Spec
	kernel     *vec.Kernel
	kind       engineKind
	engine     engine
	starts     *vec.Chain
	martingale *martingale // nil without control variates
}

// New builds the tables.
func New(spec Spec, kernel *vec.Kernel) *Recursion {
	kind, prices := choose(spec)
	r := &Recursion{spec: spec, kernel: kernel, kind: kind, starts: startChain(spec)}
	switch kind {
	case folded:
		r.engine = newFolds(spec, prices.Depth)
	case dense:
		r.engine = newDenseSteps(spec)
	case sparse:
		r.engine = newSparseSteps(spec)
	}
	if spec.Controlled {
		r.martingale = newMartingale(spec, r.engine.controlMaps())
	}
	return r
}

// Engine names the way in which the steps are taken.
func (r *Recursion) Engine() string { return string(r.kind) }

// Bytes returns about how much memory the tables hold.
func (r *Recursion) Bytes() int {
	size := r.engine.bytes() + r.starts.Bytes()
	if r.martingale != nil {
		size += r.martingale.bytes()
	}
	return size
}

// Paths is the state of one tile. Its vectors are stored path by path.
type Paths struct {
	streams *vec.Streams
	states  vec.Indices
	x       []float64 // the error x − x*
	squares *vec.Row  // ‖θ‖², if the engine keeps it up to date

	// For the control variate: Σ αHₑx̄ since the noise was last taken, and the states and the steps since then.
	updates []float64
	origins vec.Indices
	pending int
}

// A Stepper moves tiles, and holds the scratch space for that. It serves one goroutine.
type Stepper struct {
	*Recursion
	draws      *draws
	affine     vec.AffineArgs
	linearized *linearized // nil without control variates
	theta      []vec.Row   // for SquaredNorms
}

// NewStepper returns a Stepper.
func (r *Recursion) NewStepper() *Stepper {
	s := &Stepper{Recursion: r, draws: newDraws(r.spec.System, r.kernel)}
	if r.martingale != nil {
		s.linearized = r.martingale.newLinearized()
	}
	return s
}

// Start returns paths at the error initial, which draw from streams from now on.
func (s *Stepper) Start(streams *vec.Streams, initial []float64) *Paths {
	width := s.engine.width()
	p := &Paths{streams: streams, x: vec.Aligned(width * vec.Lanes)}
	for lane := range vec.Lanes {
		copy(p.x[lane*width:], initial)
	}
	if s.kind == sparse && s.spec.Stops {
		p.squares = new(vec.Row)
		p.squares.Fill(squaredNorm(s.spec.System, initial))
	}
	s.draws.start(p, s.starts)
	if s.linearized != nil {
		p.updates, p.origins = vec.Aligned(width*vec.Lanes), p.states
	}
	return p
}

// Advance takes some steps.
func (s *Stepper) Advance(p *Paths, steps int) {
	s.engine.advance(s, p, steps)
	p.pending += steps
}

// Read stores the error x − x* in rows, one for each coordinate.
func (s *Stepper) Read(p *Paths, rows []vec.Row) {
	clear(rows)
	s.kernel.Gather(rows, 1, p.x, s.engine.width(), &eachPath)
}

// ClearSums sets the sums of an average to 0.
func (s *Stepper) ClearSums(p *Paths) {
	system := s.spec.System
	if system.Iterate == model.Last {
		return
	}
	for lane := range vec.Lanes {
		clear(p.x[lane*s.engine.width():][system.D-system.Base.D : system.D])
	}
}

// eachPath picks each path's own vector.
var eachPath = func() (picks vec.Indices) {
	for p := range uint32(vec.Lanes) {
		picks[p] = p
	}
	return picks
}()
