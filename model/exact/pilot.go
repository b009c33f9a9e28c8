package exact

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// A pilot is a cheaper run that stands in for the request's: one with 2^doublings
// times the stepsize, that stops at its step last.
type pilot struct{ doublings, last int }

// pilotFor picks the pilot for a degree, if one is affordable. The stepsize is doubled freely up to
// four times the asymptotic one, and for the sake of cost up to eight times. A horizon that is still
// too long is cut, which can only understate a weak error.
func (c *chooser) pilotFor(degree int) (p pilot, ok bool) {
	// A schedule that counts steps would not be the same run at another stepsize.
	canDouble := c.System.Schedule.Constant() || c.System.Schedule.Time > 0
	for p.last = c.last(); canDouble && p.last > 64; p = (pilot{p.doublings + 1, p.last / 2}) {
		long, costly := p.last > fewSteps, !c.affords(p, degree)
		if !long && !costly {
			break
		}
		multiple := math.Ldexp(c.Alpha, p.doublings+1) / c.System.Base.AsymptoticStepsize()
		if multiple > 8 || (multiple > 4 && !costly) {
			break
		}
	}
	for !c.affords(p, degree) {
		p.last = p.last * 3 / 4
		if math.Ldexp(c.Alpha, p.doublings)*float64(p.last)*c.frame.speed() < 0.5 {
			return p, false
		}
	}
	return p, true
}

// affords asks for the costliest model, so that the answer is the same whichever are listed.
func (c *chooser) affords(p pilot, degree int) bool {
	r := c.pilotRequest(p)
	return c.frame.solveCost(r, degree) <= pilotCap &&
		c.frame.modelCost(model.Corrected, degree, r.run(float64(min(p.last, fewSteps)))) <= schemeCap
}

func (c *chooser) pilotRequest(p pilot) Request {
	return Request{System: c.System, Alpha: math.Ldexp(c.Alpha, p.doublings), Steps: model.RecordedSteps(p.last), Budget: 4 * pilotCap}
}

// estimateErrors finds the weak errors that the bias is compared with.
func (c *chooser) estimateErrors(ctx context.Context) error {
	c.errors = map[model.Process][]float64{}
	for _, process := range c.Models {
		c.errors[process] = unknowns(len(c.Tests))
	}
	for _, degree := range degrees(c.Tests) {
		if c.stopped || !slices.ContainsFunc(c.Models, func(p model.Process) bool { return c.isBiased(p, degree) }) {
			continue
		}
		if c.frame == nil {
			c.frame = wholeFrame(c.System)
		}
		if p, ok := c.pilotFor(degree); ok {
			if err := c.runPilot(ctx, p, ofDegree(c.Tests, degree)); err != nil {
				return err
			}
		}
	}
	return nil
}

// runPilot extrapolates from the pilot's stepsize and twice that. An error that
// is not yet of first order there is taken to be of second, the smaller guess.
func (c *chooser) runPilot(ctx context.Context, p pilot, places []int) error {
	run := func(doublings, last int) (*Solution, error) {
		return c.solvePilot(ctx, pilot{doublings, last}, c.testsAt(places))
	}
	fine, err := run(p.doublings, p.last)
	coarse := fine
	if err == nil && p.doublings > 0 {
		coarse, err = run(p.doublings+1, p.last/2)
	}
	if err != nil {
		return err
	}
	for _, process := range c.Models {
		for i, t := range places {
			weak, fall := fine.Errors[process][i].Max, 4.0
			if ratio := coarse.Errors[process][i].Max / weak; ratio > 1.8 && ratio < 2.4 {
				fall = max(ratio, 2)
			} else if c.Tests[t].Kind == observable.Skewness && ratio < 1.8 {
				fall = max(ratio, math.Sqrt2)
			}
			c.errors[process][t] = weak / math.Pow(fall, float64(p.doublings))
		}
	}
	return nil
}

// pilotKey names a pilot's solution among what is kept with a system. Several stepsizes often have one pilot.
type pilotKey struct {
	alpha         float64
	last          int
	tests, models string
}

func (c *chooser) solvePilot(ctx context.Context, p pilot, tests []*observable.Test) (*Solution, error) {
	r := c.pilotRequest(p)
	r.Tests, r.Models = tests, c.Models
	key := pilotKey{alpha: r.Alpha, last: p.last, models: fmt.Sprint(c.Models)}
	for _, test := range tests {
		key.tests += test.Name + "\x00"
	}
	type result struct {
		sync.Mutex
		solution *Solution
	}
	kept := model.Derived(c.System, key, func() *result { return new(result) })
	kept.Lock()
	defer kept.Unlock()
	if kept.solution == nil {
		solution, err := solve(ctx, c.frame, r)
		if err != nil {
			return nil, err
		}
		kept.solution = &Solution{Errors: solution.Errors}
	}
	return kept.solution, nil
}
