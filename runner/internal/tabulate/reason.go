package tabulate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/inspect"
	"github.com/tdsde/tdsde/runner/tables"
)

// A reason says why a value or a verdict is missing. Its zero value says that nothing is.
type reason struct {
	code  string // one of the tables' Reason constants
	words string
}

func because(code, format string, details ...any) reason {
	return reason{code, fmt.Sprintf(format, details...)}
}

func notComputed(words string) reason { return reason{tables.ReasonNotComputed, words} }

var (
	notWithRadius  = notComputed("exact and predicted values do not apply with a stopping radius")
	exactIsOff     = notComputed("no exact value (exact: false)")
	exactIsPending = notComputed("no exact value yet: the run is not finished")
)

func fromExact(r exact.Reason) reason {
	switch r.Kind {
	case exact.Known:
		return reason{}
	case exact.LostInRounding, exact.FewDigits:
		return reason{tables.ReasonRounding, r.String()}
	default:
		return notComputed(r.String())
	}
}

func (r reason) none() bool { return r.code == "" }

// or returns the first of two reasons that is one.
func (r reason) or(other reason) reason {
	if r.none() {
		return other
	}
	return r
}

// unless returns the words for a column that is null, and otherwise none.
func (r reason) unless(value *float64) string {
	if value != nil {
		return ""
	}
	return r.words
}

// known returns a pointer to v, or nil if v is NaN or infinite.
func known(v float64) *float64 { return inspect.Known(v) }

// joinNotes joins the distinct notes that are not empty.
func joinNotes(notes ...string) string {
	kept := notes[:0]
	for _, note := range notes {
		if note != "" && !slices.Contains(kept, note) {
			kept = append(kept, note)
		}
	}
	return strings.Join(kept, "; ")
}

// A noteJoiner is joinNotes for the rows of a curve, which mostly have the note of the row before.
type noteJoiner struct {
	notes  []string
	joined string
}

func (j *noteJoiner) join(notes ...string) string {
	if !slices.Equal(notes, j.notes) {
		j.notes = append(j.notes[:0], notes...)
		j.joined = joinNotes(notes...)
	}
	return j.joined
}
