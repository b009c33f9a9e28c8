package compare

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/propagate"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	"github.com/tdsde/tdsde/model/exact/internal/reason"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A comparison is one pass over a run, at one truncation. It keeps nothing for a step that is not recorded.
type comparison struct {
	Request
	ctx    context.Context
	update *rankone.Update

	solution  *propagate.Solution // the recursion's moments
	law       *poly.Law           // those at the step that was last read
	recursion values
	models    []*modelValues
	gaps      []*gap // by model and then by test

	stretch   readout.Stretch // the current one
	reader    *readout.Reader // of the stretch
	recorded  int             // how many of the Steps have been recorded
	sizes     readout.Sizes   // at the last of them
	rounding  *rounding
	overshoot overshoot
	visits    []visit // scratch

	// With a trace, the moments at each recorded step, to compare with another truncation: raw, and about the mean.
	raw, central [][]float64
}

// A gap follows the difference between the recursion and one model, on one test.
type gap struct {
	peak
	model                *modelValues
	test                 int
	firstStep            int            // the first that counts towards the weak error
	ofRecursion, ofModel *readout.Value // at the step that was last read
	// rounding is the error of a gap in a variance or a skewness: the largest at any recorded step that counts.
	rounding float64
}

// compare makes the pass, or says why it cannot.
func (s Solver) compare(plan propagate.Plan, r Request, work *quota.Allowance) (*comparison, reason.Reason) {
	solution, why := plan.Start(work)
	if why.Kind != reason.Known {
		return nil, why
	}
	u := s.recursion.Update
	monomials := poly.New(u.Dim, r.Degree)
	c := &comparison{
		Request: r, ctx: work.Context, update: u,
		solution: solution, law: poly.NewLaw(monomials), recursion: r.newValues(model.TD), rounding: newRounding(u, r),
	}
	for _, process := range r.Models {
		ode := s.models.ODE(process, monomials, r.Alpha)
		m := &modelValues{r.newValues(process), ode.Solve(c.ctx, r.Horizon(plan.Visits()))}
		c.models = append(c.models, m)
		for t, test := range r.Tests {
			c.gaps = append(c.gaps, &gap{
				model: m, test: t, firstStep: test.FirstStep(r.Last()),
				ofRecursion: &c.recursion.now[t], ofModel: &m.now[t],
			})
		}
	}
	for _, stretch := range r.Stretches() {
		if kind := c.follow(stretch); kind != reason.Known {
			return nil, reason.Reason{Kind: kind, Degree: r.Degree}
		}
	}
	return c, why
}

// follow takes the steps of a stretch: one by one at first, and by doubling once the moments allow that. It returns why
// it gave up, if it did.
func (c *comparison) follow(s readout.Stretch) reason.Kind {
	c.stretch = s
	c.reader = readout.NewReader(c.update, c.law.Monomials, c.Tests, s.Weights)
	if s.Averaged {
		c.solution.BeginAverage(s.From)
		for _, m := range c.models {
			m.solution.BeginAverage(s.From)
		}
	} else {
		c.examine(0)
	}
	for step := s.From; step < s.To; step++ {
		if c.solution.StartDoubling(step) {
			c.sampleFrom(step)
			break
		}
		if why := c.solution.Step(step); why != reason.Known {
			return why
		}
		c.rounding.singleSteps++
		if len(c.models) > 0 || len(c.recursion.running) > 0 || step+1 == c.Steps[c.recorded] {
			c.examine(step + 1)
		}
	}
	return reason.Known
}

// examine reads a step, updates every gap's peak, and records the step if it is due.
func (c *comparison) examine(step int) {
	c.read(step)
	c.recursion.addToRunningMeans(step)
	for _, m := range c.models {
		m.addToRunningMeans(step)
	}
	for _, g := range c.gaps {
		g.updatePeak(step)
	}
	if c.recorded < len(c.Steps) && step == c.Steps[c.recorded] {
		c.record(step)
	}
}

// read finds the values of every process at a step.
func (c *comparison) read(step int) {
	scale := c.Scale(c.stretch, step)
	c.solution.Observe(c.law, step)
	c.reader.ReadLaw(c.recursion.now, c.law, scale)
	c.recursion.finishReading(step)
	for _, m := range c.models {
		m.solution.Project(c.reader.Products, c.reader.SplitParts, step)
		c.reader.ReadSplit(m.now, scale)
		m.finishReading(step)
	}
}

func (c *comparison) record(step int) {
	if poly.HasCumulants(c.Degree) {
		c.roundCumulants(step)
	}
	s := c.System
	isLost := !s.Schedule.Constant() &&
		c.overshoot.losesDigits(c.law, s.Schedule.Elapsed(c.Alpha, step), s.Base.DecayRate)
	c.keep(&c.recursion, step, isLost)
	for _, m := range c.models {
		c.keep(&m.values, step, isLost)
	}
	for _, g := range c.gaps {
		if step >= g.firstStep {
			g.rounding = max(g.rounding, g.ofModel.Rounding+g.ofRecursion.Rounding)
		}
	}
	c.rounding.observe(c.law)
	if c.update.TraceDim > 0 {
		c.raw = append(c.raw, slices.Clone(c.law.Raw))
		c.central = append(c.central, c.law.AboutMean())
	}
	c.recorded++
}

// roundCumulants gives the variances and skewnesses that were just read their rounding errors.
func (c *comparison) roundCumulants(step int) {
	sizes := readout.SizesOf(c.update, c.law, c.Alpha)
	if c.stretch.Averaged { // an average keeps the rounding of all that it has taken in
		sizes.Include(c.sizes)
	}
	if !c.solution.MayHaveDoubled() {
		sizes.Shared = min(1, c.Alpha*c.update.StepNorm())
	}
	c.sizes = sizes
	sizes.AddRounding(c.recursion.now, c.Tests)
	time := c.System.Schedule.Elapsed(c.Alpha, step)
	for _, m := range c.models {
		if m.process.Random() {
			sizes.OfModel(m.process, time).AddRounding(m.now, c.Tests)
		}
	}
}

// keep puts a process's values on its curves, or else the reason why they cannot be given.
func (c *comparison) keep(of *values, step int, isLost bool) {
	for t, v := range of.now {
		switch curve := &of.curves[t]; {
		case curve.Reason.Kind == reason.Overflow: // no later value is given
		case v.NoSpread && v.Rounding == 0:
			curve.Reason = reason.Reason{Kind: reason.NoSpread, Process: of.process}
		case !v.NoSpread && !numeric.Finite(v.Value):
			curve.Reason = reason.Reason{Kind: reason.Overflow, Process: of.process, Step: step}
		case v.NoSpread || v.IsLost(c.Tests[t].Kind):
			curve.Reason = reason.Reason{Kind: reason.FewDigits}
		case isLost:
			curve.Reason = reason.Reason{Kind: reason.Overshoot}
		default:
			curve.Values[c.recorded] = v.Value
		}
	}
}

// result returns what the pass has found. The recursion's values are unknown from the step rareFrom on, at which the
// rare runs of [discrete.RareRuns] may begin to move them.
func (c *comparison) result(rareFrom int) Result {
	firstRare, _ := slices.BinarySearch(c.Steps, rareFrom)
	for t := range c.Tests {
		curve := &c.recursion.curves[t]
		for i := firstRare; i < len(c.Steps); i++ {
			curve.Values[i] = math.NaN()
			curve.Reason = reason.Reason{Kind: reason.RareRuns}
		}
	}
	r := Result{map[model.Process][]Curve{model.TD: c.recursion.curves}, map[model.Process][]WeakError{}}
	for _, m := range c.models {
		r.Means[m.process] = m.curves
	}
	for _, g := range c.gaps {
		r.Errors[g.model.process] = append(r.Errors[g.model.process], c.weakError(g))
	}
	return r
}
