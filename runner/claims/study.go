package claims

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

// A study is one problem under test, from θ₀ with S₀ stationary.
type study struct {
	*model.System
	theory
	variant    *experiment.Variant
	horizon    float64
	options    runner.Options
	workers    *pool.Pool
	*allowance // of the claim under test
}

// A theory is where the paper's quantities come from. Tests put wrong ones in
// their place, to show that the rules notice.
type theory struct {
	diffusion model.Process // the model whose noise stands for Γ
	mixing    func(*model.System) model.Mixing
	bounds    func(*model.System) model.Bounds
}

func newStudy(v *experiment.Variant, o runner.Options) (s *study, err error) {
	s = &study{
		System: v.System, variant: v, horizon: v.Horizon, workers: pool.New(o.Workers, func(float64) func() { return func() {} }),
		theory:  theory{model.SDE, (*model.System).Mixing, (*model.System).Bounds},
		options: runner.Options{Workers: o.Workers, Kernel: o.Kernel},
	}
	if s.horizon == 0 { // the file counts steps
		s.horizon = s.NaturalHorizon()
	}
	if !s.StationaryStart {
		s.System, err = s.startingAt(s.Initial)
	}
	return s, err
}

// startingAt returns the problem from θ* + e. The chain starts from its stationary
// law, which is spelled out if there may be several closed classes to choose from.
func (s *study) startingAt(e []float64) (*model.System, error) { return s.varied(e, model.Setup{}) }

// varied is startingAt with the iterate and the schedule of a setup.
func (s *study) varied(e []float64, setup model.Setup) (*model.System, error) {
	setup.Initial, setup.AtFixedPoint = floats.AddTo(s.origin(), s.ThetaStar, e), isZero(e)
	if _, err := s.Source.Problem.Recurrent(nil); err != nil {
		setup.Start = make([]float64, s.Source.Problem.States)
		for state, user := range s.Source.UserState {
			setup.Start[user] = s.Stationary[state]
		}
	}
	return model.NewSystem(s.Source.Problem, algorithm.TD{}, setup)
}

type assumption int

const (
	aperiodic assumption = iota // A1; a chain is irreducible on the states that it keeps to
	bounded                     // A2
	stable                      // A3
)

var (
	a1a2   = []assumption{aperiodic, bounded}
	a1a2a3 = []assumption{aperiodic, bounded, stable}
)

// unmet describes those of the assumptions that the problem breaks.
func (s *study) unmet(assumptions []assumption) (reasons []string) {
	noisy := func(o model.Outcome) bool { return o.RewardStd > 0 }
	for _, a := range assumptions {
		switch {
		case a == aperiodic && s.Mixing().Period > 1:
			reasons = append(reasons, "its chain is periodic (A1)")
		case a == bounded && s.Source.Problem.Noise == model.Normal && slices.ContainsFunc(s.Source.Outcomes, noisy):
			reasons = append(reasons, "its rewards are unbounded (A2)")
		case a == stable && s.Rank < s.D:
			reasons = append(reasons, "its features are dependent (A3)")
		}
	}
	return reasons
}

// constants returns τ_corr and the other constants of the proofs, if they are finite.
func (s *study) constants() (tau float64, b model.Bounds, err error) {
	m := s.mixing(s.System)
	switch {
	case m.Period > 1:
		return 0, b, undecidable("The chain is periodic, against A1, so τ_corr and the bound are infinite.")
	case m.TooSlow:
		return 0, b, undecidable("The chain mixes too slowly for τ_corr to be found.")
	case !m.Known:
		return 0, b, undecidable("τ_corr is too costly to find for this many states.")
	}
	b = s.bounds(s.System)
	switch {
	case math.IsInf(b.C0, 1):
		err = undecidable("The rewards are unbounded, against A2, so c₀ and the bound are infinite.")
	case math.IsNaN(b.C1):
		err = undecidable("c₁ is too costly to find for this many transitions.")
	}
	return m.TauCorr, b, err
}

// refutableFrom returns the stepsize from which down a low order on a polynomial counts against a claim.
func (s *study) refutableFrom() float64 { return s.RefutableFrom(model.Question{Horizon: s.horizon}) }

// stepsizes returns five halving ones. The smallest is in the range where orders show.
func (s *study) stepsizes() []float64 { return s.halvingFrom(8*s.refutableFrom(), s.horizon, 5) }

// halvingFrom returns stepsizes of which the largest is at most top, takes eight steps, and makes no update overshoot its target.
func (s *study) halvingFrom(top, horizon float64, count int) []float64 {
	return geometric(model.PowerOfTwoBelow(min(top, horizon/8, 0.5/max(s.Rate(), s.StepNorm()))), 0.5, count)
}

// origin returns e = 0, which is θ*.
func (s *study) origin() []float64 { return make([]float64, s.D) }

// displacement returns e₀, or a point in general position if θ₀ is θ*.
func (s *study) displacement() []float64 {
	if !isZero(s.Initial) {
		return s.Initial
	}
	return randomPoint(s.random(0), s.D, naturalSize(s.System))
}

// naturalSize returns the ‖e‖ at which the mean update is as large as the noise at θ*, or 1 if there is none.
func naturalSize(system *model.System) float64 {
	e := make([]float64, system.D)
	if silent(system, diffusion.IID, e) {
		return 1
	}
	return math.Sqrt(mat.Trace(system.Noise(diffusion.IID).Covariance(e))) / system.NormA
}

// silent reports whether a model's noise at θ* + e is no more than rounding: that of
// the TD errors, or that of the sums in which the lags cancel the one-step covariance.
func silent(system *model.System, name model.Process, e []float64) bool {
	update := system.NormA * (floats.Norm(system.ThetaStar, 2) + floats.Norm(e, 2))
	rounding := 1e-24*update*update + 1e-12*mat.Trace(system.Noise(diffusion.IID).Covariance(e))
	return mat.Trace(system.Noise(name).Covariance(e)) <= rounding
}

// noiseless reports whether a model is silent at both ends of the mean path.
func noiseless(system *model.System, name model.Process) bool {
	return silent(system, name, system.Initial) && silent(system, name, make([]float64, system.D))
}

// noisyCoordinate returns the coordinate, from 1, whose updates vary most at θ₀ and θ*.
func (s *study) noisyCoordinate() int {
	first, last := s.Noise(diffusion.IID).Covariance(s.Initial), s.Noise(diffusion.IID).Covariance(s.origin())
	variances := s.origin()
	for i := range variances {
		variances[i] = first.At(i, i) + last.At(i, i)
	}
	return floats.MaxIdx(variances) + 1
}

// tellingDirection returns, as a test, vᵀ(θ − θ*) for the unit v along which TD's mean is predicted to be the most standard
// deviations from the SDE's at the horizon. A gap shows there first. Without such a direction it is the noisiest coordinate.
func (s *study) tellingDirection(system *model.System) string {
	coordinate := fmt.Sprintf("err%d", s.noisyCoordinate())
	if silent(s.System, model.SDE, s.origin()) {
		return coordinate
	}
	vectors, variances, err := axes(s.Sigma())
	v, shift := s.origin(), exact.PredictedShift(system, []float64{s.horizon})[0]
	for i, variance := range variances {
		if variance > flattestAxis*variances[0] {
			floats.AddScaled(v, floats.Dot(vectors[i], shift)/variance, vectors[i])
		}
	}
	length := floats.Norm(v, 2)
	if err != nil || !(length > 0) {
		return coordinate
	}
	return projection(floats.ScaleTo(v, 1/length, v))
}

// flattestAxis is the share of the largest stationary variance under which an axis is left out.
const flattestAxis = 1e-4

// projection spells vᵀ(θ − θ*) as a test.
func projection(v []float64) string {
	var terms []string
	for i, weight := range v {
		terms = append(terms, fmt.Sprintf("(%v)*err%d", weight, i+1))
	}
	return strings.Join(terms, " + ")
}

func (s *study) random(stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(s.variant.Seed, stream))
}

func randomPoint(random *rand.Rand, d int, length float64) []float64 {
	point := make([]float64, d)
	for i := range point {
		point[i] = random.Float64() - 0.5
	}
	floats.Scale(length/floats.Norm(point, 2), point)
	return point
}

func isZero(v []float64) bool { return floats.Norm(v, 1) == 0 }

func geometric(first, ratio float64, count int) []float64 {
	terms := []float64{first}
	for len(terms) < count {
		terms = append(terms, terms[len(terms)-1]*ratio)
	}
	return terms
}

func last[T any](items []T) T { return items[len(items)-1] }

// axes returns the eigenvectors of m, by falling eigenvalue, and the eigenvalues.
func axes(m mat.Symmetric) (vectors [][]float64, values []float64, err error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(m, true) {
		return nil, nil, undecidable("The eigenvectors of the covariance could not be found.")
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	values = eigen.Values(nil)
	for i := range values {
		vectors = append(vectors, mat.Col(nil, i, &columns))
	}
	slices.Reverse(vectors)
	slices.Reverse(values)
	return vectors, values, nil
}

// along returns vᵀmv.
func along(m mat.Matrix, v []float64) float64 {
	u := mat.NewVecDense(len(v), v)
	return mat.Inner(u, m, u)
}

// distance returns the Frobenius norm of a − b.
func distance(a, b mat.Matrix) float64 {
	var difference mat.Dense
	difference.Sub(a, b)
	return mat.Norm(&difference, 2)
}
