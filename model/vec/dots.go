package vec

import "math"

// The primitives of this file and of rankones.go hold each path's vector in one piece, like
// those of paths.go, and run along it with whole registers.

// PathWidth returns the width to which those primitives need a vector of length n padded.
func PathWidth(n int) int {
	switch {
	case n <= 12:
		return (n + 3) &^ 3
	case n <= 32:
		return (n + 7) &^ 7
	}
	return (n + 15) &^ 15
}

// requirePadded checks that the paths of a tile have a width that PathWidth gives.
func requirePadded(x []float64) { require(len(x) == PathWidth(len(x)/Lanes)*Lanes) }

// Dots sets dst[p] to the product of path p of x with the row that it picks.
func (k *Kernel) Dots(dst *Row, x, rows []float64, picks *Indices) {
	requirePadded(x)
	k.dots(dst, x, rows, picks)
}

func dotsGo(dst *Row, x, rows []float64, picks *Indices) {
	width := len(x) / Lanes
	for p, pick := range picks {
		dst[p] = totalOfFour(dotParts(rows[int(pick)*width:][:width], x[p*width:][:width]))
	}
}

// AddRows adds c[p] times the row that it picks to path p of x. rows may be x, if each path picks itself.
func (k *Kernel) AddRows(x []float64, c *Row, rows []float64, picks *Indices) {
	requirePadded(x)
	k.addRows(x, c, rows, picks)
}

func addRowsGo(x []float64, c *Row, rows []float64, picks *Indices) {
	width := len(x) / Lanes
	for p, pick := range picks {
		addScaled(x[p*width:][:width], c[p], rows[int(pick)*width:])
	}
}

func addScaled(dst []float64, c float64, x []float64) {
	for i, v := range x[:len(dst)] {
		dst[i] = math.FMA(c, v, dst[i])
	}
}

// dotParts returns four numbers whose total is u·x. Every eighth product goes to one sum, and those are paired.
func dotParts(u, x []float64) (parts [4]float64) {
	for part := range parts {
		low := float64(u[part] * x[part])
		for i := part + 8; i < len(x); i += 8 {
			low = math.FMA(u[i], x[i], low)
		}
		if len(x) > 4 {
			high := float64(u[part+4] * x[part+4])
			for i := part + 12; i < len(x); i += 8 {
				high = math.FMA(u[i], x[i], high)
			}
			low += high
		}
		parts[part] = low
	}
	return parts
}

func totalOfFour(parts [4]float64) float64 { return (parts[0] + parts[2]) + (parts[1] + parts[3]) }

// SquaredNorms sets dst[p] to the squared length of centre + mask∘x for path p.
func (k *Kernel) SquaredNorms(dst *Row, x, mask, centre []float64) {
	requirePadded(x)
	require(len(x) == len(mask)*Lanes && len(centre) == len(mask))
	k.squaredNorms(dst, x, mask, centre)
}

func squaredNormsGo(dst *Row, x, mask, centre []float64) {
	for p := range dst {
		var sums [8]float64
		for i, v := range x[p*len(mask):][:len(mask)] {
			shifted := math.FMA(mask[i], v, centre[i])
			sums[i%8] = math.FMA(shifted, shifted, sums[i%8])
		}
		dst[p] = totalOfFour([4]float64{sums[0] + sums[4], sums[1] + sums[5], sums[2] + sums[6], sums[3] + sums[7]})
	}
}
