// Package vec holds the array primitives that the simulation and the large matrix products are written in.
// They work on a tile of 64 paths at a time and know nothing of TD or SDEs.
//
// A tile's numbers are stored in one of two ways. In rows, each path has one lane of every
// [Row]. Path by path, each has its vector in one piece, which suits work in which every
// path picks another row of a table.
//
// Each primitive has one version per instruction set, gathered in a [Kernel].
// The plain Go versions define the answer and the others match them bit for bit:
// they fuse exactly where the Go calls math.FMA, and they add in the same order.
//
// Begin with [Kernel] here, and then with rows.go, the simplest primitives. The programs in gen write the assembly.
package vec

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

//go:generate go run -C gen . -out ../kernel_amd64.s
//go:generate go run -C gen ./neon -out ../kernel_arm64.s

// Lanes is the number of paths in a tile.
const Lanes = 64

// A Row holds one number for each path of a tile.
type Row [Lanes]float64

// Words holds 64 random bits for each path of a tile.
type Words [Lanes]uint64

// Indices holds one index for each path of a tile.
type Indices [Lanes]uint32

// Fill sets every lane to v.
func (r *Row) Fill(v float64) {
	for p := range r {
		r[p] = v
	}
}

// Flat returns the same memory as one slice of numbers.
func Flat(rows []Row) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(rows))), len(rows)*Lanes)
}

// Rows returns the same memory as rows, as many as it fills.
func Rows(x []float64) []Row {
	return unsafe.Slice((*Row)(unsafe.Pointer(unsafe.SliceData(x))), len(x)/Lanes)
}

// Aligned returns n zeros that start on a cache line, as every slice of rows does.
func Aligned(n int) []float64 {
	return Flat(make([]Row, (n+Lanes-1)/Lanes))[:n]
}

// A Kernel is the set of primitives for one instruction set. Its methods check
// the lengths of their arguments, but not the indices that tables hold.
type Kernel struct {
	Name string

	bits     func(dst []Words, streams *Streams)
	uniforms func(dst []Row, src []Words, mask uint64, middle float64)
	normals  func(dst []Row, src []Words)

	mul, mulAdd                        func(dst []Row, a []float64, src []Row)
	sparseMulAdd                       func(dst []Row, ends, columns []int32, values []float64, src []Row)
	products, addProducts, subProducts func(dst []Row, x *Row, y []Row)

	centre    func(parts *Parts, x []float64, c float64)
	comoments func(parts *Parts, x, y []float64)

	draw     func(picks, states *Indices, bits *Words, spans []entryRange, slots []slot)
	drawEven func(picks, states *Indices, random *Words, slots []evenSlot, slotBits int)
	affine   func(args *AffineArgs, picks *Indices)
	gather   func(dst []Row, weight float64, table []float64, width int, picks *Indices)

	randomMaps func(images, pointImages, maps []float64, mask uint64, random *Words, src []Row, point []float64)
	// narrowMaps, where a kernel has it, does all of AddRandomMaps on few rows, with the same bits.
	narrowMaps func(dst, pointDst, src []Row, point, maps []float64,
		columnBytes, mapBytes, mask uint64, random *Words, weight, pointWeight float64)

	dots         func(dst *Row, x, rows []float64, picks *Indices)
	addRows      func(x []float64, c *Row, rows []float64, picks *Indices)
	squaredNorms func(dst *Row, x, mask, centre []float64)

	sparseDots    func(dst *Row, x []float64, entries []Entry, count int, picks *Indices)
	addSparseRows func(x []float64, c *Row, entries []Entry, count int, picks *Indices)

	rankOnes, chainedRankOnes, points func(r *RankOneArgs, first, end int)
}

// Names lists what Select takes, on some machine or other.
var Names = []string{"auto", "avx512", "avx2", "neon", "portable"}

// Available returns the kernels that this machine and build can run, the fastest first.
func Available() []*Kernel {
	return append(native(), portable())
}

// Select returns the named kernel, or the fastest for "auto".
func Select(name string) (*Kernel, error) {
	var usable []string
	for _, k := range Available() {
		if name == "auto" || name == k.Name {
			return k, nil
		}
		usable = append(usable, k.Name)
	}
	choices := "auto, " + strings.Join(usable, ", ")
	switch {
	case !slices.Contains(Names, name):
		return nil, fmt.Errorf("there is no kernel %q; use one of %s", name, choices)
	case name == "neon" && runtime.GOARCH == "arm64":
		return nil, fmt.Errorf("the neon kernel needs a build with Go 1.27 or later, not %s; use one of %s",
			runtime.Version(), choices)
	default:
		return nil, fmt.Errorf("this processor cannot run the %s kernel; use one of %s", name, choices)
	}
}

func portable() *Kernel {
	return &Kernel{
		Name: "portable",
		bits: bitsGo, uniforms: uniformsGo, normals: normalsGo,
		mul: mulGo, mulAdd: mulAddGo, sparseMulAdd: entryByEntry(mulAddGo),
		products: productsGo, addProducts: addProductsGo, subProducts: subProductsGo,
		centre: centreGo, comoments: comomentsGo,
		draw: drawGo, drawEven: drawEvenGo,
		affine: affineGo, gather: gatherGo, randomMaps: randomMapsGo,
		dots: dotsGo, addRows: addRowsGo, squaredNorms: squaredNormsGo,
		sparseDots: sparseDotsGo, addSparseRows: addSparseRowsGo,
		rankOnes: rankOnesGo, chainedRankOnes: chainedRankOnesGo, points: pointsGo,
	}
}

// require stops a call whose arguments would let assembly stray out of bounds.
func require(ok bool) {
	if !ok {
		panic("vec: the shapes of the arguments do not match")
	}
}
