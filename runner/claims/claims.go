// Package claims puts each claim of the paper to the test. docs/reference/claims.md describes them.
//
// A claim is one file, named as the claim is. It has the statement, the measurement and the rule in words, and below
// them the code that does as they say. Begin with law.go, which is short, and then with [Reproduce].
// The claims share assumptions.go, the built-in chains of chains.go, and the rule of prediction.go.
//
// The machinery is apart:
//
//   - internal/measure solves and simulates, and has package verdict judge every order in α, as a run does;
//   - internal/finding records an outcome, its evidence and its figure;
//   - plan/claimbudget divides the budget.
//
// A point θ is given by its error e = θ − θ*.
package claims

import (
	"context"
	"fmt"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/tables"
)

var all = []claim{
	longRunCovariance, mixingBound, mixingTime, affineFactor, weakOrder, weakOrderStopped, weakOrderContinuous, law,
	stabilityBound, stepsizeRange, localization, localGaussian, covarianceFlow, errorFloor, robbinsMonro, averaging,
}

type claim struct {
	id, source string
	// The words of the report. Their line breaks count as spaces.
	statement, measurement, rule string
	x, y                         axis
	// assumes lists what a counterexample must meet. It is empty for a claim that is tested on built-in chains alone.
	assumes []assumption
	test    func(context.Context, *measure.Study, *finding.Finding) error
}

type axis struct {
	label string
	log   bool
}

var (
	stepsizeAxis = axis{"stepsize α", true}
	onlyTD       = []model.Process{model.TD}
	// leastOrder is the lowest measured order that passes for order 1.
	leastOrder = verdict.LeastOrder(verdict.PaperOrder)
)

const (
	// rounding is the relative error that no rule counts.
	rounding    = 1e-9
	orderIsOpen = "The stepsizes and paths that are affordable do not decide the order."
)

// decide tests the claim. Linear algebra cannot be interrupted, so once ctx ends it does not wait.
func (c claim) decide(ctx context.Context, s *measure.Study) (finding.Finding, error) {
	var f finding.Finding
	done := make(chan error, 1)
	go func() { done <- f.AfterAll(c.test(ctx, s, &f)) }()
	var err error
	select {
	case <-ctx.Done():
	case err = <-done:
	}
	if ctx.Err() != nil {
		return finding.Finding{}, context.Cause(ctx)
	}
	if err != nil {
		return f, fmt.Errorf("%s: %w", c.id, err)
	}
	f.AllowFor(broken(c.assumes, s.System))
	return f, nil
}

// addRows puts the finding on one of all the claims in the tables.
func addRows(set *tables.Set, variant string, place int, f finding.Finding) {
	c := all[place]
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	set.Claims = append(set.Claims, tables.Claim{
		Variant: variant, Claim: c.id, Source: c.source, Position: int64(place + 1),
		Statement: oneLine(c.statement), Measurement: oneLine(c.measurement), Rule: oneLine(c.rule),
		Outcome: f.Outcome.String(), Evidence: f.Evidence, Note: strings.Join(f.Notes, " "),
		BudgetNeeded: f.BudgetNeeded, XLabel: c.x.label, XLog: c.x.log, YLabel: c.y.label, YLog: c.y.log,
	})
	for _, p := range f.Points {
		p.Variant, p.Claim = variant, c.id
		set.ClaimPoints = append(set.ClaimPoints, p)
	}
}

func last[T any](items []T) T { return items[len(items)-1] }
