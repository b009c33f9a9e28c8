package sections

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

// A model and an algorithm that the report has never heard of. They are registered after its variables are set.
func init() {
	diffusion.Register(100, diffusion.Model{
		Name: "halved", DisplayName: "Halved", Meaning: "an SDE with half the noise",
		Noise: diffusion.LongRun, WeakOrder: 1, Rival: true,
	})
	algorithm.Register(algorithm.Kind{Name: "retrace", DisplayName: "Retrace(λ)"})
}

// tablesOf returns one variant, in which the SDE has its order on a variance and a rival does not.
func tablesOf(kind, rival string) *tables.Set {
	set := &tables.Set{Problems: []tables.Problem{{Algorithm: kind, Dimension: 1, Horizon: new(1.0)}}}
	const test = "var(theta1)"
	for _, alpha := range []float64{0.125, 0.25} {
		for _, process := range []string{view.TD, view.SDE, rival} {
			set.Moments = append(set.Moments, tables.Moment{Alpha: alpha, Process: process, Test: test, Exact: &alpha})
			set.Floors = append(set.Floors, tables.Floor{Alpha: alpha, Process: process, Exact: &alpha})
			set.Stationary = append(set.Stationary, tables.Stationary{Alpha: alpha, Process: process, Test: test})
		}
		set.WeakErrors = append(set.WeakErrors, tables.WeakError{Alpha: alpha, Model: rival, Test: test, Exact: &alpha})
	}
	rate := func(name, verdict string, order float64) tables.Rate {
		return tables.Rate{Model: name, Test: test, Source: tables.Exact, Order: &order, Expected: 2, Verdict: verdict}
	}
	set.Rates = []tables.Rate{rate(view.SDE, "consistent", 2), rate(rival, "inconsistent", 1)}
	return set
}

// drawn returns the summary, and the series of all the figures by their labels.
func drawn(t *testing.T, set *tables.Set) (string, map[string]chart.Series) {
	t.Helper()
	documents := Describe(set)
	page := document.NewPage(documents, "", "")
	if err := page.DrawFigures(0); err != nil {
		t.Fatal(err)
	}
	series := map[string]chart.Series{}
	for _, f := range page.Figures {
		for _, p := range f.Chart.Panels {
			for _, s := range p.Series {
				s.Marker = max(s.Marker, series[s.Label].Marker)
				series[s.Label] = s
			}
		}
	}
	return strings.Join(strings.Fields(documents[0].Text()), " "), series
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

func TestNewDefinitionsGetTheirNamesAndAStyle(t *testing.T) {
	text, series := drawn(t, tablesOf("retrace", "halved"))
	wantPhrases(t, text, "td Retrace(0)", "halved an SDE with half the noise", "halved Ruled out by var(theta1)")
	own := series["Halved"]
	if own.Color == nil || own.Marker == chart.NoMarker {
		t.Fatalf("the new model is drawn as %+v", own)
	}
	for _, label := range []string{"Retrace(0)", "SDE"} {
		if other := series[label]; other.Color == nil || other.Color == own.Color || other.Marker == own.Marker {
			t.Errorf("%s is drawn as %+v", label, other)
		}
	}
	if got := notation.Value("algorithm", "retrace(zeta=2,eta=3)"); got != "Retrace(zeta = 2, η = 3)" {
		t.Errorf("a swept value reads %q", got)
	}
}

func TestNamesThatThisBuildLacks(t *testing.T) {
	set := tablesOf("later", "unheard")
	text, _ := drawn(t, set)
	wantPhrases(t, text, "td the algorithm later", "at least 1.75 on var(theta1)")

	set.Rates, set.Problems[0].Steps = nil, new(int64(10))
	text, _ = drawn(t, set)
	wantPhrases(t, text, "After 10 steps")
}

func TestTheStoredVerdictLeads(t *testing.T) {
	set := tablesOf("td", "halved")
	for i := range set.Rates {
		set.Rates[i].JoinedVerdict = "unresolved"
	}
	text, _ := drawn(t, set)
	wantPhrases(t, text, "order is unresolved on var(theta1)", "halved Not ruled out")
}

func TestAParameterOfANewAlgorithmMayMoveItsFixedPoint(t *testing.T) {
	set := new(tables.Set)
	for _, zeta := range []float64{1, 2} {
		name := fmt.Sprint("zeta=", zeta)
		set.Problems = append(set.Problems, tables.Problem{
			Variant: name, Algorithm: "retrace", OtherParameters: name, Swept: map[string]any{"algorithm.zeta": zeta},
		})
	}
	if s := view.NewSweep(set); s.Compares("sqerr") || !s.Compares("msve") {
		t.Error("want msve to compare across the parameter, and sqerr not to")
	}
}
