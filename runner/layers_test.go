package runner

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Data flows one way, and exact values cannot reach the simulation that they check.
func TestPackagesKeepToTheirLayers(t *testing.T) {
	const module = "github.com/tdsde/tdsde/"
	for pkg, allowed := range map[string][]string{
		"model":               nil,
		"estimators":          nil,
		"model/exact":         {"model", "model/observable"},
		"runner/internal/vec": nil,
		"runner/internal/sim": {"model", "model/observable", "estimators", "runner/internal/vec"},
		"runner/tables":       nil,
		"runner/report":       {"runner/tables"},
	} {
		listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+pkg).Output()
		if err != nil {
			t.Fatalf("listing %s: %v", pkg, err)
		}
		for dependency := range strings.FieldsSeq(string(listed)) {
			if name, ours := strings.CutPrefix(dependency, module); ours && name != "model/internal/linalg" && name != pkg && !strings.HasPrefix(name, pkg+"/internal/") && !slices.Contains(allowed, name) {
				t.Errorf("%s depends on %s", pkg, name)
			}
		}
	}
}
