package trace

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/update"
)

// MeanUpdate returns an update with no trace and the same F. In it z is replaced by its mean given the transition,
//
//	Ratio[e]·(1 + Emphasis·E[g | s])·Rows[Row[e]] + Ratio[e]·E[c | s],
//
// which makes two parts of one. The vectors E[c | s] are appended to Rows.
func (l *Law) MeanUpdate(u *update.Update) *update.Update {
	if l == nil {
		return u
	}
	ownRows, _ := u.Rows.Dims()
	mean := *u
	mean.Trace = nil
	mean.Rows = mat.NewDense(ownRows+l.chain.N, u.Width(), nil)
	mean.Rows.Copy(u.Rows)

	carriedRow := make([]int32, len(u.Transitions))
	emphasised := slices.Clone(l.Ratio)
	for e, t := range u.Transitions {
		carriedRow[e] = int32(ownRows + t.From)
		m1 := l.First.RawRowView(t.From)
		if mu := m1[ConstantAt]; mu > 0 {
			emphasised[e] *= 1 + l.Emphasis*m1[FollowOnAt]/mu
			carried := m1[CarriedAt:] // empty if there is no c
			floats.ScaleTo(mean.Rows.RawRowView(ownRows + t.From)[:len(carried)], 1/mu, carried)
		}
	}

	replace := func(parts []update.Part) (replaced []update.Part) {
		for _, p := range parts {
			if p.Row == nil {
				replaced = append(replaced, along(p, l.Row, emphasised), along(p, carriedRow, l.Ratio))
			} else {
				replaced = append(replaced, p)
			}
		}
		return replaced
	}
	mean.Terms = slices.Clone(u.Terms)
	for j, t := range u.Terms {
		mean.Terms[j].Read = replace(t.Read)
		mean.Terms[j].Write = replace(t.Write)
	}
	return &mean
}

// along returns the part with weights[e]·Rows[row[e]] in place of the trace.
func along(p update.Part, row []int32, weights []float64) update.Part {
	if p.Weights != nil {
		weights = floats.MulTo(make([]float64, len(weights)), weights, p.Weights)
	}
	p.Row, p.Weights = row, weights
	return p
}
