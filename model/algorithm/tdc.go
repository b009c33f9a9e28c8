package algorithm

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// TDC is TD with a gradient correction (Sutton and others, 2009; with a trace, Maei, 2011).
// With β > 0 it is TDRC, whose second weights are regularised (Ghiassian and others, 2020):
//
//	z ← ρ(γ₋λz + φ),  θ ← θ + α(δz − γ(1 − λ)(z·w)φ′),  w ← w + ηα(δz − (φ·w)φ − βw).
type TDC struct{ Lambda, Eta, Beta float64 }

// Update implements [model.Algorithm].
func (a TDC) Update(p *model.RewardProcess) (*model.Update, error) {
	s, err := newSamples(p, a)
	if err != nil {
		return nil, err
	}
	u := s.update(2)
	if a.Lambda == 0 { // z = ρφ
		u.Terms = []model.Term{
			s.tdError(s.timesRatio(s.phi(theta, 1)), s.timesRatio(s.phi(w, a.Eta))),
			along(s.phi(w, 1), s.timesRatio(s.discountedNext(-1)), s.phi(w, -a.Eta)),
		}
	} else {
		u.Trace = s.trace(a.Lambda)
		u.Terms = []model.Term{
			s.tdError(z(theta, 1), z(w, a.Eta)),
			along(z(w, 1), s.discountedNext(a.Lambda-1)),
			along(s.phi(w, 1), s.phi(w, -a.Eta)),
		}
	}
	if a.Beta > 0 {
		u.Common = mat.NewDense(2, 2, nil)
		u.Common.Set(w, w, -a.Eta*a.Beta)
	}
	return u, nil
}

// Settings implements [Rule].
func (a TDC) Settings() (string, Values) {
	values := Values{"lambda": a.Lambda, "eta": a.Eta, "beta": a.Beta}
	if a.Beta == 0 {
		return "tdc", values
	}
	return "tdrc", values
}

func (a TDC) String() string { return Name(a) }

func init() {
	newTDC := func(v Values) Rule { return TDC{Lambda: v["lambda"], Eta: v["eta"], Beta: v["beta"]} }
	Register(Kind{
		Name:             "tdc",
		DisplayName:      "TDC",
		Parameters:       []Parameter{Lambda, Eta},
		New:              newTDC,
		SolvesTDEquation: always,
	})
	Register(Kind{
		Name:             "tdrc",
		DisplayName:      "TDRC",
		Parameters:       []Parameter{Lambda, Eta, {Name: "beta", Default: 1, Least: 0, Most: largestRatio}},
		New:              newTDC,
		SolvesTDEquation: always,
	})
}
