package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// A FloorReason says whether a stationary value is estimated, or why not.
type FloorReason int

// A stationary value of degree p exists if the moments of degree p are stable, and
// its estimate has an error bar if those of degree 2p are.
const (
	FloorIsSound      FloorReason = iota
	VarianceUnchecked             // estimated, but the moments of degree 2p were too costly to check
	FloorIsOff
	NotByEpisode // nobody asked for it, and a run by episode is about the way there
	FloorTooCostly
	NotAMean       // a law or a skewness
	InfiniteNoise  // there is no Γ, so an average has no variance
	NoVariance     // the moments of degree 2p are unstable
	UnstableMoment // those of degree p are
	UnstableMean   // A is not stable
	UnderSchedule  // the stepsize tends to 0
)

// A Floor is the plan for the stationary value of one test under one process. It is
// that of the last iterate, even where the tests are applied to an average.
type Floor struct {
	Reason FloorReason
	degree int     // of the moments that the reason is about
	cost   float64 // of the simulation, if that is the reason
}

// Estimated reports whether a time average stands for the value.
func (f Floor) Estimated() bool { return f.Reason == FloorIsSound || f.Reason == VarianceUnchecked }

// Absent reports whether the value is known not to exist.
func (f Floor) Absent() bool { return f.Reason >= UnstableMoment }

// String gives the reason in words, or "" if there is nothing to say.
func (f Floor) String() string {
	switch f.Reason {
	case VarianceUnchecked:
		return fmt.Sprintf("the error bar needs stable moments of degree %d, which were too costly to check", f.degree)
	case FloorIsOff:
		return "not simulated (floor: false)"
	case NotByEpisode:
		return "not simulated in a run by episode; set floor: true"
	case FloorTooCostly:
		text := fmt.Sprintf("not simulated: it would take about %s on one core", cost.Roughly(f.cost))
		if f.cost < impossiblePath {
			text += "; set floor: true"
		}
		return text
	case NotAMean:
		return "not estimated: a time average gives means and variances only"
	case InfiniteNoise:
		return "not estimated: the trace has no second moment, so an average has no variance"
	case UnstableMean:
		return "there is no stationary value: A is not stable"
	case UnderSchedule:
		return "there is no stationary value: the schedule keeps lowering the stepsize"
	case NoVariance:
		return fmt.Sprintf("not estimated: moments of degree %d are unstable at this stepsize, so an average has no variance", f.degree)
	case UnstableMoment:
		return fmt.Sprintf("there is no stationary value: moments of degree %d are unstable at this stepsize", f.degree)
	}
	return ""
}

func (c *Cell) floorSpec(process model.Process) sim.Spec {
	v := c.Variant
	return sim.Spec{System: v.System.Base, Process: process, Alpha: c.Alpha, Seed: v.Seed, Tests: v.FloorTests, Floor: true}
}

// NoFloor returns why no stationary value of the variant is estimated, or else a floor that is Estimated.
func (v *Variant) NoFloor() Floor {
	switch s := v.System; {
	case !s.Schedule.Constant():
		return Floor{Reason: UnderSchedule}
	case !s.Base.Stable:
		return Floor{Reason: UnstableMean}
	case v.Floor == experiment.Off:
		return Floor{Reason: FloorIsOff}
	case v.Floor == experiment.Auto && s.ByEpisode:
		return Floor{Reason: NotByEpisode}
	case errors.Is(s.NoNoise, model.ErrNoCovariance):
		return Floor{Reason: InfiniteNoise}
	}
	return Floor{}
}

// planFloors returns the plan for each floor test.
func (c *Cell) planFloors(process model.Process) []Floor {
	v := c.Variant
	all := func(f Floor) []Floor { return slices.Repeat([]Floor{f}, len(v.FloorTests)) }
	if floor := v.NoFloor(); !floor.Estimated() {
		return all(floor)
	}
	if total := sim.Cost(c.floorSpec(process)) * float64(v.FloorPaths); v.Floor == experiment.Auto && total > c.floorBudget(process) {
		return all(Floor{Reason: FloorTooCostly, cost: total})
	}
	var floors []Floor
	for _, test := range v.FloorTests {
		floor := Floor{Reason: NotAMean}
		if test.Kind != observable.Law && test.Kind != observable.Skewness {
			floor = c.floorOfDegree(process, test.Degree)
		}
		floors = append(floors, floor)
	}
	return floors
}

// Check refuses, before any work, a variant that asks for a floor that could never finish.
func Check(v *experiment.Variant) error {
	if v.Floor != experiment.On {
		return nil
	}
	planned, err := outline(v, CurrentSteps)
	if err != nil || !planned.NoFloor().Estimated() {
		return err
	}
	for _, c := range planned.Cells {
		for _, process := range planned.simulated(planned.Processes) {
			if path := sim.Cost(c.floorSpec(process)); path > impossiblePath {
				return refusal.New("%sfloor: one path at α = %g would take about %s, since θ relaxes at the rate λ = %.3g; set floor: auto",
					Prefix(v.Name), c.Alpha, cost.Roughly(path), v.System.DecayRate)
			}
		}
	}
	return nil
}

// floorOfDegree returns the plan for a test of a degree, by which of a process's moments stay bounded.
func (c *Cell) floorOfDegree(process model.Process, degree int) Floor {
	s := c.Variant.System.Base
	hasVariance, checked := exact.Stable(s, process, c.Alpha, 2*degree)
	if hasVariance || degree == 0 {
		return Floor{}
	}
	switch exists, known := exact.Stable(s, process, c.Alpha, degree); {
	case known && !exists:
		return Floor{Reason: UnstableMoment, degree: degree}
	case checked:
		return Floor{Reason: NoVariance, degree: 2 * degree}
	}
	return Floor{Reason: VarianceUnchecked, degree: 2 * degree}
}
