package observe

import (
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/plan"
)

// A Cell is what the observations at one stepsize share.
type Cell struct {
	*plan.Variant
	*plan.Cell

	// These are worked out when first needed.
	increments func() map[*observable.Test]increments // the same in all cells
	occupancy  func() [][]float64                     // a path's share of time in each state, by recorded step

	surveys     sync.Map // from a job to its survey, once that is done
	knownDoubts sync.Map // remembers doubts
}

// Cells is the cells of a variant, by falling stepsize.
type Cells []*Cell

// NewCells returns a variant's cells before any of their Surveys has run.
func NewCells(v *plan.Variant) (cells Cells) {
	shared := sync.OnceValue(func() map[*observable.Test]increments { return rankIncrements(v) })
	for _, planned := range v.Cells {
		c := &Cell{Variant: v, Cell: planned, increments: shared}
		c.occupancy = sync.OnceValue(c.findOccupancy)
		cells = append(cells, c)
	}
	return cells
}

// Prepare does at once what the first observation would otherwise wait for.
func (cells Cells) Prepare() { cells[0].increments() }

// Observe returns what the paths show, by cell and then as in Processes, so with the recursion first.
// Each cell has a goroutine, since on a large chain this takes time.
func (cells Cells) Observe(sums Sums) [][]Observation {
	all := make([][]Observation, len(cells))
	var group sync.WaitGroup
	for i, c := range cells {
		group.Go(func() { all[i] = c.Observe(sums) })
	}
	group.Wait()
	return all
}

// Time returns that of a recorded step.
func (c *Cell) Time(step int) float64 { return c.System.Schedule.Elapsed(c.Alpha, c.Steps[step]) }

func (c *Cell) lastStep() int { return c.Steps[len(c.Steps)-1] }

// FirstCompared returns the first recorded step that counts for a test's weak error.
func (c *Cell) FirstCompared(test int) int {
	first, _ := slices.BinarySearch(c.Steps, c.Tests[test].FirstStep(c.lastStep()))
	return first
}

// LawSteps returns the recorded steps at which laws are kept: the first at or after each quarter of the run.
func (c *Cell) LawSteps() []int { return job.LawSteps(c.Steps) }

// squaredError returns ‖θ − θ*‖², the floor's own test.
func squaredError(v *plan.Variant) *observable.Test { return v.FloorTests[len(v.FloorTests)-1] }
