package runner

import (
	"context"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/inspect"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

type (
	// An Inspection is what the theory says of one variant, and what running it will cost. Its
	// fields are the keys of `tdsde inspect --json`, such as ThetaStar for theta_star.
	Inspection = inspect.Inspection
	// Inspections has one entry for each variant.
	Inspections = inspect.Inspections
	// A PlannedJob is the paths of one process at one stepsize.
	PlannedJob = inspect.PlannedJob
)

// Inspect returns the theory and the plan of an experiment. It simulates nothing.
func Inspect(ctx context.Context, e *experiment.Experiment) (Inspections, error) {
	s, err := newSession(e, Shard{}, Options{})
	if err != nil {
		return nil, err
	}
	inspectVariant := func(ctx context.Context, v *experiment.Variant) (*Inspection, error) {
		s.inspector.Begin(ctx, v, s.workers)
		planned, err := s.plan(ctx, v, nil)
		if err != nil {
			return nil, err
		}
		return s.inspector.Inspect(ctx, planned, s.workers)
	}
	var all Inspections
	err = pool.InOrder(ctx, e.Variants, s.atOnce(), inspectVariant, func(in *Inspection) error {
		all = append(all, in)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
