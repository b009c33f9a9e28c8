package rankone

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/vec"
)

// Counts has the sizes of an update that costs depend on. Waiting states are left out.
type Counts struct {
	States, Groups, Maps float64
	Successors           float64 // the states that each map leads to, summed over the maps
	// MapRows and GroupRows count the targets of all maps and of all groups. Each is one addition to a row of moments,
	// and a range is two.
	MapRows, GroupRows float64
	HasRanges          bool

	Terms float64 // of one map
	// The mean numbers of entries other than 0: in all of a map's u, in all its v, and in its NextTrace.
	Writes, Reads, TraceEntries float64
}

// count returns the Counts. It needs the transitions to be merged, but not FindTerms.
func (t *termWriter) count() Counts {
	common := float64(len(t.commonBlocks()) * t.given.Width())
	c := Counts{States: float64(len(t.States)), Terms: float64(len(t.given.Terms)) + common}
	for _, g := range t.AllGroups {
		first := g.Maps[0].transition
		c.Groups++
		c.GroupRows += c.countRows(g.Targets)
		c.Writes += common
		for _, term := range t.given.Terms {
			c.Writes += t.entries(term.Write, first)
		}
		for _, next := range t.nextTrace(first) {
			c.TraceEntries += float64(len(next.Slope))
			if next.Constant != 0 {
				c.TraceEntries++
			}
		}
		for _, h := range g.Maps {
			c.Maps++
			c.MapRows += c.countRows(h.Targets)
			c.Reads += common
			for _, term := range t.given.Terms {
				c.Reads += t.entries(term.Read, h.transition)
			}
			for _, to := range h.Targets {
				c.Successors += float64(to.Count)
			}
		}
	}
	c.Writes /= c.Groups
	c.TraceEntries /= c.Groups
	c.Reads /= c.Maps
	return c
}

// countRows returns how many rows of moments some targets add to, and sets HasRanges if one is a range.
func (c *Counts) countRows(targets []Target) (rows float64) {
	for _, to := range targets {
		rows++
		if to.Count > 1 {
			rows++
			c.HasRanges = true
		}
	}
	return rows
}

// entries bounds the number of entries other than 0 in a sum of parts, on transition e.
func (t *termWriter) entries(parts []model.Part, e int) float64 {
	total := 0
	for _, p := range parts {
		if p.Row == nil {
			total += t.given.Width()
		} else {
			total += len(t.rows[p.Block][p.Row[e]])
		}
	}
	return float64(min(total, t.Dim))
}

// Moments returns the number of monomials of e up to a degree.
func (u *Update) Moments(degree int) float64 { return poly.Count(u.Dim, degree) }

// MomentsOf returns the number of monomials of exactly a degree.
func (u *Update) MomentsOf(degree int) float64 { return u.Moments(degree) - u.Moments(degree-1) }

// TableSize returns about how many float64s of memory the numbering of the monomials and the maps' terms take.
func (u *Update) TableSize(degree int) float64 {
	return u.Moments(degree)*(4+1.5*float64(degree)) + u.Counts.Maps*(2*u.Counts.Reads+8*u.Counts.Terms)
}

// DriftNorm returns ‖A‖₂, the rate of the mean update. For an extrapolation it is doubled, for the copy at 2α.
func (u *Update) DriftNorm() float64 { return u.System.Iterate.Fastest() * u.System.Base.NormA }

// StepNorm is DriftNorm for the largest single update: the largest ‖Â‖₂ over the transitions.
func (u *Update) StepNorm() float64 { return u.System.Iterate.Fastest() * u.System.Base.StepNorm() }

// Rate is DriftNorm as a unit, by which one may divide: it is not 0 even if A is.
func (u *Update) Rate() float64 { return u.System.Iterate.Fastest() * u.System.Rate() }

// RelativeStep returns α·Rate, the fraction of e by which a mean step can move it, up to 1.
func (u *Update) RelativeStep(alpha float64) float64 { return min(1, alpha*u.Rate()) }

// TypicalSize returns a power of two of about the size of e: the larger of its start and of a step from 0 at
// α = 1/‖A‖₂.
func (u *Update) TypicalSize() float64 {
	s := u.System
	size, rowSize := vec.Largest(s.Initial), largestEntry(s.Update.Rows)
	for _, t := range s.Base.Update.Terms {
		residual := vec.Largest(t.Constant) + vec.Largest(t.Noise)
		size = max(size, residual*rowSize/s.Rate())
	}
	return model.PowerOfTwoBelow(size)
}

func largestEntry(m *mat.Dense) float64 { return max(mat.Max(m), -mat.Min(m)) }
