package vec

import "math"

// A Link joins two rows u and v of a table. It fills one cache line.
type Link struct {
	U, V           uint32 // the rows' numbers
	Offset, Spread float64
	OnU, OnV       float64
	Decay          float64 // for RankOnes with a trace
	Overlap        float64 // u·v, for ChainedRankOnes
	_              float64
}

// Read returns OnU·values[U] + OnV·values[V].
func (l *Link) Read(values []float64) float64 { return math.FMA(l.OnV, values[l.V], l.OnU*values[l.U]) }

// MaxLinks is the most links that RankOneArgs may hold, and MaxRowNumbers the most numbers in its rows.
const (
	MaxLinks      = 1 << 26
	MaxRowNumbers = 1 << 29
)

// RankOneArgs holds some steps of rank one for a tile. In each, a path follows the link that it picks:
//
//	δ = gain·(Offset + Spread·z + OnU·u·x + OnV·v·x)
//	x += δ·w
//	sum += sumWeight·δ·w
//	y += (Offset + Spread·z + OnU·Values[U] + OnV·Values[V])·w
//
// w is u unless a primitive says otherwise. Z, Sum and Y may be left empty.
type RankOneArgs struct {
	X, Rows []float64
	Links   []Link
	Picks   []Indices // by step
	Z       []Row     // by step
	Gains   []float64 // by step

	Sum        []float64
	SumWeights []float64 // by step
	Y, Values  []float64
	// ByLink may hold each link's Read of Values, which is then not worked out at every step.
	ByLink []float64

	Trace    []float64
	Emphasis []Row // by step

	// Squares is empty or one row, which Points keeps equal to ‖Centre + x‖².
	Squares []Row
	Centre  []float64

	// What ChainedRankOnes hands from one step to the next: u·x, and the multiples
	// of the last u that x, sum and y still lack.
	known   Row
	lacking [3]Row
	lastU   Indices

	fetched float64 // a use for what is only read to bring it into the cache
}

func (r *RankOneArgs) check() {
	steps := len(r.Picks)
	requirePadded(r.X)
	require(steps > 0 && len(r.Gains) >= steps)
	require(len(r.Links) <= MaxLinks && len(r.Rows) <= MaxRowNumbers)
	require(len(r.ByLink) == 0 || len(r.ByLink) == len(r.Links))
	require(len(r.Z) == 0 || len(r.Z) >= steps)
	require(len(r.Emphasis) == 0 || len(r.Emphasis) >= steps)

	optional := func(x []float64, weights int) { // a vector for each path, with a weight for each step
		if len(x) > 0 {
			require(len(x) == len(r.X) && weights >= steps)
		}
	}
	optional(r.Trace, len(r.Emphasis))
	optional(r.Sum, len(r.SumWeights))
	optional(r.Y, steps)
}

// inGroups takes a few paths at a time through all the steps, so that
// their vectors and rows stay in the first-level cache.
func (r *RankOneArgs) inGroups(primitive func(r *RankOneArgs, first, end int)) {
	const cached = 3072                                          // numbers
	touched := 3*len(r.X) + len(r.Trace) + len(r.Sum) + len(r.Y) // by all the paths in a step, with u and v
	group := Lanes
	for group > 4 && group*touched > cached*Lanes {
		group /= 2
	}
	for first := 0; first < Lanes; first += group {
		primitive(r, first, first+group)
	}
}

// offset returns Offset + Spread·z.
func (r *RankOneArgs) offset(link *Link, step, p int) float64 {
	if len(r.Z) == 0 {
		return link.Offset
	}
	return math.FMA(link.Spread, r.Z[step][p], link.Offset)
}

// RankOnes takes a run. With a trace, w = trace + emphasis·u, and then trace ← Decay·w.
func (k *Kernel) RankOnes(r *RankOneArgs) {
	r.check()
	r.fetchLinks()
	r.inGroups(k.rankOnes)
}

func rankOnesGo(r *RankOneArgs, first, end int) {
	width := len(r.X) / Lanes
	for step := range r.Picks {
		for p := first; p < end; p++ {
			link, x := &r.Links[r.Picks[step][p]], r.X[p*width:][:width]
			u, v := r.Rows[int(link.U)*width:][:width], r.Rows[int(link.V)*width:][:width]
			offset := r.offset(link, step, p)
			onU, onV := dotParts(u, x), dotParts(v, x)
			parts := [4]float64{offset}
			for i := range parts {
				parts[i] = math.FMA(link.OnV, onV[i], math.FMA(link.OnU, onU[i], parts[i]))
			}
			delta := float64(r.Gains[step] * totalOfFour(parts))
			w := u
			if len(r.Trace) > 0 {
				w = r.Trace[p*width:][:width]
				addScaled(w, r.Emphasis[step][p], u)
			}
			addScaled(x, delta, w)
			if len(r.Sum) > 0 {
				addScaled(r.Sum[p*width:][:width], r.SumWeights[step]*delta, w)
			}
			if len(r.Y) > 0 {
				addScaled(r.Y[p*width:][:width], offset+link.Read(r.Values), w)
			}
			if len(r.Trace) > 0 {
				for i := range w {
					w[i] *= link.Decay
				}
			}
		}
	}
}

// MinChainedWidth is the least width that ChainedRankOnes takes.
const MinChainedWidth = 32

// ChainedRankOnes takes a run without a trace in which each link's u is the v of the link before.
// Then u·x is the last step's v·x plus δ·Overlap, and one sweep along x both ends a step and
// begins the next. The rounding depends on where runs begin.
func (k *Kernel) ChainedRankOnes(r *RankOneArgs) {
	r.check()
	r.fetchLinks()
	require(len(r.X) >= MinChainedWidth*Lanes)
	for p, pick := range &r.Picks[0] {
		r.lastU[p] = r.Links[pick].U
	}
	clear(r.lacking[:])
	k.dots(&r.known, r.X, r.Rows, &r.lastU)
	r.inGroups(k.chainedRankOnes)
	for i, x := range r.written() {
		if len(x) > 0 {
			k.addRows(x, &r.lacking[i], r.Rows, &r.lastU)
		}
	}
}

func (r *RankOneArgs) written() [3][]float64 { return [3][]float64{r.X, r.Sum, r.Y} }

func chainedRankOnesGo(r *RankOneArgs, first, end int) {
	width := len(r.X) / Lanes
	for step := range r.Picks {
		for p := first; p < end; p++ {
			for i, x := range r.written() {
				if len(x) > 0 {
					addScaled(x[p*width:][:width], r.lacking[i][p], r.Rows[int(r.lastU[p])*width:])
				}
			}
			link := &r.Links[r.Picks[step][p]]
			offset := r.offset(link, step, p)
			onV := totalOfFour(dotParts(r.Rows[int(link.V)*width:][:width], r.X[p*width:][:width]))
			delta := float64(r.Gains[step] * math.FMA(link.OnV, onV, math.FMA(link.OnU, r.known[p], offset)))
			r.known[p] = math.FMA(link.Overlap, delta, onV)
			r.lastU[p] = link.U
			r.lacking[0][p] = delta
			if len(r.Sum) > 0 {
				r.lacking[1][p] = r.SumWeights[step] * delta
			}
			if len(r.Y) > 0 {
				r.lacking[2][p] = offset + link.Read(r.Values)
			}
		}
	}
}

// Points takes a run whose rows are those of the identity, so that a step touches two coordinates.
// It has no trace, but with an Emphasis w = emphasis·u.
func (k *Kernel) Points(r *RankOneArgs) {
	r.check()
	r.fetchLinks()
	r.fetchPaths()
	k.points(r, 0, Lanes)
}

func pointsGo(r *RankOneArgs, first, end int) {
	width := len(r.X) / Lanes
	for step := range r.Picks {
		for p := first; p < end; p++ {
			link := &r.Links[r.Picks[step][p]]
			u, v := p*width+int(link.U), p*width+int(link.V)
			offset := r.offset(link, step, p)
			emphasis := 1.0
			if len(r.Emphasis) > 0 {
				emphasis = r.Emphasis[step][p]
			}
			read := math.FMA(link.OnV, r.X[v], math.FMA(link.OnU, r.X[u], offset))
			delta := float64(r.Gains[step] * read * emphasis)
			if len(r.Squares) > 0 {
				r.Squares[0][p] = math.FMA(delta, math.FMA(2, r.Centre[link.U]+r.X[u], delta), r.Squares[0][p])
			}
			r.X[u] += delta
			if len(r.Sum) > 0 {
				r.Sum[u] = math.FMA(r.SumWeights[step], delta, r.Sum[u])
			}
			if len(r.Y) > 0 {
				r.Y[u] += float64((offset + link.Read(r.Values)) * emphasis)
			}
		}
	}
}
