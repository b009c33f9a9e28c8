package dynamics

import (
	"errors"
	"math"
	"math/cmplx"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/internal/update"
)

// A Restriction is A on the span of the directions in which the recurrent states move x. With dependent features that
// is not the whole space, and x keeps the rest of its first value.
type Restriction struct {
	Rank  int
	Basis *mat.Dense // of the span: D×Rank, and orthonormal

	NormA     float64 // ‖A‖₂
	DecayRate float64 // ω, the least real part of an eigenvalue of A on the span
	Stable    bool    // ω > 0
	Singular  bool    // A has no inverse even on the span

	a       *mat.Dense // in Basis
	inverse *inverse
	cayley  func() cayleyTransform
}

// Restrict is given an update, with its trace if it has one, and its A.
func Restrict(c *markov.Chain, u *update.Update, A *mat.Dense) (*Restriction, error) {
	r := &Restriction{Basis: findBasis(c, u)}
	if r.Basis == nil {
		return nil, errors.New("the features are 0 on every recurrent state, so there is nothing to learn")
	}
	_, r.Rank = r.Basis.Dims()
	r.a = r.reduce(A)
	r.inverse = invert(r.a)
	r.Singular = r.inverse.singular()
	r.cayley = sync.OnceValue(r.findCayley)
	return r, r.findRates()
}

func (r *Restriction) spansAll() bool { return r.Rank == r.Basis.RawMatrix().Rows }

// reduce returns a D×D matrix in the basis of the span.
func (r *Restriction) reduce(m mat.Matrix) *mat.Dense {
	if r.spansAll() {
		return mat.DenseCopyOf(m)
	}
	return linalg.Product(r.Basis.T(), linalg.Product(m, r.Basis))
}

// expand undoes reduce, for a matrix that is symmetric but for rounding.
func (r *Restriction) expand(m *mat.Dense) *mat.SymDense {
	if !r.spansAll() {
		m = linalg.Product(r.Basis, linalg.Product(m, r.Basis.T()))
	}
	return linalg.SymmetricPart(m)
}

// ApplyInverse returns A⁻¹h on the span. If A is Singular the result is in A's range.
func (r *Restriction) ApplyInverse(h []float64) []float64 {
	reduced := linalg.Apply(r.Basis.T(), h)
	r.inverse.solve(linalg.Column(reduced))
	return linalg.Apply(r.Basis, reduced)
}

// ConjugateByInverse returns A⁻¹QA⁻ᵀ on the span.
func (r *Restriction) ConjugateByInverse(q mat.Symmetric) *mat.SymDense {
	half := r.reduce(q)
	r.inverse.solve(half)
	whole := mat.DenseCopyOf(half.T())
	r.inverse.solve(whole)
	return r.expand(whole)
}

// findRates finds ‖A‖₂ and ω.
func (r *Restriction) findRates() error {
	var svd mat.SVD
	if !svd.Factorize(r.a, mat.SVDNone) {
		return numeric.ErrSingular
	}
	r.NormA = svd.Values(nil)[0]

	eigenvalues, err := clearEigenvalues(r.a)
	if err != nil {
		return err
	}
	switch {
	case r.Singular:
		eigenvalues = append(eigenvalues, 0)
	case len(eigenvalues) < r.Rank: // those that rounding hides in A are the largest of its inverse
		inverted := linalg.Identity(r.Rank)
		r.inverse.solve(inverted)
		reciprocals, err := clearEigenvalues(inverted)
		if err != nil {
			return err
		}
		for _, v := range reciprocals {
			eigenvalues = append(eigenvalues, 1/v)
		}
	}
	r.DecayRate = math.Inf(1)
	for _, v := range eigenvalues {
		r.DecayRate = min(r.DecayRate, real(v)+0) // adding 0 turns −0 into 0
	}
	r.Stable = r.DecayRate > 0
	return nil
}

// clearEigenvalues returns the eigenvalues of m that stand clear of its rounding. A real part that does not is 0.
func clearEigenvalues(m *mat.Dense) (values []complex128, err error) {
	var eigen mat.Eigen
	if !eigen.Factorize(m, mat.EigenNone) {
		return nil, numeric.ErrSingular
	}
	rounding := numeric.Rounding * mat.Norm(m, 1)
	for _, v := range eigen.Values(nil) {
		if cmplx.Abs(v) <= 1024*rounding {
			continue
		}
		if math.Abs(real(v)) <= rounding {
			v = complex(0, imag(v))
		}
		values = append(values, v)
	}
	return values, nil
}
