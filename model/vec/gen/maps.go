package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// randomMaps has one loop for each width of a strip, with and without the shared point.
func randomMaps() {
	function("randomMapsAVX2", "func(images, pointImages, maps []float64, "+
		"mask uint64, random *[64]uint64, src [][64]float64, point []float64)")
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

// narrowMaps is the whole of AddRandomMaps for a table of one strip. It works on two rows of four paths at a time,
// transposing the entries as gather does, so that it adds straight into the lanes.
func narrowMaps() {
	function("narrowMapsAVX2", "func(dst, pointDst, src [][64]float64, point, maps []float64, "+
		"columnBytes, mapBytes, mask uint64, random *[64]uint64, weight, pointWeight float64)")
	when(length("pointDst"), 0, func() { narrowMapsLoop(false) })
	narrowMapsLoop(true)
	finish()
}

func narrowMapsLoop(withPoint bool) {
	p := avx2.pool()
	halves, entries := p.take(2), p.take(2)
	signs, factor := p.one(), p.one()
	type image struct {
		sums   []reg.VecPhysical
		weight reg.VecPhysical
		dst    string
	}
	images := []image{{p.take(2), p.one(), "dst"}}
	VBROADCASTSD(argument("weight"), images[0].weight)
	if withPoint {
		images = append(images, image{p.take(2), p.one(), "pointDst"})
		VBROADCASTSD(argument("pointWeight"), images[1].weight)
	}
	sweep(U32(lanes), 4, func(path reg.Register) {
		random := pointer("random")
		VMOVUPD(indexed(random, path, 8, 0), signs)
		VANDPD(constant(1<<63), signs, signs)
		var picked []reg.Register
		for i := range 4 {
			place := GP64()
			MOVQ(indexed(random, path, 8, 8*i), place)
			ANDQ(argument("mask"), place)
			IMULQ(argument("mapBytes"), place)
			picked = append(picked, place)
		}
		rows := length("dst")
		sweep(rows, 2, func(row reg.Register) {
			column := base("maps")
			LEAQ(indexed(column, row, 8, 0), column)
			loadColumn := func(pair []reg.VecPhysical) {
				for i, half := range halves {
					VMOVUPD(indexed(column, picked[i], 1, 0), half.AsX())
					VINSERTF128(U8(1), indexed(column, picked[i+2], 1, 0), half, half)
				}
				VUNPCKLPD(halves[1], halves[0], pair[0])
				VUNPCKHPD(halves[1], halves[0], pair[1])
				ADDQ(argument("columnBytes"), column)
			}
			loadColumn(images[0].sums)
			for i := 0; withPoint && i < 2; i++ {
				VMOVAPD(images[0].sums[i], images[1].sums[i])
			}
			src, point := base("src"), base("point")
			repeatAny(length("src"), func() {
				loadColumn(entries)
				for which, to := range images {
					if which == 0 {
						VMOVUPD(indexed(src, path, 8, 0), factor)
						ADDQ(U32(rowBytes), src)
					} else {
						VBROADCASTSD(at(point, 0), factor)
						ADDQ(U8(8), point)
					}
					for i, sum := range to.sums {
						VFMADD231PD(entries[i], factor, sum)
					}
				}
			})
			offset, next := GP64(), GP64()
			done := newLabel("done")
			IMUL3Q(U32(rowBytes), row, offset)
			LEAQ(indexed(offset, path, 8, 0), offset)
			for i := range 2 {
				if i == 1 { // an odd last row is alone
					LEAQ(at(row, 1), next)
					CMPQ(next, rows)
					JEQ(LabelRef(done))
				}
				for _, to := range images {
					target := indexed(base(to.dst), offset, 1, i*rowBytes)
					VXORPD(signs, to.sums[i], to.sums[i])
					VFMADD213PD(target, to.weight, to.sums[i])
					VMOVUPD(to.sums[i], target)
				}
			}
			Label(done)
		})
	})
}
