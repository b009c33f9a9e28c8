package exact

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A noiseMap sets gamma to EΓ(θ), given the moments of e up to degree 2, in
// which it is linear. Gamma holds the upper triangle row by row, which is the
// order of the monomials of degree 2.
type noiseMap func(gamma, moments []float64)

// hasNoise reports whether a model's noise can be computed.
func (f *frame) hasNoise(process model.Process) bool {
	return f.system.NoNoise == nil && (f.traceDim == 0 || !process.Random() || f.system.Noise(process).AffordsModes())
}

// computable returns the models, or none if the system has none.
func (f *frame) computable(models []model.Process) []model.Process {
	if len(models) > 0 && f.system.NoModels() != nil {
		return nil
	}
	return models
}

// noiseMap returns the cheapest form of a model's noise.
func (f *frame) noiseMap(n *model.Noise) noiseMap {
	if f.noises[n] == nil {
		switch {
		case n.Frozen:
			f.noises[n] = f.frozenNoise(n)
		case f.tabulates(n):
			f.noises[n] = f.tabulatedNoise(n)
		default:
			f.noises[n] = newChainNoise(f, n.Markov).apply
		}
	}
	return f.noises[n]
}

func (f *frame) frozenNoise(n *model.Noise) noiseMap {
	fixed := pack(nil, f.reduce(n.Covariance(make([]float64, f.system.D))))
	return func(gamma, moments []float64) { floats.ScaleTo(gamma, moments[0], fixed) }
}

// tabulatedNoise multiplies out Γ = Σₗ (Nₗx)(Nₗx)ᵀ.
func (f *frame) tabulatedNoise(n *model.Noise) noiseMap {
	modes, ok := n.Modes()
	if !ok {
		return newChainNoise(f, n.Markov).apply
	}
	width := f.dim + 1
	stacked := mat.NewDense(max(1, len(modes)), f.dim*width, nil)
	for l, mode := range modes {
		stacked.SetRow(l, f.affine(mode).RawMatrix().Data)
	}
	gram := linalg.Product(stacked.T(), stacked)
	var rows [][]float64
	for i := range f.dim {
		for j := i; j < f.dim; j++ {
			// The monomials up to degree 2 are the upper triangle of xxᵀ.
			row := make([]float64, 0, width*(width+1)/2)
			for k := range width {
				row = append(row, gram.At(i*width+k, j*width+k))
				for l := k + 1; l < width; l++ {
					row = append(row, gram.At(i*width+k, j*width+l)+gram.At(i*width+l, j*width+k))
				}
			}
			rows = append(rows, row)
		}
	}
	return func(gamma, moments []float64) {
		for i, row := range rows {
			gamma[i] = floats.Dot(row, moments)
		}
	}
}
