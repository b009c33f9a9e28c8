// Command gen writes the x86 kernels of package vec. Each function here mirrors
// the plain Go one of the same name, operation for operation.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes    = 64
	rowBytes = 8 * lanes
)

// A width is a size of vector register.
type width struct {
	name      string
	bytes     int
	registers []reg.VecPhysical
}

// The registers are named, so that the narrower widths never use one past 15,
// which only AVX-512 has.
func newWidth(name string, bytes, count int, spec reg.Spec) width {
	w := width{name: name, bytes: bytes}
	for i := range count {
		w.registers = append(w.registers, reg.Vector.Lookup(reg.Index(i), spec).(reg.VecPhysical))
	}
	return w
}

var (
	sse    = newWidth("", 16, 16, reg.S128)
	avx2   = newWidth("AVX2", 32, 16, reg.S256)
	avx512 = newWidth("AVX512", 64, 32, reg.S512)
)

func main() {
	for _, w := range []width{avx2, avx512} {
		bits(w)
		uniforms(w)
		normals(w)
		mul(w, "mul", false)
		mul(w, "mulAdd", true)
		sparseMulAdd(w)
		products(w, "products", nil)
		products(w, "addProducts", VFMADD231PD)
		products(w, "subProducts", VFNMADD231PD)
		centre(w)
		comoments(w)
		dots(w)
		addRows(w)
		squaredNorms(w)
		rankOnes(w)
		chainedRankOnes(w)
		affine(w)
	}
	// These wait on table lookups, so wider registers do not help them.
	draw()
	drawEven()
	points()
	sparseDots()
	addSparseRows()
	gather()
	randomMaps()
	narrowMaps()
	Generate()
}

// A pool hands out a function's vector registers.
type pool struct{ free []reg.VecPhysical }

func (w width) pool() *pool { return &pool{w.registers} }

func (p *pool) one() reg.VecPhysical { return p.take(1)[0] }

func (p *pool) take(n int) []reg.VecPhysical {
	taken := p.free[:n]
	p.free = p.free[n:]
	return taken
}

// function starts a function. The types of package vec are not visible here, so the
// signature names only their shapes, and stubs_amd64.go declares the real ones.
func function(name, signature string) {
	TEXT(name, 0, signature)
	labels = 0
}

func finish() {
	VZEROUPPER()
	RET()
}

func pointer(name string) reg.Register { return Load(Param(name), GP64()) }
func base(name string) reg.Register    { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register  { return Load(Param(name).Len(), GP64()) }

func at(pointer reg.Register, offset int) Mem { return Mem{Base: pointer, Disp: offset} }

func indexed(pointer, index reg.Register, scale uint8, offset int) Mem {
	return Mem{Base: pointer, Index: index, Scale: scale, Disp: offset}
}

func copyOf(r reg.Register) reg.GPVirtual {
	c := GP64()
	MOVQ(r, c)
	return c
}

// argument returns the place of a float64 or uint64 argument.
func argument(name string) Mem {
	b, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

var labels int

func newLabel(kind string) string {
	labels++
	return fmt.Sprint(kind, labels)
}

// repeat runs body count times, at least once, and uses count up.
func repeat(count reg.Register, body func()) {
	loop := newLabel("loop")
	Label(loop)
	body()
	DECQ(count)
	JNZ(LabelRef(loop))
}

// repeatAny is repeat for a count that may be 0.
func repeatAny(count reg.Register, body func()) {
	done := newLabel("done")
	TESTQ(count, count)
	JZ(LabelRef(done))
	repeat(count, body)
	Label(done)
}

// sweep runs body for i = 0, step, … below end.
func sweep(end Op, step int, body func(i reg.Register)) {
	i, loop := GP64(), newLabel("loop")
	XORL(i.As32(), i.As32())
	Label(loop)
	body(i)
	ADDQ(U32(step), i)
	CMPQ(i, end)
	JLT(LabelRef(loop))
}

// when runs body, which ends the function, if r is value.
func when(r reg.Register, value int, body func()) {
	other := newLabel("other")
	CMPQ(r, U32(value))
	JNE(LabelRef(other))
	body()
	finish()
	Label(other)
}

var constants = map[uint64]Mem{}

// constant returns a vector in memory with the bits in every lane.
func constant(bits uint64) Mem {
	_, known := constants[bits]
	if !known {
		constants[bits] = GLOBL(fmt.Sprintf("x%016x", bits), RODATA|NOPTR)
		for i := 0; i < avx512.bytes; i += 8 {
			DATA(i, U64(bits))
		}
	}
	return constants[bits]
}

func number(v float64) Mem { return constant(math.Float64bits(v)) }

func (w width) broadcast(from Mem, to reg.VecPhysical) {
	if w.bytes == sse.bytes {
		VMOVDDUP(from, to)
	} else {
		VBROADCASTSD(from, to)
	}
}

func zero(registers ...reg.VecPhysical) {
	for _, r := range registers {
		VXORPD(r, r, r)
	}
}

func (w width) load(from Mem, registers []reg.VecPhysical) {
	for i, r := range registers {
		VMOVUPD(from.Offset(i*w.bytes), r)
	}
}

func (w width) addTo(from Mem, registers []reg.VecPhysical) {
	for i, r := range registers {
		VADDPD(from.Offset(i*w.bytes), r, r)
	}
}

func (w width) store(registers []reg.VecPhysical, to Mem) {
	for i, r := range registers {
		VMOVUPD(r, to.Offset(i*w.bytes))
	}
}
