package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The offsets in a vec.Edge, which is 32 bytes long.
const (
	edgeFrom   = 0
	edgeTo     = 4
	edgeOffset = 8
	edgeSlope  = 16
	edgeSpread = 24
)

// rankOne keeps x and u in registers up to a width of 16, and loops beyond that.
func rankOne() {
	function("rankOneAVX2", "func(x, rows []float64, edges [][4]uint64, picks *[64]uint32, z *[64]float64, gain float64, y, values []float64)")
	widths := func(withY, withZ bool) {
		size := length("x")
		for vectors := 1; vectors <= 4; vectors++ {
			when(size, 4*vectors*lanes, func() { rankOneTile(vectors, withY, withZ) })
		}
		rankOneTile(0, withY, withZ)
	}
	variants := func(withY bool) {
		when(pointer("z"), 0, func() { widths(withY, false) })
		widths(withY, true)
	}
	when(length("y"), 0, func() { variants(false) })
	variants(true)
	finish()
}

// rankOneTile takes the number of vectors in a path, or 0 if that is not fixed.
func rankOneTile(vectors int, withY, withZ bool) {
	p := avx2.pool()
	gain, slope, dot, t, spare := p.one(), p.one(), p.one(), p.one(), p.one()
	xs, us := p.take(max(vectors, 1)), p.take(max(vectors, 1))
	x, size := base("x"), length("x")
	rows, edges, picks, z := base("rows"), base("edges"), pointer("picks"), pointer("z")
	SHRQ(U8(3), size) // the bytes of one path
	VBROADCASTSD(argument("gain"), gain)
	// across runs body on each vector of a path, given the place of that vector in any row.
	across := func(body func(i int, in func(row reg.Register) Mem)) {
		for i := range vectors {
			body(i, func(row reg.Register) Mem { return at(row, i*avx2.bytes) })
		}
		if vectors == 0 {
			sweep(size, avx2.bytes, func(offset reg.Register) {
				body(0, func(row reg.Register) Mem { return indexed(row, offset, 1, 0) })
			})
		}
	}
	var y reg.Register
	if withY {
		y = base("y")
	}
	sweep(U32(lanes), 1, func(path reg.Register) {
		edge, u, v := GP64(), GP64(), GP64()
		MOVL(indexed(picks, path, 4, 0), edge.As32())
		SHLQ(U8(5), edge)
		ADDQ(edges, edge)
		for i, row := range []reg.GPVirtual{u, v} {
			MOVL(at(edge, edgeFrom+i*edgeTo), row.As32())
			IMULQ(size, row)
			ADDQ(rows, row)
		}
		VBROADCASTSD(at(edge, edgeSlope), slope)
		zero(dot, spare)
		across(func(i int, in func(reg.Register) Mem) {
			VMOVUPD(in(u), us[i])
			VMOVUPD(in(x), xs[i])
			VFMADD231PD(us[i], xs[i], dot)
			VFMADD231PD(in(v), xs[i], spare)
		})
		VFNMADD231PD(spare, slope, dot)
		VPERM2F128(U8(1), dot, dot, spare)
		VADDPD(spare, dot, dot)
		VPERMILPD(U8(0b0101), dot, spare)
		VADDPD(spare, dot, dot)
		if withZ {
			VMOVSD(indexed(z, path, 8, 0), spare.AsX())
			VMOVSD(at(edge, edgeOffset), t.AsX())
			VFMADD231SD(at(edge, edgeSpread), spare.AsX(), t.AsX())
			VBROADCASTSD(t.AsX(), t)
		} else { // the loop is bound by its loads, and this saves two
			VBROADCASTSD(at(edge, edgeOffset), t)
		}
		VFNMADD213PD(t, gain, dot)
		if withY {
			values := base("values")
			MOVL(at(edge, edgeTo), v.As32())
			VFMADD231SD(indexed(values, v, 8, 0), slope.AsX(), t.AsX())
			MOVL(at(edge, edgeFrom), v.As32())
			VSUBSD(indexed(values, v, 8, 0), t.AsX(), t.AsX())
			VBROADCASTSD(t.AsX(), t)
		}
		across(func(i int, in func(reg.Register) Mem) {
			if vectors == 0 {
				VMOVUPD(in(u), us[i])
				VMOVUPD(in(x), xs[i])
			}
			VFMADD231PD(us[i], dot, xs[i])
			VMOVUPD(xs[i], in(x))
			if withY {
				VFMADD213PD(in(y), t, us[i])
				VMOVUPD(us[i], in(y))
			}
		})
		ADDQ(size, x)
		if withY {
			ADDQ(size, y)
		}
	})
}
