package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// entryBytes is the size of a vec.Entry.
const entryBytes = 16

// eachSparseRow runs body for each path. entries runs its argument on each value of
// the path's row, with the place of the coordinate of "x" that it belongs to.
func eachSparseRow(body func(path reg.Register, entries func(func(value, coordinate Mem)))) {
	x, bytes := base("x"), length("x")
	table, count := base("entries"), pointer("count")
	picks := pointer("picks")
	SHRQ(U8(3), bytes)
	rowBytes := GP64()
	IMUL3Q(U32(entryBytes), count, rowBytes)
	paths := func(entries func(entry reg.Register, one func())) {
		sweep(U32(lanes), 1, func(path reg.Register) {
			entry, index := GP64(), GP64()
			MOVL(indexed(picks, path, 4, 0), entry.As32())
			IMULQ(rowBytes, entry)
			ADDQ(table, entry)
			body(path, func(use func(value, coordinate Mem)) {
				entries(entry, func() {
					MOVQ(at(entry, 0), index)
					use(at(entry, 8), indexed(x, index, 8, 0))
				})
			})
			ADDQ(bytes, x)
		})
	}
	when(count, 1, func() { paths(func(_ reg.Register, one func()) { one() }) })
	paths(func(entry reg.Register, one func()) {
		repeat(copyOf(count), func() {
			one()
			ADDQ(U8(entryBytes), entry)
		})
	})
	finish()
}

func sparseDots() {
	function("sparseDotsAVX2", "func(dst *[64]float64, x []float64, entries [][2]uint64, count int, picks *[64]uint32)")
	p, dst := sse.pool(), pointer("dst")
	sum, spare := p.one(), p.one()
	eachSparseRow(func(path reg.Register, entries func(func(value, coordinate Mem))) {
		zero(sum)
		entries(func(value, coordinate Mem) {
			VMOVSD(coordinate, spare)
			VFMADD231SD(value, spare, sum)
		})
		VMOVSD(sum, indexed(dst, path, 8, 0))
	})
}

func addSparseRows() {
	function("addSparseRowsAVX2",
		"func(x []float64, c *[64]float64, entries [][2]uint64, count int, picks *[64]uint32)")
	p, coefficients := sse.pool(), pointer("c")
	c, sum := p.one(), p.one()
	eachSparseRow(func(path reg.Register, entries func(func(value, coordinate Mem))) {
		VMOVSD(indexed(coefficients, path, 8, 0), c)
		entries(func(value, coordinate Mem) {
			VMOVSD(coordinate, sum)
			VFMADD231SD(value, c, sum)
			VMOVSD(sum, coordinate)
		})
	})
}
