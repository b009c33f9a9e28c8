package verdict

import (
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
)

// Join returns the verdict on a model and a test, from those of the two sources. Either can settle it.
// If they contradict each other it is inconsistent, so that no refutation goes unreported.
func Join(simulated, exact estimators.Verdict) estimators.Verdict {
	for _, v := range []estimators.Verdict{estimators.Inconsistent, estimators.Vanishing, estimators.Consistent} {
		if simulated == v || exact == v {
			return v
		}
	}
	return estimators.Unresolved
}

// Agrees reports whether a verdict bears the expected order out. An error of 0 has every order.
func Agrees(v estimators.Verdict) bool {
	return v == estimators.Consistent || v == estimators.Vanishing
}

// Leading returns the verdict that leads an account of several tests, or "" if there are none.
// One refutation outweighs any number of passes, and an error of 0 is the least informative.
func Leading(findings []Finding) estimators.Verdict {
	for _, v := range []estimators.Verdict{
		estimators.Inconsistent, estimators.Consistent, estimators.Unresolved, estimators.Vanishing,
	} {
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Verdict == v }) {
			return v
		}
	}
	return ""
}

// CanRuleOut reports whether a model is a rival, and a test with this expected order can tell it from the SDE.
func CanRuleOut(process model.Process, expected float64) bool {
	return process.Model().Rival && expected != PaperOrder
}

// RulesOut reports whether the joined verdicts on one test rule a rival out. A test that the SDE fails too does not.
func RulesOut(rival, sde estimators.Verdict) bool {
	return rival == estimators.Inconsistent && sde != estimators.Inconsistent
}

// Refutations returns those of a rival's findings that rule it out, given the SDE's in the same variant.
// Those on which both sources agree come first.
func Refutations(rival, sde []Finding) []Finding {
	ofSDE := map[string]estimators.Verdict{}
	for _, f := range sde {
		ofSDE[f.Test] = f.Verdict
	}
	var byBoth, byOne []Finding
	for _, f := range rival {
		switch {
		case !RulesOut(f.Verdict, ofSDE[f.Test]):
		case f.Simulated.Verdict == f.Exact.Verdict:
			byBoth = append(byBoth, f)
		default:
			byOne = append(byOne, f)
		}
	}
	return append(byBoth, byOne...)
}
