package measure

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
)

// A Direction is a unit vector v along which a variance is measured.
type Direction struct {
	Name   string
	Vector []float64
}

// Directions returns the longest and the shortest axis of the stationary covariance Σ, and their diagonal.
// In two dimensions the three variances determine the covariance.
func (s *Study) Directions() ([]Direction, error) {
	axes, _, err := s.stationaryAxes()
	if err != nil {
		return nil, err
	}
	long, short := axes[0], last(axes)
	if len(axes) == 1 {
		return []Direction{{"long axis", long}}, nil
	}
	diagonal := s.Origin()
	for i := range diagonal {
		diagonal[i] = (long[i] + short[i]) / math.Sqrt2
	}
	return []Direction{{"long axis", long}, {"short axis", short}, {"diagonal", diagonal}}, nil
}

// VarianceTests spells the variance along each direction as a test.
func VarianceTests(directions []Direction) (tests []string) {
	for _, d := range directions {
		tests = append(tests, "var("+projection(d.Vector)+")")
	}
	return tests
}

// NoisiestCoordinate returns the coordinate, from 1, whose updates vary most at θ₀ and θ*.
func (s *Study) NoisiestCoordinate() int {
	atStart := s.Noise(OneStep).Covariance(s.Initial)
	atEnd := s.Noise(OneStep).Covariance(s.Origin())
	variances := make([]float64, s.D)
	for i := range variances {
		variances[i] = atStart.At(i, i) + atEnd.At(i, i)
	}
	return floats.MaxIdx(variances) + 1
}

// SensitiveTest spells vᵀ(θ − θ*) as a test, for the unit v along which a gap shows first. If TD's mean is predicted
// to end αδ from the SDE's, then v ∝ Σ⁻¹δ makes that the most standard deviations.
// Without such a direction it takes the noisiest coordinate.
func (s *Study) SensitiveTest(system *model.System) string {
	v := s.Origin()
	if axes, variances, err := s.stationaryAxes(); err == nil {
		delta := exact.PredictedShift(system, []float64{s.Horizon})[0]
		for i, axis := range axes {
			floats.AddScaled(v, floats.Dot(axis, delta)/variances[i], axis)
		}
	}
	if length := floats.Norm(v, 2); length > 0 {
		floats.Scale(1/length, v)
		return projection(v)
	}
	return fmt.Sprintf("err%d", s.NoisiestCoordinate())
}

// projection spells vᵀ(θ − θ*) as a test.
func projection(v []float64) string {
	var terms []string
	for i, weight := range v {
		terms = append(terms, fmt.Sprintf("(%v)*err%d", weight, i+1))
	}
	return strings.Join(terms, " + ")
}

// stationaryAxes returns the principal axes of Σ, but for those along which it is nearly flat.
func (s *Study) stationaryAxes() (axes [][]float64, variances []float64, err error) {
	const flattest = 1e-4 // as a share of the largest variance
	if NoNoiseAt(s.System, model.SDE, s.Origin()) {
		return nil, nil, ErrNoFloor
	}
	axes, variances, err = principalAxes(s.Sigma())
	for len(axes) > 1 && variances[len(axes)-1] <= flattest*variances[0] {
		axes = axes[:len(axes)-1]
	}
	return axes, variances, err
}

// principalAxes returns the eigenvectors of a covariance and their eigenvalues, the largest first.
func principalAxes(covariance mat.Symmetric) (axes [][]float64, variances []float64, err error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) {
		return nil, nil, finding.Undecidable("The eigenvectors of the covariance could not be found.")
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	for i, variance := range slices.Backward(eigen.Values(nil)) {
		axes = append(axes, mat.Col(nil, i, &columns))
		variances = append(variances, variance)
	}
	return axes, variances, nil
}
