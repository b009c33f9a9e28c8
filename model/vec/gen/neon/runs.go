package main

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
)

// The offsets in a vec.RankOneArgs: its slices in order, and then what is handed from step to step.
const (
	runX = 24 * iota
	runRows
	runLinks
	runPicks
	runZ
	runGains
	runSum
	runSumWeights
	runY
	runValues
	_
	runTrace
	runEmphasis
	_
	_
	runKnown
	runLacking = runKnown + rowBytes
	runLastU   = runKnown + 4*rowBytes
)

// along runs body on every four numbers of some vectors of that many bytes, with their places.
func along(bytes general, body func(at []general), vectors ...general) {
	scoped(func() {
		quads, at := newGeneral(), []general{}
		emit("LSR", 5, bytes, quads)
		for _, v := range vectors {
			at = append(at, copyOf(v))
		}
		repeat(quads, func() {
			body(at)
			advance(2*vectorBytes, at...)
		})
	})
}

// addScaled adds c·w to x.
func addScaled(x general, c vector, w, bytes general) {
	along(bytes, func(at []general) {
		xs, ws := newVectors(2), newVectors(2)
		load(at[0], 0, xs...)
		load(at[1], 0, ws...)
		each("VFMLA", c, ws, xs)
		store(at[0], 0, xs...)
	}, x, w)
}

// dotParts returns the four parts of u·x. The sums start at −0, which leaves the first product as it is.
func dotParts(u, x, bytes general) []vector {
	sums := newVectors(4)
	scoped(func() {
		negativeZero := constant(1 << 63)
		us, xs := newVectors(4), newVectors(4)
		atU, atX := copyOf(u), copyOf(x)
		octets := newGeneral()
		whole := newLabel()
		each("VMOV", negativeZero, sums)
		add := func(vectors int) {
			load(atU, 0, us[:vectors]...)
			load(atX, 0, xs[:vectors]...)
			each("VFMLA", xs, us, sums[:vectors])
			advance(vectors*vectorBytes, atU, atX)
		}
		emit("LSR", 6, bytes, octets)
		repeat(octets, func() { add(4) })
		emit("TBZ", 5, bytes, whole)
		add(2)
		mark(whole)
		each("VFADD", sums[2:], sums[:2], sums[:2])
	})
	return sums[:2]
}

// total returns the total of four parts, in both lanes.
func total(parts []vector) vector {
	emit("VFADD", parts[1], parts[0], parts[0])
	emit("VFADDP", parts[0], parts[0], parts[0])
	return parts[0]
}

func dots() {
	args := function("dots", "dst", "[]x", "[]rows", "picks")
	bytes := args["len x"]
	emit("LSR", 3, bytes)
	repeat(lanes, func() {
		row := entry(args["rows"], bytes, args["picks"].at(0))
		product := total(dotParts(row, args["x"], bytes))
		emit("FMOVD", product.scalar(), args["dst"].at(0))
		advance(bytes, args["x"])
		advance(8, args["dst"])
		advance(4, args["picks"])
	})
	emit("RET")
}

func addRows() {
	args := function("addRows", "[]x", "c", "[]rows", "picks")
	bytes := args["len x"]
	emit("LSR", 3, bytes)
	repeat(lanes, func() {
		addScaled(args["x"], fetch(args["c"], 0), entry(args["rows"], bytes, args["picks"].at(0)), bytes)
		advance(bytes, args["x"])
		advance(8, args["c"])
		advance(4, args["picks"])
	})
	emit("RET")
}

// fetch returns the number at a place, in both lanes.
func fetch(from general, offset int) vector {
	v := newVector()
	broadcast(from, offset, v)
	return v
}

// A runStep is one step of one path of a vec.RankOneArgs.
type runStep struct {
	run, bytes, step, path, link general
	offset                       vector // Offset + Spread·z
}

// runFunction writes a primitive that takes a vec.RankOneArgs.
func runFunction(name string, body func(s runStep)) {
	args := function(name, "r", "first", "end")
	s := runStep{run: args["r"], bytes: copyOf(args["r"].at(runX + 8)), step: copyOf(0), path: newGeneral()}
	emit("LSR", 3, s.bytes)
	emit("SUB", args["first"], args["end"])
	repeat(s.run.at(runPicks+8), func() {
		emit("MOVD", args["first"], s.path)
		repeat(args["end"], func() {
			s.link = s.ownEntry(runPicks, 4)
			scoped(func() { emit("MOVD", element(copyOf(s.run.at(runLinks)), 6, "MOVWU", s.link.at(0)), s.link) })
			s.offset = fetch(s.link, linkOffset)
			s.with(runZ, func() { emit("VFMLA", fetch(s.link, linkSpread), fetch(s.ownEntry(runZ, 8), 0), s.offset) })
			body(s)
			advance(1, s.path)
		})
		advance(1, s.step)
	})
	emit("RET")
}

// place returns base + index·size, where base is a field of the run.
func (s runStep) place(field int, index general, size any) general {
	r := copyOf(s.run.at(field))
	scoped(func() { emit("MADD", copyOf(size), r, index, r) })
	return r
}

// ownEntry returns the place of the path's entry in this step's row of a field.
func (s runStep) ownEntry(field, size int) general {
	r := s.place(field, s.step, size*lanes)
	scoped(func() { emit("MADD", copyOf(size), r, s.path, r) })
	return r
}

// handed returns the place of the path's entry in a row of the run itself.
func (s runStep) handed(row, size int) general {
	r := copyOf(size)
	emit("MADD", r, s.run, s.path, r)
	advance(row, r)
	return r
}

func (s runStep) vector(field int) general { return s.place(field, s.path, s.bytes) }

// row returns the row whose number is at a place.
func (s runStep) row(place string) general {
	return entry(copyOf(s.run.at(runRows)), s.bytes, place)
}

// with runs body if a field is not empty.
func (s runStep) with(field int, body func()) {
	scoped(func() {
		done := newLabel()
		emit("CBZ", copyOf(s.run.at(field+8)), done)
		body()
		mark(done)
	})
}

// times returns v times the step's entry in a field.
func (s runStep) times(field int, v vector) vector {
	product := newVector()
	scoped(func() { emit("VFMUL", fetch(s.place(field, s.step, 8), 0), v, product) })
	return product
}

// forY adds the link's Read of Values to the offset, and returns it.
func (s runStep) forY() vector {
	scoped(func() {
		values, read := copyOf(s.run.at(runValues)), newVector()
		emit("VFMUL", fetch(s.link, linkOnU), fetch(element(values, 3, "MOVWU", s.link.at(linkU)), 0), read)
		emit("VFMLA", fetch(s.link, linkOnV), fetch(element(values, 3, "MOVWU", s.link.at(linkV)), 0), read)
		emit("VFADD", read, s.offset, s.offset)
	})
	return s.offset
}

func rankOnes() {
	runFunction("rankOnes", func(s runStep) {
		x := s.vector(runX)
		w := s.row(s.link.at(linkU))
		parts := newVectors(2)
		zero(parts[1:])
		emit("FMOVD", s.offset.scalar(), parts[0].scalar())
		scoped(func() { each("VFMLA", fetch(s.link, linkOnU), dotParts(w, x, s.bytes), parts) })
		scoped(func() { each("VFMLA", fetch(s.link, linkOnV), dotParts(s.row(s.link.at(linkV)), x, s.bytes), parts) })
		delta := s.times(runGains, total(parts))
		s.with(runTrace, func() {
			trace := s.vector(runTrace)
			addScaled(trace, fetch(s.ownEntry(runEmphasis, 8), 0), w, s.bytes)
			emit("MOVD", trace, w)
		})
		addScaled(x, delta, w, s.bytes)
		s.with(runSum, func() { addScaled(s.vector(runSum), s.times(runSumWeights, delta), w, s.bytes) })
		s.with(runY, func() { addScaled(s.vector(runY), s.forY(), w, s.bytes) })
		s.with(runTrace, func() {
			decay, ws := fetch(s.link, linkDecay), newVectors(2)
			along(s.bytes, func(at []general) {
				load(at[0], 0, ws...)
				each("VFMUL", decay, ws, ws)
				store(at[0], 0, ws...)
			}, w)
		})
	})
}

func chainedRankOnes() {
	runFunction("chainedRankOnes", func(s runStep) {
		lastU, lacking, known := s.handed(runLastU, 4), s.handed(runLacking, 8), s.handed(runKnown, 8)
		for i, field := range []int{runX, runSum, runY} {
			s.with(field, func() {
				addScaled(s.vector(field), fetch(lacking, i*rowBytes), s.row(lastU.at(0)), s.bytes)
			})
		}
		onV := total(dotParts(s.row(s.link.at(linkV)), s.vector(runX), s.bytes))
		sum := newVector()
		emit("VMOV", s.offset.bytes(), sum.bytes())
		emit("VFMLA", fetch(s.link, linkOnU), fetch(known, 0), sum)
		emit("VFMLA", fetch(s.link, linkOnV), onV, sum)
		delta := s.times(runGains, sum)
		emit("VFMLA", fetch(s.link, linkOverlap), delta, onV)
		emit("FMOVD", onV.scalar(), known.at(0))
		emit("FMOVD", delta.scalar(), lacking.at(0))
		emit("MOVWU", s.link.at(linkU), known)
		emit("MOVW", known, lastU.at(0))
		s.with(runSum, func() { emit("FMOVD", s.times(runSumWeights, delta).scalar(), lacking.at(rowBytes)) })
		s.with(runY, func() { emit("FMOVD", s.forY().scalar(), lacking.at(2*rowBytes)) })
	})
}
