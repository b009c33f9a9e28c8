package settle

import (
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/observe"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
	"github.com/tdsde/tdsde/runner/tables"
)

// Precise reports whether more paths would improve no weak error that misses the experiment's precision in a cell.
// It is given the cell's observations. Without any weak error to go by, all the paths are run.
func (s *Settler) Precise(cell int, observed []observe.Observation) bool {
	compared := false
	for key, c := range s.Compare(cell, observed) {
		if c.Paths == 0 {
			continue
		}
		compared = true
		if solution := s.Cells[cell].ForPrecision; solution != nil {
			c.Exact = solution.Errors[key.Model][key.Test]
		}
		if !meets(c, s.Precision) {
			return false
		}
	}
	return compared
}

// meets reports whether a weak error has a precision, or is as near to it as paths can bring it.
func meets(c weakerror.Comparison, precision float64) bool {
	switch {
	case c.Exact.Vanishing, c.Exact.Reason.Kind == exact.LostInRounding: // no number of paths can measure it
		return true
	case c.Peak == nil:
		return c.NoPeak.Code != tables.ReasonRareOutcome
	}
	wanted := precision * c.Peak.Value
	mostlyBias := c.Peak.Noise <= wanted/4
	mostlyRounding := c.Peak.High <= 4*c.Rounding
	return c.Peak.HalfWidth() <= wanted || mostlyBias || mostlyRounding
}
