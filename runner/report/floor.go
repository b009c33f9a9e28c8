package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// floor returns a row of the floor's table, or the zero Floor.
func (v *variant) floor(process string, alpha float64) tables.Floor {
	return cmp.Or(where(v.Floors, func(r *tables.Floor) bool { return r.Process == process && r.Alpha == alpha })...)
}

func (v *variant) hasFloor() bool { return !v.problem.Unstable && v.problem.SchedulePower == nil }

func (v *variant) floorSection() section {
	rows := v.floors(td)
	if len(rows) == 0 || !v.hasFloor() {
		return section{}
	}
	lead := v.floor(td, cmp.Or(chooseFloors(v)[v], rows[0].Alpha))
	s := section{
		title: "Error floor E‖θ − θ*‖²" + ofLastIterate(v) + " at α = " + v.stepsize(lead.Alpha),
		intro: "With a constant stepsize, θ never settles: its mean squared distance from the fixed point θ* " +
			"levels off at a floor. The paper predicts α·tr Σ, where AΣ + ΣAᵀ = Γ(θ*), as α goes to 0.",
		table:   grid{header: []string{"process", "simulated (95%)", "vs predicted", "exact", "vs predicted"}},
		figures: func() []figure { return []figure{v.floorFigure()} },
		details: []detail{
			{"Floors" + ofLastIterate(v) + " at each stepsize", v.floorGrid()},
			{
				"Long-run values of the tests for " + recursionName(v.stationaryProblem()) + ", at α = " + v.stepsize(lead.Alpha),
				v.stationaryGrid(lead.Alpha),
			},
		},
	}
	if v.byEpisode() { // just after an episode's end the error differs by a constant factor
		s.title = strings.Replace(s.title, " at ", " over all steps, not only episodes' ends, at ", 1)
	}
	if lead.Predicted != nil {
		s.title += ", predicted to be " + number(lead.Predicted)
		if *lead.Predicted > 0 {
			s.title += " = " + number(divide(lead.Predicted, lead.Alpha)) + "α"
		}
	}
	var reasons groups
	for _, process := range processes {
		r := v.floor(process, lead.Alpha)
		isKnown := r.MSE != nil || r.Exact != nil
		if isKnown {
			s.table.add(process, floorText(r), excess(r.MSE, lead.Predicted),
				number(r.Exact), excess(r.Exact, lead.Predicted))
		}
		lacksErrorBar := r.MSE != nil && r.Stderr == nil
		if !isKnown || lacksErrorBar || (process == td || process == sde) && v.simulated() {
			reasons.add(r.Note, process)
		}
	}
	s.notes = reasons.lines()
	if p := v.problem; p.ExactFeatures && !p.Uncorrelated && len(v.floors(iid)) > 0 {
		s.notes = append(s.notes, "The features are exact, so the floor cannot tell iid from the SDE: their noise is the same at θ*.")
	}
	return s
}

func floorText(r tables.Floor) string { return intervalText(r.MSE, r.Stderr, r.Low, r.High) }

// intervalText writes an estimate with its own interval, which may be lopsided. Tables of format 1 have only the standard error.
func intervalText(mean, stderr, low, high *float64) string {
	if mean == nil || low == nil || high == nil {
		return estimate(mean, stderr)
	}
	const lopsided = 1.25
	below, above := *mean-*low, *high-*mean
	if max(below, above) > lopsided*min(below, above) || *low == 0 && *high > 0 {
		return number(mean) + " (" + between(low, high, number) + ")"
	}
	return estimate(mean, new(max(below, above)/z95))
}

// perAlpha returns a floor's row with its values divided by its stepsize.
func perAlpha(r tables.Floor) tables.Floor {
	for _, cell := range []**float64{&r.MSE, &r.Stderr, &r.Low, &r.High, &r.Exact, &r.Predicted} {
		*cell = divide(*cell, r.Alpha)
	}
	return r
}

// excess writes how far a floor lies above the prediction.
func excess(floor, predicted *float64) string {
	if floor == nil || *floor == 0 || predicted == nil || *predicted == 0 {
		return ""
	}
	ratio := *floor / *predicted
	if math.Abs(ratio) >= 10 {
		return digits(ratio, 3) + "×"
	}
	return strings.Replace(fmt.Sprintf("%+.1f%%", 100*(ratio-1)), "-0.0%", "+0.0%", 1)
}

func divide(x *float64, by float64) *float64 {
	if x == nil {
		return nil
	}
	return new(*x / by)
}

func (v *variant) floorGrid() grid {
	g := grid{header: []string{"process", "α", "simulated (95%)", "exact", "predicted", "note"}}
	for _, process := range processes {
		for _, r := range slices.Backward(v.floors(process)) {
			g.add(process, v.stepsize(r.Alpha), floorText(r), number(r.Exact), number(r.Predicted), r.Note)
		}
	}
	return g
}

// stationaryProblem has the iterate that the stationary values are of, which their rows name.
func (v *variant) stationaryProblem() tables.Problem {
	p := v.problem
	if len(v.Stationary) > 0 {
		p.Iterate = cmp.Or(v.Stationary[0].Iterate, "last")
	}
	return p
}

func (v *variant) stationaryGrid(alpha float64) grid {
	g := grid{header: []string{"test", "process", "simulated (95%)", "exact", "note"}}
	rows := where(v.Stationary, func(r *tables.Stationary) bool { return r.Alpha == alpha })
	slices.SortFunc(rows, func(a, b tables.Stationary) int {
		return cmp.Or(slices.Index(v.tests, a.Test)-slices.Index(v.tests, b.Test),
			slices.Index(processes, a.Process)-slices.Index(processes, b.Process))
	})
	for _, r := range rows {
		g.add(r.Test, r.Process, intervalText(r.Mean, r.Stderr, r.Low, r.High), exactBeside(r.Exact, r.Stderr), r.Note)
	}
	return g
}
