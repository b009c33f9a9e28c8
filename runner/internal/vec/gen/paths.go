package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// draw is scalar: on many processors a gather is slower than its loads.
func draw() {
	function("drawAVX2", "func(picks, states *[64]uint32, random *[64]uint64, spans []uint64, slots [][2]uint64)")
	const together = 4
	picks, states, random, spans, slots := pointer("picks"), pointer("states"), pointer("random"), base("spans"), base("slots")
	sweep(U32(lanes), together, func(p reg.Register) {
		for i := range together {
			state, slot, next := GP64(), GP64(), GP64()
			fraction, entry := reg.RAX, reg.RDX
			MOVL(indexed(states, p, 4, 4*i), state.As32())
			MOVL(indexed(spans, state, 8, 4), reg.EAX)
			MULQ(indexed(random, p, 8, 8*i))
			ADDL(indexed(spans, state, 8, 0), reg.EDX)
			LEAQ(indexed(entry, entry, 1, 0), slot)
			MOVQ(indexed(slots, slot, 8, 0), next)
			CMPQ(fraction, next)
			CMOVLCC(indexed(slots, slot, 8, 8), reg.EDX)
			CMOVLCC(indexed(slots, slot, 8, 12), next.As32())
			ANDL(U32(1<<24-1), next.As32())
			MOVL(reg.EDX, indexed(picks, p, 4, 4*i))
			MOVL(next.As32(), indexed(states, p, 4, 4*i))
		}
	})
	RET()
}

// A vector is a path's vector of some numbers, held in registers of one width.
type vector struct {
	width
	numbers int
}

func (v vector) size() int { return 8 * v.numbers }

func (v vector) take(p *pool) []reg.VecPhysical { return p.take(v.size() / v.bytes) }

// addColumn adds the column times the weight to sum.
func (v vector) addColumn(sum []reg.VecPhysical, column, weight Mem, spare reg.VecPhysical) {
	v.broadcast(weight, spare)
	for i, s := range sum {
		VFMADD231PD(column.Offset(i*v.bytes), spare, s)
	}
}

// byMapWidth writes body once for each width that the named tile can have.
func byMapWidth(tile string, body func(v vector)) {
	size := length(tile)
	for _, v := range []vector{{sse, 2}, {avx2, 4}, {avx2, 8}} {
		when(size, v.numbers*lanes, func() { body(v) })
	}
	RET()
}

// eachNoiseRow runs body with lane p of each of count rows of z, and moves the
// places in the table on by a column each time.
func eachNoiseRow(count, p reg.Register, places []reg.Register, column int, body func(z reg.Register)) {
	done := newLabel("done")
	TESTQ(count, count)
	JZ(LabelRef(done))
	z := base("z")
	LEAQ(indexed(z, p, 8, 0), z)
	repeat(copyOf(count), func() {
		body(z)
		for _, place := range places {
			ADDQ(U8(column), place)
		}
		ADDQ(U32(rowBytes), z)
	})
	Label(done)
}

func affine() {
	function("affineAVX2", "func(x, maps []float64, picks *[64]uint32, z [][64]float64)")
	byMapWidth("x", func(v vector) {
		const together = 4
		x, maps, picks, draws := base("x"), base("maps"), pointer("picks"), length("z")
		size := GP64()
		LEAQ(at(draws, 1+v.numbers), size)
		IMUL3Q(U8(v.size()), size, size)
		sweep(U32(lanes), together, func(p reg.Register) {
			registers := v.pool()
			spare := registers.one()
			var entries []reg.Register
			var sums [][]reg.VecPhysical
			for i := range together {
				m, sum := GP64(), v.take(registers)
				entries, sums = append(entries, m), append(sums, sum)
				MOVL(indexed(picks, p, 4, 4*i), m.As32())
				IMULQ(size, m)
				ADDQ(maps, m)
				v.load(at(m, 0), sum)
				for j := range v.numbers {
					v.addColumn(sum, at(m, (1+j)*v.size()), at(x, i*v.size()+8*j), spare)
				}
			}
			eachNoiseRow(draws, p, entries, v.size(), func(z reg.Register) {
				for i, m := range entries {
					v.addColumn(sums[i], at(m, (1+v.numbers)*v.size()), at(z, 8*i), spare)
				}
			})
			for i, sum := range sums {
				v.store(sum, at(x, i*v.size()))
			}
			ADDQ(U32(together*v.size()), x)
		})
	})
}

func accumulate() {
	function("accumulateAVX2", "func(y, table []float64, pairs [][2]uint16, picks *[64]uint32, z [][64]float64)")
	byMapWidth("y", func(v vector) {
		const together = 2
		y, table, pairs, picks, half := base("y"), base("table"), base("pairs"), pointer("picks"), length("z")
		SHRQ(U8(1), half)
		toSecond := GP64()
		IMUL3Q(U32(rowBytes), half, toSecond)
		sweep(U32(lanes), together, func(p reg.Register) {
			registers := v.pool()
			spare := registers.one()
			var places []reg.Register // the first and second entry of each path
			var sums [][]reg.VecPhysical
			for i := range together {
				pick := GP64()
				MOVL(indexed(picks, p, 4, 4*i), pick.As32())
				for j := range 2 {
					place, sum := GP64(), v.take(registers)
					places, sums = append(places, place), append(sums, sum)
					MOVWQZX(indexed(pairs, pick, 4, 2*j), place)
					v.load(indexed(table, place, 8, 0), sum)
				}
			}
			eachNoiseRow(half, p, places, v.numbers, func(z reg.Register) {
				for n, place := range places {
					weight := []Mem{at(z, 0), indexed(z, toSecond, 1, 0)}[n%2].Offset(n / 2 * 8)
					v.addColumn(sums[n], indexed(table, place, 8, v.size()), weight, spare)
				}
			})
			for i := range together {
				for j, sum := range sums[2*i] {
					VADDPD(sums[2*i+1][j], sum, sum)
					VADDPD(at(y, i*v.size()+j*v.bytes), sum, sum)
				}
				v.store(sums[2*i], at(y, i*v.size()))
			}
			ADDQ(U32(together*v.size()), y)
		})
	})
}

// gather transposes two numbers of four paths at a time.
func gather() {
	function("gatherAVX2", "func(dst [][64]float64, weight float64, table []float64, width int, picks *[64]uint32)")
	registers := avx2.pool()
	weight, halves, rows := registers.one(), registers.take(2), registers.take(2)
	VBROADCASTSD(argument("weight"), weight)
	dst, table, width, picks, pairs := base("dst"), base("table"), pointer("width"), pointer("picks"), length("dst")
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
