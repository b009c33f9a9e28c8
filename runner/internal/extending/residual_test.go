package extending

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// residual blends TD(0), at κ = 0, with the gradient of the squared TD error, at κ = 1:
//
//	θ ← θ + αδ(φ − κγφ′).
type residual struct{ kappa float64 }

func (a residual) Update(p *model.RewardProcess) (*model.Update, error) {
	u, err := algorithm.TD{}.Update(p)
	if err != nil {
		return nil, err
	}
	next := model.Part{Scale: -a.kappa}
	for _, o := range p.Outcomes {
		next.Row = append(next.Row, int32(o.To))
		next.Weights = append(next.Weights, o.Discount*o.Ratio)
	}
	u.Terms[0].Write = append(u.Terms[0].Write, next)
	return u, nil
}

func (a residual) Settings() (string, algorithm.Values) {
	return "residual", algorithm.Values{"kappa": a.kappa}
}

func (a residual) String() string { return algorithm.Name(a) }

func init() {
	algorithm.Register(algorithm.Kind{
		Name:        "residual",
		DisplayName: "Residual TD",
		Parameters:  []algorithm.Parameter{{Name: "kappa", Default: 1, Least: 0, Most: 1}},
		New:         func(v algorithm.Values) algorithm.Rule { return residual{kappa: v["kappa"]} },
	})
}
