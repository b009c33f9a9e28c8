package exact

import (
	"context"
	"fmt"
	"math"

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

// ChooseMeshes returns, for each model, the mesh of the longest stride at which
// the integrator's bias is under 3% of the weak error, on every polynomial test
// whose error is not zero. Where the bias is not known (abs or sqrt, paths that
// are stopped, moments that cost too much) the stride comes from the problem's
// scale. A model's mesh does not depend on which others are listed. It fails only
// if ctx ends.
func ChooseMeshes(
	ctx context.Context, s *model.System, alpha float64, steps []int, tests []*observable.Test, models []model.Process, stopped bool,
) (map[model.Process]Scheme, error) {
	c := &chooser{Request: Request{System: s, Alpha: alpha, Steps: steps, Tests: tests}, stopped: stopped}
	schemes := map[model.Process]Scheme{}
	for _, process := range models {
		if !process.Random() && c.hasExactMean(process) {
			schemes[process] = c.exactScheme()
		} else {
			c.Models = append(c.Models, process)
		}
	}
	if err := c.estimateErrors(ctx); err != nil {
		return nil, err
	}
	for _, process := range c.Models {
		schemes[process] = c.choose(ctx, process)
	}
	return schemes, ctx.Err()
}

type chooser struct {
	Request
	frame   *frame // nil if no bias is to be measured
	stopped bool
	// errors holds each model's weak errors by test: 0 if vanishing, NaN if unknown.
	errors map[model.Process][]float64
}

// hasExactMean reports whether the integrator's drift is exact over any span.
func (c *chooser) hasExactMean(process model.Process) bool {
	return c.System.Schedule.Constant() || (c.System.Iterate == model.Last && !process.CorrectsDrift())
}

// isBiased reports whether the integrator has a bias on tests of a degree.
func (c *chooser) isBiased(process model.Process, degree int) bool {
	return degree > 1 || !c.hasExactMean(process)
}

// exactScheme is that of the ODE, where its steps are exact at any length.
func (c *chooser) exactScheme() Scheme {
	stride := math.Inf(1)
	if c.stopped {
		stride = 1
	}
	return Scheme{Mesh: model.NewMesh(c.Steps, stride), Bias: table(len(c.Tests), len(c.Steps))}
}

// mesh returns that of a stride. Under a schedule the stride grows as 1/√αₖ, which keeps
// the bias of splitting the drift, of order h², in proportion to the weak error.
func (c *chooser) mesh(stride float64) model.Mesh {
	mesh := model.NewMesh(c.Steps, stride)
	for i := range mesh.Substeps {
		grown := stride * model.PowerOfTwoBelow(math.Sqrt(c.Alpha/c.System.Schedule.Stepsize(c.Alpha, c.Steps[i])))
		if c.stopped {
			grown = min(grown, 1)
		}
		mesh.Substeps[i] = model.NewMesh(c.Steps[i:i+2], grown).Substeps[0]
	}
	return mesh
}

// longestStride keeps h‖A‖ ≤ 1/4 whatever the tests, so that the paths' own
// covariance, which gives the error bars, is right to 1%.
func (c *chooser) longestStride() float64 {
	longest := 1 / (4 * c.Alpha * speedOf(c.System))
	if c.stopped {
		return min(1, strideBelow(longest))
	}
	gap := 1
	for k := 1; k < len(c.Steps); k++ {
		gap = max(gap, c.Steps[k]-c.Steps[k-1])
	}
	return strideBelow(min(float64(2*gap-1), longest))
}

func strideBelow(x float64) float64 { return model.PowerOfTwoBelow(max(x, finestStride)) }

func (c *chooser) choose(ctx context.Context, process model.Process) Scheme {
	rule := scaleRule{c.System, process, c.Alpha}
	stride, bias := c.longestStride(), make([][]float64, len(c.Tests))
	for t, test := range c.Tests {
		bias[t] = unknowns(len(c.Steps))
		switch computable := test.Polynomial && !c.stopped; {
		case computable && !c.isBiased(process, test.Degree):
			clear(bias[t])
		case !computable || math.IsNaN(c.errors[process][t]):
			stride = min(stride, rule.stride(test.Degree))
		}
	}
	var checks []biasCheck
	for _, degree := range degrees(c.Tests) {
		switch {
		case !c.isBiased(process, degree) || c.stopped:
		case c.affordsCheck(process, degree, stride):
			checks = append(checks, c.newBiasCheck(ctx, process, degree))
		default:
			stride = min(stride, rule.stride(degree))
		}
	}
	return c.search(ctx, process, checks, stride, bias)
}

func (c *chooser) affordsCheck(process model.Process, degree int, stride float64) bool {
	truth := c.frame.modelCost(process, degree, c.run(float64(len(c.Steps))))
	return truth+c.frame.splittingCost(process, degree, c.mesh(stride)) <= schemeCap && c.System.NoModels() == nil
}

// search shortens the stride until the bias is small enough. The bias falls no
// faster than h², so no stride that is skipped could do, and no slower than h,
// which gives a stride that will do where it costs too much to measure.
func (c *chooser) search(ctx context.Context, process model.Process, checks []biasCheck, stride float64, bias [][]float64) Scheme {
	for {
		mesh := c.mesh(stride)
		share, worst := c.measure(ctx, process, checks, mesh, bias)
		if share <= biasGoal || stride == finestStride || ctx.Err() != nil {
			return Scheme{mesh, bias, missNote(share, worst)}
		}
		safe := stride * biasGoal / share
		stride = max(finestStride, stride/max(2, model.PowerOfTwoBelow(math.Sqrt(share/biasGoal))))
		if !c.affordsCheck(process, checks[len(checks)-1].degree, stride) {
			for _, check := range checks {
				for _, t := range check.places {
					bias[t] = unknowns(len(c.Steps))
				}
			}
			return Scheme{c.mesh(strideBelow(safe)), bias, missNote(biasGoal*finestStride/safe, worst)}
		}
	}
}

func missNote(share float64, test string) string {
	if share <= biasBound {
		return ""
	}
	return fmt.Sprintf("even at 16 substeps a step, the integrator's bias on %s is about %.0f%% of the weak error", test, 100*share)
}

// A biasCheck measures the bias on the tests of one degree.
type biasCheck struct {
	*splitting
	places []int
	truth  [][]float64 // the model's values, by test and step
}

func (c *chooser) newBiasCheck(ctx context.Context, process model.Process, degree int) biasCheck {
	check := biasCheck{splitting: newSplitting(c.frame, c.Request, process, degree), places: ofDegree(c.Tests, degree)}
	motion := c.frame.modelMotion(process, check.monomials, c.Alpha)
	course := motion.follow(ctx, c.run(float64(len(c.Steps))))
	check.truth = c.recordedValues(c.frame, check.monomials, c.testsAt(check.places),
		func(i int) []float64 { return course.at(c.Steps[i]) }, func(step int) { motion.beginAverage(course, step) })
	return check
}

// measure stores the bias on a mesh, and returns its largest share of a weak error, with the name of that test.
func (c *chooser) measure(
	ctx context.Context, process model.Process, checks []biasCheck, mesh model.Mesh, bias [][]float64,
) (share float64, worst string) {
	for _, check := range checks {
		values := check.values(ctx, mesh, c.testsAt(check.places))
		for i, t := range check.places {
			weak, first := c.errors[process][t], c.Tests[t].FirstStep(c.last())
			for k, b := range floats.SubTo(bias[t], values[i], check.truth[i]) {
				if !finite(b) {
					bias[t][k] = math.NaN()
				} else if weak > 0 && math.Abs(b) > share*weak && c.Steps[k] >= first {
					share, worst = math.Abs(b)/weak, c.Tests[t].Name
				}
			}
		}
	}
	return share, worst
}
