package vec

import "math"

// The primitives of this file hold each path's vector in one piece, since every
// path reads another part of a table: x[p·w:][:w] is path p, for the width
// w = len(x)/Lanes. Vectors are padded with zeros to a width that is allowed.

// The limits of Affine: its width is a power of two from 2, and it takes no weights
// z or a power of two of them.
const (
	MaxMapWidth = 8
	MaxWeights  = 16
)

// A Pair holds the places in a table at which two entries start.
type Pair [2]uint16

// AffineArgs are the arguments of Affine that stay the same from call to call.
// Passing them one by one would take a tenth of its time.
type AffineArgs struct {
	X, Maps  []float64
	Z        []Row
	Y, Table []float64
	Pairs    []Pair
	// Accumulates is for the widest maps only. It says that they have no columns for
	// the second half of x, which keeps its value and has the combination added to it.
	Accumulates bool
}

// Affine applies to each path of X the map that it picks. A map is 1 + w + len(Z)
// columns of length w, and takes x to their combination with the weights (1, x, z).
//
// Unless Y is empty, it also adds to Y the two entries of Table that the same pick
// names in Pairs. The first entry is columns for 1 and the first half of z, rounded
// up, and the second for 1 and the rest.
func (k *Kernel) Affine(a *AffineArgs, picks *Indices) {
	size, weights := len(a.X), len(a.Z)
	require(size >= 2*Lanes && size <= MaxMapWidth*Lanes && size&(size-1) == 0)
	require(weights <= MaxWeights && weights&(weights-1) == 0)
	require(len(a.Y) == 0 || len(a.Y) == size)
	require(!a.Accumulates || size == MaxMapWidth*Lanes)
	k.affine(a, picks)
}

// affineGo finds two coordinates at a time, a and b, so that their sums overlap.
func affineGo(args *AffineArgs, picks *Indices) {
	x, maps, z := args.X, args.Maps, args.Z
	w := len(x) / Lanes
	inputs := w
	if args.Accumulates {
		inputs /= 2
	}
	size := (1 + inputs + len(z)) * w
	var old [MaxMapWidth]float64
	for p, pick := range picks {
		path, m := x[p*w:][:w], maps[int(pick)*size:][:size]
		for i := 0; i < w; i += 2 {
			old[i], old[i+1] = path[i], path[i+1]
		}
		for i := 0; i < w; i += 2 {
			a, b := m[i], m[i+1]
			at := w + i // their place in the next column
			if i >= inputs {
				a, b = a+old[i], b+old[i+1]
			}
			for _, v := range old[:inputs] {
				a, b = math.FMA(m[at], v, a), math.FMA(m[at+1], v, b)
				at += w
			}
			for j := range z {
				a, b = math.FMA(m[at], z[j][p], a), math.FMA(m[at+1], z[j][p], b)
				at += w
			}
			path[i], path[i+1] = a, b
		}
	}
	if len(args.Y) > 0 {
		addPairs(args.Y, args.Table, args.Pairs, picks, z)
	}
}

func addPairs(y, table []float64, pairs []Pair, picks *Indices, z []Row) {
	w, half := len(y)/Lanes, (len(z)+1)/2
	for p, pick := range picks {
		path := y[p*w:][:w]
		first, second := table[pairs[pick][0]:], table[pairs[pick][1]:]
		for i := range path {
			sum := first[i] + second[i]
			for j := range z[:half] {
				sum = math.FMA(first[(1+j)*w+i], z[j][p], sum)
			}
			for j := range z[half:] {
				sum = math.FMA(second[(1+j)*w+i], z[half+j][p], sum)
			}
			path[i] += sum
		}
	}
}

// EachPath picks each path's own vector. It must not be changed.
var EachPath = func() (picks Indices) {
	for p := range uint32(Lanes) {
		picks[p] = p
	}
	return picks
}()

// Gather adds weight·table[picks[p]·width + i] to dst[i][p]. It leads from vectors
// in one piece to rows, and takes any width.
func (k *Kernel) Gather(dst []Row, weight float64, table []float64, width int, picks *Indices) {
	even := len(dst) &^ 1
	const together = 16 // rows, which stay in the first-level cache while all their lanes are filled
	for from := 0; from < even; from += together {
		k.gather(dst[from:min(from+together, even)], weight, table[from:], width, picks)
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
