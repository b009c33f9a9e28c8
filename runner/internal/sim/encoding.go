package sim

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/observable"
)

// A Sums is stored in little-endian order, with no padding:
//
//	uint32      format, which is 2
//	uint32 × 3  steps, dimension, tests
//	byte × 4    controlled, covariance, floor, deterministic: each 0 or 1
//	byte        for each test, its observable.Kind
//	uint32      laws; then for each, uint32 × 3 (step, test, edges) and the edges as float64
//	int64 × 2   paths, kept paths
//
// and then the slices that body lists, as int64 or float64. The lengths follow from the above.
// Moments is (Mean, Squares), Comoments is (XY, XXY, XYY, XXYY), Pair is two Moments and a Comoments,
// and Shape is (Mean, Powers). Entry (i, j) of a full covariance is number j(j + 1)/2 + i.
//
// Format 1 has only means and variances, and lacks the line of the laws.
const format = 2

type fixedHeader struct {
	Format, Steps, Dimension, Tests              uint32
	Controlled, Covariance, Floor, Deterministic bool
}

type lawHeader struct{ Step, Test, Edges uint32 }

func (l layout) header() []byte {
	fixed := fixedHeader{
		format, uint32(l.steps), uint32(l.dimension), uint32(len(l.kinds)),
		l.controlled, l.covariance, l.floor, l.deterministic,
	}
	data := appendAll(nil, fixed, l.kinds, uint32(len(l.bins)))
	for _, bins := range l.bins {
		data = appendAll(data, lawHeader{uint32(bins.step), uint32(bins.test), uint32(len(bins.edges))}, bins.edges)
	}
	return data
}

func (s *Sums) body() []any {
	parts := []any{s.stopped, s.diverged, s.means, s.pairs, s.known, s.coordinates, s.comoments, s.kept, s.shapes}
	for _, law := range s.laws {
		parts = append(parts, law.Counts)
	}
	return parts
}

// bodyBytes weighs each slice by the numbers in its element. In floating point a damaged header cannot overflow it.
func (l layout) bodyBytes(kept int64) float64 {
	n := l.sizes()
	eachStep := 2 + 2*n.means + 8*n.pairs + n.known + 2*n.coordinates + 4*n.comoments + 6*n.shapes
	words := float64(l.steps) * (float64(eachStep) + float64(kept)*float64(l.dimension))
	for _, bins := range l.bins {
		words += float64(len(bins.edges) + 1)
	}
	return 8 * words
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

type decoder struct{ *bytes.Reader }

// read fills the values, and reports whether there was enough data.
func (d decoder) read(values ...any) bool {
	for _, v := range values {
		if binary.Size(v) > 0 && binary.Read(d, binary.LittleEndian, v) != nil {
			return false
		}
	}
	return true
}

// holds reports whether so many bytes are left.
func (d decoder) holds(size int64) bool { return size <= int64(d.Len()) }

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (s *Sums) UnmarshalBinary(data []byte) error {
	d := decoder{bytes.NewReader(data)}
	l, err := d.layout()
	if err != nil {
		return err
	}
	var paths, kept int64
	if !d.read(&paths, &kept) || paths < 1 || paths > math.MaxInt {
		return errDamaged
	}
	if kept < 0 || kept > paths || l.bodyBytes(kept) != float64(d.Len()) {
		return errDamaged
	}
	sums := newSums(l, int(paths), int(kept))
	if !d.read(sums.body()...) {
		return errDamaged
	}
	counts := slices.Concat(sums.stopped, sums.diverged)
	for _, law := range sums.laws {
		counts = append(counts, law.Counts...)
	}
	if slices.Min(counts) < 0 || slices.Max(counts) > paths {
		return errDamaged
	}
	*s = *sums
	return nil
}

func (d decoder) layout() (layout, error) {
	var h fixedHeader
	switch {
	case !d.read(&h):
		return layout{}, errDamaged
	case h.Format < 1 || h.Format > format:
		return layout{}, fmt.Errorf("the stored sums have format %d, and this release reads formats 1 to %d",
			h.Format, format)
	case h.Steps == 0 || h.Dimension == 0 || !d.holds(int64(h.Tests)):
		return layout{}, errDamaged
	}
	l := layout{
		steps: int(h.Steps), dimension: int(h.Dimension), kinds: make([]observable.Kind, h.Tests),
		controlled: h.Controlled, covariance: h.Covariance, floor: h.Floor, deterministic: h.Deterministic,
	}
	if !d.read(l.kinds) || slices.ContainsFunc(l.kinds, func(k observable.Kind) bool { return k > observable.Law }) {
		return l, errDamaged
	}
	var laws uint32
	if h.Format > 1 && !d.read(&laws) {
		return l, errDamaged
	}
	for range laws {
		var law lawHeader
		if !d.read(&law) || law.Step >= h.Steps || law.Test >= h.Tests || !d.holds(8*int64(law.Edges)) {
			return l, errDamaged
		}
		edges := make([]float64, law.Edges)
		d.read(edges)
		l.bins = append(l.bins, lawBins{int(law.Step), int(law.Test), edges})
	}
	return l, nil
}
