package sim

import (
	"iter"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/vec"
)

// A factor is a matrix B(x) with BBᵀ = Γ(θ).
type factor interface {
	// shape returns the number of B's columns, and of the scratch rows that apply needs.
	shape() (normals, scratch int)
	// apply adds √(αh)·B(x)z to dst, which may be part of x.
	apply(k *vec.Kernel, dst, x, z, scratch []vec.Row, size *kickSize)
}

// factoredNoise draws the noise as a factor times normals.
type factoredNoise struct {
	factor
	d int
}

type factoredSampler struct {
	factoredNoise
	kernel          *vec.Kernel
	normals         int
	bits            []vec.Words
	z, scratch      []vec.Row
	frozen          []float64 // √(αh)·B(x̄), by rows
	point, response []vec.Row
}

func (f factoredNoise) newSampler(k *vec.Kernel) sampler { return f.newFactoredSampler(k) }

func (f factoredNoise) newFactoredSampler(k *vec.Kernel) *factoredSampler {
	normals, scratch := f.shape()
	words := (normals + 1) / 2
	return &factoredSampler{
		factoredNoise: f, kernel: k, normals: normals,
		bits: make([]vec.Words, words), z: make([]vec.Row, 2*words), scratch: make([]vec.Row, scratch),
		frozen: make([]float64, f.d*normals), point: make([]vec.Row, f.d+1), response: make([]vec.Row, f.d),
	}
}

// linearize reads B(x̄) off a tile that stands at x̄ and has unit vectors for its normals.
func (f *factoredSampler) linearize(mean []float64, size *kickSize) {
	constant, isConstant := f.factor.(frozenFactor)
	if isConstant {
		floats.ScaleTo(f.frozen, size.root[0], constant.b)
		return
	}
	f.point[0].Fill(1)
	for i, v := range mean {
		f.point[1+i].Fill(v)
	}
	for from := 0; from < f.normals; from += vec.Lanes {
		to := min(from+vec.Lanes, f.normals)
		clear(f.z)
		clear(f.response)
		for l := from; l < to; l++ {
			f.z[l][l-from] = 1
		}
		f.apply(f.kernel, f.response, f.point, f.z[:f.normals], f.scratch, size)
		for i := range f.response {
			copy(f.frozen[i*f.normals:][from:to], f.response[i][:])
		}
	}
}

func (f *factoredSampler) kick(x, y []vec.Row, streams *vec.Streams, size *kickSize) {
	f.kernel.Bits(f.bits, streams)
	f.kernel.Normals(f.z, f.bits)
	z := f.z[:f.normals]
	f.apply(f.kernel, x[1:], x, z, f.scratch, size)
	if y != nil {
		f.kernel.MulAdd(y, f.frozen, z)
	}
}

// A frozenFactor does not depend on x.
type frozenFactor struct {
	b       []float64 // by rows
	normals int
}

// newFrozenNoise returns nil for a nil factor, which has no columns.
func newFrozenNoise(b *mat.Dense) noiseSource {
	if b == nil {
		return nil
	}
	d, normals := b.Dims()
	return factoredNoise{frozenFactor{elements(b), normals}, d}
}

func (f frozenFactor) shape() (normals, scratch int) { return f.normals, f.normals }

func (f frozenFactor) apply(k *vec.Kernel, dst, _, z, scratch []vec.Row, size *kickSize) {
	k.Products(scratch, &size.root, z)
	k.MulAdd(dst, f.b, scratch)
}

// A modeFactor is the affine factor B(x) = [N₁x … N_q x]. It is smooth in x, however
// singular Γ is.
type modeFactor struct {
	modes [][]float64
	d     int
}

func newModeFactor(modes []*mat.Dense) modeFactor {
	var f modeFactor
	f.d, _ = modes[0].Dims()
	for _, mode := range modes {
		f.modes = append(f.modes, elements(mode))
	}
	return f
}

func (f modeFactor) shape() (normals, scratch int) { return len(f.modes), 2*f.d + 1 }

func (f modeFactor) apply(k *vec.Kernel, dst, x, z, scratch []vec.Row, size *kickSize) {
	scaled, column := scratch[:f.d+1], scratch[f.d+1:]
	k.Products(scaled, &size.root, x)
	for l, mode := range f.modes {
		k.Mul(column, mode, scaled)
		k.AddProducts(dst, &z[l], column)
	}
}

// A choleskyFactor evaluates Γ(θ) as a quadratic in x and factors it, for D normals
// in place of q.
type choleskyFactor struct {
	// coefficients takes the monomials xₐx_b, a ≤ b, to Γ's lower triangle, column by column.
	coefficients []float64
	d            int
}

func newCholeskyFactor(modes []*mat.Dense) choleskyFactor {
	d, _ := modes[0].Dims()
	// Row i(D+1) + a holds entry (i, a) of each mode.
	entries := mat.NewDense(d*(d+1), len(modes), nil)
	for l, mode := range modes {
		entries.SetCol(l, elements(mode))
	}
	gram := func(i, a, j, b int) float64 {
		return floats.Dot(entries.RawRowView(i*(d+1)+a), entries.RawRowView(j*(d+1)+b))
	}
	f := choleskyFactor{d: d}
	for j, i := range upperTriangle(d) {
		for a, b := range upperTriangle(d + 1) {
			c := gram(i, a, j, b)
			if a != b {
				c += gram(i, b, j, a)
			}
			if i == j {
				c *= 1 + ridge
			}
			f.coefficients = append(f.coefficients, c)
		}
	}
	return f
}

// upperTriangle yields the pairs i ≤ j < n, with j running fastest.
func upperTriangle(n int) iter.Seq2[int, int] {
	return func(yield func(i, j int) bool) {
		for i := range n {
			for j := i; j < n; j++ {
				if !yield(i, j) {
					return
				}
			}
		}
	}
}

func (f choleskyFactor) shape() (normals, scratch int) {
	return f.d, 1 + triangle(f.d+1) + triangle(f.d)
}

func (f choleskyFactor) apply(k *vec.Kernel, dst, x, z, scratch []vec.Row, size *kickSize) {
	d := f.d
	root, monomials, gamma := &scratch[0], scratch[1:][:triangle(d+1)], scratch[1+triangle(d+1):]
	k.Products(monomials[:d+1], &size.variance, x)
	for a, rest := 1, monomials[d+1:]; a <= d; a, rest = a+1, rest[d+1-a:] {
		k.Products(rest[:d+1-a], &x[a], monomials[a:d+1])
	}
	k.Mul(gamma, f.coefficients, monomials)
	for j := range d {
		column := gamma[:d-j]
		gamma = gamma[d-j:]
		k.InverseRoot(root, &column[0])
		k.Products(column, root, column)
		for i, rest := 1, gamma; i < len(column); i, rest = i+1, rest[len(column)-i:] {
			k.SubProducts(rest[:len(column)-i], &column[i], column[i:])
		}
		k.AddProducts(dst[j:], &z[j], column)
	}
}
