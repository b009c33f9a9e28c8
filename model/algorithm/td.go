package algorithm

import "github.com/tdsde/tdsde/model"

// TD is TD(λ) with an accumulating trace (Sutton, 1988), weighted by ρ off policy:
//
//	z ← ρ(γ₋λz + φ),  θ ← θ + αδz.
//
// Its zero value is the paper's TD(0).
type TD struct{ Lambda float64 }

// Update implements [model.Algorithm].
func (a TD) Update(p *model.RewardProcess) (*model.Update, error) {
	s, err := newSamples(p, a)
	if err != nil {
		return nil, err
	}
	if a.Lambda == 0 { // z = ρφ
		return s.update(1, s.tdError(s.timesRatio(s.phi(theta, 1)))), nil
	}
	u := s.update(1, s.tdError(z(theta, 1)))
	u.Trace = s.trace(a.Lambda)
	return u, nil
}

// Settings implements [Rule].
func (a TD) Settings() (string, Values) { return "td", Values{"lambda": a.Lambda} }

func (a TD) String() string { return Name(a) }

func init() {
	Register(Kind{
		Name:             "td",
		DisplayName:      "TD(λ)",
		Parameters:       []Parameter{Lambda},
		New:              func(v Values) Rule { return TD{Lambda: v["lambda"]} },
		SolvesTDEquation: always,
	})
}
