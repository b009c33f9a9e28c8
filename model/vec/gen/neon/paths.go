package main

import "fmt"

// entry returns table + index·size, where the index is the uint32 at a place.
func entry(table, size general, place string) general {
	r := newGeneral()
	emit("MOVWU", place, r)
	emit("MADD", size, table, r, r)
	return r
}

// element returns table + index·2^shift.
func element(table general, shift int, move, place string) general {
	r := newGeneral()
	emit(move, place, r)
	emit("ADD", fmt.Sprintf("%v<<%d", r, shift), table, r)
	return r
}

// addColumn adds the column at an offset, times the number that weight points to.
func addColumn(sum []vector, column general, offset int, weight general, weightOffset int) {
	scoped(func() {
		factor, values := newVector(), newVectors(len(sum))
		broadcast(weight, weightOffset, factor)
		load(column, offset, values...)
		each("VFMLA", factor, values, sum)
	})
}

// addNoise adds count columns from an offset on, weighted by a lane of the rows at z,
// and moves z past those rows.
func addNoise(sum []vector, column general, offset int, z, count general) {
	repeat(count, func() {
		addColumn(sum, column, offset, z, 0)
		advance(len(sum)*vectorBytes, column)
		advance(rowBytes, z)
	})
}

func affine() {
	args := function("affine", "args", "picks")
	for i, field := range []string{"x", "maps", "z", "y", "table", "pairs"} {
		args[field], args["len "+field] = copyOf(args["args"].at(24*i)), copyOf(args["args"].at(24*i+8))
	}
	size := args["len maps"] // that length is not needed, nor those of the table and the pairs
	halves := [2]general{args["len table"], args["len pairs"]}
	emit("LSR", 1, args["len z"], halves[1])
	emit("SUB", halves[1], args["len z"], halves[0])
	emit("MOVBU", args["args"].at(24*6), size)
	emit("ADD", size, args["len x"]) // with Accumulates added, it tells the four shapes apart
	for _, shape := range [][3]int{{2, 2, 0}, {4, 4, 0}, {8, 8, 0}, {8, 4, 1}} {
		w, inputs := shape[0], shape[1]
		other := newLabel()
		emit("CMP", w*lanes+shape[2], args["len x"])
		emit("BNE", other)
		emit("ADD", 1+inputs, args["len z"], size)
		scoped(func() { emit("MUL", copyOf(8*w), size) })
		repeat(lanes, func() {
			scoped(func() {
				m, sum := entry(args["maps"], size, args["picks"].at(0)), newVectors(w/2)
				load(m, 0, sum...)
				kept := newVectors((w - inputs) / 2)
				load(args["x"], 8*inputs, kept...)
				each("VFADD", kept, sum[inputs/2:], sum[inputs/2:])
				for j := range inputs {
					addColumn(sum, m, 8*w*(1+j), args["x"], 8*j)
				}
				addNoise(sum, m, 8*w*(1+inputs), copyOf(args["z"]), args["len z"])
				store(args["x"], 0, sum...)
			})
			addPair(args, w, halves)
			advance(8*w, args["x"], args["y"])
			advance(4, args["picks"])
			advance(8, args["z"])
		})
		mark(other)
	}
	emit("RET")
}

// addPair is given how many rows of z go with each entry.
func addPair(args map[string]general, w int, halves [2]general) {
	done := newLabel()
	emit("CBZ", args["len y"], done)
	pair := element(args["pairs"], 2, "MOVWU", args["picks"].at(0))
	table := args["table"]
	entries := [2]general{element(table, 3, "MOVHU", pair.at(0)), element(table, 3, "MOVHU", pair.at(2))}
	sum, other := newVectors(w/2), newVectors(w/2)
	z := copyOf(args["z"])
	load(entries[0], 0, sum...)
	load(entries[1], 0, other...)
	each("VFADD", other, sum, sum)
	for i, place := range entries {
		addNoise(sum, place, 8*w, z, halves[i])
	}
	load(args["y"], 0, other...)
	each("VFADD", other, sum, sum)
	store(args["y"], 0, sum...)
	mark(done)
}

// gather transposes two numbers of two paths at a time.
func gather() {
	args := function("gather", "[]dst", "weight", "[]table", "width", "picks")
	weight := duplicate(args["weight"])
	paths := newVectors(2)
	column, row := newVector(), newVector()
	emit("LSL", 3, args["width"])
	emit("LSR", 1, args["len dst"])
	repeat(lanes/2, func() {
		first := entry(args["table"], args["width"], args["picks"].at(0))
		second := entry(args["table"], args["width"], args["picks"].at(4))
		to := copyOf(args["dst"])
		repeat(args["len dst"], func() {
			load(first, 0, paths[0])
			load(second, 0, paths[1])
			for _, zip := range []string{"VZIP1", "VZIP2"} {
				emit(zip, paths[1], paths[0], column)
				load(to, 0, row)
				emit("VFMLA", weight, column, row)
				store(to, 0, row)
				advance(rowBytes, to)
			}
			advance(vectorBytes, first, second)
		})
		advance(vectorBytes, args["dst"])
		advance(8, args["picks"])
	})
	emit("RET")
}
