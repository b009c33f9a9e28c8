package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func rankOnes(w width) {
	runFunction("rankOnes"+w.name, []string{"Trace", "Sum", "Y"}, func(with map[string]bool) {
		eachWidth(w, fieldLength("X"), 4, func(s sweeper) { rankOnesLoop(s, with) })
	})
}

// A held is a vector that stays in registers from one sweep to the next, if there are enough.
// Otherwise it passes through one.
type held []reg.VecPhysical

func (s sweeper) hold(p *pool, spared int) held {
	if s.vectors > 0 && s.vectors <= 4 && s.vectors+spared <= len(p.free) {
		return p.take(s.vectors)
	}
	return p.take(1)
}

func (h held) load(i int, from Mem) reg.VecPhysical {
	VMOVUPD(from, h[i%len(h)])
	return h[i%len(h)]
}

func (h held) again(s sweeper, i int, from Mem) reg.VecPhysical {
	if len(h) == s.vectors {
		return h[i]
	}
	return h.load(i, from)
}

func rankOnesLoop(s sweeper, with map[string]bool) {
	p := s.pool()
	l := &runLoop{bytes: s.bytes, with: with}
	rows := field("Rows")
	gain, offset, spare, stress := p.one(), p.one(), p.one(), p.one()
	onU, onV := s.newDot(p), s.newDot(p)
	delta, weighted, decay := onU[0], onV[0], onV[len(onV)-1] // once the dots are done
	if len(onV) == 1 {
		decay = p.one()
	}
	us := s.hold(p, 1)
	xs := s.hold(p, 0)
	l.run(offset.AsX(), spare.AsX(), func() func(link Mem) {
		VBROADCASTSD(at(l.thisStep("Gains", 8), 0), gain)
		emphasis, sumWeight := l.local(l.thisStep("Emphasis", rowBytes)), l.local(l.thisStep("SumWeights", 8))
		return func(link Mem) {
			x := l.vectors["X"]
			u, v := s.row(rows, link.Offset(linkU)), s.row(rows, link.Offset(linkV))
			s.along(func(i int, in place) {
				x := xs.load(i, in(x))
				onU.add(i, us.load(i, in(u)), x)
				onV.add(i, in(v), x)
			})
			partsU, partsV := onU.parts(spare), onV.parts(spare)
			VBROADCASTSD(link.Offset(linkOnU), spare.AsY())
			VFMADD213PD(offset.AsY(), spare.AsY(), partsU)
			VBROADCASTSD(link.Offset(linkOnV), spare.AsY())
			VFMADD231PD(partsV, spare.AsY(), partsU)
			total(partsU, spare.AsY())
			if s.width.bytes == avx512.bytes {
				VBROADCASTSD(delta.AsX(), delta)
			}
			VMULPD(gain, delta, delta)
			if with["Y"] {
				l.addRead(link, offset.AsX(), spare.AsX(), stress.AsX())
				VBROADCASTSD(offset.AsX(), offset)
			}
			if with["Sum"] {
				VBROADCASTSD(at(reload(sumWeight), 0), weighted)
				VMULPD(delta, weighted, weighted)
			}
			if with["Trace"] {
				VBROADCASTSD(link.Offset(linkDecay), decay)
				VBROADCASTSD(indexed(reload(emphasis), l.path, 8, 0), stress)
			}
			s.along(func(i int, in place) {
				w := us.again(s, i, in(u))
				if with["Trace"] {
					VFMADD213PD(in(l.vectors["Trace"]), stress, w)
					VMULPD(decay, w, spare)
					VMOVUPD(spare, in(l.vectors["Trace"]))
				}
				moved := xs.again(s, i, in(x))
				VFMADD231PD(w, delta, moved)
				VMOVUPD(moved, in(x))
				if with["Sum"] {
					addTo(in(l.vectors["Sum"]), weighted, w, spare)
				}
				if with["Y"] {
					addTo(in(l.vectors["Y"]), offset, w, spare)
				}
			})
		}
	})
}

// The offsets of what a vec.RankOneArgs hands from step to step, from the first of those fields.
const (
	runKnown   = 0
	runLacking = rowBytes
	runLastU   = 4 * rowBytes
)

func chainedRankOnes(w width) {
	runFunction("chainedRankOnes"+w.name, []string{"Sum", "Y"}, func(with map[string]bool) {
		eachWidth(w, fieldLength("X"), 32, func(s sweeper) { chainedLoop(s, with) })
	})
}

func chainedLoop(s sweeper, with map[string]bool) {
	p := s.pool()
	l := &runLoop{bytes: s.bytes, with: with}
	rows, state := field("Rows"), GP64()
	gain, offset, spare, w, moved := p.one(), p.one(), p.one(), p.one(), p.one()
	lacking := p.take(3)
	onV := s.newDot(p)
	first, err := Dereference(Param("r")).Field("state").Index(0).Resolve()
	if err != nil {
		panic(err)
	}
	LEAQ(first.Addr, state)
	l.run(offset.AsX(), spare.AsX(), func() func(link Mem) {
		VMOVSD(at(l.thisStep("Gains", 8), 0), gain.AsX())
		sumWeight := l.local(l.thisStep("SumWeights", 8))
		return func(link Mem) {
			known, lastU := indexed(state, l.path, 8, runKnown), indexed(state, l.path, 4, runLastU)
			lacks := func(i int) Mem { return indexed(state, l.path, 8, runLacking+i*rowBytes) }
			written := []reg.Register{l.vectors["X"], l.vectors["Sum"], l.vectors["Y"]}
			for i, vector := range written {
				if vector != nil {
					VBROADCASTSD(lacks(i), lacking[i])
				}
			}
			u, v := s.row(rows, lastU), s.row(rows, link.Offset(linkV))
			s.along(func(i int, in place) {
				VMOVUPD(in(u), w)
				addTo(in(written[0]), lacking[0], w, moved)
				onV.add(i, in(v), moved)
				for j := 1; j < len(written); j++ {
					if written[j] != nil {
						addTo(in(written[j]), lacking[j], w, spare)
					}
				}
			})
			total(onV.parts(spare), spare.AsY())
			product, delta := onV[0].AsX(), w.AsX()
			row := GP32()
			VMOVSD(known, delta)
			VFMADD132SD(link.Offset(linkOnU), offset.AsX(), delta)
			VFMADD231SD(link.Offset(linkOnV), product, delta)
			VMULSD(gain.AsX(), delta, delta)
			VMOVSD(delta, lacks(0))
			VFMADD231SD(link.Offset(linkOverlap), delta, product)
			VMOVSD(product, known)
			MOVL(link.Offset(linkU), row)
			MOVL(row, lastU)
			if with["Sum"] {
				VMULSD(at(reload(sumWeight), 0), delta, delta)
				VMOVSD(delta, lacks(1))
			}
			if with["Y"] {
				l.addRead(link, offset.AsX(), spare.AsX(), moved.AsX())
				VMOVSD(offset.AsX(), lacks(2))
			}
		}
	})
}

// points has only scalar instructions, since a gather and a scatter would be slower.
func points() {
	runFunction("pointsAVX2", []string{"Emphasis", "Squares", "Sum", "Y"}, func(with map[string]bool) {
		p, bytes := sse.pool(), fieldLength("X")
		SHRQ(U8(3), bytes)
		gain, sumWeight := p.one(), p.one()
		offset, spare := p.one(), p.one()
		own, delta, emphasis := p.one(), p.one(), p.one()
		l := &runLoop{bytes: bytes, with: with}
		l.run(offset, spare, func() func(link Mem) {
			VMOVSD(at(l.thisStep("Gains", 8), 0), gain)
			if with["Sum"] {
				VMOVSD(at(l.thisStep("SumWeights", 8), 0), sumWeight)
			}
			emphases := l.local(l.thisStep("Emphasis", rowBytes))
			squares, centre := l.local(field("Squares")), l.local(field("Centre"))
			return func(link Mem) {
				u, v := GP64(), GP64()
				MOVL(link.Offset(linkU), u.As32())
				MOVL(link.Offset(linkV), v.As32())
				atU := func(name string) Mem { return indexed(l.vectors[name], u, 8, 0) }
				VMOVSD(atU("X"), own)
				VMOVSD(link.Offset(linkOnU), delta)
				VFMADD213SD(offset, own, delta)
				VMOVSD(indexed(l.vectors["X"], v, 8, 0), spare)
				VFMADD231SD(link.Offset(linkOnV), spare, delta)
				VMULSD(gain, delta, delta)
				if with["Emphasis"] {
					VMOVSD(indexed(reload(emphases), l.path, 8, 0), emphasis)
					VMULSD(emphasis, delta, delta)
				}
				if with["Squares"] {
					square := indexed(reload(squares), l.path, 8, 0)
					VADDSD(indexed(reload(centre), u, 8, 0), own, spare)
					VFMADD132SD(number(2), delta, spare)
					VFMADD213SD(square, delta, spare)
					VMOVSD(spare, square)
				}
				VADDSD(delta, own, own)
				VMOVSD(own, atU("X"))
				if with["Sum"] {
					VFMADD213SD(atU("Sum"), sumWeight, delta)
					VMOVSD(delta, atU("Sum"))
				}
				if with["Y"] {
					l.addRead(link, offset, spare, own)
					if with["Emphasis"] {
						VMULSD(emphasis, offset, offset)
					}
					VADDSD(atU("Y"), offset, offset)
					VMOVSD(offset, atU("Y"))
				}
			}
		})
		finish()
	})
}
