package exact

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A motion is a linear equation x′ = Lx in the models' time, such as that of a model's moments.
type motion struct {
	motionSize
	start  []float64
	blocks []int // the ends of the parts of x, each with a scale of its own
	apply  func(dst, x []float64)
	// adapt makes L that of a span of a schedule.
	adapt func(model.Span)
	// clearSums sets an average's sum to 0.
	clearSums func(x []float64)
}

// A motionSize is what the cost of following a motion depends on.
type motionSize struct {
	length    float64 // of x
	rate      float64 // about ‖L‖
	applyCost float64
}

// A run is the steps that a motion is followed over.
type run struct {
	alpha    float64
	schedule model.Schedule
	last     int
	visits   float64 // about how many of them are looked at
	// rough lets neighbouring steps of a schedule share one stepsize, which costs about four digits.
	rough bool
}

// A course is the solution of a motion. The steps asked for must not decrease.
type course interface {
	// at returns x at a step. It holds until the next call.
	at(step int) []float64
	// read sets dst to the products of x with some vectors, which stay the same until a restart.
	read(dst []float64, vectors []linalg.Sparse, step int)
	// restart goes on from x at a step.
	restart(step int, x []float64)
}

// follow returns the cheapest course. Once ctx has ended its values mean nothing.
func (m *motion) follow(ctx context.Context, r run) (c course) {
	switch {
	case !r.schedule.Constant():
		c = &scheduledCourse{motion: m, run: r, ctx: ctx, scratch: table(3, len(m.start))}
	case m.doublingCost(r) < m.seriesCost(r):
		c = &doublingCourse{doubling: newDoubling(m.stepChange(r.alpha))}
	default:
		c = &seriesCourse{motion: m, ctx: ctx, alpha: r.alpha}
	}
	c.restart(0, m.start)
	return c
}

// beginAverage clears the sums of a course at a step.
func (m *motion) beginAverage(c course, step int) {
	x := slices.Clone(c.at(step))
	m.clearSums(x)
	c.restart(step, x)
}

func (m motionSize) cost(r run) float64 {
	if r.schedule.Constant() {
		return min(m.seriesCost(r), m.doublingCost(r))
	}
	const typicalTerms, adaptCost = 5, 200
	pieces := float64(r.last)
	if r.rough {
		pieces = min(pieces, r.visits+roughPieces*math.Log1p(pieces/r.schedule.Offset(r.alpha)))
	}
	terms := typicalTerms*pieces + taylorTerms*m.rate*r.schedule.Elapsed(r.alpha, r.last)
	return within(8*m.length, terms*(m.applyCost+2*m.length)+adaptCost*pieces)
}

func (m motionSize) seriesCost(r run) float64 {
	pieces := 1 + r.alpha*float64(r.last)*m.rate/1.5
	return within(taylorTerms*m.length*float64(len(diffusion.Models())), taylorTerms*pieces*(m.applyCost+3*m.length))
}

func (m motionSize) doublingCost(r run) float64 {
	return m.length*taylorTerms*(m.applyCost+cost.Scalar*m.length) + doublingCost(m.length, r.last, r.visits)
}

// stepChange returns e^{hL} − I.
func (m *motion) stepChange(h float64) *mat.Dense {
	halvings, scratch := 0, table(2, len(m.start))
	for math.Ldexp(h, -halvings)*m.rate > longestIncrement {
		halvings++
	}
	for ; ; halvings++ {
		ok := true
		change := matrixOf(len(m.start), func(dst, x []float64) {
			ok = ok && increment(dst, x, m.apply, math.Ldexp(h, -halvings), scratch)
		})
		if ok {
			for range halvings {
				change = twice(change)
			}
			return change
		}
	}
}

func readAt(dst []float64, vectors []linalg.Sparse, x []float64) {
	for i, v := range vectors {
		dst[i] = v.Dot(x)
	}
}

// A doublingCourse suits a small motion, or a long time.
type doublingCourse struct {
	*doubling
	origin int
}

func (c *doublingCourse) at(step int) []float64 { return c.after(step - c.origin) }

func (c *doublingCourse) read(dst []float64, vectors []linalg.Sparse, step int) {
	readAt(dst, vectors, c.at(step))
}

func (c *doublingCourse) restart(step int, x []float64) {
	c.origin = step
	c.startAt(x)
}

// A seriesCourse needs no matrix. On a piece of its series, what it reads is a short polynomial in time.
type seriesCourse struct {
	*motion
	ctx         context.Context
	alpha       float64
	origin      int
	series      *series
	polynomials [][taylorTerms]float64 // of the current piece; empty until they are needed
}

func (c *seriesCourse) restart(step int, x []float64) {
	c.origin, c.series, c.polynomials = step, newSeries(c.apply, x, c.blocks, c.rate), nil
}

// reach moves to the piece that holds a step, and returns the step's time.
func (c *seriesCourse) reach(step int) float64 {
	t := float64(step-c.origin) * c.alpha
	for !c.series.covers(t) && c.ctx.Err() == nil {
		c.series.advance()
		c.polynomials = c.polynomials[:0]
	}
	return t
}

func (c *seriesCourse) at(step int) []float64 { return c.series.at(c.reach(step)) }

func (c *seriesCourse) read(dst []float64, vectors []linalg.Sparse, step int) {
	t := c.reach(step)
	for _, v := range vectors[len(c.polynomials):] {
		c.polynomials = append(c.polynomials, c.series.project(v))
	}
	c.series.evaluate(dst, c.polynomials, t)
}

// A scheduledCourse takes the steps one by one, since each has an equation of its own.
type scheduledCourse struct {
	*motion
	run
	ctx     context.Context
	step    int
	x, lost []float64
	scratch [][]float64
}

func (c *scheduledCourse) restart(step int, x []float64) {
	c.step, c.x, c.lost = step, slices.Clone(x), make([]float64, len(x))
}

func (c *scheduledCourse) at(step int) []float64 {
	for c.step < step && (c.step%1024 != 0 || c.ctx.Err() == nil) {
		steps := 1
		if c.rough {
			steps = int(max(1, min(float64(step-c.step), (c.schedule.Offset(c.alpha)+float64(c.step))/roughPieces)))
		}
		span := c.spanOf(steps)
		c.adapt(span)
		c.cross(span.Time)
		c.step += steps
	}
	return c.x
}

func (c *scheduledCourse) spanOf(steps int) model.Span {
	if steps > 1 {
		return c.schedule.Span(c.alpha, float64(c.step), float64(steps))
	}
	h := c.schedule.Stepsize(c.alpha, c.step)
	return model.Span{Steps: 1, Time: h, Squares: h * h}
}

// cross moves x on by a time, in halves if that is too long for one series.
func (c *scheduledCourse) cross(h float64) {
	change := c.scratch[2]
	if h*c.rate > longestIncrement || !increment(change, c.x, c.apply, h, c.scratch) {
		c.cross(h / 2)
		c.cross(h / 2)
		return
	}
	addCompensated(c.x, c.lost, change)
	flush(c.x, negligible)
}

func (c *scheduledCourse) read(dst []float64, vectors []linalg.Sparse, step int) {
	readAt(dst, vectors, c.at(step))
}
