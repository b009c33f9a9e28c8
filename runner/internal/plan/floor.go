package plan

import (
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/refusal"
)

// A floorReason says whether a stationary value is estimated, or why not.
type floorReason int

// A stationary value of degree p exists if the moments of degree p are stable, and
// its estimate has an error bar if those of degree 2p are.
const (
	floorIsSound      floorReason = iota
	varianceUnchecked             // estimated, but the moments of degree 2p were too costly to check
	floorIsOff
	notByEpisode // nobody asked for it, and a run by episode studies the transient
	floorTooCostly
	notAMean       // a law or a skewness
	noVariance     // the moments of degree 2p are unstable
	unstableMoment // those of degree p are; from here on, the value is Absent
	unboundedTrace // the recursion has runs of any length, with a trace of any size
	unstableMean   // A is not stable
	underSchedule  // the stepsize tends to 0
)

// A Floor is the plan for the time average of one test under one process. It is
// that of the last iterate, even where the tests are applied to an average.
type Floor struct {
	reason floorReason
	degree int     // of the moments that the reason is about
	cost   float64 // of the simulation, if that is the reason
}

// Estimated reports whether a time average stands for the value.
func (f Floor) Estimated() bool { return f.reason == floorIsSound || f.reason == varianceUnchecked }

// Absent reports whether the value is known not to exist.
func (f Floor) Absent() bool { return f.reason >= unstableMoment }

// String gives the reason in words, or "" if there is nothing to say.
func (f Floor) String() string {
	switch f.reason {
	case varianceUnchecked:
		return fmt.Sprintf("the error bar needs stable moments of degree %d, which were too costly to check", f.degree)
	case floorIsOff:
		return "not simulated (floor: false)"
	case notByEpisode:
		return "not simulated in a run by episode; set floor: true"
	case floorTooCostly:
		text := fmt.Sprintf("not simulated: it would take about %s on one core", cost.Roughly(f.cost))
		if f.cost < impossiblePath {
			text += "; raise budget, or set floor: true"
		}
		return text
	case notAMean:
		return "not estimated: a time average gives means and variances only"
	case unboundedTrace:
		return "there is no stationary value: the trace is unbounded, " +
			"and ever longer runs multiply the error without limit"
	case unstableMean:
		return "there is no stationary value: A is not stable"
	case underSchedule:
		return "there is no stationary value: the schedule keeps lowering the stepsize"
	case noVariance:
		return fmt.Sprintf("not estimated: moments of degree %d are unstable at this stepsize, "+
			"so an average has no variance", f.degree)
	case unstableMoment:
		return fmt.Sprintf("there is no stationary value: moments of degree %d are unstable at this stepsize", f.degree)
	}
	return ""
}

func (c *Cell) floorSpec(process model.Process) job.Spec {
	v := c.Variant
	return job.Spec{
		System:  v.System.Base,
		Process: process,
		Alpha:   c.Alpha,
		Seed:    v.Seed,
		Tests:   v.FloorTests,
		Floor:   true,
	}
}

// NoFloor returns why no stationary value of the variant is estimated, or else a floor that is Estimated.
func (v *Variant) NoFloor() Floor {
	switch s := v.System; {
	case !s.Schedule.Constant():
		return Floor{reason: underSchedule}
	case !s.Base.Stable:
		return Floor{reason: unstableMean}
	case v.Floor == experiment.Off:
		return Floor{reason: floorIsOff}
	case v.Floor == experiment.Auto && s.ByEpisode:
		return Floor{reason: notByEpisode}
	}
	return Floor{}
}

// NoFloorOf is NoFloor for one process.
func (v *Variant) NoFloorOf(process model.Process) Floor {
	if why := v.NoFloor(); why.Absent() || !process.Discrete() || !v.System.TraceIsUnbounded() {
		return why
	}
	return Floor{reason: unboundedTrace}
}

// buyFloors plans a floor for each process that has paths. Unless they are asked for, it takes the cheapest that fit.
func (v *Variant) buyFloors() {
	var offers []*Purchase
	floorsOf := map[*Purchase][]Floor{}
	for _, c := range v.Cells {
		c.Floors = map[model.Process][]Floor{}
		for _, j := range c.Jobs {
			floors := slices.Repeat([]Floor{v.NoFloorOf(j.Spec.Process)}, len(v.FloorTests))
			c.Floors[j.Spec.Process] = floors
			if floors[0].Estimated() && v.Floor == experiment.Auto {
				floorJob := c.newJob(c.floorSpec(j.Spec.Process), v.FloorPaths)
				offer := &Purchase{Price: floorJob.costWithSetUp()}
				offers, floorsOf[offer] = append(offers, offer), floors
			}
		}
	}
	v.buy(offers, min(max(v.pathsShare(), leastFloorShare), mostFloorShare))
	for offer, floors := range floorsOf {
		if offer.Allowance == 0 {
			for i := range floors {
				floors[i] = Floor{reason: floorTooCostly, cost: offer.Price}
			}
		}
	}
}

// checkFloors leaves a process's floors only those tests whose estimates would be sound.
func (c *Cell) checkFloors(s *stability) {
	floors := c.Floors[s.process]
	for i, floor := range floors {
		switch test := c.Variant.FloorTests[i]; {
		case !floor.Estimated():
		case test.Kind == observable.Law || test.Kind == observable.Skewness:
			floors[i] = Floor{reason: notAMean}
		default:
			floors[i] = s.floorOfDegree(c.Alpha, test.Degree)
		}
	}
}

func (v *Variant) addFloors() {
	for _, c := range v.Cells {
		for _, process := range v.Processes {
			if slices.ContainsFunc(c.Floors[process], Floor.Estimated) {
				c.Jobs = append(c.Jobs, c.newJob(c.floorSpec(process), v.FloorPaths))
			}
		}
	}
}

// AddFloor returns a new job for a floor that another release simulated, so that it can be shown. It
// returns nil if the variant has no such stepsize or process. It is for a plan that nothing else uses yet.
func (v *Variant) AddFloor(key checkpoint.Key) *Job {
	process, _ := diffusion.Named(key.Process)
	at := slices.Index(v.Stepsizes, key.Alpha)
	if at < 0 || v.stabilities[process] == nil {
		return nil
	}
	c := v.Cells[at]
	c.Floors[process] = make([]Floor, len(v.FloorTests))
	c.checkFloors(v.stabilities[process])
	c.Jobs = append(c.Jobs, c.newJob(c.floorSpec(process), v.FloorPaths))
	return c.Jobs[len(c.Jobs)-1]
}

// impossiblePath is the cost past which a floor is refused even when it is asked for.
const impossiblePath = 1e5 * cost.Second

// Check refuses, before any work, a variant that asks for a floor that could never finish.
func Check(v *experiment.Variant) error {
	if v.Floor != experiment.On {
		return nil
	}
	planned, err := outline(v, Options{})
	if err != nil || !planned.NoFloor().Estimated() {
		return err
	}
	for _, c := range planned.Cells {
		for _, process := range planned.Processes {
			paths, named := v.Paths[process]
			hasNoPaths := named && paths == 0
			if hasNoPaths || !planned.NoFloorOf(process).Estimated() {
				continue
			}
			if path := c.newJob(c.floorSpec(process), 0).PathCost; path > impossiblePath {
				return refusal.New("%sfloor: one path at α = %g would take about %s, "+
					"since the slowest decay rate is %.3g; set floor: auto",
					Prefix(v.Name), c.Alpha, cost.Roughly(path), v.System.DecayRate)
			}
		}
	}
	return nil
}

// floorOfDegree returns the plan for a test of a degree, by which of a process's moments stay bounded.
func (s *stability) floorOfDegree(alpha float64, degree int) Floor {
	variance := s.of(alpha, 2*degree)
	if variance.Stable || degree == 0 {
		return Floor{}
	}
	switch mean := s.of(alpha, degree); {
	case mean.Known && !mean.Stable:
		return Floor{reason: unstableMoment, degree: degree}
	case variance.Known:
		return Floor{reason: noVariance, degree: 2 * degree}
	}
	return Floor{reason: varianceUnchecked, degree: 2 * degree}
}
