package sim

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Sums is stored in little-endian order, with no padding:
//
//	uint32      format, which is 1
//	uint32 × 3  steps, dimension, tests
//	byte × 4    controlled, covariance, floor, deterministic: each 0 or 1
//	byte        for each test, 1 if it is a variance
//	int64 × 2   paths, kept paths
//
// and then each slice of the struct in turn, as int64 or float64. The lengths
// follow from the above. Moments is (Mean, Squares), Comoments is (XY, XXY, XYY,
// XXYY), and Pair is two Moments and a Comoments. Entry (i, j) of a full covariance
// is number j(j + 1)/2 + i.
const format = 1

type fixedHeader struct {
	Format, Steps, Dimension, Tests              uint32
	Controlled, Covariance, Floor, Deterministic bool
}

func (l layout) header() []byte {
	fixed := fixedHeader{format, uint32(l.steps), uint32(l.dimension), uint32(len(l.variance)), l.controlled, l.covariance, l.floor, l.deterministic}
	return appendAll(nil, fixed, l.variance)
}

func (s *Sums) body() []any {
	return []any{s.stopped, s.diverged, s.means, s.pairs, s.known, s.coordinates, s.comoments, s.kept}
}

func appendAll(data []byte, values ...any) []byte {
	for _, v := range values {
		data, _ = binary.Append(data, binary.LittleEndian, v) // fails only on types of no fixed size
	}
	return data
}

// MarshalBinary implements encoding.BinaryMarshaler.
func (s *Sums) MarshalBinary() ([]byte, error) {
	return appendAll(appendAll(s.header(), int64(s.Paths), int64(s.KeptPaths())), s.body()...), nil
}

var errDamaged = errors.New("the stored sums are cut short or damaged")

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (s *Sums) UnmarshalBinary(data []byte) error {
	r := bytes.NewReader(data)
	read := func(v any) bool { return binary.Read(r, binary.LittleEndian, v) == nil }
	var h fixedHeader
	if !read(&h) {
		return errDamaged
	}
	if h.Format != format {
		return fmt.Errorf("the stored sums have format %d, and this release reads format %d", h.Format, format)
	}
	if h.Steps == 0 || h.Dimension == 0 || int64(h.Tests) > int64(r.Len()) {
		return errDamaged
	}
	l := layout{int(h.Steps), int(h.Dimension), make([]bool, h.Tests), h.Controlled, h.Covariance, h.Floor, h.Deterministic}
	var paths, kept int64
	if !read(l.variance) || !read(&paths) || !read(&kept) || paths < 1 || paths > math.MaxInt || kept < 0 || kept > paths ||
		l.bodyBytes(kept) != float64(r.Len()) {
		return errDamaged
	}
	sums := newSums(l, int(paths), int(kept))
	for _, part := range sums.body() {
		if binary.Size(part) > 0 && !read(part) {
			return errDamaged
		}
	}
	if counts := slices.Concat(sums.stopped, sums.diverged); slices.Min(counts) < 0 || slices.Max(counts) > paths {
		return errDamaged
	}
	*s = *sums
	return nil
}

// bodyBytes is in floating point so that a damaged header cannot overflow it.
func (l layout) bodyBytes(kept int64) float64 {
	n := l.sizes()
	words := 2 + 2*n.means + 8*n.pairs + n.known + 2*n.coordinates + 4*n.comoments
	return 8 * float64(l.steps) * (float64(words) + float64(kept)*float64(l.dimension))
}
