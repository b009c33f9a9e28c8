// Package finding records what became of a claim: its outcome, the evidence in words, and the points of its figure.
// It decides nothing. Begin with [Finding].
package finding

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// An Outcome is the answer to a claim.
type Outcome int

// The outcomes, from the most favourable to the least.
const (
	Holds     Outcome = iota + 1 // true as stated
	Qualified                    // true under a condition that the paper leaves out
	Unresolved
	Fails // a counterexample meets the hypotheses
)

func (o Outcome) String() string {
	return [...]string{"", "holds", "qualified", "unresolved", "fails"}[o]
}

// Undecidable is the error of a measurement that cannot be made. It says why, in a sentence.
type Undecidable string

func (u Undecidable) Error() string { return string(u) }

// A Finding is what became of a claim. Each part of the claim adds to it,
// and the whole has the least favourable outcome of any part.
type Finding struct {
	Outcome      Outcome
	Evidence     string
	Notes        []string
	Points       []tables.ClaimPoint
	BudgetNeeded *float64 // in seconds
}

// State adds a sentence to the evidence.
func (f *Finding) State(format string, args ...any) {
	f.Evidence = strings.TrimSpace(f.Evidence + " " + fmt.Sprintf(format, args...))
}

// Note adds a sentence to the notes, unless it is the last one again.
func (f *Finding) Note(format string, args ...any) {
	f.Notes = slices.Compact(append(f.Notes, fmt.Sprintf(format, args...)))
}

// Holds concludes that a part is true as stated.
func (f *Finding) Holds() { f.Outcome = max(f.Outcome, Holds) }

// Qualified concludes that a part is true under a condition, which it notes.
func (f *Finding) Qualified(format string, args ...any) { f.conclude(Qualified, format, args...) }

// Unresolved leaves a part open, and notes why.
func (f *Finding) Unresolved(format string, args ...any) { f.conclude(Unresolved, format, args...) }

// Fails concludes that a part is false, and notes why.
func (f *Finding) Fails(format string, args ...any) { f.conclude(Fails, format, args...) }

func (f *Finding) conclude(o Outcome, format string, args ...any) {
	f.Outcome = max(f.Outcome, o)
	f.Note(format, args...)
}

// AfterPart takes the error with which one part ended. If that part was undecidable it says so and
// returns nil, so that the others are still measured.
func (f *Finding) AfterPart(err error) error { return f.skip("One part was not measured.", err) }

// AfterAll is AfterPart for the whole claim. What was stated before an undecidable measurement is kept.
func (f *Finding) AfterAll(err error) error {
	if err != nil && f.Evidence == "" {
		*f = Finding{}
		return f.skip("Not measured.", err)
	}
	return f.skip("The rest was not measured.", err)
}

func (f *Finding) skip(evidence string, err error) error {
	reason, ok := errors.AsType[Undecidable](err)
	if !ok {
		return err
	}
	f.State("%s", evidence)
	f.Unresolved("%s", reason)
	return nil
}

// AllowFor takes the paper's assumptions that the problem breaks. Such a problem counts against no claim.
func (f *Finding) AllowFor(broken []string) {
	reasons := strings.Join(broken, "; ")
	switch {
	case len(broken) == 0, f.Outcome == Unresolved:
	case f.Outcome == Holds:
		f.Note("It holds although the problem is outside the paper's assumptions: %s.", reasons)
	default:
		f.Outcome = Unresolved
		f.Note("But this problem is no counterexample, as it is outside the paper's assumptions: %s.", reasons)
	}
}
