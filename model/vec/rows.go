package vec

import "math"

// The primitives of this file hold one path in each lane.

// Mul sets dst to a·src, where a is a len(dst)×len(src) matrix stored by rows.
// dst and src must not overlap.
func (k *Kernel) Mul(dst []Row, a []float64, src []Row) {
	require(len(a) > 0 && len(a) == len(dst)*len(src))
	k.mul(dst, a, src)
}

// MulAdd is Mul that adds to dst.
func (k *Kernel) MulAdd(dst []Row, a []float64, src []Row) {
	require(len(a) > 0 && len(a) == len(dst)*len(src))
	k.mulAdd(dst, a, src)
}

func mulGo(dst []Row, a []float64, src []Row) {
	clear(dst)
	mulAddGo(dst, a, src)
}

// mulAddGo keeps four lanes in registers while it runs along a row of a.
func mulAddGo(dst []Row, a []float64, src []Row) {
	for i := range dst {
		coefficients := a[i*len(src):][:len(src)]
		for p := 0; p < Lanes; p += 4 {
			d := (*[4]float64)(dst[i][p:])
			d0, d1, d2, d3 := d[0], d[1], d[2], d[3]
			for j, c := range coefficients {
				s := (*[4]float64)(src[j][p:])
				d0 = math.FMA(c, s[0], d0)
				d1 = math.FMA(c, s[1], d1)
				d2 = math.FMA(c, s[2], d2)
				d3 = math.FMA(c, s[3], d3)
			}
			d[0], d[1], d[2], d[3] = d0, d1, d2, d3
		}
	}
}

// SparseMulAdd is MulAdd for a matrix in compressed rows: the entries of row i end before ends[i].
func (k *Kernel) SparseMulAdd(dst []Row, ends, columns []int32, values []float64, src []Row) {
	require(len(dst) > 0 && len(ends) == len(dst))
	require(len(columns) == len(values) && int(ends[len(ends)-1]) <= len(values))
	k.sparseMulAdd(dst, ends, columns, values, src)
}

// entryByEntry returns a sparseMulAdd that leaves each entry to a mulAdd.
func entryByEntry(mulAdd func(dst []Row, a []float64, src []Row)) func([]Row, []int32, []int32, []float64, []Row) {
	return func(dst []Row, ends, columns []int32, values []float64, src []Row) {
		at := int32(0)
		for i, end := range ends {
			for ; at < end; at++ {
				mulAdd(dst[i:i+1], values[at:at+1], src[columns[at]:][:1])
			}
		}
	}
}

// Products sets dst[i] to x∘y[i], lane by lane. dst may be y, but must not hold x.
func (k *Kernel) Products(dst []Row, x *Row, y []Row) {
	require(len(y) > 0 && len(dst) == len(y))
	k.products(dst, x, y)
}

// AddProducts adds x∘y[i] to dst[i].
func (k *Kernel) AddProducts(dst []Row, x *Row, y []Row) {
	require(len(y) > 0 && len(dst) == len(y))
	k.addProducts(dst, x, y)
}

// SubProducts subtracts x∘y[i] from dst[i].
func (k *Kernel) SubProducts(dst []Row, x *Row, y []Row) {
	require(len(y) > 0 && len(dst) == len(y))
	k.subProducts(dst, x, y)
}

func productsGo(dst []Row, x *Row, y []Row) {
	for i := range dst {
		d := &dst[i]
		for p, v := range &y[i] {
			d[p] = x[p] * v
		}
	}
}

func addProductsGo(dst []Row, x *Row, y []Row) {
	for i := range dst {
		d := &dst[i]
		for p, v := range &y[i] {
			d[p] = math.FMA(x[p], v, d[p])
		}
	}
}

func subProductsGo(dst []Row, x *Row, y []Row) {
	for i := range dst {
		d := &dst[i]
		for p, v := range &y[i] {
			d[p] = math.FMA(-x[p], v, d[p])
		}
	}
}
