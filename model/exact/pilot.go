package exact

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

const (
	// pilotCap bounds the work, in nanoseconds, on TD's moments of one degree.
	pilotCap = 2.5e8
	// A run of at most fewSteps steps is computed at its own stepsize.
	fewSteps = 2048
)

// A pilot is a cheaper run that stands in for the request's: one with 2^doublings
// times the stepsize, that stops at its step last.
type pilot struct{ doublings, last int }

// pilotFor picks the pilot for a degree, if one is affordable. The stepsize is
// doubled freely up to four times the asymptotic one, and for the sake of cost up
// to eight times. A horizon that is still too long is cut,
// which can only understate a weak error.
func (c *chooser) pilotFor(degree int) (p pilot, ok bool) {
	affordable := int(min(pilotCap/c.frame.recursionCost(degree, 0), 1<<16))
	p.last = c.last()
	if p.last > min(fewSteps, affordable) {
		asymptotic := c.System.AsymptoticStepsize()
		for alpha := 2 * c.Alpha; p.last > 64 && ((p.last > fewSteps && alpha <= 4*asymptotic) || (p.last > affordable && alpha <= 8*asymptotic)); alpha *= 2 {
			p.doublings, p.last = p.doublings+1, p.last/2
		}
	}
	if p.last > affordable {
		p.last = affordable
		return p, math.Ldexp(c.Alpha, p.doublings)*float64(p.last)*c.System.NormA >= 0.5
	}
	return p, true
}

// estimateErrors finds the weak errors that the bias is compared with.
func (c *chooser) estimateErrors(ctx context.Context) error {
	c.errors = map[model.Process][]float64{}
	for _, name := range c.Models {
		c.errors[name] = unknowns(len(c.Tests))
	}
	var pilots []pilot
	groups := map[pilot][]int{} // degrees with the same pilot share one recursion
	for t, test := range c.Tests {
		if !test.Polynomial || test.Degree < 2 {
			continue
		}
		if p, ok := c.pilotFor(test.Degree); ok && c.affordsModels(p, test.Degree) {
			if groups[p] = append(groups[p], t); !slices.Contains(pilots, p) {
				pilots = append(pilots, p)
			}
		}
	}
	for _, p := range pilots {
		if err := c.runPilot(ctx, p, groups[p]); err != nil {
			return err
		}
	}
	return nil
}

// affordsModels asks for the costliest model, so that the answer is the same for all.
func (c *chooser) affordsModels(p pilot, degree int) bool {
	alpha := math.Ldexp(c.Alpha, p.doublings)
	return c.frame.seriesCost(model.Corrected, alpha, degree, alpha*float64(p.last)) <= schemeCap
}

// runPilot extrapolates from the pilot's stepsize and twice that. An error that
// is not yet of first order there is taken to be of second, the smaller guess.
func (c *chooser) runPilot(ctx context.Context, p pilot, places []int) error {
	var tests []*observable.Test
	for _, t := range places {
		tests = append(tests, c.Tests[t])
	}
	run := func(doublings, last int) (*Solution, error) {
		return solve(ctx, c.frame, Request{c.System, math.Ldexp(c.Alpha, doublings), model.RecordedSteps(last), tests, c.Models, math.Inf(1)})
	}
	fine, err := run(p.doublings, p.last)
	coarse := fine
	if err == nil && p.doublings > 0 {
		coarse, err = run(p.doublings+1, p.last/2)
	}
	if err != nil {
		return err
	}
	for _, name := range c.Models {
		for i, t := range places {
			weak, fall := fine.Errors[name][i].Max, 4.0
			if ratio := coarse.Errors[name][i].Max / weak; ratio > 1.8 && ratio < 2.4 {
				fall = max(ratio, 2)
			}
			c.errors[name][t] = weak / math.Pow(fall, float64(p.doublings))
		}
	}
	return nil
}
