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
// pointers into the table on by a column each time.
func (v vector) eachNoiseRow(count, p reg.Register, entries []reg.Register, body func(z reg.Register)) {
	done := newLabel("done")
	TESTQ(count, count)
	JZ(LabelRef(done))
	z := base("z")
	LEAQ(indexed(z, p, 8, 0), z)
	repeat(copyOf(count), func() {
		body(z)
		for _, entry := range entries {
			ADDQ(U8(v.size()), entry)
		}
		ADDQ(U32(rowBytes), z)
	})
	Label(done)
}

// entrySize returns the bytes of fixed + count columns.
func (v vector) entrySize(fixed int, count reg.Register) reg.Register {
	size := GP64()
	LEAQ(at(count, fixed), size)
	IMUL3Q(U8(v.size()), size, size)
	return size
}

func affine() {
	function("affineAVX2", "func(x, maps []float64, picks *[64]uint32, z [][64]float64)")
	byMapWidth("x", func(v vector) {
		const together = 4
		x, maps, picks, draws := base("x"), base("maps"), pointer("picks"), length("z")
		size := v.entrySize(1+v.numbers, draws)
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
			v.eachNoiseRow(draws, p, entries, func(z reg.Register) {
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
		y, table, pairs, picks, half := base("y"), base("table"), base("pairs"), pointer("picks"), length("z")
		SHRQ(U8(1), half)
		size, toSecond := v.entrySize(1, half), GP64()
		IMUL3Q(U32(rowBytes), half, toSecond)
		sweep(U32(lanes), 1, func(p reg.Register) {
			registers := v.pool()
			spare, sums, pick := registers.one(), [][]reg.VecPhysical{v.take(registers), v.take(registers)}, GP64()
			entries := []reg.Register{GP64(), GP64()}
			MOVL(indexed(picks, p, 4, 0), pick.As32())
			for i, entry := range entries {
				MOVWQZX(indexed(pairs, pick, 4, 2*i), entry)
				IMULQ(size, entry)
				v.load(indexed(table, entry, 1, 0), sums[i])
			}
			v.eachNoiseRow(half, p, entries, func(z reg.Register) {
				for i, weight := range []Mem{at(z, 0), indexed(z, toSecond, 1, 0)} {
					v.addColumn(sums[i], indexed(table, entries[i], 1, v.size()), weight, spare)
				}
			})
			for i, sum := range sums[0] {
				VADDPD(sums[1][i], sum, sum)
				VADDPD(at(y, i*v.bytes), sum, sum)
			}
			v.store(sums[0], at(y, 0))
			ADDQ(U8(v.size()), y)
		})
	})
}
