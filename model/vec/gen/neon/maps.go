package main

// randomMaps has one loop for each width of a strip, with and without the shared point.
func randomMaps() {
	args := function("randomMaps", "[]images", "[]pointImages", "[]maps", "mask", "random", "[]src", "[]point")
	for width := 4; width <= 24; width += 4 {
		other, withPoint := newLabel(), newLabel()
		emit("CMP", width*lanes, args["len images"])
		emit("BNE", other)
		emit("CBNZ", args["len pointImages"], withPoint)
		scoped(func() { randomMapsLoop(args, width, "images") })
		mark(withPoint)
		scoped(func() { randomMapsLoop(args, width, "images", "pointImages") })
		mark(other)
	}
	emit("RET")
}

// randomMapsLoop fills the named images, and returns.
func randomMapsLoop(args map[string]general, width int, images ...string) {
	mapBytes, signBit := args["len maps"], constant(1<<63) // that length is not needed
	emit("ADD", 1, args["len src"], mapBytes)
	scoped(func() { emit("MUL", copyOf(8*width), mapBytes) })
	entry, weights := newVector(), newVectors(len(images))
	var sums [][]vector
	for range images {
		sums = append(sums, newVectors(width/2))
	}
	repeat(lanes, func() {
		picked, src, point := copyOf(args["random"].at(0)), copyOf(args["src"]), copyOf(args["point"])
		emit("AND", args["mask"], picked)
		emit("MADD", mapBytes, args["maps"], picked, picked)
		for _, sum := range sums {
			load(picked, 0, sum...)
		}
		repeat(args["len src"], func() {
			advance(8*width, picked)
			for i, weight := range weights {
				broadcast([]general{src, point}[i], 0, weight)
			}
			for v := range width / 2 {
				load(picked, v*vectorBytes, entry)
				for i, sum := range sums {
					emit("VFMLA", weights[i], entry, sum[v])
				}
			}
			advance(rowBytes, src)
			advance(8, point)
		})
		broadcast(args["random"], 0, entry)
		each("VAND", signBit, entry, []vector{entry})
		for i, sum := range sums {
			each("VEOR", entry, sum, sum)
			store(args[images[i]], 0, sum...)
			advance(8*width, args[images[i]])
		}
		advance(8, args["random"], args["src"])
	})
	emit("RET")
}
