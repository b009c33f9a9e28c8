package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// randomMaps has one loop for each width of a strip, with and without the shared point.
func randomMaps() {
	function("randomMapsAVX2",
		"func(images, pointImages, maps []float64, mask uint64, random *[64]uint64, src [][64]float64, point []float64)")
	size, pointSize := length("images"), length("pointImages")
	for vectors := 1; vectors <= 6; vectors++ {
		when(size, 4*vectors*lanes, func() {
			when(pointSize, 0, func() { randomMapsLoop(vectors, false) })
			randomMapsLoop(vectors, true)
		})
	}
	RET()
}

// randomMapsLoop fetches the next path's map while it applies this one's, since a large table lies in the last cache.
func randomMapsLoop(vectors int, withPoint bool) {
	const lineBytes = 64
	column := vectors * avx2.bytes
	p := avx2.pool()
	entry := p.one()
	type image struct {
		sums   []reg.VecPhysical
		weight reg.VecPhysical
		dst    reg.Register
	}
	images := []image{{p.take(vectors), p.one(), base("images")}}
	if withPoint {
		images = append(images, image{p.take(vectors), p.one(), base("pointImages")})
	}
	random, mapBytes := pointer("random"), length("src")
	INCQ(mapBytes)
	IMUL3Q(U32(column), mapBytes, mapBytes)
	pickedBy := func(path reg.Register) reg.Register {
		picked := GP64()
		MOVQ(indexed(random, path, 8, 0), picked)
		ANDQ(argument("mask"), picked)
		IMULQ(mapBytes, picked)
		ADDQ(base("maps"), picked)
		return picked
	}
	sweep(U32(lanes), 1, func(path reg.Register) {
		nextPath := GP64()
		LEAQ(at(path, 1), nextPath)
		ANDQ(U8(lanes-1), nextPath)
		picked, next := pickedBy(path), pickedBy(nextPath)
		nextColumn := func() {
			for offset := 0; offset < column; offset += lineBytes {
				PREFETCHT0(at(next, offset))
			}
			ADDQ(U32(column), picked)
			ADDQ(U32(column), next)
		}
		for _, to := range images {
			avx2.load(at(picked, 0), to.sums)
		}
		nextColumn()
		src, point := base("src"), base("point")
		repeatAny(length("src"), func() {
			VBROADCASTSD(indexed(src, path, 8, 0), images[0].weight)
			ADDQ(U32(rowBytes), src)
			if withPoint {
				VBROADCASTSD(at(point, 0), images[1].weight)
				ADDQ(U8(8), point)
			}
			for v := range vectors {
				VMOVUPD(at(picked, v*avx2.bytes), entry)
				for _, to := range images {
					VFMADD231PD(entry, to.weight, to.sums[v])
				}
			}
			nextColumn()
		})
		VBROADCASTSD(indexed(random, path, 8, 0), entry)
		VANDPD(constant(1<<63), entry, entry)
		for _, to := range images {
			for _, sum := range to.sums {
				VXORPD(entry, sum, sum)
			}
			avx2.store(to.sums, at(to.dst, 0))
			ADDQ(U32(column), to.dst)
		}
	})
}
