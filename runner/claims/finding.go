package claims

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/tables"
)

type outcome string

const (
	holds      outcome = "holds"     // true as stated
	qualified  outcome = "qualified" // true under a condition that the paper leaves out
	fails      outcome = "fails"     // a counterexample meets the hypotheses
	unresolved outcome = "unresolved"
)

// undecidable is the error of a measurement that cannot be made. It says why, in a sentence.
type undecidable string

func (u undecidable) Error() string { return string(u) }

const (
	noNoise    = undecidable("The problem has no noise, so there is nothing to measure.")
	noGamma    = undecidable("Γ is 0 on this problem, so the SDE has no noise to measure.")
	noFloor    = undecidable("Γ(θ*) is 0 on this problem, so no noise is predicted and there is no relative miss to measure.")
	noFactor   = undecidable("The factor B(θ) is too costly to find for this many features.")
	tooManyOps = undecidable("The measurement is too costly for this problem, horizon and budget.")
)

// A finding is what became of a claim.
type finding struct {
	outcome      outcome
	evidence     string
	notes        []string
	points       []tables.ClaimPoint
	budgetNeeded *float64 // in seconds
}

// state adds a sentence to the evidence.
func (f *finding) state(format string, args ...any) {
	f.evidence = strings.TrimSpace(f.evidence + " " + fmt.Sprintf(format, args...))
}

// note adds a sentence to the note.
func (f *finding) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// conclude sets an outcome that needs its reason.
func (f *finding) conclude(o outcome, format string, args ...any) {
	f.outcome = o
	f.note(format, args...)
}

// include adds a part of a claim. The whole has the outcome of its weakest part.
func (f *finding) include(part finding) {
	byStrength := []outcome{fails, unresolved, qualified, holds, ""}
	if slices.Index(byStrength, part.outcome) < slices.Index(byStrength, f.outcome) {
		f.outcome = part.outcome
	}
	f.state("%s", part.evidence)
	f.notes, f.points = slices.Compact(append(f.notes, part.notes...)), append(f.points, part.points...)
}

// includeMeasured is include for a part that may have been undecidable. The other parts are then still measured.
func (f *finding) includeMeasured(part finding, err error) error {
	if reason, ok := errors.AsType[undecidable](err); ok {
		part, err = finding{outcome: unresolved, evidence: "One part was not measured.", notes: []string{string(reason)}}, nil
	}
	f.include(part)
	return err
}

// cutShort returns what is left of a finding when a measurement could not be made: the parts before that one.
func (f finding) cutShort(reason undecidable) finding {
	if f.evidence == "" {
		return finding{outcome: unresolved, evidence: "Not measured.", notes: []string{string(reason)}}
	}
	f.include(finding{outcome: unresolved, evidence: "The rest was not measured.", notes: []string{string(reason)}})
	return f
}

// given allows for unmet assumptions: a problem outside them counts against nothing.
func (f finding) given(unmet []string) finding {
	if len(unmet) == 0 {
		return f
	}
	reasons := strings.Join(unmet, "; ")
	switch f.outcome {
	case fails, qualified:
		f.conclude(unresolved, "But this problem is no counterexample, as it is outside the paper's assumptions: %s.", reasons)
	case holds:
		f.note("It holds although the problem is outside the paper's assumptions: %s.", reasons)
	}
	return f
}

// none stands for a value that is not known.
var none = math.NaN()

// plot adds a calculated value and what the theory gives for it. Either may be none.
func (f *finding) plot(series string, x, y, theory float64) {
	f.plotRange(series, x, y, none, none, theory)
}

// plotEstimate is plot for a simulated value.
func (f *finding) plotEstimate(series string, x float64, y estimators.Estimate, theory float64) {
	const z95 = 1.96
	f.plotRange(series, x, y.Mean, y.Mean-z95*y.Stderr, y.Mean+z95*y.Stderr, theory)
}

func (f *finding) plotRange(series string, x, y, low, high, theory float64) {
	p := tables.ClaimPoint{Series: series, X: x, Y: nullable(y), Low: nullable(low), High: nullable(high), Bound: nullable(theory)}
	var missing []string
	if p.Y == nil {
		missing = append(missing, "no measurement here")
	} else if p.Low == nil {
		missing = append(missing, "calculated, so no interval")
	}
	if p.Bound == nil {
		missing = append(missing, "no bound or prediction here")
	}
	p.Note = strings.Join(missing, "; ")
	f.points = append(f.points, p)
}

func nullable(v float64) *float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return &v
}

func orNone(v *float64) float64 {
	if v == nil {
		return none
	}
	return *v
}
