package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// leadFloor returns TD's floor at the smallest stepsize where it was simulated,
// or else where it is known exactly, or else at the smallest of all.
func (v *variant) leadFloor() (tables.Floor, bool) {
	rows := v.floors(td)
	if len(rows) == 0 {
		return tables.Floor{}, false
	}
	i := slices.IndexFunc(rows, func(r tables.Floor) bool { return r.MSE != nil })
	if i < 0 {
		i = slices.IndexFunc(rows, func(r tables.Floor) bool { return r.Exact != nil })
	}
	return rows[max(i, 0)], true
}

func (v *variant) hasFloor() bool { return !v.problem.Unstable && v.problem.SchedulePower == nil }

func (v *variant) floorSection() section {
	lead, ok := v.leadFloor()
	if !ok || !v.hasFloor() {
		return section{}
	}
	s := section{
		title: "Error floor E‖θ − θ*‖² at α = " + v.stepsize(lead.Alpha),
		intro: "With a constant stepsize, θ never settles: its mean squared distance from the fixed point θ* " +
			"levels off at a floor. The paper predicts α·tr Σ, where AΣ + ΣAᵀ = Γ(θ*), as α goes to 0.",
		table:   grid{header: []string{"process", "simulated (95%)", "vs predicted", "exact", "vs predicted"}},
		figures: func() []figure { return []figure{v.floorFigure()} },
		details: []detail{{"Floors at each stepsize", v.floorGrid()}, {"Stationary values of the tests", v.stationaryGrid(lead.Alpha)}},
	}
	if averaged(v.problem) {
		s.title = strings.Replace(s.title, " at ", " of the last iterate at ", 1)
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
		for _, r := range v.floors(process) {
			if r.Alpha != lead.Alpha {
				continue
			}
			isKnown := r.MSE != nil || r.Exact != nil
			if isKnown {
				s.table.add(process, floorText(r), excess(r.MSE, lead.Predicted), number(r.Exact), excess(r.Exact, lead.Predicted))
			}
			if !isKnown || (process == td || process == sde) && v.simulated() {
				reasons.add(r.Note, process)
			}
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
