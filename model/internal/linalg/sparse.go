package linalg

import "slices"

// A Sparse is a vector given by its entries that are not 0, in order.
type Sparse []Entry

// An Entry is one coordinate of a Sparse.
type Entry struct {
	Index int
	Value float64
}

// SparseOf returns the entries of a vector that are not 0.
func SparseOf(dense []float64) Sparse {
	var v Sparse
	for i, value := range dense {
		if value != 0 {
			v = append(v, Entry{i, value})
		}
	}
	return v
}

// Unit returns the vector whose only entry is a 1.
func Unit(i int) Sparse { return Sparse{{i, 1}} }

// Shifted returns a copy with an offset added to each index.
func (v Sparse) Shifted(offset int) Sparse {
	shifted := slices.Clone(v)
	for i := range shifted {
		shifted[i].Index += offset
	}
	return shifted
}

// Merged sorts entries that come in any order, and adds up those of one index. It overwrites them.
func (v Sparse) Merged() Sparse {
	slices.SortStableFunc(v, func(a, b Entry) int { return a.Index - b.Index })
	merged := v[:0]
	for _, e := range v {
		if last := len(merged) - 1; last >= 0 && merged[last].Index == e.Index {
			merged[last].Value += e.Value
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// Multiply sets dst to the product of x with a matrix that is given by its rows.
func Multiply(dst []float64, rows []Sparse, x []float64) {
	for i, row := range rows {
		dst[i] = row.Dot(x)
	}
}

// Dot returns v·x. The conversions keep a compiler from fusing the operations, so that all processors round alike.
func (v Sparse) Dot(x []float64) (total float64) {
	for _, entry := range v {
		total += float64(entry.Value * x[entry.Index])
	}
	return total
}

// AddTo adds scale·v to dst.
func (v Sparse) AddTo(dst []float64, scale float64) {
	for _, entry := range v {
		dst[entry.Index] += float64(scale * entry.Value)
	}
}
