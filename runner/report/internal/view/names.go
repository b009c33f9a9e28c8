package view

import (
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// The processes that the paper is about, as the tables name them. TD is the recursion, whatever its algorithm.
var (
	TD  = diffusion.Recursion.String()
	SDE = diffusion.SDE.String()
	IID = diffusion.IID.String()
)

// Processes names the recursion and then every registered model. A report leaves out the rows of any other.
func Processes() []string { return diffusion.Names(diffusion.Processes()) }

// Process returns the one of a name from Processes.
func Process(name string) diffusion.Process {
	p, _ := diffusion.Named(name)
	return p
}

// IsRandom reports whether a process has noise.
func IsRandom(name string) bool { return Process(name).Random() }

// IsRival reports whether a model has the SDE's drift and some other noise.
func IsRival(name string) bool { return Process(name).Model().Rival }

// AlgorithmName writes "TD(0)", "ETD(0.8)" or "GTD2".
func (v *Variant) AlgorithmName() string {
	return v.AlgorithmNameWith(words.Short(lists.ValueOr(v.Lambda, 0)))
}

// AlgorithmNameWith has the given text for λ.
func (v *Variant) AlgorithmNameWith(lambda string) string {
	if kind, known := algorithm.Find(v.Algorithm); known {
		return kind.Display(lambda)
	}
	return "the algorithm " + v.Algorithm
}

// RecursionName is AlgorithmName with all else that sets the recursion apart from the paper's.
func (v *Variant) RecursionName() string { return v.IterateName(v.Iterate) }

// IterateName is the RecursionName that the variant would have with the given iterate.
func (v *Variant) IterateName(iterate string) string {
	name := v.AlgorithmName()
	if v.OffPolicy {
		name = "off-policy " + name
	}
	switch {
	case v.Sampling == "iid":
		name += " on independent samples"
	case v.Stay != nil:
		name += " on a chain that stays put with probability " + words.Short(*v.Stay)
	}
	if v.SchedulePower != nil {
		name += ", with stepsizes that decay by the power " + words.Short(*v.SchedulePower)
	}
	switch iterate {
	case "average":
		return "the average of " + name
	case "extrapolated":
		return "the extrapolated average of " + name
	}
	return name
}
