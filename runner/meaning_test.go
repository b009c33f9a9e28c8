package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/slurm"
)

func editExperiment(t *testing.T, dir, old, replacement string) {
	t.Helper()
	path := filepath.Join(dir, store.ExperimentFile)
	text := string(must(os.ReadFile(path)))
	if !strings.Contains(text, old) {
		t.Fatalf("no %q in %s", old, text)
	}
	writeText(t, path, strings.Replace(text, old, replacement, 1))
}

// Format 1 numbered a list's states as they appeared, so its features now fall on other states.
func TestAStoredExperimentThatMeansSomethingElseIsRefused(t *testing.T) {
	for dir, evidence := range map[string]string{
		released(t, "format-1/finished"):                       store.CheckpointFile,
		released(t, "format-1/reordered"):                      store.CheckpointFile,
		released(t, "format-1/finished", store.CheckpointFile): "tables",
	} {
		editExperiment(t, dir, "keep_paths: 1", "keep_paths: 2")
		for _, sets := range [][]string{nil, {"seed=5"}, {"problem.discount=0.9"}} {
			e, o := storedExperiment(dir, sets...), Options{Dir: t.TempDir(), Force: true}
			_, err := Run(t.Context(), e, o)
			requireRefusal(t, err, "problem.transitions", evidence, "a folder of their own")
			_, err = Inspect(t.Context(), e)
			requireRefusal(t, err, "problem.transitions")
			_, err = PrepareJob(t.Context(), e, slurm.Job{Program: os.Args[0], Shards: 2}, true, o)
			requireRefusal(t, err, "problem.transitions")
		}
		for _, anew := range []string{
			"problem={preset: boyan}", "problem={transitions: [[0.5, 0.5], [1, 0]], rewards: [1, 0]}",
		} {
			if err := store.CheckMeaning(storedExperiment(dir, anew, "problem.discount=0.5")); err != nil {
				t.Errorf("%s: %v", anew, err)
			}
		}
	}
}

func TestAStoredExperimentThatMeansTheSameMayBeEdited(t *testing.T) {
	for _, dir := range []string{
		released(t, "format-1/killed"), // its experiment.yaml is the only copy
		released(t, "format-1/interrupted"),
		released(t, "format-1/interrupted", store.CheckpointFile),
		released(t, "format-1/killed", store.CheckpointFile),
		released(t, "format-2/finished"),
		released(t, "format-2/finished", store.CheckpointFile),
	} {
		for _, edit := range [][2]string{{"", ""}, {"discount: 0.5", "discount: 0.9"}, {"[2], [4]]", "[2], [3]]"}} {
			editExperiment(t, dir, edit[0], edit[1])
			for _, sets := range [][]string{nil, {"problem.rewards=[1, 2, 3]"}} {
				if err := store.CheckMeaning(storedExperiment(dir, sets...)); err != nil {
					t.Errorf("%q and %q: %v", edit, sets, err)
				}
			}
			editExperiment(t, dir, edit[1], edit[0])
		}
	}
}
