package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	oneBits      = 0x3ff0000000000000
	rootHalfBits = 0x3fe6a09e667f3bcd
)

func (w width) rotate(by int, v, spare reg.VecPhysical) {
	if w.bytes == avx512.bytes {
		VPROLQ(U8(by), v, v)
		return
	}
	VPSRLQ(U8(64-by), v, spare)
	VPSLLQ(U8(by), v, v)
	VORPD(spare, v, v)
}

// bits keeps two vectors of generators in registers while it runs down the rows.
func bits(w width) {
	function("bits"+w.name, "func(dst [][64]uint64, streams *[4][64]uint64)")
	const together = 2
	p := w.pool()
	out, spare := p.one(), p.one()
	var state [4][]reg.VecPhysical
	for i := range state {
		state[i] = p.take(together)
	}
	dst, rows := base("dst"), length("dst")
	streams := pointer("streams")
	sweep(U32(rowBytes), together*w.bytes, func(lane reg.Register) {
		for i, s := range state {
			w.load(indexed(streams, lane, 1, i*rowBytes), s)
		}
		row := GP64()
		LEAQ(indexed(dst, lane, 1, 0), row)
		repeat(copyOf(rows), func() {
			for v := range together {
				s0, s1, s2, s3 := state[0][v], state[1][v], state[2][v], state[3][v]
				VPADDQ(s0, s3, out)
				w.rotate(23, out, spare)
				VPADDQ(s0, out, out)
				VMOVUPD(out, at(row, v*w.bytes))
				VPSLLQ(U8(17), s1, out)
				VXORPD(s0, s2, s2)
				VXORPD(s1, s3, s3)
				VXORPD(s2, s1, s1)
				VXORPD(s3, s0, s0)
				VXORPD(out, s2, s2)
				w.rotate(45, s3, spare)
			}
			ADDQ(U32(rowBytes), row)
		})
		for i, s := range state {
			w.store(s, indexed(streams, lane, 1, i*rowBytes))
		}
	})
	finish()
}

// eachWordRow runs body for each row of src and the two rows of dst that it makes.
func eachWordRow(body func(dst, src reg.Register)) {
	dst, src := base("dst"), base("src")
	repeat(length("src"), func() {
		body(dst, src)
		ADDQ(U32(rowBytes), src)
		ADDQ(U32(2*rowBytes), dst)
	})
	finish()
}

func uniforms(w width) {
	function("uniforms"+w.name, "func(dst [][64]float64, src [][64]uint64, mask uint64, middle float64)")
	p := w.pool()
	mask, middle, one := p.one(), p.one(), p.one()
	halves := p.take(2)
	VBROADCASTSD(argument("mask"), mask)
	VBROADCASTSD(argument("middle"), middle)
	VMOVUPD(constant(oneBits), one)
	eachWordRow(func(dst, src reg.Register) {
		sweep(U32(rowBytes), w.bytes, func(lane reg.Register) {
			VMOVUPD(indexed(src, lane, 1, 0), halves[1])
			VPSRLQ(U8(12), halves[1], halves[0])
			VPSLLQ(U8(20), halves[1], halves[1])
			for i, v := range halves {
				VANDPD(mask, v, v)
				VORPD(one, v, v)
				VSUBPD(middle, v, v)
				VMOVUPD(v, indexed(dst, lane, 1, i*rowBytes))
			}
		})
	})
}

// normals works on several vectors at once, to hide the polynomials' latency. One
// pass leaves the radii in dst, and a second multiplies them by the cosine and sine.
func normals(w width) {
	function("normals"+w.name, "func(dst [][64]float64, src [][64]uint64)")
	together := len(w.registers) / 4
	p := w.pool()
	a, b, sum := p.take(together), p.take(together), p.take(together)
	shared := p.one()
	// each applies one operation, with a constant for its first operand, to several vectors.
	each := func(op func(...Op), c Mem, from, to []reg.VecPhysical) {
		VMOVUPD(c, shared)
		for v := range from {
			op(shared, from[v], to[v])
		}
	}
	shift := func(op func(...Op), by int, from, to []reg.VecPhysical) {
		for v := range from {
			op(U8(by), from[v], to[v])
		}
	}
	horner := func(table string, terms int, x []reg.VecPhysical) {
		coefficients := NewDataAddr(Symbol{Name: "·" + table}, 0)
		for _, s := range sum {
			VBROADCASTSD(coefficients.Offset(8*(terms-1)), s)
		}
		for i := terms - 2; i >= 0; i-- {
			VBROADCASTSD(coefficients.Offset(8*i), shared)
			for v, s := range sum {
				VFMADD213PD(shared, x[v], s)
			}
		}
	}
	radii := func(dst, src Mem) {
		f, exponent := a, b
		w.load(src, f)
		shift(VPSRLQ, 24, f, f)
		shift(VPSLLQ, 12, f, f)
		each(VORPD, constant(oneBits), f, f)
		each(VSUBPD, number(1-0x1p-41), f, f)
		each(VPADDQ, constant(oneBits-rootHalfBits), f, f)
		shift(VPSRLQ, 52, f, exponent)
		each(VORPD, number(0x1p52), exponent, exponent) // an exact conversion from integer
		each(VSUBPD, number(0x1p52+1023), exponent, exponent)
		each(VANDPD, constant(1<<52-1), f, f)
		each(VPADDQ, constant(rootHalfBits), f, f)
		each(VSUBPD, number(1), f, f)
		horner("logCoefficients", 12, f)
		for v, s := range sum {
			VMULPD(f[v], s, s)
		}
		each(VFMADD231PD, number(-2*math.Ln2), exponent, sum)
		w.load(src, a)
		shift(VPSLLQ, 40, a, a)
		each(VANDPD, constant(1<<63), a, a)
		for v, s := range sum {
			VSQRTPD(s, s)
			VXORPD(a[v], s, s)
		}
		w.store(sum, dst)
	}
	angles := func(dst, src Mem) {
		t, square := a, b
		w.load(src, t)
		shift(VPSLLQ, 41, t, t)
		shift(VPSRLQ, 12, t, t)
		each(VORPD, constant(oneBits), t, t)
		each(VSUBPD, number(1.5-0x1p-24), t, t)
		for v := range t {
			VMULPD(t[v], t[v], square[v])
		}
		horner("sinCoefficients", 6, square)
		for v, s := range sum {
			VMULPD(s, t[v], t[v])
			VMULPD(dst.Offset(v*w.bytes), t[v], t[v])
		}
		horner("cosCoefficients", 6, square)
		for v, s := range sum {
			VMULPD(dst.Offset(v*w.bytes), s, s)
		}
		w.store(sum, dst)
		w.store(t, dst.Offset(rowBytes))
	}
	eachWordRow(func(dst, src reg.Register) {
		for _, pass := range []func(dst, src Mem){radii, angles} {
			sweep(U32(rowBytes), together*w.bytes, func(lane reg.Register) {
				pass(indexed(dst, lane, 1, 0), indexed(src, lane, 1, 0))
			})
		}
	})
}
