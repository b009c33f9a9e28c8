package linalg

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost/fixed"
	"github.com/tdsde/tdsde/model/vec"
)

// A Compressed is a sparse matrix that multiplies many columns at once.
type Compressed struct {
	ends, columns []int32 // the entries of row i end before ends[i]
	values        []float64
}

// Compress is given a matrix by rows, in which an index may repeat.
func Compress(rows []Sparse) *Compressed {
	c := new(Compressed)
	for _, row := range rows {
		for _, e := range row {
			c.add(e.Index, e.Value)
		}
		c.ends = append(c.ends, int32(len(c.values)))
	}
	return c
}

// compress makes c the matrix that is stored by rows of a width.
func (c *Compressed) compress(dense []float64, width int) {
	*c = Compressed{c.ends[:0], c.columns[:0], c.values[:0]}
	for row := range slices.Chunk(dense, width) {
		for j, v := range row {
			if v != 0 {
				c.add(j, v)
			}
		}
		c.ends = append(c.ends, int32(len(c.values)))
	}
}

func (c *Compressed) add(column int, value float64) {
	c.columns = append(c.columns, int32(column))
	c.values = append(c.values, value)
}

func (c *Compressed) addTile(dst, src []vec.Row) {
	kernel.SparseMulAdd(dst, c.ends, c.columns, c.values, src)
}

// Iterate takes so many steps X ← MX + Y, for a square M. A nil Y is 0, and Y may be X as it is at first.
func (c *Compressed) Iterate(x, y *mat.Dense, steps int) {
	n, columns := x.Dims()
	inPieces(columns, vec.Lanes, steps*columns*(len(c.values)+n), func(column int) {
		tiles := tilePairs.Get().(*[]vec.Row)
		defer tilePairs.Put(tiles)
		*tiles = slices.Grow((*tiles)[:0], 2*n)[:2*n]
		now, next := (*tiles)[:n], (*tiles)[n:]
		width := min(vec.Lanes, columns-column)
		loadTile(now, viewOf(x), 0, column, width)
		for range steps {
			if y == nil {
				clear(next)
			} else {
				loadTile(next, viewOf(y), 0, column, width)
			}
			c.addTile(next, now)
			now, next = next, now
		}
		storeTile(x.RawMatrix(), now, 0, column, width)
	})
}

var tilePairs = sync.Pool{New: func() any { return new([]vec.Row) }}

// StepCost returns the cost of one step of Iterate, with so many rows, entries and columns.
func StepCost(rows, entries, columns float64) float64 {
	return inTiles(columns) * fixed.LaneOp * (entries + 3*rows)
}
