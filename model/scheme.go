package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Span is a run of steps, as a model sees it: step k lasts αₖ, and its noise has the variance αₖ²Γ.
type Span struct {
	Steps   float64
	Time    float64 // Σαₖ
	Squares float64 // Σαₖ²
}

// Span returns the run of the given number of steps that starts at from. A part of a step counts in proportion.
func (s Schedule) Span(alpha, from, steps float64) Span {
	if s.Constant() {
		return Span{steps, steps * alpha, alpha * alpha * steps}
	}
	squared := Schedule{Power: 2 * s.Power, Steps: s.Offset(alpha)}
	return Span{steps, s.timeOver(alpha, from, steps), squared.timeOver(alpha*alpha, from, steps)}
}

func (s Schedule) timeOver(alpha, from, steps float64) float64 {
	first, last := math.Floor(from), math.Floor(from+steps)
	if first == last {
		return steps * s.Stepsize(alpha, int(first))
	}
	ends := (first+1-from)*s.Stepsize(alpha, int(first)) + (from+steps-last)*s.Stepsize(alpha, int(last))
	return ends + s.Between(alpha, int(first)+1, int(last))
}

// A Splitting is the models' integrator (Strang, 1968) over Steps steps from the step From. They are cut
// into equal substeps, each with a kick √Kick(i)·B(x)z at its middle, and the drift leads from kick to kick:
//
//	Drift(0), Kick(0), Drift(1), …, Kick(Substeps − 1), Drift(Substeps).
type Splitting struct {
	Schedule    Schedule
	Alpha       float64
	From, Steps float64
	Substeps    int
}

// Splitting returns the integrator from the recorded step mesh.Steps[i] to the next.
func (s *System) Splitting(alpha float64, mesh Mesh, i int) Splitting {
	return Splitting{s.Schedule, alpha, float64(mesh.Steps[i]), float64(mesh.Steps[i+1] - mesh.Steps[i]), mesh.Substeps[i]}
}

// Drift returns the span that ends at kick i, or for i = Substeps at the last step.
func (s Splitting) Drift(i int) Span {
	substep := s.Steps / float64(s.Substeps)
	from, to := max(0, float64(i)-0.5), min(float64(s.Substeps), float64(i)+0.5)
	return s.Schedule.Span(s.Alpha, s.From+from*substep, (to-from)*substep)
}

// Kick returns Σαₖ² over substep i, by which the kick's covariance is a multiple of Γ.
func (s Splitting) Kick(i int) float64 {
	substep := s.Steps / float64(s.Substeps)
	return s.Schedule.Span(s.Alpha, s.From+float64(i)*substep, substep).Squares
}

// Moving returns how many of the first coordinates follow the schedule: all but an average's sums S.
func (s *System) Moving() int {
	if s.Iterate == Last {
		return s.D
	}
	return s.D - s.Base.D
}

// A Generator is the drift of a process at every step. At step k it is F + αₖG for the time αₖ,
// except that the rows of S run for the time α. G is 0 unless the process corrects its drift.
type Generator struct {
	alpha  float64
	moving int
	f, g   *mat.Dense
}

// Generator returns the drift of a process whose first stepsize is alpha. That of the recursion is F.
func (s *System) Generator(p Process, alpha float64) *Generator {
	g := &Generator{alpha: alpha, moving: s.Moving(), f: s.Drift()}
	if p.CorrectsDrift() { // G = C − F²/2
		g.g = new(mat.Dense)
		g.g.Mul(g.f, g.f)
		g.g.Scale(-0.5, g.g)
		g.g.Add(g.g, s.Correction())
	}
	return g
}

// Exponent returns the drift summed over a span: x = (1, e) crosses the span as x ← exp(Exponent)·x.
// That is the drift's exact flow if α is constant, or if there is neither G nor S.
func (g *Generator) Exponent(span Span) *mat.Dense {
	size, _ := g.f.Dims()
	exponent := mat.NewDense(size, size, nil)
	for i := 1; i < size; i++ {
		time, squares := span.Time, span.Squares
		if i > g.moving {
			time, squares = g.alpha*span.Steps, g.alpha*span.Time
		}
		floats.ScaleTo(exponent.RawRowView(i), time, g.f.RawRowView(i))
		if g.g != nil {
			floats.AddScaled(exponent.RawRowView(i), squares, g.g.RawRowView(i))
		}
	}
	return exponent
}
