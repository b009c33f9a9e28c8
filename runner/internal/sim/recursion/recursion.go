// Package recursion steps a linear recursion, given as a [model.Update], on a tile of paths.
//
// An engine is one way to take the steps. [Offers] prices those that suit an update, and a job names one:
//
//   - folded, for small recursions: one draw and one affine map take several steps;
//   - dense, for an update of rank one: a batch of steps is taken in one call of a primitive;
//   - sparse, for such an update whose rows have one entry: a step touches two coordinates;
//   - general, for any update: each part is one call for the whole tile, on dense or on sparse rows.
//
// All but the first take single steps, in batches that are drawn together. They step each copy
// of the plain algorithm in turn: there are two for an extrapolated iterate, and otherwise one.
//
// The plain algorithm is the recursion without averaging. On a transition e it adds αHₑx to x, which is a sum of terms
// (c + σz + v·x)·u, where z is the reward's noise and u and v are made of rows: for TD, the feature vectors. The
// package also forms the control variate's martingale at the mean path x̄, as martingale.go explains.
// What a path does depends on its own random stream, and not on the paths beside it.
//
// Begin with recursion.go, then single.go and general.go.
package recursion

import (
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// A Spec says which recursion to step, and what will be asked of its paths.
type Spec struct {
	System *model.System
	Alpha  float64
	// Stops says that ‖θ‖ may be looked at after any step.
	Stops bool
	// Controlled says that the control variate may be wanted. It is formed from the first call of Linearize
	// on, and never by episode.
	Controlled bool
	// Stationary starts the chain from μ, whatever the system's own start is, and counts steps even
	// where it counts episodes.
	Stationary bool
}

// SpecOf returns what a job asks of the recursion.
func SpecOf(spec job.Spec, controlled bool) Spec {
	return Spec{
		System:     spec.System,
		Alpha:      spec.Alpha,
		Stops:      spec.Radius > 0,
		Controlled: controlled,
		Stationary: spec.Floor,
	}
}

func (spec Spec) byEpisode() bool { return spec.System.ByEpisode && !spec.Stationary }

// An engine holds the tables for one way to take steps.
type engine interface {
	layout() layout
	advance(s *Stepper, p *Paths, steps int)
	// linearize prepares what advance needs to know of x̄ = (1, ē).
	linearize(s *Stepper, mean []float64)
}

// A Recursion holds the tables for one Spec. It is safe for concurrent use.
type Recursion struct {
	spec       Spec
	kernel     *vec.Kernel
	kind       job.Engine
	engine     engine
	layout     layout
	starts     *vec.Chain
	norm       norm        // under Stops
	martingale *martingale // nil without control variates
}

// New builds the tables of an engine, which takes depth steps with one draw.
func New(spec Spec, engine job.Engine, depth int, kernel *vec.Kernel) (*Recursion, error) {
	if !slices.ContainsFunc(Offers(spec), func(o job.Offer) bool { return o.Engine == engine }) {
		return nil, fmt.Errorf("the engine %q cannot take the steps of %s", engine, spec.System.Algorithm)
	}
	r := &Recursion{spec: spec, kernel: kernel, kind: engine, starts: startChain(spec)}
	switch engine {
	case job.Folded:
		r.engine = newFolds(spec, depth)
	case job.Dense:
		r.engine = newSingleSteps(spec, newDenseRule(spec))
	case job.Sparse:
		r.engine = newSingleSteps(spec, newSparseRule(spec.System.Base))
	default:
		r.engine = newSingleSteps(spec, newGeneralRule(spec.System.Base))
	}
	r.layout = r.engine.layout()
	if spec.Stops {
		r.norm = newNorm(spec.System, r.layout.width)
	}
	if spec.Controlled {
		r.martingale = newMartingale(spec.System.Base)
	}
	return r, nil
}

// A Stepper moves tiles, and holds the scratch space for that. It serves one goroutine.
type Stepper struct {
	*Recursion
	draws     *draws
	stepsizes stepsizes
	batch     batch

	controlled bool // Linearize has been called
	// What the control variate knows of x̄: for each copy, and for the folded engine.
	linearized []linearized
	foldValues []float64

	affine      vec.AffineArgs
	rankOnes    vec.RankOneArgs
	general     *generalScratch
	spare       []vec.Row
	driftWeight []vec.Row // one row, with the multiple of Fx̄ that AddNoise last added
}

// NewStepper returns a Stepper.
func (r *Recursion) NewStepper() *Stepper {
	return &Stepper{
		Recursion:   r,
		draws:       newDraws(r.spec.System, r.kernel),
		stepsizes:   stepsizes{alpha: r.spec.Alpha, schedule: r.spec.System.Schedule},
		linearized:  make([]linearized, r.spec.System.Copies()),
		spare:       make([]vec.Row, 1),
		driftWeight: make([]vec.Row, 1),
	}
}

// Advance takes n steps, or n whole episodes if the system counts those.
func (s *Stepper) Advance(p *Paths, n int) {
	if s.controlled && p.pending == 0 && n > 0 {
		s.beginStretch(p)
	}
	s.engine.advance(s, p, n)
	p.pending += n
}

// speed returns a copy's stepsize over α.
func speed(c int) float64 { return float64(int(1) << c) }
