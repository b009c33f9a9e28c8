package linalg

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost/fixed"
	"github.com/tdsde/tdsde/model/vec"
)

// kernel is the machine's fastest. All kernels give the same bits.
var kernel = vec.Available()[0]

const (
	// A product is taken a band of rows at a time, and within that a block of terms, so that both stay in the cache.
	bandRows, blockTerms = 192, 96
	// A product of under smallProduct multiply-adds is not worth rearranging,
	// nor one of under sharedProduct worth sharing among the cores.
	smallProduct, sharedProduct = 2048, 1 << 24
	// A block with under one entry in sparseShare is compressed.
	sparseShare = 3
)

// Product returns ab.
func Product(a, b mat.Matrix) *mat.Dense {
	rows, _ := a.Dims()
	_, columns := b.Dims()
	product := mat.NewDense(rows, columns, nil)
	AddProduct(product, 1, a, b)
	return product
}

// SetProduct sets dst to ab. It must share no memory with them.
func SetProduct(dst *mat.Dense, a, b mat.Matrix) {
	dst.Zero()
	AddProduct(dst, 1, a, b)
}

// AddProduct adds scale·ab to dst, about ten times as fast as gonum does where the machine has wide
// registers. Blocks of a that are 0 cost nothing, so a banded matrix is cheap.
func AddProduct(dst *mat.Dense, scale float64, a, b mat.Matrix) {
	rows, terms := a.Dims()
	inner, columns := b.Dims()
	if r, c := dst.Dims(); r != rows || c != columns || inner != terms {
		panic(mat.ErrShape)
	}
	sum := dst.RawMatrix()
	left, right := viewOf(a), viewOf(b)
	switch {
	case columns == 1:
		_, step := right.steps()
		blas64.Gemv(left.order, scale, left.General, blas64.Vector{N: terms, Inc: step, Data: right.Data},
			1, blas64.Vector{N: rows, Inc: sum.Stride, Data: sum.Data})
	case rows*terms*columns < smallProduct:
		blas64.Gemm(left.order, right.order, scale, left.General, right.General, 1, sum)
	default:
		inPieces(rows, bandRows, rows*terms*columns, func(first int) { addBand(sum, first, terms, scale, left, right) })
	}
}

// inPieces calls do with 0, size, 2·size, … below total. It uses every core if there are many multiply-adds in all.
func inPieces(total, size, multiplyAdds int, do func(first int)) {
	if total <= size || multiplyAdds < sharedProduct {
		for first := 0; first < total; first += size {
			do(first)
		}
		return
	}
	var pieces errgroup.Group
	pieces.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < total; first += size {
		pieces.Go(func() error {
			do(first)
			return nil
		})
	}
	_ = pieces.Wait() // none fails
}

// ProductCost returns the cost of a product of dense matrices, by their three sizes.
func ProductCost(rows, terms, columns float64) float64 {
	switch {
	case columns == 1:
		return fixed.Stream * rows * terms
	case rows*terms*columns < smallProduct:
		return rows * terms * (fixed.Loop + fixed.Stream*columns)
	}
	return rows*terms*(fixed.Gather+inTiles(columns)*fixed.LaneFMA) + fixed.Stream*(2*rows+terms)*columns
}

// inTiles rounds a number of columns up to whole tiles.
func inTiles(columns float64) float64 { return math.Ceil(columns/vec.Lanes) * vec.Lanes }

// A view is a matrix as it is stored, which may be transposed.
type view struct {
	blas64.General
	order blas.Transpose
}

func viewOf(m mat.Matrix) view {
	switch m := m.(type) {
	case *mat.Dense:
		return view{m.RawMatrix(), blas.NoTrans}
	case mat.Transpose:
		if dense, ok := m.Matrix.(*mat.Dense); ok {
			return view{dense.RawMatrix(), blas.Trans}
		}
	}
	return viewOf(mat.DenseCopyOf(m))
}

// steps returns how far apart in memory the neighbours in a row are, and those in a column.
func (v view) steps() (across, down int) {
	if v.order == blas.Trans {
		return v.Stride, 1
	}
	return 1, v.Stride
}

// read copies part of a row, from a column on.
func (v view) read(dst []float64, row, column int) {
	across, down := v.steps()
	from := v.Data[row*down+column*across:]
	if across == 1 {
		copy(dst, from)
		return
	}
	for j := range dst {
		dst[j] = from[j*across]
	}
}

// A block is the terms of a band from first on, stored by rows or, if they are mostly 0, compressed.
type block struct {
	first, terms int
	dense        []float64
	sparse       Compressed
}

// A workspace is the memory in which one band is multiplied.
type workspace struct {
	blocks []block
	sum    [bandRows]vec.Row
	terms  [blockTerms]vec.Row
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// addBand adds to a band of dst, a tile of columns at a time.
func addBand(dst blas64.General, first, terms int, scale float64, a, b view) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	sum := w.sum[:min(bandRows, dst.Rows-first)]
	w.pack(a, scale, first, len(sum), terms)
	for column := 0; column < dst.Cols && len(w.blocks) > 0; column += vec.Lanes {
		width := min(vec.Lanes, dst.Cols-column)
		loadTile(sum, view{dst, blas.NoTrans}, first, column, width)
		for _, block := range w.blocks {
			tile := w.terms[:block.terms]
			loadTile(tile, b, block.first, column, width)
			if len(block.dense) > 0 {
				kernel.MulAdd(sum, block.dense, tile)
			} else {
				block.sparse.addTile(sum, tile)
			}
		}
		storeTile(dst, sum, first, column, width)
	}
}

// pack lists the blocks of a band of scale·a that are not 0.
func (w *workspace) pack(a view, scale float64, first, rows, terms int) {
	w.blocks = w.blocks[:0]
	for term := 0; term < terms; term += blockTerms {
		w.blocks = slices.Grow(w.blocks, 1)[:len(w.blocks)+1] // with the memory of an earlier block, if any
		b := &w.blocks[len(w.blocks)-1]
		b.first, b.terms = term, min(blockTerms, terms-term)
		b.dense = slices.Grow(b.dense[:0], rows*b.terms)[:rows*b.terms]
		for i := range rows {
			a.read(b.dense[i*b.terms:][:b.terms], first+i, term)
		}
		entries := 0
		for i, v := range b.dense {
			if v != 0 {
				b.dense[i] = scale * v
				entries++
			}
		}
		switch {
		case entries == 0:
			w.blocks = w.blocks[:len(w.blocks)-1]
		case entries*sparseShare < len(b.dense):
			b.sparse.compress(b.dense, b.terms)
			b.dense = b.dense[:0]
		}
	}
}

// loadTile reads so many columns of some rows. It clears the other lanes, whose stale numbers could be subnormal.
func loadTile(tile []vec.Row, m view, row, column, width int) {
	for i := range tile {
		m.read(tile[i][:width], row+i, column)
		clear(tile[i][width:])
	}
}

func storeTile(m blas64.General, tile []vec.Row, row, column, width int) {
	for i := range tile {
		copy(m.Data[(row+i)*m.Stride+column:], tile[i][:width])
	}
}
