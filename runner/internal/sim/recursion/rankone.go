package recursion

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// hasRankOne reports whether an update is one term that reads two rows v and u, and writes u or a trace of it.
// For TD, u = φ(s) and v = φ(s′).
func hasRankOne(u *model.Update) bool {
	oneTerm := u.Blocks == 1 && u.Common == nil && len(u.Terms) == 1
	if !oneTerm || len(u.Terms[0].Read) != 2 || len(u.Terms[0].Write) != 1 {
		return false
	}
	read, written := u.Terms[0].Read, u.Terms[0].Write[0].Row
	if written == nil {
		written = u.Trace.Row
	} else if u.Trace != nil {
		return false
	}
	return read[0].Row != nil && slices.Equal(read[1].Row, written)
}

// newLinks returns the transitions of an update of rank one. What multiplies the row
// that is written, such as an importance ratio, is moved into the term's coefficient.
func newLinks(s *model.System) []vec.Link {
	update := s.Update
	term := s.Update.Terms[0]
	scale := noiseScale(s)
	v, u := term.Read[0], term.Read[1]
	links := make([]vec.Link, len(update.Transitions)+1)
	for e := range update.Transitions {
		weight := partWeight(update, term.Write[0], e)
		links[e] = vec.Link{
			U: uint32(u.Row[e]), V: uint32(v.Row[e]),
			Offset: weight * term.ConstantAt(e), Spread: weight * term.NoiseAt(e) * scale,
			OnU: weight * u.Weight(e), OnV: weight * v.Weight(e), Decay: traceDecay(update, e),
		}
	}
	return links
}

// The rules hold a trace z before its importance ratio ρ is applied: z/ρ = c + emphasis·row, where c is what the
// earlier steps carry over. So ρ joins the weight of whatever uses the trace.

// partWeight returns a part's multiple of its row, or of z/ρ.
func partWeight(u *model.Update, part model.Part, e int) float64 {
	if part.Row == nil {
		return part.Weight(e) * u.Trace.Ratio[e]
	}
	return part.Weight(e)
}

// traceDecay returns the factor that takes z/ρ to the next c.
func traceDecay(u *model.Update, e int) float64 {
	if u.Trace == nil || u.Trace.Decay == nil {
		return 0
	}
	return u.Trace.Decay[e] * u.Trace.Ratio[e]
}

// rankOneArguments returns the arguments of the primitives that move copy c through a batch.
func (s *Stepper) rankOneArguments(p *Paths, c int, b *batch, links []vec.Link) *vec.RankOneArgs {
	a := &s.rankOnes
	a.X = p.x[c]
	a.Links = links
	a.Picks = b.picks
	a.Z = b.noise
	a.Gains = b.alphas
	a.Sum = p.lags[c]
	a.SumWeights = b.lagWeights
	a.Emphasis = b.emphasis
	a.Y = p.updates[c]
	a.Values = s.linearized[c].byRow
	a.ByLink = s.linearized[c].byLink
	return a
}

// mostReadLinks is the most links that are read at x̄ beforehand. That speeds up a step a little, and changes no bits.
const mostReadLinks = 1 << 13

// readLinks takes the products of x̄ with the rows that the links join.
func (l *linearized) readLinks(links []vec.Link, products []float64) {
	l.byRow, l.byLink = products, l.byLink[:0]
	if len(links) > mostReadLinks {
		return
	}
	for e := range links {
		l.byLink = append(l.byLink, links[e].Read(products))
	}
}

// denseRule applies an update of rank one whose rows are stored in full.
type denseRule struct {
	links   []vec.Link
	rows    denseRows
	chained bool
}

func newDenseRule(spec Spec) *denseRule {
	u := spec.System.Base.Update
	d := &denseRule{newLinks(spec.System.Base), newDenseRows(u.Rows), canChain(spec)}
	if d.chained {
		for e, link := range d.links[:len(u.Transitions)] {
			d.links[e].Overlap = floats.Dot(u.Rows.RawRowView(int(link.U)), u.Rows.RawRowView(int(link.V)))
		}
	}
	return d
}

// canChain reports whether vec.ChainedRankOnes can take the steps: each row v must be the next step's u.
// Its rounding depends on where batches begin, which under Stops depends on the other paths.
func canChain(spec Spec) bool {
	u := spec.System.Base.Update
	if u.Trace != nil || spec.Stops || vec.PathWidth(u.Width()) < vec.MinChainedWidth {
		return false
	}
	read := u.Terms[0].Read
	for e, t := range u.Transitions {
		if int(read[0].Row[e]) != t.To || int(read[1].Row[e]) != t.From {
			return false
		}
	}
	return true
}

func (d *denseRule) linearize(l *linearized) { l.readLinks(d.links, l.products[0]) }

func (d *denseRule) apply(s *Stepper, p *Paths, c int, b *batch) {
	a := s.rankOneArguments(p, c, b, d.links)
	a.Rows, a.Trace = d.rows.values, p.carried[c]
	if d.chained {
		s.kernel.ChainedRankOnes(a)
	} else {
		s.kernel.RankOnes(a)
	}
}

// sparseRule applies an update of rank one whose rows have one entry, as tabular and aggregated
// features do, and which carries no trace from step to step. Its links join coordinates, so its
// cost does not grow with their number. It keeps ‖θ‖² up to date where that is wanted.
type sparseRule struct {
	star  []float64
	links []vec.Link
}

func newSparseRule(s *model.System) *sparseRule {
	rows, links := newSparseRows(s.Update, 1), newLinks(s)
	for e, link := range links {
		u, v := rows.Row(link.U)[0], rows.Row(link.V)[0]
		links[e] = vec.Link{
			U: uint32(u.Index), V: uint32(v.Index), Offset: u.Value * link.Offset, Spread: u.Value * link.Spread,
			OnU: u.Value * link.OnU * u.Value, OnV: u.Value * link.OnV * v.Value,
		}
	}
	return &sparseRule{s.ThetaStar, links}
}

func (r *sparseRule) linearize(l *linearized) { l.readLinks(r.links, l.mean[1:]) }

func (r *sparseRule) apply(s *Stepper, p *Paths, c int, b *batch) {
	a := s.rankOneArguments(p, c, b, r.links)
	a.Squares, a.Centre = p.squares, r.star
	s.kernel.Points(a)
}
