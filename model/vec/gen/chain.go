package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Neither draw uses a gather, which on many processors is slower than its loads.

func draw() {
	function("drawAVX2", "func(picks, states *[64]uint32, random *[64]uint64, spans []uint64, slots [][2]uint64)")
	const together = 4
	picks, states, random := pointer("picks"), pointer("states"), pointer("random")
	spans, slots := base("spans"), base("slots")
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

// drawEven first leaves the place of each path's slot in picks, then reads the slots.
func drawEven() {
	function("drawEvenAVX2", "func(picks, states *[64]uint32, random *[64]uint64, slots [][2]uint64, slotBits int)")
	const lowHalves, highHalves, inOrder = 0b10_00_10_00, 0b11_01_11_01, 0b11_01_10_00 // of VSHUFPS and VPERMPD
	picks, states, random, slots := pointer("picks"), pointer("states"), pointer("random"), base("slots")
	registers := avx2.pool()
	shift, mask, a, b := registers.one(), registers.one(), registers.one(), registers.one()
	cuts, moves := registers.take(2), registers.take(2)
	VPBROADCASTD(argument("slotBits"), shift)
	VPCMPEQD(mask, mask, mask)
	VPSLLVD(shift, mask, mask) // the bits that do not pick a slot
	for p := 0; p < lanes; p += 8 {
		VMOVUPS(at(random, 8*p), a)
		VSHUFPS(U8(lowHalves), at(random, 8*p+32), a, a)
		VPERMPD(U8(inOrder), a, a)
		VPANDN(a, mask, a)
		VMOVDQU(at(states, 4*p), b)
		VPSLLVD(shift, b, b)
		VPOR(a, b, a)
		VPADDD(a, a, a) // a slot is two words
		VMOVDQU(a, at(picks, 4*p))
	}
	VMOVUPS(constant(0x0000ffff_0000ffff), mask)
	sweep(U32(lanes), 8, func(p reg.Register) {
		for half := range 2 {
			for i, pair := range []reg.VecPhysical{a, b} {
				first, second := GP64(), GP64()
				MOVL(indexed(picks, p, 4, 4*(4*half+i)), first.As32())
				MOVL(indexed(picks, p, 4, 4*(4*half+i+2)), second.As32())
				VMOVUPD(indexed(slots, first, 8, 0), pair.AsX())
				VINSERTF128(U8(1), indexed(slots, second, 8, 0), pair, pair)
			}
			VUNPCKLPD(b, a, cuts[half])
			VUNPCKHPD(b, a, moves[half])
			VPCMPGTQ(indexed(random, p, 8, 32*half), cuts[half], cuts[half])
		}
		VSHUFPS(U8(lowHalves), cuts[1], cuts[0], cuts[0])
		VSHUFPS(U8(lowHalves), moves[1], moves[0], a)
		VSHUFPS(U8(highHalves), moves[1], moves[0], b)
		VBLENDVPS(cuts[0], a, b, a)
		VPERMPD(U8(inOrder), a, a)
		VPSRLD(U8(16), a, b)
		VPAND(mask, a, a)
		VMOVDQU(a, indexed(picks, p, 4, 0))
		VMOVDQU(b, indexed(states, p, 4, 0))
	})
	finish()
}
