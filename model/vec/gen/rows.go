package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mul takes three rows of dst at a time, then two, then one. Four rows go as two and two.
func mul(w width, name string, add bool) {
	function(name+w.name, "func(dst [][64]float64, a []float64, src [][64]float64)")
	m := product{w, add, base("dst"), base("a"), base("src"), length("src"), GP64()}
	left := length("dst")
	IMUL3Q(U8(8), m.terms, m.stride)
	for _, rows := range []int{3, 2, 1} {
		loop, done := newLabel("loop"), newLabel("done")
		Label(loop)
		CMPQ(left, U8(rows))
		JLT(LabelRef(done))
		if rows == 3 {
			CMPQ(left, U8(4))
			JEQ(LabelRef(done))
		}
		m.block(rows)
		ADDQ(U32(rows*rowBytes), m.dst)
		for range rows {
			ADDQ(m.stride, m.a)
		}
		SUBQ(U8(rows), left)
		JMP(LabelRef(loop))
		Label(done)
	}
	finish()
}

type product struct {
	width
	add                        bool
	dst, a, src, terms, stride reg.Register
}

// block keeps a strip of its rows of dst in registers.
func (m product) block(rows int) {
	vectors := len(m.registers) / 4
	if rows == 1 {
		vectors = 8
	}
	p := m.pool()
	var sums [][]reg.VecPhysical
	for range rows {
		sums = append(sums, p.take(vectors))
	}
	coefficients, operand := p.take(rows), p.one()
	sweep(U32(rowBytes), vectors*m.bytes, func(lane reg.Register) {
		for i, sum := range sums {
			if m.add {
				m.load(indexed(m.dst, lane, 1, i*rowBytes), sum)
			} else {
				zero(sum...)
			}
		}
		a, src := copyOf(m.a), GP64()
		LEAQ(indexed(m.src, lane, 1, 0), src)
		places := []Mem{at(a, 0), indexed(a, m.stride, 1, 0), indexed(a, m.stride, 2, 0)}
		repeat(copyOf(m.terms), func() {
			for i, coefficient := range coefficients {
				VBROADCASTSD(places[i], coefficient)
			}
			for v := range vectors {
				VMOVUPD(at(src, v*m.bytes), operand)
				for i, sum := range sums {
					VFMADD231PD(operand, coefficients[i], sum[v])
				}
			}
			ADDQ(U8(8), a)
			ADDQ(U32(rowBytes), src)
		})
		for i, sum := range sums {
			m.store(sum, indexed(m.dst, lane, 1, i*rowBytes))
		}
	})
}

// sparseMulAdd keeps eight vectors of a row of dst in registers while it runs along that row's entries.
func sparseMulAdd(w width) {
	function("sparseMulAdd"+w.name,
		"func(dst [][64]float64, ends, columns []int32, values []float64, src [][64]float64)")
	p := w.pool()
	sums, value := p.take(8), p.one()
	dst := base("dst")
	ends, columns, values := base("ends"), base("columns"), base("values")
	src := base("src")
	first := GP64()
	XORL(first.As32(), first.As32())
	repeat(length("dst"), func() {
		end, empty := GP64(), newLabel("empty")
		MOVL(at(ends, 0), end.As32())
		CMPQ(first, end)
		JGE(LabelRef(empty))
		for lane := 0; lane < rowBytes; lane += len(sums) * w.bytes {
			entry, row := copyOf(first), GP64()
			loop := newLabel("loop")
			w.load(at(dst, lane), sums)
			Label(loop)
			IMUL3L(U32(lanes), indexed(columns, entry, 4, 0), row.As32())
			VBROADCASTSD(indexed(values, entry, 8, 0), value)
			for v, sum := range sums {
				VFMADD231PD(indexed(src, row, 8, lane+v*w.bytes), value, sum)
			}
			INCQ(entry)
			CMPQ(entry, end)
			JLT(LabelRef(loop))
			w.store(sums, at(dst, lane))
		}
		MOVQ(end, first)
		Label(empty)
		ADDQ(U32(rowBytes), dst)
		ADDQ(U8(4), ends)
	})
	finish()
}

// products keeps eight vectors of x in registers while it runs down the rows. fuse
// combines a product with dst, and is nil if dst is only to be set.
func products(w width, name string, fuse func(...Op)) {
	function(name+w.name, "func(dst [][64]float64, x *[64]float64, y [][64]float64)")
	p := w.pool()
	factors, result := p.take(8), p.one()
	x := pointer("x")
	for lane := 0; lane < rowBytes; lane += len(factors) * w.bytes {
		w.load(at(x, lane), factors)
		dst, y := base("dst"), base("y")
		repeat(length("y"), func() {
			for v, factor := range factors {
				offset := lane + v*w.bytes
				if fuse == nil {
					VMULPD(at(y, offset), factor, result)
				} else {
					VMOVUPD(at(dst, offset), result)
					fuse(at(y, offset), factor, result)
				}
				VMOVUPD(result, at(dst, offset))
			}
			ADDQ(U32(rowBytes), dst)
			ADDQ(U32(rowBytes), y)
		})
	}
	finish()
}

// reduce keeps several sums of parts lanes each, and stores them in the argument
// "parts". add takes the vector at an offset from x, and that vector of each sum.
func reduce(w width, p *pool, sums, parts int, add func(offset Mem, sums []reg.VecPhysical)) {
	vectors := 8 * parts / w.bytes
	all := p.take(sums * vectors)
	zero(all...)
	x, rounds := base("x"), length("x")
	SHRQ(U8(math.Ilogb(float64(parts))), rounds)
	repeatAny(rounds, func() {
		for v := range vectors {
			var own []reg.VecPhysical
			for s := range sums {
				own = append(own, all[s*vectors+v])
			}
			add(at(x, v*w.bytes), own)
		}
		ADDQ(U32(8*parts), x)
	})
	w.store(all, at(pointer("parts"), 0))
	finish()
}

func centre(w width) {
	function("centre"+w.name, "func(parts *[32]float64, x []float64, c float64)")
	p := w.pool()
	c, v := p.one(), p.one()
	VBROADCASTSD(argument("c"), c)
	reduce(w, p, 2, 16, func(x Mem, sums []reg.VecPhysical) {
		VMOVUPD(x, v)
		VSUBPD(c, v, v)
		VMOVUPD(v, x)
		VADDPD(v, sums[0], sums[0])
		VFMADD231PD(v, v, sums[1])
	})
}

func comoments(w width) {
	function("comoments"+w.name, "func(parts *[32]float64, x, y []float64)")
	p := w.pool()
	a, b, ab := p.one(), p.one(), p.one()
	toY := base("y")
	SUBQ(base("x"), toY)
	reduce(w, p, 4, 8, func(x Mem, sums []reg.VecPhysical) {
		VMOVUPD(x, a)
		VMOVUPD(x.Idx(toY, 1), b)
		VMULPD(a, b, ab)
		VADDPD(ab, sums[0], sums[0])
		VFMADD231PD(ab, a, sums[1])
		VFMADD231PD(ab, b, sums[2])
		VFMADD231PD(ab, ab, sums[3])
	})
}
