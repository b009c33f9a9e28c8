// Package settle works out what would settle the verdicts that are open, and gets it as far as the budget goes.
//
//   - deepen.go takes an exact verdict on to stepsizes below the grid.
//   - paths.go gives a simulated verdict more paths, by the forecast in forecast.go.
//   - precision.go says when a run that names a precision has enough paths.
//   - advice.go says what would settle a verdict that stays open, budget.go what that would cost, and bounds.go what
//     is known all the same.
//
// A rival is a model with the SDE's drift and some other noise.
// Exact values choose where paths go, and never what they show.
package settle

import (
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
)

// A Settler follows the verdicts of one variant, and draws on what the plan has left for them.
type Settler struct {
	*weakerror.Variant
	Remainder *plan.Remainder
}
