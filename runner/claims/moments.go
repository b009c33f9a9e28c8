package claims

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
)

// A linearSDE is dy = Drift·y dt + √α Σₗ Nₗy dWₗ for y = (unit, e) or a longer vector.
// Its second moments obey a closed linear equation, so they cost the same at any
// stepsize, where package exact has to follow TD through each of its steps.
// It works in a basis of the features' span, outside which rounding would never decay.
type linearSDE struct {
	basis        *mat.Dense
	unit         float64  // stands for the 1 of x = (1, e), so that the entries of Nₗ are of one size
	pairs        [][2]int // the products yᵢyⱼ that are followed
	drift, noise *mat.Dense
}

// mostPairs keeps the matrices of one exponential to about 1 GiB.
const mostPairs = 3500

// newLinearSDE returns the equation of the diffusion. With coupled, y goes on with
// e − √αG, where G is the Ornstein–Uhlenbeck process on the same Brownian motion:
// it has the drift −A, and the noise B(θ) − B(θ*). It pays for so many flows.
func (s *study) newLinearSDE(coupled bool, flows float64) (*linearSDE, error) {
	d, size := s.Rank, s.Rank+1
	l := &linearSDE{basis: s.Basis, unit: naturalSize(s.System), pairs: pairsWithin(0, size)}
	if coupled {
		size += d
		l.pairs = append(l.pairs, pairsWithin(d+1, size)...)
	}
	if len(l.pairs) > mostPairs {
		return nil, undecidable("The second moments would need too much memory for this many features.")
	}
	modes, ok := s.Noise(s.diffusion).Modes()
	if !ok {
		return nil, noFactor
	}
	const productsInFlow = 16
	n := float64(len(l.pairs))
	if !s.buy(n * n * (8*cost.Gather*float64(len(modes)) + flows*cost.Stream*(productsInFlow*n+2*intervals))) {
		return nil, undecidable("The second moments are too costly to follow for this many features and this budget.")
	}
	block := func(m *mat.Dense, row, column int) *mat.Dense {
		return m.Slice(row, row+d, column, column+d).(*mat.Dense)
	}
	twice, drift := mat.NewDense(size, size, nil), mat.NewDense(size, size, nil)
	for i := range size {
		twice.Set(i, i, 2)
	}
	for at := 1; at < size; at += d {
		block(drift, at, at).Scale(-1, l.restrict(s.A))
	}
	l.drift, l.noise = mat.NewDense(len(l.pairs), len(l.pairs), nil), mat.NewDense(len(l.pairs), len(l.pairs), nil)
	l.addProduct(l.drift, drift, twice)
	for _, mode := range modes {
		n := mat.NewDense(size, size, nil)
		for i, constant := range l.coordinates(mat.Col(nil, 0, mode)) {
			n.Set(i+1, 0, constant/l.unit)
		}
		for at := 1; at < size; at += d {
			block(n, at, 1).Copy(l.restrict(mode.Slice(0, s.D, 1, s.D+1)))
		}
		l.addProduct(l.noise, n, n)
	}
	return l, nil
}

func (l *linearSDE) restrict(m mat.Matrix) *mat.Dense {
	var restricted mat.Dense
	restricted.Product(l.basis.T(), m, l.basis)
	return &restricted
}

func (l *linearSDE) coordinates(e []float64) []float64 {
	var c mat.VecDense
	c.MulVec(l.basis.T(), mat.NewVecDense(len(e), e))
	return c.RawVector().Data
}

func pairsWithin(from, to int) (pairs [][2]int) {
	for i := from; i < to; i++ {
		for j := i; j < to; j++ {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	return pairs
}

// addProduct adds the matrix of M ↦ (aMbᵀ + bMaᵀ)/2, for symmetric M.
func (l *linearSDE) addProduct(dst, a, b *mat.Dense) {
	for row, p := range l.pairs {
		ai, aj, bi, bj := a.RawRowView(p[0]), a.RawRowView(p[1]), b.RawRowView(p[0]), b.RawRowView(p[1])
		entries := dst.RawRowView(row)
		for column, q := range l.pairs {
			k, m := q[0], q[1]
			entries[column] += (ai[k]*bj[m] + bi[k]*aj[m]) / 2
			if k != m {
				entries[column] += (ai[m]*bj[k] + bi[m]*aj[k]) / 2
			}
		}
	}
}

// flow returns the map that takes the moments over the time t.
func (l *linearSDE) flow(alpha, t float64) *mat.Dense {
	var generator mat.Dense
	generator.Scale(alpha, l.noise)
	generator.Add(&generator, l.drift)
	return model.Flow(&generator, t)
}

// start returns the moments at θ* + e.
func (l *linearSDE) start(e []float64) *mat.VecDense {
	y, moments := append([]float64{l.unit}, l.coordinates(e)...), mat.NewVecDense(len(l.pairs), nil)
	for i, p := range l.pairs {
		if p[1] < len(y) {
			moments.SetVec(i, y[p[0]]*y[p[1]])
		}
	}
	return moments
}

// The parts of y after its unit.
const (
	errorPart = iota
	distancePart
)

// squares returns the mean squared norm of a part of y.
func (l *linearSDE) squares(moments *mat.VecDense, part int) (sum float64) {
	_, d := l.basis.Dims()
	for i, p := range l.pairs {
		if p[0] == p[1] && p[0] > 0 && (p[0]-1)/d == part {
			sum += moments.AtVec(i)
		}
	}
	return sum
}

// intervals is how finely a curve is followed up to the horizon.
const intervals = 256

// follow returns the states that repeating a linear map gives, the first included.
func follow(step *mat.Dense, first *mat.VecDense) []*mat.VecDense {
	states := []*mat.VecDense{first}
	for range intervals {
		var next mat.VecDense
		next.MulVec(step, last(states))
		states = append(states, &next)
	}
	return states
}

// reach returns the largest ‖θ̄ₜ‖ up to the horizon, where θ̄ is the mean path from θ* + e.
func (s *study) reach(e []float64) (largest float64) {
	star := mat.NewVecDense(s.D, s.ThetaStar)
	for _, mean := range follow(model.Flow(s.A, -s.horizon/intervals), mat.NewVecDense(s.D, e)) {
		var theta mat.VecDense
		theta.AddVec(star, mean)
		largest = max(largest, theta.Norm(2))
	}
	return largest
}

// movesOutward reports whether the mean path from θ* + e gets a tenth farther from 0 than it starts.
func (s *study) movesOutward(e []float64) bool {
	var theta mat.VecDense
	theta.AddVec(mat.NewVecDense(s.D, s.ThetaStar), mat.NewVecDense(s.D, e))
	return s.reach(e) > 1.1*theta.Norm(2)+1e-9*naturalSize(s.System)
}
