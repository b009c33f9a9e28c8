package rankone

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/vec"
)

// A termWriter writes out the terms of a [model.Update]. Its methods take a transition by its index e. A map has, in
// order:
//
//   - the given update's own terms;
//   - one term z·Σⱼ σⱼuⱼ for the reward's noise, if several of those share it;
//   - one term for each row of Common ⊗ I, the part of the update that is the same on every transition.
type termWriter struct {
	*Update
	given *model.Update
	rows  [][]linalg.Sparse // by block of e, each of the given Rows
	// y holds the two parts of a [model.Trace] that the algorithm has: the carried vector c, and then the follow-on
	// number g. Each is in a unit of about its size, so that no power of it outweighs the others in a solver's norm.
	carried                   int // the length of c, or 0
	carriedUnit, followOnUnit float64
	dense                     []float64 // scratch
}

func newTermWriter(u *Update) *termWriter {
	given := u.System.Update
	t := &termWriter{Update: u, given: given, dense: make([]float64, u.Dim)}
	for block := range given.Blocks {
		t.rows = append(t.rows, t.rowsIn(block))
	}
	t.followOnUnit = model.PowerOfTwoBelow(2 * max(0.5, u.System.TraceLifetime()))
	if given.Trace != nil && given.Trace.Decay != nil {
		t.carried = given.Width()
		t.carriedUnit = t.followOnUnit * model.PowerOfTwoBelow(largestEntry(given.Rows))
	}
	return t
}

// rowsIn returns the given Rows as vectors in one block of e.
func (t *termWriter) rowsIn(block int) []linalg.Sparse {
	rows := t.given.Rows
	n, width := rows.Dims()
	offset := block * width
	if t.InBasis() {
		rows = linalg.Product(rows, t.basis.Slice(offset, offset+width, 0, t.Dim))
		offset = 0
	}
	vectors := make([]linalg.Sparse, n)
	for i := range vectors {
		vectors[i] = linalg.SparseOf(rows.RawRowView(i)).Shifted(offset)
	}
	return vectors
}

// axis returns the unit vector of coordinate i of a block, in the update's coordinates.
func (t *termWriter) axis(block, i int) linalg.Sparse {
	i += block * t.given.Width()
	if t.InBasis() {
		return linalg.SparseOf(t.basis.RawRowView(i))
	}
	return linalg.Unit(i)
}

func (t *termWriter) traceDim() int {
	if t.given.Trace != nil && t.given.Trace.FollowOn != nil {
		return t.carried + 1
	}
	return t.carried
}

// sharesNoise reports whether more than one term has the reward's noise.
func sharesNoise(u *model.Update) bool {
	noisy := func(t model.Term) bool { return t.Noise != nil }
	firstNoisy := slices.IndexFunc(u.Terms, noisy)
	return slices.ContainsFunc(u.Terms[firstNoisy+1:], noisy)
}

// RandomTerms returns how many of a map's terms depend on the transition. They come first.
func (u *Update) RandomTerms() int {
	if sharesNoise(u.System.Update) {
		return len(u.System.Update.Terms) + 1
	}
	return len(u.System.Update.Terms)
}

// fill gives every group its writes and every map its reads.
func (t *termWriter) fill() {
	shared := sharesNoise(t.given)
	commonReads, commonWrites := t.commonTerms()
	for _, g := range t.AllGroups {
		e := g.Maps[0].transition
		if e == noTransition {
			continue
		}
		g.NextTrace = t.nextTrace(e)
		for _, term := range t.given.Terms {
			g.Writes = append(g.Writes, t.sum(term.Write, e))
		}
		if shared {
			g.Writes = append(g.Writes, t.sum(t.noiseParts(e), e))
		}
		g.Writes = append(g.Writes, commonWrites...)

		for i, h := range g.Maps {
			reads := make([]Read, 0, len(g.Writes))
			for _, term := range t.given.Terms {
				reads = append(reads, t.read(term, h.transition, !shared))
			}
			if shared {
				reads = append(reads, Read{Std: 1})
			}
			reads = append(reads, commonReads...)
			g.Maps[i].Reads = reads
		}
	}
}

// read returns the factor c + σz + v·e of a term on a transition, with or without its σ.
func (t *termWriter) read(term model.Term, e int, withNoise bool) Read {
	v := t.sum(term.Read, e)
	r := Read{Affine: poly.Affine{Constant: term.ConstantAt(e), Slope: v.Vector}}
	if withNoise {
		r.Std = term.NoiseAt(e)
	}
	for _, slope := range v.Traced {
		r.Traced = append(r.Traced, poly.Affine{Slope: slope})
	}
	return r
}

// noiseParts returns the parts whose sum is Σⱼ σⱼuⱼ on transition e.
func (t *termWriter) noiseParts(e int) (parts []model.Part) {
	for _, term := range t.given.Terms {
		for _, p := range term.Write {
			p.Scale *= term.NoiseAt(e)
			parts = append(parts, p)
		}
	}
	return parts
}

// sum adds up some parts on transition e. A part without a Row is a multiple of the eligibility vector
//
//	ρ(φ + c + Emphasis·g·φ),
//
// where ρ and φ are the trace's Ratio and Row on the transition. ρφ goes into the result's Vector, and the terms in c
// and g into its Traced.
func (t *termWriter) sum(parts []model.Part, e int) (w Write) {
	trace, usesTrace := t.given.Trace, false
	clear(t.dense)
	for _, p := range parts {
		if p.Row != nil {
			t.rows[p.Block][p.Row[e]].AddTo(t.dense, p.Weight(e))
			continue
		}
		t.rows[p.Block][trace.Row[e]].AddTo(t.dense, p.Weight(e)*trace.Ratio[e])
		usesTrace = true
	}
	w.Vector = linalg.SparseOf(t.dense)
	if !usesTrace {
		return w
	}
	for l := range t.TraceDim {
		clear(t.dense)
		for _, p := range parts {
			if p.Row != nil {
				continue
			}
			weight := p.Weight(e) * trace.Ratio[e]
			if l < t.carried {
				t.axis(p.Block, l).AddTo(t.dense, weight*t.carriedUnit)
			} else {
				t.rows[p.Block][trace.Row[e]].AddTo(t.dense, weight*trace.Emphasis*t.followOnUnit)
			}
		}
		w.Traced = append(w.Traced, linalg.SparseOf(t.dense))
	}
	return w
}

// nextTrace returns y after transition e, as a function of y before it. In the notation of sum,
//
//	c ← Decay·ρ(φ + c + Emphasis·g·φ),  g ← FollowOn·(g + 1).
func (t *termWriter) nextTrace(e int) (next []poly.Affine) {
	trace, n := t.given.Trace, t.TraceDim
	for l := range n {
		row := make([]float64, 1+n) // the coefficients of (1, c, g)
		if l < t.carried {
			kept := trace.CarriedShare(e)
			row[0] = kept * t.given.Rows.At(int(trace.Row[e]), l) / t.carriedUnit
			row[1+l] = kept
			if n > t.carried {
				row[n] = row[0] * trace.Emphasis * t.followOnUnit
			}
		} else {
			row[0] = trace.FollowOn[e] / t.followOnUnit
			row[n] = trace.FollowOn[e]
		}
		next = append(next, poly.AffineOf(row))
	}
	return next
}

// commonBlocks returns the blocks that Common writes to.
func (t *termWriter) commonBlocks() (blocks []int) {
	for block := range t.given.Blocks {
		if t.given.Common != nil && vec.Largest(t.given.Common.RawRowView(block)) > 0 {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// commonTerms returns a term for each row of Common ⊗ I in those blocks. It reads the row, and writes along that row's
// axis.
func (t *termWriter) commonTerms() (reads []Read, writes []Write) {
	width := t.given.Width()
	for _, block := range t.commonBlocks() {
		for i := range width {
			clear(t.dense)
			for from, weight := range t.given.Common.RawRowView(block) {
				t.axis(from, i).AddTo(t.dense, weight)
			}
			reads = append(reads, Read{Affine: poly.Affine{Slope: linalg.SparseOf(t.dense)}})
			writes = append(writes, Write{Vector: t.axis(block, i), ToSum: block*width >= t.System.Moving()})
		}
	}
	return reads, writes
}
