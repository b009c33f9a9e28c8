// Package claims puts each claim of the paper to the test. A claim is one file: its
// statement, its measurement, and the rule that turns the measurement into an outcome.
// docs/claims.md describes them.
//
// A study is the problem under test. A trial is an experiment that a claim sets up on it, a
// decay is an error that should fall with the stepsize, and a finding is what became of the claim.
package claims

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

type claim struct {
	id, source                   string
	statement, measurement, rule string
	x, y                         axis
	// assumes lists what a counterexample must meet. It is empty where the
	// claim is tested on a built-in family, which meets everything.
	assumes []assumption
	test    func(context.Context, *study) (finding, error)
}

type axis struct {
	label string
	log   bool
}

var stepsizeAxis = axis{"stepsize α", true}

var all = []claim{
	longRunCovariance, mixingBound, mixingTime, affineFactor, weakOrder, weakOrderStopped, weakOrderContinuous, law,
	stabilityBound, stepsizeRange, localization, localGaussian, covarianceFlow, errorFloor, robbinsMonro, averaging,
}

// decide tests the claim. Linear algebra cannot be interrupted, so once ctx ends it does not wait.
func (c claim) decide(ctx context.Context, s *study) (finding, error) {
	var f finding
	done := make(chan error, 1)
	go func() {
		var err error
		f, err = c.test(ctx, s)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return finding{}, context.Cause(ctx)
	case err := <-done:
		var reason undecidable
		switch {
		case ctx.Err() != nil:
			return finding{}, context.Cause(ctx)
		case errors.As(err, &reason):
			f = f.cutShort(reason)
		case err != nil:
			return finding{}, fmt.Errorf("%s: %w", c.id, err)
		}
		return f.given(s.unmet(c.assumes)), nil
	}
}

func (c claim) addRows(set *tables.Set, variant string, position int, f finding) {
	set.Claims = append(set.Claims, tables.Claim{
		Variant: variant, Claim: c.id, Source: c.source, Position: int64(position + 1),
		Statement: c.statement, Measurement: c.measurement, Rule: c.rule,
		Outcome: string(f.outcome), Evidence: f.evidence, Note: strings.Join(f.notes, " "), BudgetNeeded: f.budgetNeeded,
		XLabel: c.x.label, XLog: c.x.log, YLabel: c.y.label, YLog: c.y.log,
	})
	for _, p := range f.points {
		p.Variant, p.Claim = variant, c.id
		set.ClaimPoints = append(set.ClaimPoints, p)
	}
}
