package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/tables"
)

const odeRuledOut = "ordinary problems: ode is ruled out"

// refutation takes the hard families and the ordinary one in turn. Each problem is run exactly on the default grid,
// and then simulated with no exact value to lean on. That is on a grid up to 8 times coarser, as a user might choose,
// and every third time with tests that are not polynomials.
func refutation(ctx context.Context, seed uint64, i int, t *tally) error {
	const (
		fewPaths  = "paths=2048" // since noise is part of what is tested
		mostSteps = 1 << 15
	)
	families := append(slices.Clone(hard), ordinary)
	trial := families[i%len(families)].trial(seed, i)
	round := i / len(families)
	settled := " verdicts on sde are settled: " + trial.family

	solved, err := trial.run(ctx, "paths=0", "models=[sde, ode]", "floor=false")
	if err != nil {
		return err
	}
	t.findRefutations(solved)
	v := solved.variant
	if v.Radius == 0 { // stopped paths have no exact values
		t.countSettled(tables.Exact+settled, solved, tables.Exact)
	}
	if trial.family == ordinary.name {
		t.count(odeRuledOut, solved.rulesOut(diffusion.ODE), trial.name)
	}

	coarser := math.Ldexp(slices.Min(v.Stepsizes), round%4)
	smallest := max(coarser, v.Horizon/mostSteps)
	grid := fmt.Sprintf("stepsizes={from: %v, to: %v}", min(16*smallest, v.Horizon), smallest)
	trial = trial.with(grid, fmt.Sprint("horizon=", v.Horizon))
	if round%3 == 2 {
		trial = trial.with("tests=[theta1, var(theta1), abs(err1), law(theta1), skew(theta1)]")
	}
	simulated, err := trial.run(ctx, fewPaths, "exact=false", "models=[sde]", "floor=false")
	if err != nil {
		return err
	}
	t.findRefutations(simulated)
	t.countSettled(tables.Simulated+settled, simulated, tables.Simulated)
	t.count("problems: "+trial.family, true)
	return nil
}
