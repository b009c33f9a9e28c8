package algorithm

import "github.com/tdsde/tdsde/model"

// GTD2 is the gradient method of Sutton and others (2009):
//
//	θ ← θ + αρ(φ·w)(φ − γφ′),  w ← w + ηα(ρδφ − (φ·w)φ).
type GTD2 struct{ Eta float64 }

// Update implements [model.Algorithm].
func (a GTD2) Update(p *model.RewardProcess) (*model.Update, error) {
	s, err := newSamples(p, a)
	if err != nil {
		return nil, err
	}
	return s.update(2,
		s.tdError(s.timesRatio(s.phi(w, a.Eta))),
		along(s.phi(w, 1), s.timesRatio(s.phi(theta, 1)), s.timesRatio(s.discountedNext(-1)), s.phi(w, -a.Eta)),
	), nil
}

// Settings implements [Rule].
func (a GTD2) Settings() (string, Values) { return "gtd2", Values{"eta": a.Eta} }

func (a GTD2) String() string { return Name(a) }

func init() {
	Register(Kind{
		Name:             "gtd2",
		DisplayName:      "GTD2",
		Parameters:       []Parameter{Eta},
		New:              func(v Values) Rule { return GTD2{Eta: v["eta"]} },
		SolvesTDEquation: always,
	})
}
