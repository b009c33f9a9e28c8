package algorithm

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
)

// ETD is emphatic TD(λ) with equal interest in every state (Sutton, Mahmood and White, 2016):
//
//	f ← γ₋ρ₋f + 1,  z ← ρ(γ₋λz + (λ + (1 − λ)f)φ),  θ ← θ + αδz.
type ETD struct{ Lambda float64 }

// Update implements [model.Algorithm].
func (a ETD) Update(p *model.RewardProcess) (*model.Update, error) {
	s, err := newSamples(p, a)
	if err != nil {
		return nil, err
	}
	u := s.update(1, s.tdError(z(theta, 1)))
	u.Trace = s.trace(a.Lambda)
	if a.Lambda < 1 { // with g = f − 1, the emphasis is 1 + (1 − λ)g
		u.Trace.Emphasis = 1 - a.Lambda
		u.Trace.FollowOn = floats.MulTo(make([]float64, len(s.ratio)), s.discount, s.ratio)
	}
	return u, nil
}

// Settings implements [Rule].
func (a ETD) Settings() (string, Values) { return "etd", Values{"lambda": a.Lambda} }

func (a ETD) String() string { return Name(a) }

func init() {
	Register(Kind{
		Name:             "etd",
		DisplayName:      "ETD(λ)",
		Parameters:       []Parameter{Lambda},
		New:              func(v Values) Rule { return ETD{Lambda: v["lambda"]} },
		SolvesTDEquation: func(v Values) bool { return v["lambda"] == 1 }, // every emphasis is then 1
	})
}
