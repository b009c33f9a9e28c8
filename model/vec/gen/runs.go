package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The offsets in a vec.Link.
const (
	linkU       = 0
	linkV       = 4
	linkOffset  = 8
	linkSpread  = 16
	linkOnU     = 24
	linkOnV     = 32
	linkDecay   = 40
	linkOverlap = 48
	linkBytes   = 64
)

// runFunction starts a primitive that takes a vec.RankOneArgs. It has one body for each choice
// of the optional fields, so that a path's instructions hardly branch. body ends the function.
func runFunction(name string, options []string, body func(with map[string]bool)) {
	function(name, `func(r *struct {
		X, Rows, Links, Picks, Z, Gains, Sum, SumWeights, Y, Values, ByLink, Trace, Emphasis, Squares, Centre []float64
		state [1]float64
	}, first, end int)`)
	locals := AllocLocal(8 * 8)
	with := map[string]bool{}
	var choose func(options []string)
	choose = func(options []string) {
		if len(options) == 0 {
			freeLocal = locals
			body(with)
			return
		}
		present := newLabel("with")
		CMPQ(fieldLength(options[0]), U8(0))
		JNE(LabelRef(present))
		with[options[0]] = false
		choose(options[1:])
		Label(present)
		with[options[0]] = true
		choose(options[1:])
	}
	choose(options)
}

func field(name string) reg.Register { return Load(Dereference(Param("r")).Field(name).Base(), GP64()) }

func fieldLength(name string) reg.Register {
	return Load(Dereference(Param("r")).Field(name).Len(), GP64())
}

// freeLocal is where the places on the stack start.
var freeLocal Mem

// A runLoop writes the loops over a run's steps and paths.
type runLoop struct {
	bytes                Op // of a path
	with                 map[string]bool
	step, values, byLink Mem
	aside                []func() // the blocks that are kept out of the loop's way
	locals               int
	path, picks          reg.Register
	// vectors holds the path's place in X, and in those of Sum, Y and Trace that are there.
	vectors map[string]reg.Register
}

// local keeps a value that is seldom used on the stack.
func (l *runLoop) local(r Op) Mem {
	l.locals++
	m := freeLocal.Offset(8 * (l.locals - 1))
	MOVQ(r, m)
	return m
}

func reload(m Mem) reg.Register {
	r := GP64()
	MOVQ(m, r)
	return r
}

// thisStep returns the address of the step's entry in a field whose entries have that size.
func (l *runLoop) thisStep(name string, size int) reg.Register {
	start := GP64()
	IMUL3Q(U32(size), l.step, start)
	ADDQ(field(name), start)
	return start
}

// run calls eachStep, and then what that returns for each path, with its link and with Offset + Spread·z in offset.
func (l *runLoop) run(offset, spare reg.Register, eachStep func() (eachPath func(link Mem))) {
	steps, paths := newLabel("steps"), newLabel("paths")
	noisy, drawn := newLabel("noisy"), newLabel("drawn")
	done := newLabel("done")
	l.step = l.local(U32(0))
	l.values, l.byLink = l.local(field("Values")), l.local(orNil(field("ByLink"), "ByLink"))
	links := field("Links")
	Label(steps)
	l.path, l.vectors = pointer("first"), map[string]reg.Register{}
	before := GP64()
	MOVQ(l.bytes, before)
	IMULQ(l.path, before)
	names := []string{"X"}
	for _, name := range []string{"Sum", "Y", "Trace"} {
		if l.with[name] {
			names = append(names, name)
		}
	}
	for _, name := range names {
		l.vectors[name] = field(name)
		ADDQ(before, l.vectors[name])
	}
	l.picks = l.thisStep("Picks", 4*lanes)
	z := orNil(l.thisStep("Z", rowBytes), "Z")
	eachPath := eachStep()

	Label(paths)
	link := GP64()
	IMUL3L(U32(linkBytes), indexed(l.picks, l.path, 4, 0), link.As32())
	ADDQ(links, link)
	VMOVSD(at(link, linkOffset), offset)
	TESTQ(z, z)
	JNZ(LabelRef(noisy))
	Label(drawn)
	eachPath(at(link, 0))
	for _, name := range names {
		ADDQ(l.bytes, l.vectors[name])
	}
	INCQ(l.path)
	CMPQ(l.path, argument("end"))
	JLT(LabelRef(paths))
	INCQ(l.step)
	CMPQ(fieldLength("Picks"), l.step)
	JGT(LabelRef(steps))
	JMP(LabelRef(done))

	Label(noisy)
	VMOVSD(indexed(z, l.path, 8, 0), spare)
	VFMADD231SD(at(link, linkSpread), spare, offset)
	JMP(LabelRef(drawn))
	for _, block := range l.aside {
		block()
	}
	Label(done)
}

// addRead adds the link's Read of Values to offset.
func (l *runLoop) addRead(link Mem, offset, spare, other reg.Register) {
	table, index := reload(l.byLink), GP64()
	byRows, read := newLabel("byRows"), newLabel("read")
	TESTQ(table, table)
	JZ(LabelRef(byRows))
	MOVL(indexed(l.picks, l.path, 4, 0), index.As32())
	VADDSD(indexed(table, index, 8, 0), offset, offset)
	Label(read)
	l.aside = append(l.aside, func() {
		Label(byRows)
		MOVQ(l.values, table)
		MOVL(link.Offset(linkU), index.As32())
		VMOVSD(indexed(table, index, 8, 0), spare)
		VMULSD(link.Offset(linkOnU), spare, spare)
		MOVL(link.Offset(linkV), index.As32())
		VMOVSD(indexed(table, index, 8, 0), other)
		VFMADD231SD(link.Offset(linkOnV), other, spare)
		VADDSD(spare, offset, offset)
		JMP(LabelRef(read))
	})
}

// orNil makes the address 0 if a field is empty.
func orNil(address reg.Register, name string) reg.Register {
	count := fieldLength(name)
	TESTQ(count, count)
	CMOVQEQ(count, address)
	return address
}

// addTo adds c·w to the vector at a place, by way of a register.
func addTo(place Mem, c, w, spare reg.VecPhysical) {
	VMOVUPD(place, spare)
	VFMADD231PD(w, c, spare)
	VMOVUPD(spare, place)
}
