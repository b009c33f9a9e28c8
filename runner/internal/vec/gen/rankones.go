package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The offsets in a vec.Link, which is 64 bytes long.
const (
	linkU      = 0
	linkV      = 4
	linkOffset = 8
	linkSpread = 16
	linkOnU    = 24
	linkOnV    = 32
	linkDecay  = 40
)

// rankOnes has one loop for each width and each choice of the optional vectors.
func rankOnes(w width) {
	function("rankOnes"+w.name,
		"func(args *struct{ X, Rows, Links, Picks, Z, Gains, Trace, Emphasis, Sum, SumWeights, Y, Values []float64 }, first, end int)")
	options, body := []string{"Trace", "Sum", "Y"}, (func(chosen int, with map[string]bool))(nil)
	body = func(chosen int, with map[string]bool) {
		if chosen == len(options) {
			eachWidth(w, fieldLength("X"), func(s sweeper) { rankOnesLoop(s, with["Trace"], with["Sum"], with["Y"]) })
			return
		}
		present := newLabel("with")
		CMPQ(fieldLength(options[chosen]), U8(0))
		JNE(LabelRef(present))
		with[options[chosen]] = false
		body(chosen+1, with)
		Label(present)
		with[options[chosen]] = true
		body(chosen+1, with)
	}
	body(0, map[string]bool{})
}

func field(name string) reg.Register {
	return Load(Dereference(Param("args")).Field(name).Base(), GP64())
}

func fieldLength(name string) reg.Register {
	return Load(Dereference(Param("args")).Field(name).Len(), GP64())
}

func rankOnesLoop(s sweeper, withTrace, withSum, withY bool) {
	p := s.pool()
	gain, offset, delta, spare, other, held := p.one(), p.one(), p.one(), p.one(), p.one(), p.one()
	onU, onV := s.newDot(p), s.newDot(p)
	// u stays in registers between the two sweeps where there are enough, and so does x.
	kept := func() []reg.VecPhysical {
		if s.vectors > 0 && s.vectors <= 4 && s.vectors <= len(p.free) {
			return p.take(s.vectors)
		}
		return nil
	}
	us, xs := kept(), kept()
	fetch := func(registers []reg.VecPhysical, i int, from Mem, to reg.VecPhysical, again bool) reg.VecPhysical {
		if registers != nil {
			to = registers[i]
		}
		if registers == nil || !again {
			VMOVUPD(from, to)
		}
		return to
	}
	step, steps := AllocLocal(8), newLabel("steps")
	MOVQ(U32(0), step)
	rows, links := field("Rows"), field("Links")
	Label(steps)
	thisStep := func(name string, shift int) reg.Register {
		start := GP64()
		MOVQ(step, start)
		SHLQ(U8(shift), start)
		ADDQ(field(name), start)
		return start
	}
	VBROADCASTSD(at(thisStep("Gains", 3), 0), gain)
	picks, path, x := thisStep("Picks", 8), pointer("first"), GP64()
	MOVQ(path, x)
	IMULQ(s.bytes, x)
	ADDQ(field("X"), x)
	// What is seldom used is kept on the stack; the other vectors as distances from x.
	local := func(r reg.Register) Mem {
		m := AllocLocal(8)
		MOVQ(r, m)
		return m
	}
	distance := func(name string) Mem {
		r := field(name)
		SUBQ(field("X"), r)
		return local(r)
	}
	reload := func(m Mem) reg.Register {
		r := GP64()
		MOVQ(m, r)
		return r
	}
	beside := func(distance Mem) reg.Register {
		r := reload(distance)
		ADDQ(x, r)
		return r
	}
	z := thisStep("Z", 9)
	none := fieldLength("Z")
	TESTQ(none, none)
	CMOVQEQ(none, z)
	var toTrace, toSum, toY, emphasis, sumWeight, values Mem
	if withTrace {
		toTrace, emphasis = distance("Trace"), local(thisStep("Emphasis", 9))
	}
	if withSum {
		toSum, sumWeight = distance("Sum"), local(thisStep("SumWeights", 3))
	}
	if withY {
		toY, values = distance("Y"), local(field("Values"))
	}

	paths, quiet := newLabel("paths"), newLabel("quiet")
	Label(paths)
	link, u, v := GP64(), GP64(), GP64()
	MOVL(indexed(picks, path, 4, 0), link.As32())
	SHLQ(U8(6), link)
	ADDQ(links, link)
	VMOVSD(at(link, linkOffset), offset.AsX())
	TESTQ(z, z)
	JZ(LabelRef(quiet))
	VMOVSD(indexed(z, path, 8, 0), spare.AsX())
	VFMADD231SD(at(link, linkSpread), spare.AsX(), offset.AsX())
	Label(quiet)
	for i, row := range []reg.GPVirtual{u, v} {
		MOVL(at(link, linkU+i*linkV), row.As32())
		s.rowAt(rows, row)
	}
	s.along(func(i int, in place) {
		x := fetch(xs, i, in(x), held, false)
		onU.add(i, fetch(us, i, in(u), other, false), x)
		onV.add(i, in(v), x)
	})
	partsU, partsV := onU.parts(spare), onV.parts(spare)
	VBROADCASTSD(at(link, linkOnU), other.AsY())
	VBROADCASTSD(at(link, linkOnV), held.AsY())
	VFMADD213PD(offset.AsY(), other.AsY(), partsU)
	VFMADD231PD(partsV, held.AsY(), partsU)
	total(partsU, spare.AsY())
	if s.width.bytes == avx512.bytes {
		VBROADCASTSD(onU[0].AsX(), onU[0])
	}
	VMULPD(onU[0], gain, delta)

	// The dots' registers now serve the coefficients.
	weighted, decay, stress := onU[0], onV[0], held
	var trace, sum, y reg.Register
	if withY {
		table, row := reload(values), GP64()
		MOVL(at(link, linkU), row.As32())
		VFMADD231SD(indexed(table, row, 8, 0), other.AsX(), offset.AsX())
		MOVL(at(link, linkV), row.As32())
		VFMADD231SD(indexed(table, row, 8, 0), held.AsX(), offset.AsX())
		VBROADCASTSD(offset.AsX(), offset)
		y = beside(toY)
	}
	if withSum {
		VBROADCASTSD(at(reload(sumWeight), 0), weighted)
		VMULPD(delta, weighted, weighted)
		sum = beside(toSum)
	}
	if withTrace {
		VBROADCASTSD(at(link, linkDecay), decay)
		VBROADCASTSD(indexed(reload(emphasis), path, 8, 0), stress)
		trace = beside(toTrace)
	}
	s.along(func(i int, in place) {
		w := fetch(us, i, in(u), other, true)
		if withTrace {
			VFMADD213PD(in(trace), stress, w)
			VMULPD(decay, w, spare)
			VMOVUPD(spare, in(trace))
		}
		addTo := func(r, c reg.VecPhysical, row reg.Register) {
			VFMADD231PD(w, c, r)
			VMOVUPD(r, in(row))
		}
		addTo(fetch(xs, i, in(x), spare, true), delta, x)
		if withSum {
			addTo(fetch(nil, i, in(sum), spare, true), weighted, sum)
		}
		if withY {
			addTo(fetch(nil, i, in(y), spare, true), offset, y)
		}
	})
	ADDQ(s.bytes, x)
	INCQ(path)
	CMPQ(path, argument("end"))
	JLT(LabelRef(paths))
	INCQ(step)
	CMPQ(fieldLength("Picks"), step)
	JGT(LabelRef(steps))
}
