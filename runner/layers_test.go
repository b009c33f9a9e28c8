package runner

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages in the order in which data flows. A package may import
// those of earlier layers, and its own parts.
var layers = [][]string{
	{"configs", "estimators", "model/cost", "model/diffusion", "model/vec", "runner/internal/lists"},
	{"model/internal/linalg"},
	{"model/internal"},
	{"runner/internal/atomicfile", "runner/internal/refusal", "runner/internal/pool", "runner/internal/filelock"},
	{"runner/tables", "runner/slurm", "runner/internal/progress"},
	{"model"},
	{"model/algorithm", "model/features", "model/observable", "model/tails"},
	{"runner/internal/verdict", "runner/internal/ranking", "runner/internal/gist"},
	{"runner/report"}, // from the tables alone, with the names of the algorithms and the models
	{"model/load"},
	{"model/presets"},
	{"runner/internal/job"},
	// Exact values cannot reach the simulation that they check, and parsing needs neither.
	{"model/exact", "runner/internal/sim", "runner/experiment"},
	{"runner/internal/checkpoint"},
	{"runner/internal/plan"},
	{"runner/internal/inspect"},
	{"runner/internal/tabulate", "runner/internal/store"},
	{"runner"},
	{"runner/claims", "runner/internal/extending"},
	{"cmd/tdsde", "scripts"},
}

// separate lists what must not meet although the order of the layers would allow it.
var separate = map[string][]string{
	"model":               {"runner", "estimators", "configs"},
	"runner/internal/sim": {"model/load", "model/presets", "runner/tables", "runner/report", "runner/slurm"},
}

func within(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

// layerOf returns a package's layer and its entry there, which for a part of a package is that package.
func layerOf(pkg string) (layer int, entry string) {
	for i, entries := range layers {
		for _, entry := range entries {
			hasParts := entry != "model" && entry != "runner"
			if pkg == entry || hasParts && within(pkg, entry) {
				return i, entry
			}
		}
	}
	return -1, ""
}

func TestPackagesKeepToTheirLayers(t *testing.T) {
	const module = "github.com/tdsde/tdsde/"
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		names := strings.Fields(line)
		pkg := strings.TrimPrefix(names[0], module)
		layer, entry := layerOf(pkg)
		if layer < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, name := range names[1:] {
			imported, ours := strings.CutPrefix(name, module)
			itsLayer, itsEntry := layerOf(imported)
			if pkg == "runner/internal/sim" && imported == "model/cost" {
				t.Error("the simulator obeys its job, and must know no price")
			}
			if ours && itsEntry != entry && (itsLayer >= layer || keptApart(pkg, imported)) {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}

func keptApart(pkg, imported string) bool {
	for folder, others := range separate {
		if within(pkg, folder) && slices.ContainsFunc(others,
			func(other string) bool { return within(imported, other) }) {
			return true
		}
	}
	return false
}
