package algorithm

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// Linear is the recursion that the problem itself gives, in [model.Problem.Recursion]:
//
//	θ ← θ + α(b(s) − A(s)θ).
type Linear struct{}

// Update implements [model.Algorithm]. It has one term for each coordinate of θ.
func (Linear) Update(p *model.RewardProcess) (*model.Update, error) {
	own := p.Problem.Recursion
	if own == nil {
		return nil, errors.New("the problem gives no A(s) and b(s)")
	}
	_, d := own.B.Dims()
	rows := mat.NewDense(d*(1+p.N), d, nil) // the identity, then each A(s)
	for state, user := range p.UserState {
		rows.Slice(d*(1+state), d*(2+state), 0, d).(*mat.Dense).Copy(own.A[user])
	}
	u := &model.Update{Transitions: p.Transitions(), Rows: rows, Blocks: 1}
	for i := range d {
		rows.Set(i, i, 1)
		b := column(p, func(o model.Outcome) float64 { return own.B.At(p.UserState[o.From], i) })
		rowOfA := column(p, func(o model.Outcome) int32 { return int32(d*(1+o.From) + i) })
		unit := column(p, func(model.Outcome) int32 { return int32(i) })
		term := along(model.Part{Row: rowOfA, Scale: -1}, model.Part{Row: unit, Scale: 1})
		term.Constant = b
		u.Terms = append(u.Terms, term)
	}
	return u, nil
}

func (Linear) String() string { return "linear" }
