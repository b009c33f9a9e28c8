package vec

import "math"

// The primitives of this file hold each path's vector in one piece, since every
// path reads another part of a table: x[p·w:][:w] is path p, for the width
// w = len(x)/Lanes. Vectors are padded with zeros to a width that is allowed.

// MaxMapWidth is the widest vector that Affine and Accumulate take. They also take 2 and 4.
const MaxMapWidth = 8

func isMapWidth(x []float64) bool {
	return len(x) == 2*Lanes || len(x) == 4*Lanes || len(x) == MaxMapWidth*Lanes
}

// Affine applies to each path the map that it picks. A map is 1 + w + len(z)
// columns of length w, and takes x to their combination with the weights (1, x, z).
func (k *Kernel) Affine(x, maps []float64, picks *Indices, z []Row) {
	require(isMapWidth(x))
	k.affine(x, maps, picks, z)
}

func affineGo(x, maps []float64, picks *Indices, z []Row) {
	w := len(x) / Lanes
	size := (1 + w + len(z)) * w
	var old [MaxMapWidth]float64
	for p, pick := range picks {
		path, m := x[p*w:][:w], maps[int(pick)*size:][:size]
		for i := 0; i < w; i += 2 {
			old[i], old[i+1] = path[i], path[i+1]
		}
		for i := 0; i < w; i += 2 {
			a, b, at := m[i], m[i+1], w+i
			for _, v := range old[:w] {
				a, b, at = math.FMA(m[at], v, a), math.FMA(m[at+1], v, b), at+w
			}
			for j := range z {
				a, b, at = math.FMA(m[at], z[j][p], a), math.FMA(m[at+1], z[j][p], b), at+w
			}
			path[i], path[i+1] = a, b
		}
	}
}

// A Pair holds the places in a table at which two entries start.
type Pair [2]uint16

// Accumulate adds to each path both entries of the pair that it picks. An entry
// is 1 + len(z)/2 columns of length w, combined with the weights 1 and half of z:
// the first half for the first entry, and the second for the second.
func (k *Kernel) Accumulate(y, table []float64, pairs []Pair, picks *Indices, z []Row) {
	require(isMapWidth(y) && len(z)%2 == 0)
	k.accumulate(y, table, pairs, picks, z)
}

func accumulateGo(y, table []float64, pairs []Pair, picks *Indices, z []Row) {
	w, half := len(y)/Lanes, len(z)/2
	size := (1 + half) * w
	for p, pick := range picks {
		first, second := table[pairs[pick][0]:][:size], table[pairs[pick][1]:][:size]
		path := y[p*w:][:w]
		for i := range path {
			a, b := first[i], second[i]
			for j := range half {
				a, b = math.FMA(first[(1+j)*w+i], z[j][p], a), math.FMA(second[(1+j)*w+i], z[half+j][p], b)
			}
			path[i] += a + b
		}
	}
}

// Gather adds weight·table[picks[p]·width + i] to dst[i][p]. It leads from vectors
// in one piece to rows, and takes any width.
func (k *Kernel) Gather(dst []Row, weight float64, table []float64, width int, picks *Indices) {
	even := len(dst) &^ 1
	if even > 0 {
		k.gather(dst[:even], weight, table, width, picks)
	}
	gatherGo(dst[even:], weight, table[even:], width, picks)
}

func gatherGo(dst []Row, weight float64, table []float64, width int, picks *Indices) {
	for i := range dst {
		row := &dst[i]
		for p, pick := range picks {
			row[p] = math.FMA(weight, table[int(pick)*width+i], row[p])
		}
	}
}

// An Edge joins two rows u and v of a table, for RankOne.
type Edge struct {
	From, To              uint32
	Offset, Slope, Spread float64
}

// RankOne updates each path along the edge that it picks, with u = rows[From],
// v = rows[To] and t = Offset + Spread·z:
//
//	x += (t + gain·(Slope·v − u)·x)·u
//	y += (t + Slope·values[To] − values[From])·u, unless y is empty.
//
// The width of x, y and the rows is a multiple of 4.
func (k *Kernel) RankOne(x, rows []float64, edges []Edge, picks *Indices, z *Row, gain float64, y, values []float64) {
	require(len(x) > 0 && len(x)%(4*Lanes) == 0 && (len(y) == 0 || len(y) == len(x)))
	k.rankOne(x, rows, edges, picks, z, gain, y, values)
}

func rankOneGo(x, rows []float64, edges []Edge, picks *Indices, z *Row, gain float64, y, values []float64) {
	w := len(x) / Lanes
	for p, pick := range picks {
		e := &edges[pick]
		path, u, v := x[p*w:][:w], rows[int(e.From)*w:][:w], rows[int(e.To)*w:][:w]
		var dots [4]float64 // the parts of (u − Slope·v)·x
		for part := range dots {
			here, next := 0.0, 0.0
			for i := part; i < len(path); i += 4 {
				here, next = math.FMA(u[i], path[i], here), math.FMA(v[i], path[i], next)
			}
			dots[part] = math.FMA(-e.Slope, next, here)
		}
		t := math.FMA(e.Spread, z[p], e.Offset)
		addScaled(path, math.FMA(-gain, (dots[0]+dots[2])+(dots[1]+dots[3]), t), u)
		if len(y) > 0 {
			addScaled(y[p*w:][:w], math.FMA(e.Slope, values[e.To], t)-values[e.From], u)
		}
	}
}

func addScaled(dst []float64, c float64, x []float64) {
	for i, v := range x[:len(dst)] {
		dst[i] = math.FMA(c, v, dst[i])
	}
}
