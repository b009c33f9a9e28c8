package recursion

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// hasRankOne reports whether an update is one term that reads two rows v and u, and writes u or a trace of it.
func hasRankOne(u *model.Update) bool {
	if u.Blocks != 1 || u.Common != nil || len(u.Terms) != 1 || len(u.Terms[0].Read) != 2 || len(u.Terms[0].Write) != 1 {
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
	update, term, scale := s.Update, s.Update.Terms[0], noiseScale(s)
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

// The rules hold a trace before its ratio, as z/Ratio = c + emphasis·row.

// partWeight returns a part's multiple of its row, or of z/Ratio.
func partWeight(u *model.Update, part model.Part, e int) float64 {
	if part.Row == nil {
		return part.Weight(e) * u.Trace.Ratio[e]
	}
	return part.Weight(e)
}

// traceDecay returns the next c over z/Ratio.
func traceDecay(u *model.Update, e int) float64 {
	if u.Trace == nil || u.Trace.Decay == nil {
		return 0
	}
	return u.Trace.Decay[e] * u.Trace.Ratio[e]
}

// denseRule applies an update of rank one whose rows are stored in full.
type denseRule struct {
	links []vec.Link
	rows  denseRows
}

func newDenseRule(s *model.System) *denseRule {
	return &denseRule{newLinks(s), newDenseRows(s.Update.Rows)}
}

func (d *denseRule) width() int { return d.rows.width }

func (d *denseRule) bytes() int { return linkBytes*len(d.links) + d.rows.bytes() }

const linkBytes = 64

func (d *denseRule) apply(s *Stepper, p *Paths, c int, r *run) {
	s.rankOnes = vec.RankOnesArgs{
		X: p.x[c], Rows: d.rows.values, Links: d.links, Picks: r.picks, Z: r.noise, Gains: r.gains,
		Trace: p.carried[c], Emphasis: r.emphasis, Sum: p.lags[c], SumWeights: r.lagWeights, Y: p.updates[c], Values: s.values[c],
	}
	s.kernel.RankOnes(&s.rankOnes)
}

// sparseRule applies an update of rank one, without a trace, to tabular, aggregated and
// other sparse features. Its cost does not grow with their number.
type sparseRule struct {
	system *model.System
	links  []vec.Link
	rows   sparseRows
}

func newSparseRule(s *model.System) *sparseRule {
	return &sparseRule{s, newLinks(s), newSparseRows(s.Update, mostEntries(s.Update))}
}

func (r *sparseRule) width() int { return r.system.Width }

func (r *sparseRule) bytes() int { return linkBytes*len(r.links) + r.rows.bytes() }

func (r *sparseRule) apply(s *Stepper, p *Paths, c int, run *run) {
	d, lag, updates, values := r.width(), p.lags[c], p.updates[c], s.values[c]
	for step := range run.picks {
		for lane, pick := range &run.picks[step] {
			link, x := &r.links[pick], p.x[c][lane*d:]
			u, offset := r.rows.row(link.U), link.Offset
			if run.noise != nil {
				offset += float64(link.Spread * run.noise[step][lane])
			}
			delta := run.gains[step] * (offset + float64(link.OnU*u.Dot(x)) + float64(link.OnV*r.rows.row(link.V).Dot(x)))
			if p.squares != nil {
				for _, entry := range u {
					change := delta * entry.Value
					p.squares[lane] += change * (2*(r.system.ThetaStar[entry.Index]+x[entry.Index]) + change)
				}
			}
			u.AddTo(x, delta)
			if lag != nil {
				u.AddTo(lag[lane*d:], run.lagWeights[step]*delta)
			}
			if updates != nil {
				u.AddTo(updates[lane*d:], offset+float64(link.OnU*values[link.U])+float64(link.OnV*values[link.V]))
			}
		}
	}
}
