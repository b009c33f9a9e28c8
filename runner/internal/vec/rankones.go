package vec

import "math"

// A Link joins two rows u and v of a table, for RankOnes. It fills one cache line.
type Link struct {
	U, V           uint32 // the rows' numbers
	Offset, Spread float64
	OnU, OnV       float64
	Decay          float64
	_              [2]float64
}

// RankOnesArgs are the arguments of RankOnes. Picks, Z, Gains, Emphasis and SumWeights have one entry for each step.
type RankOnesArgs struct {
	X, Rows []float64
	Links   []Link
	Picks   []Indices
	Z       []Row
	Gains   []float64

	// Each of these three may be left empty.
	Trace    []float64
	Emphasis []Row

	Sum, SumWeights []float64

	Y, Values []float64
}

// RankOnes takes steps of rank one. In each, a path follows the link that it picks:
//
//	δ = gain·(Offset + Spread·z + OnU·u·x + OnV·v·x)
//	w = u, or with a trace w = trace + emphasis·u and trace ← Decay·w
//	x += δ·w
//	sum += sumWeight·δ·w
//	y += (Offset + Spread·z + OnU·Values[U] + OnV·Values[V])·w
func (k *Kernel) RankOnes(a *RankOnesArgs) {
	size, steps := len(a.X), len(a.Picks)
	absentOr := func(x []float64, perStep int) bool { return len(x) == 0 || len(x) == size && perStep >= steps }
	require(size == PathWidth(size/Lanes)*Lanes && steps > 0 && len(a.Gains) >= steps && (len(a.Z) == 0 || len(a.Z) >= steps))
	require(absentOr(a.Trace, len(a.Emphasis)) && absentOr(a.Sum, len(a.SumWeights)) && absentOr(a.Y, steps))
	// A group of paths goes through all the steps while its vectors and rows are in the first-level cache.
	const cached = 3072
	group := Lanes
	for group > 2 && group*(3*size+len(a.Trace)+len(a.Sum)+len(a.Y)) > cached*Lanes {
		group /= 2
	}
	for first := 0; first < Lanes; first += group {
		k.rankOnes(a, first, first+group)
	}
}

func rankOnesGo(a *RankOnesArgs, first, end int) {
	width := len(a.X) / Lanes
	for step := range a.Picks {
		for p := first; p < end; p++ {
			link, x := &a.Links[a.Picks[step][p]], a.X[p*width:][:width]
			u, v := a.Rows[int(link.U)*width:][:width], a.Rows[int(link.V)*width:][:width]
			offset := link.Offset
			if len(a.Z) > 0 {
				offset = math.FMA(link.Spread, a.Z[step][p], offset)
			}
			parts, onU, onV := [4]float64{offset}, dotParts(u, x), dotParts(v, x)
			for i := range parts {
				parts[i] = math.FMA(link.OnV, onV[i], math.FMA(link.OnU, onU[i], parts[i]))
			}
			delta := float64(a.Gains[step] * totalOfFour(parts))
			w := u
			if len(a.Trace) > 0 {
				w = a.Trace[p*width:][:width]
				addScaled(w, a.Emphasis[step][p], u)
			}
			addScaled(x, delta, w)
			if len(a.Sum) > 0 {
				addScaled(a.Sum[p*width:][:width], a.SumWeights[step]*delta, w)
			}
			if len(a.Y) > 0 {
				addScaled(a.Y[p*width:][:width], math.FMA(link.OnV, a.Values[link.V], math.FMA(link.OnU, a.Values[link.U], offset)), w)
			}
			if len(a.Trace) > 0 {
				for i := range w {
					w[i] *= link.Decay
				}
			}
		}
	}
}
