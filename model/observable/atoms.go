package observable

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// An atomBuilder makes one of the errors that a test may name. All are functions of θ alone.
type atomBuilder func(*model.System) expr

// valueErrors are the errors that need states with features and values.
var valueErrors = map[string]atomBuilder{"msve": valueError, "rms": rootValueError, "mspbe": projectedBellmanError}

// dependentFeatures is the share of the largest singular value below which a direction is not in the features' span.
const dependentFeatures = 1e-12

// squaredError returns ‖θ − θ*‖².
func squaredError(s *model.System) expr {
	q := make(quadratic, s.Width)
	for i := range q {
		q[i].form = coordinate(i)
	}
	return expr{node: q, degree: 2, rows: 1}
}

// A sumOfSquares collects Σ weight·(miss + form·e)². Only the upper triangle of its matrix is filled.
type sumOfSquares struct {
	offset float64
	slopes []float64
	upper  *mat.Dense
}

func newSumOfSquares(d int) *sumOfSquares {
	return &sumOfSquares{slopes: make([]float64, d), upper: mat.NewDense(d, d, nil)}
}

func (q *sumOfSquares) add(weight, miss float64, form linear) {
	q.offset += float64(weight * miss * miss)
	form.addTo(q.slopes, 2*weight*miss)
	for k, entry := range form {
		row := q.upper.RawRowView(entry.Index)
		row[entry.Index] += float64(weight * entry.Value * entry.Value)
		form[k+1:].addTo(row, 2*weight*entry.Value)
	}
}

// addValueError adds weight·(φ(s)ᵀθ − V(s))² for one of the user's states.
func (q *sumOfSquares) addValueError(s *model.System, weight float64, state int) {
	features := sparse(s.Source.UserFeatures.RawRowView(state))
	q.add(weight, features.dot(s.ThetaStar)-s.Source.TrueValues()[state], features)
}

func (q *sumOfSquares) expr() expr {
	rows := make(quadratic, len(q.slopes))
	for i, slope := range q.slopes {
		rows[i] = quadraticRow{slope, sparse(q.upper.RawRowView(i))}
	}
	return expr{node: rows, offset: q.offset, degree: 2, rows: 1}
}

// valueError returns Σμ(s)(φ(s)ᵀθ − V(s))².
func valueError(s *model.System) expr {
	total := newSumOfSquares(s.Width)
	for state, mu := range s.Source.Stationary {
		if mu > 0 {
			total.addValueError(s, mu, s.Source.UserState[state])
		}
	}
	return total.expr()
}

// rootValueError returns the root of the plain mean of (φ(s)ᵀθ − V(s))², over the states that have a value.
func rootValueError(s *model.System) expr {
	total, truth := newSumOfSquares(s.Width), s.Source.TrueValues()
	weight := 1 / float64(len(truth)-floats.Count(math.IsNaN, truth))
	for state, value := range truth {
		if !math.IsNaN(value) {
			total.addValueError(s, weight, state)
		}
	}
	return squareRoot(absolute(total.expr())) // rounding can take a sum of squares below 0
}

// projectedBellmanError returns ‖Π(Tv − v)‖² in the norm of μ, where v = Φθ, T is the target's
// one-step Bellman operator and Π projects on the span of the features.
func projectedBellmanError(s *model.System) expr {
	p, d := s.Source, s.Width
	roots := make([]float64, p.N)
	for state, mu := range p.Stationary {
		roots[state] = math.Sqrt(mu)
	}
	residuals := mat.NewDense(p.N, 1+d, nil) // row s takes (1, e) to √μ(s)·(Tv − v)(s)
	values := linalg.Apply(p.Features, s.ThetaStar[:d])
	for _, o := range p.Outcomes {
		row := residuals.RawRowView(o.From)
		weight := roots[o.From] * o.Probability * o.Ratio
		row[0] += weight * (o.Reward + o.Discount*values[o.To] - values[o.From])
		floats.AddScaled(row[1:], weight*o.Discount, p.Features.RawRowView(o.To))
		floats.AddScaled(row[1:], -weight, p.Features.RawRowView(o.From))
	}
	if p.Problem.Features != nil { // tabular features span everything
		basis := columnBasis(linalg.ScaleRows(p.Features, roots))
		residuals = linalg.Product(basis.T(), residuals)
	}
	total := newSumOfSquares(d)
	for i := range residuals.RawMatrix().Rows {
		row := residuals.RawRowView(i)
		total.add(1, row[0], sparse(row[1:]))
	}
	return total.expr()
}

// columnBasis returns an orthonormal basis of the columns of m, whatever their units. It overwrites m.
func columnBasis(m *mat.Dense) mat.Matrix {
	rows, columns := m.Dims()
	for j := range columns {
		column := mat.Col(nil, j, m)
		norm := floats.Norm(column, 2)
		if norm > 0 {
			floats.Scale(1/norm, column)
			m.SetCol(j, column)
		}
	}
	var svd mat.SVD
	if !svd.Factorize(m, mat.SVDThinU) {
		panic("observable: the features' singular values did not converge")
	}
	var basis mat.Dense
	svd.UTo(&basis)
	return basis.Slice(0, rows, 0, max(1, svd.Rank(dependentFeatures)))
}
