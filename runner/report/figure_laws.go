package report

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/tables"
)

const (
	drawnLaws = 3
	// The densities cover all but this share of each law's mass at either end. They have about ∛paths bins, within these bounds.
	densityTail = 0.001
	fewestBins  = 12
	mostBins    = 60
	// A tail is drawn while it holds this many paths, in at most this many points.
	tailPaths  = 10
	tailPoints = 120
	// The quantile plot has levels evenly spaced in normal scores, up to this one.
	quantileScore  = 3.5
	quantileLevels = 41
)

// law is a distribution function, known at the edges of bins and taken as linear between them.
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
	i := sort.SearchFloat64s(xs, x)
	switch {
	case i < len(xs) && xs[i] == x:
		return ys[i]
	case i == 0 || i == len(xs):
		return math.NaN()
	}
	return ys[i-1] + (ys[i]-ys[i-1])*(x-xs[i-1])/(xs[i]-xs[i-1])
}

// laws returns those of the random processes at the last step, TD's first, and that step's row.
func (v *variant) laws(alpha float64, test string) (all []law, last tables.Distribution) {
	rows := where(v.Distributions, func(r *tables.Distribution) bool { return r.Alpha == alpha && r.Test == test && r.CDF != nil })
	if len(rows) == 0 {
		return nil, last
	}
	last = slices.MaxFunc(rows, func(a, b tables.Distribution) int { return cmp.Compare(a.Step, b.Step) })
	rows = where(rows, func(r *tables.Distribution) bool { return r.Step == last.Step })
	slices.SortFunc(rows, func(a, b tables.Distribution) int { return cmp.Compare(a.X, b.X) })
	for _, process := range processes {
		l := law{style: v.style(process)}
		for _, r := range where(rows, func(r *tables.Distribution) bool { return r.Process == process }) {
			l.edges, l.cdf, l.paths = append(l.edges, r.X), append(l.cdf, *r.CDF), float64(r.Paths)
		}
		if len(l.edges) > 1 && processNamed(process).Random() {
			all = append(all, l)
		}
	}
	return all, last
}

func (v *variant) lawSection() section {
	return section{
		title: "Whole laws", pageOnly: true,
		intro: "Means can agree where laws do not. The Kolmogorov distance is the largest difference between two distribution " +
			"functions. The laws of the recursion and of the SDE differ in their skewness by about √α, so their " +
			"distance is expected to have order ½, while a model with the wrong variance never comes close.",
		figures: func() []figure {
			return collect(spread(where(v.tests, func(test *string) bool { return isLaw(*test) }), drawnLaws), v.lawFigure)
		},
	}
}

func (v *variant) lawFigure(test string) figure {
	alpha := v.showcase()
	laws, last := v.laws(alpha, test)
	if len(laws) == 0 {
		return figure{}
	}
	x := notation.Test(notation.Argument(test))
	distance := v.weakErrorPanel(test)
	distance.Title, distance.Y.Label = "distance from "+v.style(td).Label, "Kolmogorov distance"
	f := keyed(distance)
	f.Panels = []chart.Panel{densityPanel(laws, x), quantilePanel(laws, x), tailPanel(laws, x), distance}
	moment := "t = " + digits(last.Time, 3)
	if v.fixedLength() {
		moment = "the end"
	}
	caption := "The law of " + notation.Argument(test) + " at " + moment + ", with α = " + v.stepsize(alpha) + ", from " +
		count(last.Paths, "path") + ". A tail is the share of the paths beyond x, on the nearer side, and ends where " +
		short(tailPaths) + " paths are left. A model without noise has no density."
	if len(v.models()) > 0 {
		caption += " The distance is the largest from a quarter of the run on."
	}
	return figure{test, caption, f}
}

// addLaw draws a curve of a law, which is simulated however smooth it looks.
func (p *panel) addLaw(style chart.Series, points []chart.Point) {
	p.line(style, chart.Solid, points)
	p.markers(style, points)
}

func densityPanel(laws []law, x string) chart.Panel {
	low, high := math.Inf(1), math.Inf(-1)
	for _, l := range laws {
		first := sort.SearchFloat64s(l.cdf, densityTail) - 1
		last := sort.SearchFloat64s(l.cdf, 1-densityTail)
		low, high = min(low, l.edges[max(first, 0)]), max(high, l.edges[min(last, len(l.edges)-1)])
	}
	// Whole bins are merged, since a part of one has no count of its own.
	edges := where(laws[0].edges, func(edge *float64) bool { return low <= *edge && *edge <= high })
	paths := slices.Min(collect(laws, func(l law) float64 { return l.paths }))
	bins := min(max(int(math.Cbrt(paths)), fewestBins), mostBins)
	stride := max(1, (len(edges)+bins/2)/bins)
	p := newPanel("density", chart.Axis{Label: x})
	p.Y = chart.Axis{Label: "probability density", Include: []float64{0}}
	for i, l := range laws {
		var points []chart.Point
		for right := stride; right < len(edges); right += stride {
			a, b := edges[right-stride], edges[right]
			points = append(points, chart.Point{X: (a + b) / 2, Y: (l.below(b) - l.below(a)) / (b - a)})
		}
		p.addLaw(l.style, points)
		if i == 0 {
			area := collect(points, func(at chart.Point) chart.Point { return chart.Point{X: at.X, Y: at.Y, High: at.Y} })
			p.Series = append(p.Series, chart.Series{Color: grey, Band: true, Points: area})
		}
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
			at := chart.Point{X: reference.quantile(level), Y: l.quantile(level)}
			if min(level, 1-level)*min(l.paths, reference.paths) >= tailPaths && !math.IsNaN(at.X+at.Y) {
				points = append(points, at)
			}
		}
		p.addLaw(l.style, points)
	}
	if len(p.Series) > 0 {
		diagonal := collect(spread(p.Series[0].Points, 2), func(at chart.Point) chart.Point { return chart.Point{X: at.X, Y: at.X} })
		p.Series = slices.Insert(p.Series, 0, chart.Series{Color: reference.style.Color, Line: chart.Solid, Points: diagonal})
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
				points = append(points, chart.Point{X: edge, Y: tail})
			}
		}
		p.addLaw(l.style, spread(points, tailPoints))
	}
	return p.Panel
}
