package exact

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// A Scheme is how a model is integrated.
type Scheme struct {
	Mesh model.Mesh
	// Bias is the scheme's mean less the model's, by test and recorded step. It is
	// NaN where it is not known.
	Bias [][]float64
	// Note says where the bias misses its bound, and is otherwise empty.
	Note string
}

const (
	// The bias should stay under biasGoal of the weak error, and must under biasBound.
	biasGoal, biasBound = 0.03, 0.05
	finestStride        = 1.0 / 16
	// schemeCap bounds the work, in nanoseconds, of one trial on the tests of one degree.
	schemeCap = 5e8
)

// ChooseMeshes returns, for each model, the mesh of the longest stride at which
// the integrator's bias is under 3% of the weak error, on every polynomial test
// whose error is not zero. Where the bias is not known (abs or sqrt, paths that
// are stopped, moments that cost too much) the stride comes from the problem's
// scale. A model's mesh does not depend on which others are listed. It fails only
// if ctx ends.
func ChooseMeshes(ctx context.Context, s *model.System, alpha float64, steps []int, tests []*observable.Test, models []model.Process, stopped bool) (map[model.Process]Scheme, error) {
	c := &chooser{Request: Request{System: s, Alpha: alpha, Steps: steps, Tests: tests}, stopped: stopped}
	schemes := map[model.Process]Scheme{}
	for _, name := range models {
		if name == model.ODE {
			schemes[name] = c.exactScheme()
		} else {
			c.Models = append(c.Models, name)
		}
	}
	if len(c.Models) > 0 && !stopped && slices.ContainsFunc(tests, func(t *observable.Test) bool { return t.Polynomial && t.Degree > 1 }) {
		c.frame = wholeFrame(s)
		if err := c.estimateErrors(ctx); err != nil {
			return nil, err
		}
	}
	for _, name := range c.Models {
		var err error
		if schemes[name], err = c.choose(ctx, name); err != nil {
			return nil, err
		}
	}
	return schemes, nil
}

type chooser struct {
	Request
	frame   *frame
	stopped bool
	// errors holds each model's weak errors by test: 0 if vanishing, NaN if unknown.
	errors map[model.Process][]float64
}

// exactScheme is that of the ODE, whose steps are exact at any length.
func (c *chooser) exactScheme() Scheme {
	stride := math.Inf(1)
	if c.stopped {
		stride = 1
	}
	bias := make([][]float64, len(c.Tests))
	for t := range bias {
		bias[t] = make([]float64, len(c.Steps))
	}
	return Scheme{Mesh: model.NewMesh(c.Steps, stride), Bias: bias}
}

// longestStride keeps h‖A‖ ≤ 1/4 whatever the tests, so that the paths' own
// covariance, which gives the error bars, is right to 1%.
func (c *chooser) longestStride() float64 {
	if c.stopped {
		return min(1, strideBelow(1/(4*c.Alpha*c.System.NormA)))
	}
	gap := 1
	for k := 1; k < len(c.Steps); k++ {
		gap = max(gap, c.Steps[k]-c.Steps[k-1])
	}
	return strideBelow(min(float64(2*gap-1), 1/(4*c.Alpha*c.System.NormA)))
}

func strideBelow(x float64) float64 { return model.PowerOfTwoBelow(max(x, finestStride)) }

func (c *chooser) choose(ctx context.Context, name model.Process) (Scheme, error) {
	rule := newScaleRule(c.System, name, c.Alpha)
	stride, bias := c.longestStride(), make([][]float64, len(c.Tests))
	for t, test := range c.Tests {
		bias[t] = unknowns(len(c.Steps))
		if known := test.Polynomial && !c.stopped; known && test.Degree <= 1 {
			clear(bias[t]) // the splitting has the exact mean
		} else if !known || math.IsNaN(c.errors[name][t]) {
			stride = min(stride, rule.stride(test.Degree))
		}
	}
	var gauges []gauge
	for _, degree := range degrees(c.Tests) {
		switch {
		case degree < 2 || c.stopped:
		case c.affordsGauge(name, degree, stride):
			gauges = append(gauges, c.newGauge(name, degree))
		default:
			stride = min(stride, rule.stride(degree))
		}
	}
	return c.search(ctx, name, gauges, stride, bias)
}

func (c *chooser) affordsGauge(name model.Process, degree int, stride float64) bool {
	substeps := float64(model.NewMesh(c.Steps, stride).Length())
	return c.frame.seriesCost(name, c.Alpha, degree, float64(c.last())*c.Alpha)+substeps*c.frame.splittingCost(name, degree) <= schemeCap
}

// search shortens the stride until the bias is small enough. The bias falls no
// faster than h², so no stride that is skipped could do, and no slower than h,
// which gives a stride that will do where it costs too much to measure.
func (c *chooser) search(ctx context.Context, name model.Process, gauges []gauge, stride float64, bias [][]float64) (Scheme, error) {
	for {
		mesh := model.NewMesh(c.Steps, stride)
		share, worst, err := c.measure(ctx, name, gauges, mesh, bias)
		if err != nil || share <= biasGoal || stride == finestStride {
			return Scheme{mesh, bias, missNote(share, worst)}, err
		}
		safe := stride * biasGoal / share
		stride = max(finestStride, stride/max(2, model.PowerOfTwoBelow(math.Sqrt(share/biasGoal))))
		if !c.affordsGauge(name, gauges[len(gauges)-1].degree, stride) {
			for _, g := range gauges {
				for _, t := range g.tests {
					bias[t] = unknowns(len(c.Steps))
				}
			}
			return Scheme{model.NewMesh(c.Steps, strideBelow(safe)), bias, missNote(biasGoal*finestStride/safe, worst)}, nil
		}
	}
}

func missNote(share float64, test string) string {
	if share <= biasBound {
		return ""
	}
	return fmt.Sprintf("even at 16 substeps a step, the integrator's bias on %s is about %.0f%% of the weak error", test, 100*share)
}

// A gauge measures the bias on the tests of one degree.
type gauge struct {
	*splitting
	tests    []int
	readouts []readout
	truth    [][]float64 // the model's means, by test and step
}

func (c *chooser) newGauge(name model.Process, degree int) gauge {
	d := c.System.Diffusion(name, c.Alpha)
	g := gauge{splitting: newSplitting(c.frame, degree, d)}
	for t, test := range c.Tests {
		if test.Polynomial && test.Degree == degree {
			g.tests, g.readouts = append(g.tests, t), append(g.readouts, newReadout(c.frame, g.monomials, test))
		}
	}
	g.truth = table(len(g.tests), len(c.Steps))
	solution := g.series(d.Initial, c.System.NormA)
	for k, step := range c.Steps {
		x := solution.at(float64(step) * c.Alpha)
		for i, r := range g.readouts {
			g.truth[i][k] = r.ofSplit(x)
		}
	}
	return g
}

// measure stores the bias on a mesh, and returns its largest share of a weak
// error, with the name of that test.
func (c *chooser) measure(ctx context.Context, name model.Process, gauges []gauge, mesh model.Mesh, bias [][]float64) (share float64, worst string, err error) {
	for _, g := range gauges {
		means, err := g.means(ctx, mesh, g.readouts)
		if err != nil {
			return 0, "", err
		}
		for i, t := range g.tests {
			for k, b := range floats.SubTo(bias[t], means[i], g.truth[i]) {
				if weak := c.errors[name][t]; !finite(b) {
					bias[t][k] = math.NaN()
				} else if weak > 0 && math.Abs(b) > share*weak {
					share, worst = math.Abs(b)/weak, c.Tests[t].Name
				}
			}
		}
	}
	return share, worst, nil
}
