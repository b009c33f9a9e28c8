package figures

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

const (
	drawnLaws = 3
	// The densities cover all but this share of each law's mass at either end.
	densityTail = 0.001
	// They have about ∛paths bins, within these bounds.
	fewestBins = 12
	mostBins   = 60
	// A tail is drawn while it holds this many paths, in at most this many points.
	tailPaths  = 10
	tailPoints = 120
	// The quantile plot has levels evenly spaced in normal scores, up to this one.
	quantileScore  = 3.5
	quantileLevels = 41
)

// A law is a distribution function, known at the edges of bins and taken as linear between them.
type law struct {
	style      chart.Series
	edges, cdf []float64
	paths      float64
}

// below returns the share of the paths at or below x, which must lie within the edges.
func (l law) below(x float64) float64 { return interpolate(l.edges, l.cdf, x) }

// quantile is NaN where it lies outside the edges.
func (l law) quantile(level float64) float64 { return interpolate(l.cdf, l.edges, level) }

// interpolate returns the y at x along the points (xs, ys), with xs ascending, or NaN outside them.
func interpolate(xs, ys []float64, x float64) float64 {
	i, found := slices.BinarySearch(xs, x)
	switch {
	case found:
		return ys[i]
	case i == 0 || i == len(xs):
		return math.NaN()
	}
	return ys[i-1] + (ys[i]-ys[i-1])*(x-xs[i-1])/(xs[i]-xs[i-1])
}

// lastLaws returns those of the random processes at the last step, TD's first, and a row of that step.
func lastLaws(v *view.Variant, alpha float64, test string) (laws []law, last tables.Distribution) {
	rows := lists.Filter(v.Distributions, func(r tables.Distribution) bool {
		return r.Alpha == alpha && r.Test == test && r.CDF != nil
	})
	if len(rows) == 0 {
		return nil, last
	}
	last = slices.MaxFunc(rows, func(a, b tables.Distribution) int { return cmp.Compare(a.Step, b.Step) })
	rows = lists.SortedBy(rows, func(r tables.Distribution) float64 { return r.X })
	for _, process := range randomProcesses() {
		l := law{style: styleOf(v, process)}
		for _, r := range rows {
			if r.Step != last.Step || r.Process != process {
				continue
			}
			l.edges = append(l.edges, r.X)
			l.cdf = append(l.cdf, *r.CDF)
			l.paths = float64(r.Paths)
		}
		if len(l.edges) > 1 {
			laws = append(laws, l)
		}
	}
	return laws, last
}

// Laws returns a figure for each of a few tests of a whole law.
func Laws(v *view.Variant) []chart.Figure {
	tests := lists.Spread(lists.Filter(v.Tests, view.IsLaw), drawnLaws)
	return lists.Map(tests, func(test string) chart.Figure { return lawFigure(v, test) })
}

func lawFigure(v *view.Variant, test string) chart.Figure {
	alpha := v.ShownStepsize()
	laws, last := lastLaws(v, alpha, test)
	if len(laws) == 0 {
		return chart.Figure{}
	}
	when := "t = " + words.Digits(last.Time, 3)
	if v.FixedLength() {
		when = "the end"
	}
	caption := fmt.Sprintf("The law of %s at %s, with α = %s, from %s. A tail is the share of the paths beyond x, "+
		"on the nearer side, and ends where %d paths are left. A model without noise has no density.",
		notation.Argument(test), when, v.Stepsize(alpha), words.Count(last.Paths, "path"), tailPaths)
	if v.HasModels() {
		caption += " The distance is the largest from a quarter of the run on."
	}
	distance := weakErrorPanel(v, test)
	distance.Title = "distance from " + styleOf(v, view.TD).Label
	distance.Y.Label = "Kolmogorov distance"
	f := newFigure(test, caption, distance) // the key is to that panel alone
	x := notation.Test(notation.Argument(test))
	f.Panels = []chart.Panel{densityPanel(laws, x), quantilePanel(laws, x), tailPanel(laws, x), distance}
	f.Notes = []string{"The laws are at " + when + ", with " + stepsizeLabel(alpha, v.Alphas) + "."}
	return f
}

// addMarkedLine draws the points just as they are.
func (p *panel) addMarkedLine(style chart.Series, line chart.Line, points []chart.Point) {
	repeated := style
	repeated.Repeats = true
	p.line(repeated, line, points)
	p.markers(style, points)
}

func densityPanel(laws []law, x string) chart.Panel {
	low, high := math.Inf(1), math.Inf(-1)
	paths := math.Inf(1)
	for _, l := range laws {
		first := sort.SearchFloat64s(l.cdf, densityTail) - 1
		last := sort.SearchFloat64s(l.cdf, 1-densityTail)
		low = min(low, l.edges[max(first, 0)])
		high = max(high, l.edges[min(last, len(l.edges)-1)])
		paths = min(paths, l.paths)
	}
	// Whole bins are merged, since a part of one has no count of its own.
	edges := lists.Filter(laws[0].edges, func(edge float64) bool { return low <= edge && edge <= high })
	bins := min(max(int(math.Cbrt(paths)), fewestBins), mostBins)
	stride := max(1, (len(edges)+bins/2)/bins)
	p := newPanel("density", chart.Axis{Label: x})
	p.Y = chart.Axis{Label: "probability density", Include: []float64{0}}
	for _, l := range laws {
		var points []chart.Point
		for right := stride; right < len(edges); right += stride {
			a, b := edges[right-stride], edges[right]
			density := (l.below(b) - l.below(a)) / (b - a)
			points = append(points, point((a+b)/2, &density))
		}
		p.addMarkedLine(l.style, chart.Solid, points)
	}
	return p.Panel
}

// quantilePanel plots each model's quantiles against those of the first law.
func quantilePanel(laws []law, x string) chart.Panel {
	reference := laws[0]
	p := newPanel("quantiles", chart.Axis{Label: x + " under " + reference.style.Label})
	p.Y.Label = x + " under the model"
	for _, l := range laws[1:] {
		var points []chart.Point
		for i := range quantileLevels {
			score := quantileScore * (2*float64(i)/(quantileLevels-1) - 1)
			level := math.Erfc(-score/math.Sqrt2) / 2
			pathsBeyond := min(level, 1-level) * min(l.paths, reference.paths)
			at := chart.Point{X: reference.quantile(level), Y: l.quantile(level)}
			if pathsBeyond >= tailPaths && !math.IsNaN(at.X+at.Y) {
				points = append(points, at)
			}
		}
		p.addMarkedLine(l.style, chart.Solid, points)
	}
	if len(p.Series) > 0 {
		diagonal := chart.Series{Color: reference.style.Color, Line: chart.Dashed, Part: "equal quantiles"}
		for _, end := range lists.Spread(p.Series[0].Points, 2) {
			diagonal.Points = append(diagonal.Points, point(end.X, &end.X))
		}
		p.Series = slices.Insert(p.Series, 0, diagonal)
	}
	return p.Panel
}

func tailPanel(laws []law, x string) chart.Panel {
	p := newPanel("tails", chart.Axis{Label: "x"})
	p.Y = chart.Axis{Label: "min{P(" + x + " ≤ x), P(" + x + " > x)}", Log: true}
	for _, l := range laws {
		var points []chart.Point
		for i, edge := range l.edges {
			if tail := min(l.cdf[i], 1-l.cdf[i]); tail*l.paths >= tailPaths {
				points = append(points, point(edge, &tail))
			}
		}
		p.addMarkedLine(l.style, chart.Solid, lists.Spread(points, tailPoints))
	}
	return p.Panel
}
