package algorithm

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

func TestATakenNameIsRefused(t *testing.T) {
	before := len(Kinds())
	defer func() {
		if recover() == nil || len(Kinds()) != before {
			t.Error("a second td was registered")
		}
	}()
	Register(Kind{Name: "td"})
}

func TestEveryKindMakesARuleOfThatKind(t *testing.T) {
	for _, kind := range Kinds() {
		rule := kind.New(kind.Defaults())
		name, values := rule.Settings()
		if name != kind.Name || rule.String() != kind.Name {
			t.Errorf("%s makes a rule of the kind %s, which is written %s", kind.Name, name, rule)
		}
		for _, p := range kind.Parameters {
			if got, ok := values[p.Name]; !ok || got != p.Default {
				t.Errorf("%s has the parameters %v, and %s should be %g", kind.Name, values, p.Name, p.Default)
			}
			if p.Default < p.Least || p.Default > p.Most {
				t.Errorf("the default %s of %s is out of its range", p.Name, kind.Name)
			}
		}
	}
}

func TestANameShowsOnlyWhatIsNotADefault(t *testing.T) {
	for want, rule := range map[string]Rule{
		"td(lambda=0.5)":        TD{Lambda: 0.5},
		"tdc(lambda=0.5,eta=2)": TDC{Lambda: 0.5, Eta: 2},
		"tdrc(beta=3)":          TDC{Eta: 1, Beta: 3},
	} {
		if got := Name(rule); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// decaying is TD(0) with the term −θ, written in the way that would lose θ* from the steps.
type decaying struct{ TD }

func (decaying) Update(p *model.RewardProcess) (*model.Update, error) {
	u, err := TD{}.Update(p)
	u.Common = mat.NewDense(1, 1, []float64{-1})
	return u, err
}

func TestAnUpdateWhoseCommonPartReadsThetaIsRefused(t *testing.T) {
	problem := &model.Problem{States: 1, Outcomes: []model.Outcome{{Probability: 1, Reward: 1}}}
	_, err := model.NewSystem(problem, decaying{}, model.Setup{})
	if err == nil || !strings.Contains(err.Error(), "Common") {
		t.Errorf("got the error %v", err)
	}
}
