package sections

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/figures"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

func floorSection(v *view.Variant) (s document.Section) {
	rows := v.FloorsOf(view.TD)
	if len(rows) == 0 || !v.HasFloor() {
		return s
	}
	alpha := cmp.Or(view.ChooseFloors(v)[v], rows[0].Alpha)
	predicted := v.Floor(view.TD, alpha).Predicted
	s = document.Section{
		Name:  "floor",
		Title: floorTitle(v, alpha, predicted),
		Intro: "With a constant stepsize, θ never comes to rest. Its mean squared distance from θ* levels off at a " +
			"floor. As α goes to 0, the paper predicts the floor α·tr Σ, where AΣ + ΣAᵀ = Γ(θ*).",
		Table:   document.NewTable("process", "simulated (95%)", "vs predicted", "exact", "vs predicted"),
		Figures: later(figures.Floor, v),
		Details: []document.Table{floorTable(v), stationaryTable(v, alpha)},
	}
	var reasons words.Notes
	for _, process := range view.Processes() {
		r := v.Floor(process, alpha)
		isKnown := r.MSE != nil || r.Exact != nil
		if isKnown {
			exact := words.Number(r.Exact)
			s.Table.Add(process, floorText(r), excess(r.MSE, predicted), exact, excess(r.Exact, predicted))
		}
		lacksErrorBar := r.MSE != nil && r.Stderr == nil
		shouldBeSimulated := (process == view.TD || process == view.SDE) && wasSimulated(v)
		if !isKnown || lacksErrorBar || shouldBeSimulated {
			reasons.Add(r.Note, process)
		}
	}
	s.Notes = reasons.Write(words.Line)
	if v.ExactFeatures && !v.Uncorrelated && len(v.FloorsOf(view.IID)) > 0 {
		s.Notes = append(s.Notes, "The floor cannot tell iid from the SDE. "+
			"The features fit the values exactly, so the two have the same noise at θ*.")
	}
	return s
}

func floorTitle(v *view.Variant, alpha float64, predicted *float64) string {
	title := "Error floor E‖θ − θ*‖²" + view.OfLastIterate(v)
	if v.ByEpisode() { // just after an episode's end the error differs by a constant factor
		title += " over all steps, not only episodes' ends,"
	}
	title += " at α = " + v.Stepsize(alpha)
	if predicted != nil {
		title += ", predicted to be " + words.Number(predicted)
		if *predicted > 0 {
			title += " = " + words.Number(view.Divide(predicted, alpha)) + "α"
		}
	}
	return title
}

func floorText(r tables.Floor) string { return words.Estimate(r.MSE, r.Stderr, r.Low, r.High) }

// excess writes how far a floor lies above the prediction.
func excess(floor, predicted *float64) string {
	if lists.ValueOr(floor, 0) == 0 || lists.ValueOr(predicted, 0) == 0 {
		return ""
	}
	ratio := *floor / *predicted
	if math.Abs(ratio) >= 10 {
		return words.Digits(ratio, 3) + "×"
	}
	return strings.Replace(fmt.Sprintf("%+.1f%%", 100*(ratio-1)), "-0.0%", "+0.0%", 1)
}

func floorTable(v *view.Variant) document.Table {
	t := document.NewTable("process", "α", "simulated (95%)", "exact", "predicted", "note")
	t.Title = "Floors" + view.OfLastIterate(v) + " at each stepsize"
	for _, process := range view.Processes() {
		for _, r := range slices.Backward(v.FloorsOf(process)) {
			t.Add(process, v.Stepsize(r.Alpha), floorText(r), words.Number(r.Exact), words.Number(r.Predicted), r.Note)
		}
	}
	return t
}

func stationaryTable(v *view.Variant, alpha float64) document.Table {
	t := document.NewTable("test", "process", "simulated (95%)", "exact", "note")
	iterate := cmp.Or(v.Stationary...).Iterate // the rows say which iterate they are of
	t.Title = "Long-run values of the tests for " + v.IterateName(iterate) + ", at α = " + v.Stepsize(alpha)
	processes := view.Processes()
	rows := lists.Filter(v.Stationary, func(r tables.Stationary) bool { return r.Alpha == alpha })
	rows = lists.SortedBy(rows, func(r tables.Stationary) int { return slices.Index(processes, r.Process) })
	for _, r := range lists.SortedBy(rows, func(r tables.Stationary) int { return slices.Index(v.Tests, r.Test) }) {
		simulated := words.Estimate(r.Mean, r.Stderr, r.Low, r.High)
		t.Add(r.Test, r.Process, simulated, words.ExactBeside(r.Exact, r.Stderr), r.Note)
	}
	return t
}
