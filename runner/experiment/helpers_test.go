package experiment

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

const twoStates = "problem:\n  transitions: [[0.9, 0.1], [0.2, 0.8]]\n  rewards: [1, -1]\n  discount: 0.9\n"

func mustParse(t *testing.T, text string, sets ...string) *Experiment {
	t.Helper()
	e, err := Parse([]byte(text), sets...)
	if err != nil {
		t.Fatalf("%s %q: %v", text, sets, err)
	}
	return e
}

func only(t *testing.T, text string, sets ...string) *Variant {
	t.Helper()
	return mustParse(t, text, sets...).Variants[0]
}

// loadFrom writes files into a new folder, and loads its experiment.yaml.
func loadFrom[T string | []byte](t *testing.T, files map[string]T, sets ...string) *Experiment {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
	e, err := Load(filepath.Join(dir, "experiment.yaml"), sets)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func wantRefusal(t *testing.T, input any, err error, cause string) {
	t.Helper()
	if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), cause) {
		t.Errorf("%.200q: got the error %v, want one with %q", input, err, cause)
	}
}

func wantClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// values returns φ(s)ᵀθ* by the user's states.
func values(s *model.System) []float64 {
	var v mat.VecDense
	v.MulVec(s.Source.UserFeatures, mat.NewVecDense(s.D, s.ThetaStar))
	return v.RawVector().Data
}

func noiseAtFixedPoint(s *model.System, process model.Process) *mat.SymDense {
	return s.Noise(process).Covariance(make([]float64, s.D))
}

func floorPerAlpha(s *model.System) float64 {
	return mat.Trace(s.Lyapunov(noiseAtFixedPoint(s, model.SDE)))
}
