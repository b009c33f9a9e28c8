package vec

import "math"

// widestStrip is the most rows of a map whose two images fit in the registers together.
const widestStrip = 24

// mostNarrowEntries is the size of a map up to which transposing its entries costs less than transposing its images.
const mostNarrowEntries = 30

// Maps is a table of affine maps, from which each path picks one at random.
type Maps struct {
	count, height, columns int
	strips                 []strip
}

// A strip is some neighbouring rows of every map, column by column. A column is padded to a multiple of 4.
type strip struct {
	first, width int
	entries      []float64
}

// NewMaps takes a power of two of matrices, one after the other and each by rows.
// The first column of each is its constant.
func NewMaps(entries []float64, height, columns int) *Maps {
	m := &Maps{count: len(entries) / (height * columns), height: height, columns: columns}
	require(m.count > 0 && m.count&(m.count-1) == 0)
	for first := 0; first < height; {
		rowsLeft := height - first
		stripsLeft := (rowsLeft + widestStrip - 1) / widestStrip
		evenShare := (rowsLeft + stripsLeft - 1) / stripsLeft
		s := strip{first: first, width: (evenShare + 3) &^ 3}
		s.entries = Aligned(m.count * columns * s.width)
		for index := range m.count {
			for i := range min(s.width, rowsLeft) {
				row := entries[(index*height+first+i)*columns:][:columns]
				for j, entry := range row {
					s.entries[(index*columns+j)*s.width+i] = entry
				}
			}
		}
		m.strips = append(m.strips, s)
		first += s.width
	}
	return m
}

// MapArgs are the arguments of AddRandomMaps, with its scratch space.
type MapArgs struct {
	// Dst gains Weight times the image of each path's own Src.
	Dst, Src []Row
	Weight   float64
	// PointDst, unless it is empty, gains PointWeight times the image of a Point that all paths share.
	PointDst    []Row
	Point       []float64
	PointWeight float64

	images, pointImages []float64 // path by path
}

// AddRandomMaps applies to each path the map that the low bits of its random word pick, with the sign
// of the word's top bit. Src is read until the end, so it must not overlap Dst.
func (k *Kernel) AddRandomMaps(m *Maps, random *Words, a *MapArgs) {
	hasPoint := len(a.PointDst) > 0
	require(len(a.Dst) == m.height && 1+len(a.Src) == m.columns)
	if hasPoint {
		require(len(a.PointDst) == m.height && len(a.Point) == len(a.Src))
	}
	mask := uint64(m.count - 1)
	narrow := m.height*m.columns <= mostNarrowEntries && len(m.strips) == 1
	if narrow && k.narrowMaps != nil {
		s := &m.strips[0]
		columnBytes := uint64(8 * s.width)
		mapBytes := columnBytes * uint64(m.columns)
		k.narrowMaps(a.Dst, a.PointDst, a.Src, a.Point, s.entries,
			columnBytes, mapBytes, mask, random, a.Weight, a.PointWeight)
		return
	}
	if a.images == nil {
		a.images, a.pointImages = Aligned(widestStrip*Lanes), Aligned(widestStrip*Lanes)
	}
	for _, s := range m.strips {
		images, pointImages := a.images[:s.width*Lanes], a.pointImages[:0]
		if hasPoint {
			pointImages = a.pointImages[:len(images)]
		}
		k.randomMaps(images, pointImages, s.entries, mask, random, a.Src, a.Point)
		end := min(s.first+s.width, m.height)
		k.Gather(a.Dst[s.first:end], a.Weight, images, s.width, &EachPath)
		if hasPoint {
			k.Gather(a.PointDst[s.first:end], a.PointWeight, pointImages, s.width, &EachPath)
		}
	}
}

func randomMapsGo(images, pointImages, maps []float64, mask uint64, random *Words, src []Row, point []float64) {
	width := len(images) / Lanes
	size := (1 + len(src)) * width
	for p, word := range random {
		picked := maps[int(word&mask)*size:][:size]
		apply := func(image []float64, weight func(j int) float64) {
			copy(image, picked)
			for j := range src {
				addScaled(image, weight(j), picked[(1+j)*width:])
			}
			for i, v := range image {
				image[i] = math.Float64frombits(math.Float64bits(v) ^ word&signBit)
			}
		}
		apply(images[p*width:][:width], func(j int) float64 { return src[j][p] })
		if len(pointImages) > 0 {
			apply(pointImages[p*width:][:width], func(j int) float64 { return point[j] })
		}
	}
}
