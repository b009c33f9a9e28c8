package report

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/tables"
)

// The processes, as the tables name them.
var (
	processes = diffusion.Names(diffusion.Processes())
	td        = model.TD.String()
	sde       = model.SDE.String()
	iid       = diffusion.IID.String()
)

// processNamed returns the process of a name from processes.
func processNamed(name string) model.Process {
	p, _ := diffusion.Named(name)
	return p
}

// isRival reports whether a model has the SDE's drift and some other noise.
func isRival(name string) bool { return processNamed(name).Model().Rival }

// algorithmName writes "TD(0)", "ETD(0.8)" or "GTD2".
func algorithmName(p tables.Problem) string {
	kind, known := algorithm.Find(p.Algorithm)
	lambda := valueOr(p.Lambda, 0)
	switch {
	case !known:
		return "the " + p.Algorithm + " recursion"
	case lambda > 0 && !strings.Contains(kind.DisplayName, "λ"):
		return kind.DisplayName + "(" + short(lambda) + ")"
	}
	return strings.Replace(kind.DisplayName, "λ", short(lambda), 1)
}

// recursionName is algorithmName with all else that sets the recursion apart from the paper's.
func recursionName(p tables.Problem) string {
	name := algorithmName(p)
	if p.OffPolicy {
		name = "off-policy " + name
	}
	switch {
	case p.Sampling == "iid":
		name += " on independent samples"
	case p.Stay != nil:
		name += " on a chain that stays put with probability " + short(*p.Stay)
	}
	if p.SchedulePower != nil {
		name += ", with stepsizes that decay by the power " + short(*p.SchedulePower)
	}
	switch p.Iterate {
	case "average":
		name = "the average of " + name
	case "extrapolated":
		name = "the extrapolated average of " + name
	}
	return name
}

// inPaper reports whether the recursion is the one that the paper's theorems are about.
func inPaper(p tables.Problem) bool {
	return algorithmName(p) == "TD(0)" && !p.OffPolicy && !averaged(p) && p.SchedulePower == nil
}

// glossary explains the processes that the variants have, for the place where they are first named.
func glossary(variants ...*variant) string {
	recursions := distinct(collect(variants, func(v *variant) string { return recursionName(v.problem) }))
	recursion := "each variant's recursion"
	if len(recursions) == 1 {
		recursion = recursions[0]
	}
	return glossaryOf(recursion, where(diffusion.Names(diffusion.Models()), func(name *string) bool {
		return slices.ContainsFunc(variants, func(v *variant) bool { return v.has(*name) })
	}))
}

func glossaryOf(recursion string, models []string) string {
	entries := append([]string{td + " is " + recursion}, collect(models, func(name string) string { return name + " is " + meaning(name) })...)
	return sentence("Here " + strings.Join(entries, "; "))
}

func meaning(name string) string { return processNamed(name).Model().Meaning }
