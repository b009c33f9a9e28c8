package runner_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
)

// Other people's learners, by their repositories on GitHub.
const (
	zhang     = "ShangtongZhang/reinforcement-learning-an-introduction"
	tdrc      = "rlai-lab/Regularized-GradientTD"
	ghiassian = "sinaghiassian/OffpolicyAlgorithms"
	dann      = "chrodan/tdlearn"
)

// Their problems.
const (
	baird         = "problem: baird"
	collision     = "problem: collision, start: restart"
	walk5         = "problem: random-walk, initial: 0.5"
	walk19        = "problem: random-walk-19"
	offPolicyWalk = "start: restart, problem: {preset: random-walk, right: 0.6, left_reward: -1, behavior: uniform"
	tabularWalk   = offPolicyWalk + "}"
	dependentWalk = offPolicyWalk + ", features: dependent}"
)

// A learnerRun holds the mean of each coordinate of θ at the end of 2,000 to 5,000 runs of a learner, and then,
// where the runs count episodes, that of the root mean square error.
type learnerRun struct {
	source, problem, keys string
	means, stderrs        []float64
}

var learnerRuns = []learnerRun{
	{
		ghiassian, collision, "algorithm: {kind: etd}, stepsizes: 0.00390625, steps: 400",
		[]float64{0.258204, 0.177079, 0.292788, 0.0394705, -0.000309605, 0.329753},
		[]float64{0.000718, 0.00108, 0.000869, 0.000562, 0.000241, 0.000863},
	},
	{
		ghiassian, collision, "algorithm: {kind: tdc, lambda: 0.5, eta: 2}, stepsizes: 0.015625, steps: 400",
		[]float64{0.133163, 0.0973728, 0.0665587, 0.0582252, 0.0223658, 0.131111},
		[]float64{0.000964, 0.000782, 0.00057, 0.000496, 0.000243, 0.000905},
	},
	{
		ghiassian, collision, "algorithm: {kind: td}, stepsizes: 0.03125, steps: 400",
		[]float64{0.0941036, 0.0140346, 0.0884539, -0.0386558, -0.0431545, 0.138037},
		[]float64{0.000876, 0.000574, 0.000976, 0.000404, 0.000362, 0.00113},
	},
	{
		zhang, walk19, "algorithm: {kind: td, lambda: 0.4}, stepsizes: 0.5, episodes: 10",
		[]float64{
			-0.908025, -0.778802, -0.634618, -0.496978, -0.378093, -0.279137, -0.197282, -0.127674, -0.0638692,
			0.00161009,
			0.0654322, 0.130874, 0.200224, 0.282479, 0.380843, 0.500415, 0.638212, 0.782854, 0.910062, 0.150942,
		},
		[]float64{
			0.00191, 0.00313, 0.0038, 0.00398, 0.00384, 0.00348, 0.0031, 0.00274, 0.00253, 0.00248,
			0.00255, 0.00276, 0.00311, 0.0035, 0.00383, 0.00401, 0.00384, 0.00317, 0.00199, 0.00144,
		},
	},
	{
		zhang, walk19, "algorithm: {kind: td, lambda: 0.8}, stepsizes: 0.27, episodes: 10",
		[]float64{
			-0.81553, -0.774575, -0.690226, -0.598251, -0.50468, -0.410346, -0.313022, -0.209813, -0.106216, 0.0031712,
			0.110156, 0.212471, 0.312817, 0.411733, 0.509831, 0.60377, 0.691096, 0.776127, 0.816316, 0.17592,
		},
		[]float64{
			0.00282, 0.00316, 0.00368, 0.00414, 0.00445, 0.0047, 0.00488, 0.00504, 0.00523, 0.00529,
			0.00518, 0.00509, 0.00492, 0.00469, 0.00441, 0.00404, 0.00356, 0.003, 0.00271, 0.00196,
		},
	},
	{
		zhang, walk5, "algorithm: {kind: td}, stepsizes: 0.05, episodes: 100",
		[]float64{0.167226, 0.333301, 0.500061, 0.666515, 0.832311, 0.034862},
		[]float64{0.000459, 0.000578, 0.00063, 0.000578, 0.000452, 0.00023},
	},
	{
		zhang, walk5, "algorithm: {kind: td}, stepsizes: 0.1, episodes: 100",
		[]float64{0.140981, 0.312386, 0.501419, 0.689809, 0.85966, 0.0553423},
		[]float64{0.000606, 0.000852, 0.000952, 0.000861, 0.000613, 0.000323},
	},
	{
		zhang, baird, "algorithm: {kind: td}, stepsizes: 0.01, steps: 300",
		[]float64{12.561, 12.5151, 12.4293, 12.5385, 12.5271, 12.4615, 9.8147, 35.1457},
		[]float64{0.0661, 0.0674, 0.0674, 0.0664, 0.0643, 0.0658, 0.00178, 0.124},
	},
	{
		dann, dependentWalk, "algorithm: {kind: td}, stepsizes: 0.5, steps: 300, schedule: {power: 0.6, steps: 1}",
		[]float64{-0.222547, 0.101569, 0.469695},
		[]float64{0.00173, 0.000846, 0.00213},
	},
	{
		tdrc, dependentWalk, "algorithm: {kind: gtd2, eta: 1}, stepsizes: 0.0625, steps: 300",
		[]float64{-0.187338, 0.0516917, 0.385145},
		[]float64{0.00139, 0.000696, 0.00209},
	},
	{
		tdrc, dependentWalk, "algorithm: {kind: td}, stepsizes: 0.03125, steps: 300",
		[]float64{-0.208931, 0.0859313, 0.435273},
		[]float64{0.00153, 0.000645, 0.00179},
	},
	{
		tdrc, dependentWalk, "algorithm: {kind: tdc, eta: 1}, stepsizes: 0.0625, steps: 300",
		[]float64{-0.214818, 0.0754091, 0.419788},
		[]float64{0.00165, 0.000607, 0.00164},
	},
	{
		tdrc, dependentWalk, "algorithm: {kind: tdrc, eta: 1, beta: 1}, stepsizes: 0.03125, steps: 300",
		[]float64{-0.214933, 0.0573275, 0.389419},
		[]float64{0.00129, 0.000339, 0.00153},
	},
	{
		tdrc, tabularWalk, "algorithm: {kind: gtd2, eta: 1}, stepsizes: 0.03125, steps: 300",
		[]float64{-0.123583, 0.0479106, -0.00245499, -0.0310637, 0.183019},
		[]float64{0.000784, 0.000314, 0.000416, 0.000245, 0.0012},
	},
	{
		tdrc, tabularWalk, "algorithm: {kind: td}, stepsizes: 0.03125, steps: 300",
		[]float64{-0.272078, -0.0565623, 0.046462, 0.164083, 0.413288},
		[]float64{0.00121, 0.000616, 0.000623, 0.00106, 0.00157},
	},
	{
		tdrc, tabularWalk, "algorithm: {kind: tdc, eta: 1}, stepsizes: 0.0625, steps: 300",
		[]float64{-0.351815, -0.0614864, 0.075646, 0.210321, 0.483944},
		[]float64{0.00181, 0.000823, 0.000625, 0.00114, 0.00169},
	},
	{
		tdrc, tabularWalk, "algorithm: {kind: tdrc, eta: 1, beta: 1}, stepsizes: 0.03125, steps: 300",
		[]float64{-0.269614, -0.055254, 0.0398191, 0.149231, 0.397868},
		[]float64{0.00122, 0.000547, 0.000515, 0.000962, 0.00152},
	},
}

// distance returns how many standard errors our simulated and exact means lie from the learner's, at most.
func (r learnerRun) distance(t *testing.T, sets ...string) (worst float64) {
	t.Helper()
	var tests []string
	place := map[string]int{}
	for i := range r.means {
		tests = append(tests, fmt.Sprint("theta", i+1))
		if i == len(r.means)-1 && strings.Contains(r.keys, "episodes") {
			tests[i] = "rms"
		}
		place[tests[i]] = i
	}
	text := fmt.Sprintf("{%s, %s, tests: [%s], paths: 2000, models: [], floor: false, budget: 3s, keep_paths: 0}",
		r.problem, r.keys, strings.Join(tests, ", "))
	e, err := experiment.Parse([]byte(text), sets...)
	if err != nil {
		t.Fatal(err)
	}
	results, err := runner.Run(t.Context(), e, runner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range results.Moments {
		i, wanted := place[row.Test]
		if !wanted || row.Process != model.TD.String() || row.Step != int64(e.Variants[0].Steps) || row.Mean == nil {
			continue
		}
		delete(place, row.Test)
		stderr := r.stderrs[i] // ours is absent where it cannot be trusted
		if row.Stderr != nil {
			stderr = math.Hypot(stderr, *row.Stderr)
		} else {
			stderr *= math.Sqrt2
		}
		worst = max(worst, math.Abs(*row.Mean-r.means[i])/stderr)
		if row.Exact != nil {
			worst = max(worst, math.Abs(*row.Exact-r.means[i])/r.stderrs[i])
		}
	}
	if len(place) > 0 {
		t.Fatalf("%s has no mean at its last step for %v", text, place)
	}
	return worst
}

func TestOtherPeoplesLearnersAreMet(t *testing.T) {
	t.Parallel()
	const allowed = 4
	for i, r := range learnerRuns {
		if testing.Short() && i%4 != 0 {
			continue
		}
		if distance := r.distance(t); !(distance <= allowed) {
			t.Errorf("%s with {%s, %s}: we are %.1f standard errors away", r.source, r.problem, r.keys, distance)
		}
	}
	// The control: with no ratios, or another rule, the same figures must be missed.
	for _, set := range []string{"problem.behavior=target", "algorithm=td"} {
		if distance := learnerRuns[0].distance(t, set); distance <= allowed {
			t.Errorf("with %s we are only %.1f standard errors away", set, distance)
		}
	}
}
