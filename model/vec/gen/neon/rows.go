package main

// mul takes two rows of dst at a time, then the odd one, in strips of eight vectors.
func mul(name string, add bool) {
	args := function(name, "[]dst", "[]a", "[]src")
	blocks, stride := newGeneral(), newGeneral()
	emit("LSL", 3, args["len src"], stride)
	emit("LSR", 1, args["len dst"], blocks)
	repeat(blocks, func() { mulBlock(args, 2, stride, add) })
	emit("AND", 1, args["len dst"], blocks)
	repeat(blocks, func() { mulBlock(args, 1, stride, add) })
	emit("RET")
}

func mulBlock(args map[string]general, rows int, stride general, add bool) {
	const strip = 8
	dst := args["dst"]
	operands, coefficient := newVectors(strip), newVector()
	lane := copyOf(args["src"])
	repeat(rowBytes/vectorBytes/strip, func() {
		var sums [][]vector
		var coefficients []general
		for i := range rows {
			sums = append(sums, newVectors(strip))
			coefficients = append(coefficients, copyOf(args["a"]))
			if i > 0 {
				advance(stride, coefficients[i])
			}
			if add {
				load(dst, i*rowBytes, sums[i]...)
			} else {
				zero(sums[i])
			}
		}
		src := copyOf(lane)
		repeat(args["len src"], func() {
			load(src, 0, operands...)
			for i, sum := range sums {
				broadcast(coefficients[i], 0, coefficient)
				each("VFMLA", coefficient, operands, sum)
			}
			advance(8, coefficients...)
			advance(rowBytes, src)
		})
		for i, sum := range sums {
			store(dst, i*rowBytes, sum...)
		}
		advance(strip*vectorBytes, dst, lane)
	})
	advance(stride, args["a"])
	if rows == 2 {
		advance(stride, args["a"])
		advance(rowBytes, dst)
	}
}

// products takes the instruction that combines a product with dst, or none.
func products(name, fuse string) {
	const strip = 8
	args := function(name, "[]dst", "x", "[]y")
	x, y, result := newVectors(strip), newVectors(strip), newVectors(strip)
	repeat(rowBytes/vectorBytes/strip, func() {
		load(args["x"], 0, x...)
		to, from := copyOf(args["dst"]), copyOf(args["y"])
		repeat(args["len y"], func() {
			load(from, 0, y...)
			if fuse == "" {
				each("VFMUL", x, y, result)
			} else {
				load(to, 0, result...)
				each(fuse, x, y, result)
			}
			store(to, 0, result...)
			advance(rowBytes, to, from)
		})
		advance(strip*vectorBytes, args["dst"], args["x"], args["y"])
	})
	emit("RET")
}

// reduce keeps 32 parts in all, in sums of 2^shift parts each, and stores them in
// the argument "parts". add takes that many elements.
func reduce(args map[string]general, shift int, add func(sums [][]vector)) {
	all, vectors := newVectors(16), 1<<shift/2
	zero(all)
	var sums [][]vector
	for i := 0; i < len(all); i += vectors {
		sums = append(sums, all[i:i+vectors])
	}
	emit("LSR", shift, args["len x"])
	repeat(args["len x"], func() { add(sums) })
	store(args["parts"], 0, all...)
	emit("RET")
}

func centre() {
	args := function("centre", "parts", "[]x", "c")
	c, v := duplicate(args["c"]), newVectors(8)
	reduce(args, 4, func(sums [][]vector) {
		load(args["x"], 0, v...)
		each("VFSUB", c, v, v)
		store(args["x"], 0, v...)
		each("VFADD", v, sums[0], sums[0])
		each("VFMLA", v, v, sums[1])
		advance(len(v)*vectorBytes, args["x"])
	})
}

func comoments() {
	args := function("comoments", "parts", "[]x", "[]y")
	a, b, ab := newVectors(4), newVectors(4), newVectors(4)
	reduce(args, 3, func(sums [][]vector) {
		load(args["x"], 0, a...)
		load(args["y"], 0, b...)
		each("VFMUL", a, b, ab)
		each("VFADD", ab, sums[0], sums[0])
		for i, other := range [][]vector{a, b, ab} {
			each("VFMLA", ab, other, sums[1+i])
		}
		advance(len(a)*vectorBytes, args["x"], args["y"])
	})
}
