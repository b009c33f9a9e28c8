package sim_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

func TestLawsCountThePathsInSharedBins(t *testing.T) {
	const paths = 300
	var edges []float64
	for seed, process := range diffusion.Processes() {
		spec := newSpec(threeState(nil), process, 1.0/16, 1, 1, "law(theta1)", "skew(theta1)", "err1 < -1")
		spec.Mesh = model.NewMesh([]int{0, 3, 10, 21, 30, 40}, 1)
		spec.KeepPaths = paths
		spec.Seed = uint64(seed)
		simulator := build(spec)
		sums := sim.Merge(must(simulator.Run(t.Context(), 0, 77)), must(simulator.Run(t.Context(), 77, paths-77)))
		for step := range spec.Mesh.Steps {
			if _, taken := sums.Law(step, 0); taken != (step >= 2) {
				t.Errorf("%s: is the law taken at step %d? %t", process, spec.Mesh.Steps[step], taken)
			}
		}
		values := make([]float64, paths)
		for p := range values {
			values[p] = sums.Kept(p, 5)[0]
		}
		law, _ := sums.Law(5, 0)
		for i, share := range law.CDF() {
			if want := float64(floats.Count(func(x float64) bool { return x <= law.Edges[i] },
				values)) / paths; share != want {
				t.Fatalf("%s: the share up to %g is %g, want %g", process, law.Edges[i], share, want)
			}
		}
		if edges != nil && !slices.Equal(edges, law.Edges) {
			t.Errorf("%s has bins of its own", process)
		}
		edges = law.Edges
		if got, want := sums.Count(5, 2), floats.Count(func(x float64) bool { return x < -1 }, values); got != want {
			t.Errorf("%s: the comparison holds on %d paths, want %d", process, got, want)
		}
		got := sums.Test(5, 1).Mean
		if process.Random() && !(math.Abs(got-stat.Skew(values, nil)) < 1e-10) ||
			!process.Random() && !math.IsNaN(got) {
			t.Errorf("%s: the skewness is %g, want %g", process, got, stat.Skew(values, nil))
		}
	}
}

// From the exact cumulants, skewness/√α at t = 8 tends to 0.86 for the recursion and to −0.37 for the SDE,
// and their Kolmogorov distance to 0.236√α.
func TestTheSDEHasTheWrongSkewness(t *testing.T) {
	skipIfShort(t)
	const alpha, paths = 1.0 / 64, 100_000
	var cdfs [][]float64
	bins := new(sim.Bins)
	for process, want := range map[model.Process]float64{model.TD: 0.86, model.SDE: -0.37} {
		spec := newSpec(threeState(nil), process, alpha, 1, 1, "skew(theta1)", "law(theta1)")
		spec.Mesh = model.NewMesh([]int{0, 8 / alpha}, 8)
		sums := must(must(sim.New(t.Context(), jobOf(spec), bins, kernel())).Run(t.Context(), 0, paths))
		if got := sums.Test(1, 0); !(score(got, want*math.Sqrt(alpha)) < 4) || score(got, 0) < 4 {
			t.Errorf("%s has the skewness %v, want %g", process, got, want*math.Sqrt(alpha))
		}
		law, _ := sums.Law(1, 1)
		cdfs = append(cdfs, law.CDF())
	}
	if got := floats.Distance(cdfs[0], cdfs[1], math.Inf(1)); math.Abs(got-0.236*math.Sqrt(alpha)) > 0.007 {
		t.Errorf("the distance is %g, want %g", got, 0.236*math.Sqrt(alpha))
	}
}

func TestThereIsNoLawWhereSomePathHasNoValue(t *testing.T) {
	spec := newSpec(threeState(nil), model.TD, 1.0/8, 64, 1, "law(sqrt(err1))", "law(sqrt(abs(err1)))")
	sums := run(t, spec, 100)
	_, partial := sums.Law(64, 0)
	_, whole := sums.Law(64, 1)
	if partial || !whole {
		t.Errorf("there is a law of a root of negative numbers: %t, and of positive ones: %t", partial, whole)
	}
}
