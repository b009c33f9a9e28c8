package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// affine has one loop for each shape of map, number of weights, and presence of y, so that
// a path's instructions have no branch.
func affine(widest width) {
	function("affine"+widest.name,
		"func(args *struct{ X, Maps, Z, Y, Table, Pairs []float64; Accumulates bool }, picks *[64]uint32)")
	args := Dereference(Param("args"))
	count := func(name string) reg.Register { return Load(args.Field(name).Len(), GP64()) }
	start := func(name string) reg.Register { return Load(args.Field(name).Base(), GP64()) }
	size, draws, tallies := count("X"), count("Z"), count("Y")
	accumulates := Load(args.Field("Accumulates"), GP64())
	variants := func(w width, numbers, inputs int) {
		for _, weights := range []int{0, 1, 2, 4, 8, 16} {
			when(draws, weights, func() {
				when(tallies, 0, func() { affineTile(w, start, numbers, inputs, weights, false) })
				affineTile(w, start, numbers, inputs, weights, true)
			})
		}
	}
	when(size, 2*lanes, func() { variants(sse, 2, 2) })
	when(size, 4*lanes, func() { variants(avx2, 4, 4) })
	when(accumulates, 0, func() { variants(widest, 8, 8) })
	variants(widest, 8, 4)
	RET()
}

func affineTile(w width, start func(string) reg.Register, numbers, inputs, weights int, withY bool) {
	column, together := 8*numbers, 1
	if weights == 0 {
		together = 16 / numbers
	}
	registers := w.pool()
	weight := registers.one()
	sum, tally := registers.take(column/w.bytes), registers.take(column/w.bytes)
	add := func(from Mem, to []reg.VecPhysical) {
		for i, r := range to {
			VFMADD231PD(from.Offset(i*w.bytes), weight, r)
		}
	}
	x, maps := start("X"), start("Maps")
	picks := pointer("picks")
	z := start("Z")
	if inputs < numbers && w.bytes == avx512.bytes {
		secondHalf := GP32()
		MOVL(U32(0xf0), secondHalf)
		KMOVW(secondHalf, reg.K1)
	}
	var y, table, pairs reg.Register
	if withY {
		y, table, pairs = start("Y"), start("Table"), start("Pairs")
	}
	sweep(U32(lanes), together, func(p reg.Register) {
		for i := range together {
			m, halves := GP64(), [2]Mem{}
			MOVL(indexed(picks, p, 4, 4*i), m.As32())
			if withY {
				for h := range halves {
					place := GP64()
					MOVWQZX(indexed(pairs, m, 4, 2*h), place)
					halves[h] = indexed(table, place, 8, 0)
				}
				w.load(halves[0], tally)
				w.addTo(halves[1], tally)
			}
			IMUL3Q(U32((1+inputs+weights)*column), m, m)
			ADDQ(maps, m)
			w.load(at(m, 0), sum)
			switch {
			case inputs == numbers:
			case w.bytes == avx512.bytes:
				VADDPD(at(x, i*column), sum[0], reg.K1, sum[0])
			default:
				VADDPD(at(x, i*column+w.bytes), sum[1], sum[1])
			}
			for j := range inputs {
				w.broadcast(at(x, i*column+8*j), weight)
				add(at(m, (1+j)*column), sum)
			}
			for j := range weights {
				w.broadcast(indexed(z, p, 8, j*rowBytes+8*i), weight)
				add(at(m, (1+inputs+j)*column), sum)
				half := (weights + 1) / 2
				if withY {
					add(halves[j/half].Offset((1+j%half)*column), tally)
				}
			}
			w.store(sum, at(x, i*column))
			if withY {
				w.addTo(at(y, i*column), tally)
				w.store(tally, at(y, i*column))
			}
		}
		ADDQ(U32(together*column), x)
		if withY {
			ADDQ(U32(together*column), y)
		}
	})
}

// gather transposes two numbers of four paths at a time.
func gather() {
	function("gatherAVX2", "func(dst [][64]float64, weight float64, table []float64, width int, picks *[64]uint32)")
	registers := avx2.pool()
	weight := registers.one()
	halves, rows := registers.take(2), registers.take(2)
	VBROADCASTSD(argument("weight"), weight)
	dst, table := base("dst"), base("table")
	width, picks := pointer("width"), pointer("picks")
	pairs := length("dst")
	SHRQ(U8(1), pairs)
	sweep(U32(lanes), 4, func(p reg.Register) {
		var places []reg.Register
		for i := range 4 {
			place := GP64()
			places = append(places, place)
			MOVL(indexed(picks, p, 4, 4*i), place.As32())
			IMULQ(width, place)
		}
		from, to := copyOf(table), GP64()
		LEAQ(indexed(dst, p, 8, 0), to)
		repeat(copyOf(pairs), func() {
			for i, half := range halves {
				VMOVUPD(indexed(from, places[i], 8, 0), half.AsX())
				VINSERTF128(U8(1), indexed(from, places[i+2], 8, 0), half, half)
			}
			VUNPCKLPD(halves[1], halves[0], rows[0])
			VUNPCKHPD(halves[1], halves[0], rows[1])
			for i, row := range rows {
				VFMADD213PD(at(to, i*rowBytes), weight, row)
				VMOVUPD(row, at(to, i*rowBytes))
			}
			ADDQ(U8(16), from)
			ADDQ(U32(2*rowBytes), to)
		})
	})
	finish()
}
