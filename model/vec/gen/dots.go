package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A sweeper writes the instructions that run along a path's vector.
type sweeper struct {
	width
	vectors int // in a path, or 0 if a loop is needed
	bytes   Op  // of a path
}

// chunk is the bytes that one turn of a sweeper's loop covers.
const chunk = 128

// eachWidth runs body, which ends the function, for the width of the vectors in a tile of size numbers.
// That width is at least least.
func eachWidth(w width, size reg.Register, least int, body func(s sweeper)) {
	SHRQ(U8(3), size)
	for _, numbers := range []int{4, 8, 12, 16, 24, 32} {
		fitting := w
		if numbers%8 != 0 {
			fitting = avx2
		}
		if numbers >= least {
			when(size, 8*numbers, func() { body(sweeper{fitting, 8 * numbers / fitting.bytes, U32(8 * numbers)}) })
		}
	}
	body(sweeper{w, 0, size})
	finish()
}

// A place gives one vector's place in any row.
type place func(row reg.Register) Mem

// along runs body on each vector. It numbers those outside a loop from 0, and those inside from a chunk's count.
func (s sweeper) along(body func(i int, in place)) {
	unrolled := s.vectors
	if unrolled == 0 {
		unrolled = chunk / s.width.bytes
	}
	for i := range unrolled {
		body(i, func(row reg.Register) Mem { return at(row, i*s.width.bytes) })
	}
	if s.vectors == 0 {
		offset, loop := GP64(), newLabel("loop")
		MOVL(U32(chunk), offset.As32())
		Label(loop)
		for i := range unrolled {
			body(unrolled+i, func(row reg.Register) Mem { return indexed(row, offset, 1, i*s.width.bytes) })
		}
		ADDQ(U32(chunk), offset)
		CMPQ(offset, s.bytes)
		JLT(LabelRef(loop))
	}
}

// A dot is the registers in which a dot product's eight sums are kept.
type dot []reg.VecPhysical

func (s sweeper) newDot(p *pool) dot {
	if s.vectors == 1 {
		return p.take(1)
	}
	return p.take(64 / s.width.bytes)
}

func (d dot) add(i int, a Op, b reg.VecPhysical) {
	if i < len(d) {
		VMULPD(a, b, d[i])
	} else {
		VFMADD231PD(a, b, d[i%len(d)])
	}
}

// parts pairs the sums, and returns the register with the four parts.
func (d dot) parts(spare reg.VecPhysical) reg.Register {
	if len(d) == 2 {
		VADDPD(d[1], d[0], d[0])
	} else if d[0].Size() == uint(avx512.bytes) {
		VEXTRACTF64X4(U8(1), d[0], spare.AsY())
		VADDPD(spare.AsY(), d[0].AsY(), d[0].AsY())
	}
	return d[0].AsY()
}

// total leaves the total of four parts in each of their places.
func total(parts, spare reg.Register) {
	VPERM2F128(U8(1), parts, parts, spare)
	VADDPD(spare, parts, parts)
	VPERMILPD(U8(0b0101), parts, spare)
	VADDPD(spare, parts, parts)
}

// eachPick runs body for each path of "x", with the row that the path picks.
func (s sweeper) eachPick(body func(path, x, row reg.Register)) {
	x, rows, picks := base("x"), base("rows"), pointer("picks")
	sweep(U32(lanes), 1, func(path reg.Register) {
		body(path, x, s.row(rows, indexed(picks, path, 4, 0)))
		ADDQ(s.bytes, x)
	})
}

// row returns the address of the row whose number is in memory.
func (s sweeper) row(rows reg.Register, number Mem) reg.Register {
	row := GP64()
	if s.vectors > 0 {
		IMUL3L(s.bytes, number, row.As32())
	} else {
		MOVL(number, row.As32())
		IMULQ(s.bytes, row)
	}
	ADDQ(rows, row)
	return row
}

func dots(w width) {
	function("dots"+w.name, "func(dst *[64]float64, x, rows []float64, picks *[64]uint32)")
	eachWidth(w, length("x"), 4, func(s sweeper) {
		p, dst := s.pool(), pointer("dst")
		spare, product := p.one(), s.newDot(p)
		s.eachPick(func(path, x, row reg.Register) {
			s.along(func(i int, in place) {
				VMOVUPD(in(x), spare)
				product.add(i, in(row), spare)
			})
			total(product.parts(spare), spare.AsY())
			VMOVSD(product[0].AsX(), indexed(dst, path, 8, 0))
		})
	})
}

func addRows(w width) {
	function("addRows"+w.name, "func(x []float64, c *[64]float64, rows []float64, picks *[64]uint32)")
	eachWidth(w, length("x"), 4, func(s sweeper) {
		p, coefficients := s.pool(), pointer("c")
		c, w, spare := p.one(), p.one(), p.one()
		s.eachPick(func(path, x, row reg.Register) {
			VBROADCASTSD(indexed(coefficients, path, 8, 0), c)
			s.along(func(_ int, in place) {
				VMOVUPD(in(row), w)
				addTo(in(x), c, w, spare)
			})
		})
	})
}

func squaredNorms(w width) {
	function("squaredNorms"+w.name, "func(dst *[64]float64, x, mask, centre []float64)")
	eachWidth(w, length("x"), 4, func(s sweeper) {
		p := s.pool()
		dst := pointer("dst")
		x, mask, centre := base("x"), base("mask"), base("centre")
		shifted, factor := p.one(), p.one()
		square := s.newDot(p)
		sweep(U32(lanes), 1, func(path reg.Register) {
			s.along(func(i int, in place) {
				VMOVUPD(in(x), shifted)
				VMOVUPD(in(mask), factor)
				VFMADD213PD(in(centre), factor, shifted)
				square.add(i, shifted, shifted)
			})
			total(square.parts(shifted), shifted.AsY())
			VMOVSD(square[0].AsX(), indexed(dst, path, 8, 0))
			ADDQ(s.bytes, x)
		})
	})
}
