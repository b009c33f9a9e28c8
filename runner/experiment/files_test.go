package experiment

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"
)

// Each folder under testdata/files holds files as a program or a person saved them.
func TestSavedFilesGiveTheRightAnswerOrARefusal(t *testing.T) {
	theChain := []string{
		"mtx-transitions", "npz", "sparse-npz", "csv-gz", "xlsx", "json-dict", "numpy-print", "fraction-label",
		"unheaded-totals",
	}
	ofThreeStates, ofFeatures := []float64{-0.928485, -3.357037, -5.074467}, []float64{-1.334545, 0.110821}
	ofFrames, ofLists := []float64{3.455875, 3.394998}, []float64{14.5, 15.5}
	fixedPoints := map[string][]float64{
		"mtx-rewards": {10.804219, 11.915094, 9.476044}, "features-remarks": {20.904387, 1.249119},
		"feature-named-total": ofFeatures, "heading-equals-a-label": ofFeatures, "windows-1252-title": ofThreeStates,
		"json-one-column": ofFrames, "parquet-index": ofFrames, "parquet-range-index": ofFrames,
		"list-current-state":               ofLists,
		"list-idstatefrom":                 ofLists,
		"list-terminal-row-without-action": {2.436975, 3.193277},
		"policy-of-words":                  {20, 20},
		"policy-with-value-column":         {20, 20},
		"label-like-a-comment":             {3.636364, 6.909091, 3.818182},
	}
	refusals := map[string]string{
		"blank-feature":       `Fnan.csv:3: row 1 (from 0), column "f2" is blank`,
		"blank-reward":        "Rnan.csv:2: row 1 (from 0), column 1 (from 0) is blank",
		"other-labels":        `("H", "L", "M") are not the states'`,
		"short-row":           "sums to 0.991",
		"matlab-scale-factor": "r.txt:3",
		"windows-1252-list":   "Windows-1252",
		"windows-1252-labels": "Windows-1252",
		"mat":                 "MATLAB .mat",
		"prism-tra":           "PRISM",
		"list-without-header": "head its columns from, to", "xlsx-date-cell": "C2 holds a date",
		"xlsx-formula-placeholder-zero": `C3 holds the formula "=B3+2"`,
		"xlsx-formula-without-value":    "D3 holds the formula",
	}
	for name, c := range waysOut {
		refusals[name] = c.refusal
	}
	folders, err := os.ReadDir("testdata/files")
	if err != nil || len(folders) != len(theChain)+len(fixedPoints)+len(refusals) {
		t.Fatalf("got %v, %v", folders, err)
	}
	for _, folder := range folders {
		name := folder.Name()
		e, err := Load(filepath.Join("testdata/files", name, "experiment.yaml"), nil)
		switch {
		case refusals[name] != "":
			wantRefusal(t, name, err, refusals[name])
			continue
		case err != nil:
			t.Fatal(err)
		case slices.Contains(theChain, name):
			wantClose(t, name, e.Variants[0].System.Source.Stationary, []float64{0.404762, 0.321429, 0.273810}, 1e-6)
		default:
			wantClose(t, name, e.Variants[0].System.ThetaStar, fixedPoints[name], 1e-6)
		}
		checkRerun(t, e)
	}
}

// waysOut are the saved files that are refused until the experiment says one more thing.
var waysOut = map[string]struct {
	refusal, set string
	fixedPoint   []float64
}{
	"json-by-columns": {"{file: R.json, outer: rows}, or outer: columns", "problem.rewards.outer=columns",
		[]float64{22.332667, 8.838926}},
	"json-escapes": {"two readings fit", "problem.transitions.outer=rows",
		[]float64{6.672737, 3.012202, 10.315061}}, // doubly stochastic
	"json-wrapped-list": {"as in mdp.json:transitions", "problem.transitions=mdp.json:transitions",
		[]float64{14.5, 15.5}},

	"list-is-terminal-ignored": {"Set problem.restart: x", "problem.restart=x", []float64{5.272727, 3.636364}},
}

func TestTheWayOutOfARefusalGivesTheRightAnswer(t *testing.T) {
	for name, c := range waysOut {
		t.Run(name, func(t *testing.T) {
			t.Chdir(filepath.Join("testdata/files", name))
			e, err := Load("experiment.yaml", []string{c.set})
			if err != nil {
				t.Fatal(err)
			}
			wantClose(t, name, e.Variants[0].System.ThetaStar, c.fixedPoint, 1e-6)
			checkRerun(t, e)
		})
	}
}

// npz returns an archive of arrays, by their names.
func npz(t *testing.T, arrays map[string]any) string {
	t.Helper()
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, array := range arrays {
		entry, _ := w.Create(name + ".npy")
		if err := npy.Write(entry, array); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestArraysOfOneArchiveAreNamedAndRerun(t *testing.T) {
	e := loadFrom(t, map[string]string{
		"all.npz": npz(t, map[string]any{"P": mat.NewDense(2, 2, []float64{.5, .5, .5, .5}),
			"low": []float64{1, 1}, "high": []float64{2, 2}}),
		"experiment.yaml": "problem: {transitions: 'all.npz:P', discount: 0.5}\nsweep:\n  problem.rewards:\n" +
			"  - all.npz:low\n  - all.npz:high" + brief,
	})
	if got := fmt.Sprint(names(e)); got != "[problem.rewards=all.npz:low problem.rewards=all.npz:high]" {
		t.Errorf("got %s", got)
	}
	wantClose(t, "θ*", e.Variants[1].System.ThetaStar, []float64{4, 4}, 1e-12)
	checkRerun(t, e)
}

func TestMapsAndPastedTablesGiveTheSameProblem(t *testing.T) {
	files := map[string]string{
		"p.csv": ",z,a\nz,.25,.75\na,1,0\n", "r.csv": ",z,a\nz,1,2\na,3,0\n", "f.csv": ",x,y\nz,1,0\na,2,3\n",
		"p.json":       `{"z":{"z":0.25,"a":0.75},"a":{"z":1.0,"a":null}}`,
		"p.txt":        "{'z': {'z': 1/4, 'a': 3/4}, 'a': {'z': 1}}",
		"records.json": `[{"from":"z","to":"z","p":0.25},{"from":"z","to":"a","p":0.75},{"to":"z","from":"a","p":1}]`,
	}
	workAmong(t, files)
	const text = "problem: {transitions: p.csv, rewards: r.csv, features: f.csv, discount: 0.5}" + brief
	want := only(t, text).System.Source.Problem
	for _, set := range []string{
		"transitions=p.json", "transitions=p.txt", "transitions=records.json",
		"transitions={z: {z: .25, a: .75}, a: {z: 1}}",
		"transitions={z: [.25, .75], a: [1, 0]}", "transitions=|\n  ,z,a\n  z,.25,.75\n  a,1,0",
		"rewards={a: {z: 3}, z: {a: 2, z: 1}}", "rewards=|\n  [[1. 2.]\n   [3. 0.]]",
		"rewards=!!python/tuple [[1, 2], [3, 0]]",
		"features={a: [2, 3], z: [1, 0]}", "features={z: {x: 1}, a: {y: 3, x: 2}}",
	} {
		e, err := Parse([]byte(text), "problem."+set)
		if err != nil {
			t.Fatalf("%s: %v", set, err)
		}
		if got := e.Variants[0].System.Source.Problem; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", set, got)
		}
		checkRerun(t, e)
	}
	v := only(t, text, "problem.transitions=p.json", "problem.rewards=[1, 2]")
	if !strings.Contains(fmt.Sprint(v.Warnings), `saved ("z", "a")`) {
		t.Errorf("rewards in the order of a map's keys gave the warnings %q", v.Warnings)
	}
}

// workAmong writes files into a new folder, and makes that the working directory.
func workAmong(t *testing.T, files map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
}

func TestWhatOtherProgramsPutInYAMLIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"initial:\n- 1\n- !!python/object/apply:numpy._core.multiarray.scalar\n" +
			"  - null\n": "experiment:7: initial: this is a Python object",
		"# caf\xe9\nstart: caf\xe9\n":                 "experiment:6: start: \"caf\ufffd\" is not UTF-8",
		"  features: [[1. 0.]\n    [0. 1.]]\n":        "below a line that ends in |",
		"  features: {0: {x: 1}, 1: 2}\n":             "the maps do not end in numbers",
		"  features: [[[1], [2]], [[3], [4], [5]]]\n": "each in a list of matrices",
		"initial: {0: 1}\n":                           "a map will not do",
	} {
		_, err := Parse([]byte(twoStates + text))
		wantRefusal(t, text, err, cause)
	}
}
