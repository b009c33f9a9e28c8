package exact

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A termBuilder writes out an update's terms in a frame's coordinates. A branch has the update's
// own terms, then one for the reward noise if several of those share it, and then one for each
// row of Common ⊗ I.
type termBuilder struct {
	*frame
	update *model.Update
	rows   [][]linalg.Sparse // by block, each of the update's Rows
	// The coordinates of y are those of c and then g, each in a unit of about its
	// size, so that no power of it outweighs the others in a solver's norm.
	carried                 int
	traceUnit, followOnUnit float64
	dense                   []float64 // scratch
}

func newTermBuilder(f *frame) *termBuilder {
	u := f.system.Update
	t := &termBuilder{frame: f, update: u, dense: make([]float64, f.dim)}
	for block := range u.Blocks {
		t.rows = append(t.rows, t.placed(u.Rows, block))
	}
	t.followOnUnit = model.PowerOfTwoBelow(2 * max(0.5, f.system.TraceLifetime()))
	if u.Trace != nil && u.Trace.Decay != nil {
		t.carried, t.traceUnit = u.Width(), t.followOnUnit*model.PowerOfTwoBelow(max(mat.Max(u.Rows), -mat.Min(u.Rows)))
	}
	return t
}

// placed returns the rows of a matrix as vectors in one block.
func (t *termBuilder) placed(rows *mat.Dense, block int) []linalg.Sparse {
	n, width := rows.Dims()
	offset := block * width
	if t.basis != nil {
		rows, offset = linalg.Product(rows, t.basis.Slice(offset, offset+width, 0, t.dim)), 0
	}
	vectors := make([]linalg.Sparse, n)
	for i := range vectors {
		vectors[i] = linalg.SparseOf(rows.RawRowView(i))
		for k := range vectors[i] {
			vectors[i][k].Index += offset
		}
	}
	return vectors
}

// axis returns a unit vector of one block.
func (t *termBuilder) axis(block, i int) linalg.Sparse {
	i += block * t.update.Width()
	if t.basis == nil {
		return unitVector(i)
	}
	return linalg.SparseOf(t.basis.RawRowView(i))
}

func (t *termBuilder) traceDim() int {
	if t.update.Trace != nil && t.update.Trace.FollowOn != nil {
		return t.carried + 1
	}
	return t.carried
}

// sharesNoise reports whether more than one term has the reward's noise.
func sharesNoise(u *model.Update) bool {
	noisy := func(t model.Term) bool { return t.Noise != nil }
	return slices.ContainsFunc(u.Terms[1+slices.IndexFunc(u.Terms, noisy):], noisy)
}

// commonBlocks returns the blocks that Common writes to.
func (t *termBuilder) commonBlocks() (blocks []int) {
	for block := range t.update.Blocks {
		if t.update.Common != nil && largest(t.update.Common.RawRowView(block)) > 0 {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func (t *termBuilder) commonCount() int {
	if t.update.Common == nil {
		return 0
	}
	return len(t.commonBlocks()) * t.update.Width()
}

// count returns about how many terms a branch has.
func (t *termBuilder) count() int { return len(t.update.Terms) + t.commonCount() }

// entries bounds the nonzero entries in a sum of parts.
func (t *termBuilder) entries(parts []model.Part, e int) float64 {
	total := 0
	for _, p := range parts {
		if p.Row == nil {
			total += t.update.Width()
		} else {
			total += len(t.rows[p.Block][p.Row[e]])
		}
	}
	return float64(min(total, t.dim))
}

func (t *termBuilder) writeEntries(e int) float64 {
	total := float64(t.commonCount())
	for _, term := range t.update.Terms {
		total += t.entries(term.Write, e)
	}
	return total
}

func (t *termBuilder) readEntries(e int) float64 {
	total := float64(t.commonCount())
	for _, term := range t.update.Terms {
		total += t.entries(term.Read, e)
	}
	return total
}

// fill gives every group its writes and every branch its reads.
func (t *termBuilder) fill() {
	shared := sharesNoise(t.update)
	commonReads, commonWrites := t.commonTerms()
	for _, g := range t.allGroups {
		e := g.branches[0].transition
		if e == noTransition {
			continue
		}
		for _, term := range t.update.Terms {
			g.writes = append(g.writes, t.sum(term.Write, e))
		}
		if shared {
			g.writes = append(g.writes, t.sum(t.noiseParts(e), e))
		}
		g.writes, g.nextTrace = append(g.writes, commonWrites...), t.nextTrace(e)
		for i := range g.branches {
			b := &g.branches[i]
			b.reads = make([]read, 0, len(g.writes))
			for _, term := range t.update.Terms {
				b.reads = append(b.reads, t.read(term, b.transition, !shared))
			}
			if shared {
				b.reads = append(b.reads, read{std: 1})
			}
			b.reads = append(b.reads, commonReads...)
		}
	}
}

func (t *termBuilder) read(term model.Term, e int, withNoise bool) read {
	v := t.sum(term.Read, e)
	r := read{affineRow: affineRow{term.ConstantAt(e), v.vector}}
	if withNoise {
		r.std = term.NoiseAt(e)
	}
	for _, slope := range v.traced {
		r.traced = append(r.traced, affineRow{slope: slope})
	}
	return r
}

// noiseParts returns those of Σⱼ σⱼuⱼ.
func (t *termBuilder) noiseParts(e int) (parts []model.Part) {
	for _, term := range t.update.Terms {
		for _, p := range term.Write {
			p.Scale *= term.NoiseAt(e)
			parts = append(parts, p)
		}
	}
	return parts
}

// sum adds up some parts, with the trace z = ρ(φ + c + Emphasis·g·φ).
func (t *termBuilder) sum(parts []model.Part, e int) (w write) {
	trace, traced := t.update.Trace, false
	clear(t.dense)
	for _, p := range parts {
		if p.Row != nil {
			t.rows[p.Block][p.Row[e]].AddTo(t.dense, p.Weight(e))
			continue
		}
		t.rows[p.Block][trace.Row[e]].AddTo(t.dense, p.Weight(e)*trace.Ratio[e])
		traced = true
	}
	w.vector = linalg.SparseOf(t.dense)
	for l := 0; traced && l < t.traceDim(); l++ {
		clear(t.dense)
		for _, p := range parts {
			switch weight := p.Weight(e) * trace.Ratio[e]; {
			case p.Row != nil:
			case l < t.carried:
				t.axis(p.Block, l).AddTo(t.dense, weight*t.traceUnit)
			default:
				t.rows[p.Block][trace.Row[e]].AddTo(t.dense, weight*trace.Emphasis*t.followOnUnit)
			}
		}
		w.traced = append(w.traced, linalg.SparseOf(t.dense))
	}
	return w
}

// nextTrace returns the map from y to its value after a transition.
func (t *termBuilder) nextTrace(e int) []affineRow {
	trace, n := t.update.Trace, t.traceDim()
	var rows []affineRow
	for l := range n {
		row := make([]float64, 1+n)
		if l < t.carried {
			kept := trace.Decay[e] * trace.Ratio[e]
			row[0], row[1+l] = kept*t.update.Rows.At(int(trace.Row[e]), l)/t.traceUnit, kept
			if n > t.carried {
				row[n] = row[0] * trace.Emphasis * t.followOnUnit
			}
		} else {
			row[0], row[n] = trace.FollowOn[e]/t.followOnUnit, trace.FollowOn[e]
		}
		rows = append(rows, affineRowOf(row))
	}
	return rows
}

func (t *termBuilder) commonTerms() (reads []read, writes []write) {
	width := t.update.Width()
	for _, block := range t.commonBlocks() {
		for i := range width {
			clear(t.dense)
			for from, weight := range t.update.Common.RawRowView(block) {
				t.axis(from, i).AddTo(t.dense, weight)
			}
			reads = append(reads, read{affineRow: affineRow{slope: linalg.SparseOf(t.dense)}})
			writes = append(writes, write{vector: t.axis(block, i), sum: block*width >= t.firstSum()})
		}
	}
	return reads, writes
}
