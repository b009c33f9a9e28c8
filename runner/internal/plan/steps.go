package plan

import (
	"slices"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/lists"
)

// newCell chooses a cell's recorded steps: the usual ones, those that the experiment asks for, and those of an auc.
func (v *Variant) newCell(alpha float64, asked []int) *Cell {
	const mostDetailed = 1000 // of those asked for
	usual := v.stepRule(v.System, v.StepsAt(alpha))
	c := &Cell{Variant: v, Alpha: alpha, Steps: lists.Ascending(slices.Concat(usual, asked)), detailed: usual}
	if len(asked) <= mostDetailed {
		c.detailed = c.Steps
	}
	if observable.AnyRunning(v.Tests) {
		c.Steps = v.System.StepsForRunningMean(c.Steps)
	}
	return c
}

// DetailedSteps yields those recorded steps, with their places, at which the tables have covariances and trajectories.
// These take many rows for each step.
func (c *Cell) DetailedSteps(yield func(place, step int) bool) {
	for _, step := range c.detailed {
		if place, _ := slices.BinarySearch(c.Steps, step); !yield(place, step) {
			return
		}
	}
}

// DetailedCount returns how many there are.
func (c *Cell) DetailedCount() int { return len(c.detailed) }
