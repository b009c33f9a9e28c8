package algorithm

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// Linear is the recursion that the problem itself gives, in [model.Problem.Recursion]:
//
//	θ ← θ + α(b(s) − A(s)θ),  or  θ ← θ + α(b(s, s′) − A(s, s′)θ).
type Linear struct{}

// Update implements [model.Algorithm]. It has one term for each coordinate of θ.
func (Linear) Update(p *model.RewardProcess) (*model.Update, error) {
	own := p.Problem.Recursion
	if own == nil {
		return nil, errors.New("the problem gives no A(s) and b(s)")
	}
	_, d := own.B.Dims()
	// used lists the places in own of the updates that are needed, and placeOf finds an outcome's in that list.
	used, placeOf := p.UserState, func(o model.Outcome) int { return o.From }
	if own.ByOutcome {
		used, placeOf = make([]int, len(own.A)), func(o model.Outcome) int { return o.Update }
		for i := range used {
			used[i] = i
		}
	}
	rows := mat.NewDense(d*(1+len(used)), d, nil) // the identity, then each A
	for place, i := range used {
		rows.Slice(d*(1+place), d*(2+place), 0, d).(*mat.Dense).Copy(own.A[i])
	}
	u := &model.Update{Transitions: p.Transitions(), Rows: rows, Blocks: 1}
	for i := range d {
		rows.Set(i, i, 1)
		b := column(p, func(o model.Outcome) float64 { return own.B.At(used[placeOf(o)], i) })
		rowOfA := column(p, func(o model.Outcome) int32 { return int32(d*(1+placeOf(o)) + i) })
		unit := column(p, func(model.Outcome) int32 { return int32(i) })
		term := along(model.Part{Row: rowOfA, Scale: -1}, model.Part{Row: unit, Scale: 1})
		term.Constant = b
		u.Terms = append(u.Terms, term)
	}
	return u, nil
}

func (Linear) String() string { return "linear" }
