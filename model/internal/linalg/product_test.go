package linalg

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// scattered returns a part of a larger matrix, so that its stride is not its width, with a share of its entries not 0.
func scattered(random *rand.Rand, rows, columns int, share float64) *mat.Dense {
	m := mat.NewDense(rows+1, columns+2, nil)
	m.Apply(func(_, _ int, _ float64) float64 {
		if random.Float64() > share {
			return 0
		}
		return random.NormFloat64()
	}, m)
	return part(m, 1, rows+1, 1, columns+1)
}

func TestProductsAgreeWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sizes, shares := []int{1, 2, 7, 64, 97, 200}, []float64{1, 0.1, 1e-4}
	for range 120 {
		size := func() int { return sizes[random.IntN(len(sizes))] }
		operand := func(rows, columns int) mat.Matrix {
			share := shares[random.IntN(len(shares))]
			if random.IntN(2) == 0 {
				return scattered(random, columns, rows, share).T()
			}
			return scattered(random, rows, columns, share)
		}
		rows, terms, columns := size(), size(), size()
		a, b, got := operand(rows, terms), operand(terms, columns), scattered(random, rows, columns, 1)
		var want mat.Dense
		want.Mul(a, b)
		want.Scale(-2, &want)
		want.Add(&want, got)
		if AddProduct(got, -2, a, b); !mat.EqualApprox(got, &want, 1e-12) {
			t.Fatalf("the product of %d×%d and %d×%d matrices is wrong", rows, terms, terms, columns)
		}
	}
}

func TestFactorsSolveBothWays(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, shape := range [][2]int{{1, 1}, {16, 3}, {17, 1}, {75, 70}, {230, 2}} {
		m, x := scattered(random, shape[0], shape[0], 1), scattered(random, shape[0], shape[1], 1)
		plain, transposed := Product(m, x), Product(m.T(), x)
		factors, regular := Factorise(m)
		factors.Solve(plain)
		factors.SolveTransposed(transposed)
		if !regular || !mat.EqualApprox(plain, x, 1e-9) || !mat.EqualApprox(transposed, x, 1e-9) {
			t.Errorf("%d equations with %d right sides are not solved", shape[0], shape[1])
		}
	}
	singular := scattered(random, 40, 40, 1)
	singular.SetCol(3, make([]float64, 40))
	if _, regular := Factorise(singular); regular {
		t.Error("a matrix with a column of zeros is called regular")
	}
}

func TestIterateTakesEveryStep(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	m, x := scattered(random, 30, 30, 0.1), scattered(random, 30, 70, 1)
	var rows []Sparse
	for i := range 30 {
		rows = append(rows, SparseOf(m.RawRowView(i)))
	}
	want := mat.DenseCopyOf(x)
	for range 3 {
		want.Mul(m, want)
		want.Add(want, x)
	}
	if Compress(rows).Iterate(x, x, 3); !mat.EqualApprox(x, want, 1e-12) {
		t.Error("three steps of X ← MX + Y are wrong")
	}
}

func BenchmarkProduct(b *testing.B) {
	m, product := scattered(rand.New(rand.NewPCG(7, 8)), 800, 800, 1), mat.NewDense(800, 800, nil)
	b.Run("gonum", func(b *testing.B) {
		for b.Loop() {
			product.Mul(m, m)
		}
	})
	b.Run("own", func(b *testing.B) {
		for b.Loop() {
			SetProduct(product, m, m)
		}
	})
}
