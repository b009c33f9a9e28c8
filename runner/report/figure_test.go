package report

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/tables"
)

func changed(set *tables.Set, changes ...func(*tables.Set)) *tables.Set {
	for _, change := range changes {
		change(set)
	}
	return set
}

func chartOf(t *testing.T, set *tables.Set, name string) chart.Figure {
	t.Helper()
	figures := newPage(set, Choice{}).Figures
	i := slices.IndexFunc(figures, func(f *document.PageFigure) bool { return f.Name == name })
	if i < 0 {
		t.Fatalf(
			"no figure %s among %v",
			name,
			lists.Map(figures, func(f *document.PageFigure) string { return f.Name }),
		)
	}
	return figures[i].Chart
}

func isKnown(p chart.Point) bool { return !math.IsNaN(p.Y) }

func same(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(a) }

// wantCurve checks that the panel has points under the label, all on the curve y.
func wantCurve(t *testing.T, p chart.Panel, label string, tolerance float64, y func(x float64) float64) {
	t.Helper()
	checked := 0
	for _, s := range lists.Filter(p.Series, func(s chart.Series) bool { return s.Label == label }) {
		isDrawn := func(at chart.Point) bool { return isKnown(at) && (!p.X.Log || at.X > 0) }
		for _, at := range lists.Filter(s.Points, isDrawn) {
			checked++
			if want := y(at.X); !(math.Abs(at.Y-want) <= tolerance*math.Abs(want)+1e-12) {
				t.Fatalf("%s is %g at %g, want %g", label, at.Y, at.X, want)
			}
		}
	}
	if checked < 2 {
		t.Fatalf("%s has %d points", label, checked)
	}
}

func TestFiguresShowTheTablesValues(t *testing.T) {
	variance := chartOf(t, invented(), "weak-error").Panels[2]
	if variance.Title != "Var(θ₁)" {
		t.Errorf("the last panel is %s", variance.Title)
	}
	wantCurve(t, variance, "SDE", 0, func(alpha float64) float64 { return alpha * alpha })
	wantCurve(t, variance, "IID model", 0, func(alpha float64) float64 { return 3 * alpha })
	wantCurve(
		t,
		chartOf(t, invented(), "floor").Panels[0],
		"TD",
		0.0021,
		func(alpha float64) float64 { return 4 * (1 + alpha) },
	)
	wantCurve(
		t,
		chartOf(t, invented(), "gap").Panels[0],
		"α = 2⁻³",
		0,
		func(t float64) float64 { return t * math.Exp(-t) * 1.125 },
	)
}

func TestFiguresAreMathematicsInDistinctStyles(t *testing.T) {
	code := regexp.MustCompile(`theta|sqerr|problem\.|\^\d|\w\*\w|_[a-z]`)
	claims := inventedClaims()
	claims.Claims[0].XLabel = "τ_corr"
	each(claims.ClaimPoints, func(p *tables.ClaimPoint) { p.Series = strings.Replace(p.Series, "td", "sde: sqerr", 1) })
	for _, set := range []*tables.Set{
		changed(invented("theta1*theta2", "theta2^4", "sqerr", "var(theta1)"), withLaws),
		changed(invented(), withoutPaths),
		changed(invented(), withSteps), changed(largeSweep(6), withEpisodes), largeSweep(6), claims,
		swept(map[string]any{"problem.discount": 0.5}, map[string]any{"problem.discount": 0.9}),
	} {
		for _, f := range newPage(set, Choice{}).Figures {
			for _, p := range f.Chart.Panels {
				styles := map[string]chart.Series{}
				isNamedData := func(s chart.Series) bool { return s.Label != "" && s.Line < chart.Dashed }
				for _, s := range lists.Filter(p.Series, isNamedData) {
					styles[s.Label] = chart.Series{Color: s.Color, Marker: max(s.Marker, styles[s.Label].Marker)}
				}
				for label, s := range styles {
					for other, o := range styles {
						if other != label && (s.Color == o.Color || s.Marker == o.Marker) {
							t.Errorf("%s: %s looks like %s", f.Name, label, other)
						}
					}
				}
				labels := lists.Map(p.Series, func(s chart.Series) string { return s.Label })
				for _, text := range append(labels, p.Title, p.X.Label, p.Y.Label) {
					if code.MatchString(text) {
						t.Errorf("%s has the label %q", f.Name, text)
					}
				}
			}
		}
	}
}

func TestLawFigureOfNormalLaws(t *testing.T) {
	set := changed(invented(), withLaws)
	says(t, summary(t, set), "at least 0.25 on law(theta1) (expected ½, measured 0.50 by simulation).")
	panels := chartOf(t, set, "law-theta1").Panels
	const deviation = 1.1 // the SDE's
	wantCurve(t, panels[0], "SDE", 0.05, func(x float64) float64 {
		return math.Exp(-x*x/2/deviation/deviation) / deviation / math.Sqrt(2*math.Pi)
	})
	wantCurve(t, panels[1], "SDE", 1e-3, func(x float64) float64 { return deviation * x })
	wantCurve(
		t,
		panels[2],
		"SDE",
		1e-9,
		func(x float64) float64 { return math.Erfc(math.Abs(x)/deviation/math.Sqrt2) / 2 },
	)
	wantCurve(t, panels[3], "SDE", 0, func(alpha float64) float64 { return math.Sqrt(alpha) / 10 })
	withSteps(set)
	says(t, summary(t, set), "law(theta1) 2^-4 sde 0.0250 ± 0.0019", "Kolmogorov distance")
}

func TestTheoryLines(t *testing.T) {
	const alpha = 1.0 / 16 // the best
	for label, c := range map[string]struct {
		change func(*tables.Problem)
		want   func(k float64) float64
	}{
		"α tr Σ": {func(*tables.Problem) {}, func(float64) float64 { return 4 * alpha }},
		"tr(A⁻¹ΓA⁻ᵀ)/k": {func(p *tables.Problem) { p.Iterate, p.AverageVariance = "average", new(32.0) },
			func(k float64) float64 { return 32 / k }},
		"αₖ tr Σ": {
			func(p *tables.Problem) { p.SchedulePower, p.ScheduleTime = new(0.5), new(2.0) },
			func(k float64) float64 { return 4 * alpha / math.Sqrt(1+k/32) },
		},
		"slope −0.50": {
			func(p *tables.Problem) {
				p.SchedulePower, p.ScheduleSteps, p.DecayRate = new(1.0), new(16.0), new(0.25)
			},
			func(k float64) float64 { return (1 - math.Exp(-8)) / 8 * math.Sqrt(128/k) },
		},
	} {
		set := changed(invented("sqerr"), withSteps)
		c.change(&set.Problems[0])
		p := chartOf(t, set, "moments").Panels[0]
		wantCurve(t, p, label, 1e-12, c.want)
		if !p.X.Log || !p.Y.Log {
			t.Errorf("%s: the axes are not logarithmic", label)
		}
	}
}

func TestSensitivityDrawsTheRanking(t *testing.T) {
	set := changed(
		swept(map[string]any{"algorithm.lambda": 0.0}, map[string]any{"algorithm.lambda": 0.8}),
		withEpisodes,
	)
	wantCurve(t, chartOf(t, set, "sensitivity").Panels[0], "λ = 0.8", 1e-12, func(alpha float64) float64 {
		return (1 - math.Exp(-8)) * (alpha + 1/(256*alpha))
	})
}

func TestSeedsAreOneCurve(t *testing.T) {
	seed := func(seed float64) map[string]any { return map[string]any{"seed": seed} }
	set := changed(swept(lists.Map([]float64{1, 2, 3, 4, 5, 6, 7, 8}, seed)...), withoutExact)
	p := chartOf(t, set, "sweep-weak-error").Panels[0]
	marked := lists.Filter(p.Series, func(s chart.Series) bool { return s.Marker != chart.NoMarker })
	if len(marked) != 1 || len(marked[0].Points) < 2 {
		t.Fatalf("the markers are %+v", marked)
	}
	for _, at := range marked[0].Points {
		if !same(at.Low, at.X) || !same(at.Y, 1.35*at.X) || !same(at.High, 1.7*at.X) {
			t.Errorf("the median and the range are %+v", at)
		}
	}
}

func TestSweepPlotsTheFloorAgainstMixingAndDimension(t *testing.T) {
	set := swept(map[string]any{"sampling": "iid"}, map[string]any{"sampling": "markov"})
	each(set.Problems, func(p *tables.Problem) { p.FloorPerAlpha = new(4 * *p.TauCorr) })
	panels := chartOf(t, set, "sweep-floor").Panels
	wantCurve(t, panels[0], "predicted, tr Σ", 1e-12, func(tau float64) float64 { return 4 * tau })
	wantCurve(t, panels[1], "predicted, tr Σ", 1e-12, func(d float64) float64 { return 4 / (d - 1) })
}

func TestTheBestStepsizeStaysInViewWhereOnlyAModelImproves(t *testing.T) {
	set := changed(invented(), withSteps)
	each(set.Moments, func(m *tables.Moment) {
		switch {
		case m.Step == 0:
			m.Exact = new(0.1)
		case m.Process == ou:
			m.Mean, m.Exact = new(0.05), new(0.05)
		}
	})
	if ceiling := chartOf(t, set, "sensitivity").Panels[0].Y.Ceiling; ceiling < 0.125 {
		t.Errorf("the axis ends at %g, under the recursion's least error of 0.125", ceiling)
	}
}

func TestAnUnstableStepsizeDoesNotFlattenTheOtherCurves(t *testing.T) {
	set := changed(invented("sqerr"), withSteps)
	set.Problems[0].TDStabilityLimit = new(0.1)
	each(set.Moments, func(m *tables.Moment) {
		if m.Alpha > 0.1 {
			m.Mean = new(math.Pow(10, 10*m.Time-10))
			m.Exact = m.Mean
		}
	})
	high := 0.0
	for _, s := range chartOf(t, set, "curves").Panels[0].Series {
		for _, at := range lists.Filter(s.Points, isKnown) {
			high = max(high, at.Y)
		}
	}
	if high != 1 {
		t.Errorf("the curves reach %g, want the unstable one to end at 1", high)
	}
}
