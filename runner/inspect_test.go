package runner

import (
	"encoding/json"
	"strings"
	"testing"
)

func inspectOne(t *testing.T, text string, sets ...string) *Inspection {
	t.Helper()
	all := must(Inspect(t.Context(), parse(t, text, sets...)))
	must(json.Marshal(all)) // which refuses NaN
	if all.String() == "" {
		t.Error("there is no text")
	}
	return all[0]
}

func warns(in *Inspection, words string) bool {
	return strings.Contains(strings.Join(in.Warnings, "\n"), words)
}

func floorJobs(in *Inspection) (count int) {
	for _, j := range in.Plan {
		if j.Floor {
			count++
		}
	}
	return count
}

func TestAGradientMethodIsInspectedOverThetaAndW(t *testing.T) {
	in := inspectOne(t, threeState, "algorithm={kind: gtd2, eta: 2}")
	if in.Algorithm != "gtd2(eta=2)" || in.Dimension != 2 || in.FeatureRank != 2 || len(in.ThetaStar) != 4 ||
		len(in.Sigma) != 4 {
		t.Fatalf("%+v", in)
	}
	requireNear(t, "the floor, which is over θ alone", in.FloorPerAlpha, 1.40453010051+1.23631701196, 1e-8)
	requireNear(t, "the average's variance", in.AverageVariance, 21.8098898528+10.286681144, 1e-8)
	requireNear(t, "the bias of w₁", &in.BiasPerAlpha[2], -1.43480219719, 1e-8)
	if !strings.Contains(in.String(), "w*") || len(in.Warnings) > 0 {
		t.Errorf("%s%v", in, in.Warnings)
	}
}

func TestAnAverageHasTheTheoryOfItsRecursion(t *testing.T) {
	plain := inspectOne(t, threeState, "stepsizes=[1]")
	extrapolated := inspectOne(t, threeState, "stepsizes=[1]", "iterate=extrapolated")
	if len(extrapolated.ThetaStar) != 2 || *extrapolated.FloorPerAlpha != *plain.FloorPerAlpha {
		t.Errorf("%+v", extrapolated)
	}
	if warns(plain, "stability limit") || !warns(extrapolated, "copy at 2α, is α = 0.99") {
		t.Errorf("α = 1 is stable and 2 is not, but the warnings are %q and %q", plain.Warnings, extrapolated.Warnings)
	}
}

func TestThereIsNoFloorUnderASchedule(t *testing.T) {
	constant := inspectOne(t, threeState, "floor=true")
	decaying := inspectOne(t, threeState, "floor=true", "schedule={power: 0.7, time: 2}")
	if floorJobs(constant) != 4 || floorJobs(decaying) != 0 {
		t.Errorf("%d floors, and %d under a schedule", floorJobs(constant), floorJobs(decaying))
	}
}

func TestBairdsExampleIsReportedAsItIs(t *testing.T) {
	t.Parallel()
	const baird = "{problem: {preset: baird}, stepsizes: [2^-8], horizon: 1, floor: true, paths: 64}"
	td := inspectOne(t, baird)
	requireNear(t, "the decay rate", td.DecayRate, -0.2393, 1e-4)
	if td.Stable || td.Assumptions["A3"] || !warns(td, "A3 fails") || td.Sigma != nil || td.FloorPerAlpha != nil ||
		floorJobs(td) > 0 {
		t.Errorf("td: %+v", td)
	}
	if td.GammaStar == nil || len(td.Models) == 0 || warns(td, "no order is fitted") {
		t.Errorf("td has a Γ, models and an order, but: %+v", td)
	}
	if tdc := inspectOne(t, baird, "algorithm=tdc"); !tdc.Stable || tdc.Dimension != 8 || tdc.FeatureRank != 7 {
		t.Errorf("tdc: %+v", tdc)
	}
	etd := inspectOne(t, baird, "algorithm=etd")
	if etd.GammaStar != nil || etd.AverageCovariance != nil || len(etd.Models) > 0 || floorJobs(etd) > 0 ||
		!warns(etd, "no models") {
		t.Errorf("etd: %+v", etd)
	}
}

func TestACostIsAWarningOnlyIfTheRunLosesItsModels(t *testing.T) {
	const wide = "{problem: {preset: garnet, states: 60, dimension: 50}, steps: 100, " +
		"algorithm: {kind: td, lambda: 0.5}}"
	alone := inspectOne(t, wide, "models=[]", "budget=1s")
	notes := strings.Join(alone.Notes, "\n")
	isNoted := strings.Contains(notes, "td_stability_limit") && strings.Contains(notes, "no models")
	if warns(alone, "too costly") || !isNoted {
		t.Errorf("without models, the warnings are %q and the notes %q", alone.Warnings, alone.Notes)
	}
	if !strings.Contains(alone.String(), "td_stability_limit") {
		t.Errorf("the text does not say why a limit is missing:\n%s", alone)
	}
	if compared := inspectOne(t, wide, "models=[sde]", "budget=1s"); !warns(compared, "no models") {
		t.Errorf("the SDE was asked for and is left out, with the warnings %q", compared.Warnings)
	}
}
