package linalg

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
