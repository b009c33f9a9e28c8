package main

import "math"

const (
	oneBits      = 0x3ff0000000000000
	rootHalfBits = 0x3fe6a09e667f3bcd
	// together is how many vectors are worked on at once, to hide their latency.
	together = 4
)

func rotate(by int, from, to []vector) {
	each("VSHL", by, from, to)
	each("VSRI", 64-by, from, to)
}

func bits() {
	args := function("bits", "[]dst", "streams")
	s := [4][]vector{newVectors(together), newVectors(together), newVectors(together), newVectors(together)}
	a, b := newVectors(together), newVectors(together)
	repeat(rowBytes/vectorBytes/together, func() {
		for i := range s {
			load(args["streams"], i*rowBytes, s[i]...)
		}
		row := copyOf(args["dst"])
		repeat(args["len dst"], func() {
			each("VADD", s[0], s[3], a)
			rotate(23, a, b)
			each("VADD", s[0], b, b)
			store(row, 0, b...)
			each("VSHL", 17, s[1], a)
			each("VEOR", s[0], s[2], s[2])
			each("VEOR", s[1], s[3], b)
			each("VEOR", s[2], s[1], s[1])
			each("VEOR", b, s[0], s[0])
			each("VEOR", a, s[2], s[2])
			rotate(45, b, s[3])
			advance(rowBytes, row)
		})
		for i := range s {
			store(args["streams"], i*rowBytes, s[i]...)
		}
		advance(together*vectorBytes, args["dst"], args["streams"])
	})
	emit("RET")
}

// eachWords runs body along each row of src and the first of its two rows of dst.
func eachWords(args map[string]general, body func(dst, src general)) {
	repeat(args["len src"], func() {
		repeat(rowBytes/vectorBytes/together, func() {
			body(args["dst"], args["src"])
			advance(together*vectorBytes, args["dst"], args["src"])
		})
		advance(rowBytes, args["dst"])
	})
	emit("RET")
}

func uniforms() {
	args := function("uniforms", "[]dst", "[]src", "mask", "middle")
	mask, middle, one := duplicate(args["mask"]), duplicate(args["middle"]), constant(oneBits)
	high, low := newVectors(together), newVectors(together)
	eachWords(args, func(dst, src general) {
		load(src, 0, low...)
		each("VUSHR", 12, low, high)
		each("VSHL", 20, low, low)
		for i, half := range [][]vector{high, low} {
			each("VAND", mask, half, half)
			each("VORR", one, half, half)
			each("VFSUB", middle, half, half)
			store(dst, i*rowBytes, half...)
		}
	})
}

// horner evaluates a polynomial of an even number of terms at x, into sum.
func horner(table string, terms int, x, sum, spare []vector) {
	scoped(func() {
		coefficients := copyOf("$·" + table + "(SB)")
		for i := terms - 1; i >= 0; i-- {
			sum, spare = spare, sum
			broadcast(coefficients, 8*i, sum[0])
			each("VMOV", sum[0], sum[1:])
			if i < terms-1 {
				each("VFMLA", x, spare, sum)
			}
		}
	})
}

func normals() {
	args := function("normals", "[]dst", "[]src")
	one, justBelowOne := constant(oneBits), number(1-0x1p-41)
	toSplit, mantissa := constant(oneBits-rootHalfBits), constant(1<<52-1)
	rootHalf := constant(rootHalfBits)
	twoTo52, bias := number(0x1p52), number(0x1p52+1023)
	log2 := number(-2 * math.Ln2)
	sign, middle := constant(1<<63), number(1.5-0x1p-24)
	a, b := newVectors(together), newVectors(together)
	radius := newVectors(together)
	sum, spare := newVectors(together), newVectors(together)
	eachWords(args, func(dst, src general) {
		f, exponent := a, b
		load(src, 0, f...)
		each("VUSHR", 24, f, f)
		each("VSHL", 12, f, f)
		each("VORR", one, f, f)
		each("VFSUB", justBelowOne, f, f)
		each("VADD", toSplit, f, f)
		each("VUSHR", 52, f, exponent)
		each("VORR", twoTo52, exponent, exponent)
		each("VFSUB", bias, exponent, exponent)
		each("VAND", mantissa, f, f)
		each("VADD", rootHalf, f, f)
		each("VFSUB", one, f, f)
		horner("logCoefficients", 12, f, sum, spare)
		each("VFMUL", f, sum, radius)
		each("VFMLA", log2, exponent, radius)
		each("VFSQRT", radius, radius)

		t, square := a, b
		load(src, 0, t...)
		each("VSHL", 40, t, spare)
		each("VAND", sign, spare, spare)
		each("VEOR", spare, radius, radius)
		each("VSHL", 41, t, t)
		each("VUSHR", 12, t, t)
		each("VORR", one, t, t)
		each("VFSUB", middle, t, t)
		each("VFMUL", t, t, square)
		horner("cosCoefficients", 6, square, sum, spare)
		each("VFMUL", radius, sum, sum)
		store(dst, 0, sum...)
		horner("sinCoefficients", 6, square, sum, spare)
		each("VFMUL", t, sum, sum)
		each("VFMUL", radius, sum, sum)
		store(dst, rowBytes, sum...)
	})
}
