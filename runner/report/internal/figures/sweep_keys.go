package figures

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
)

// A measure is one panel of results against some property of the variants. Its first quantity is the main one.
type measure struct {
	label, title string
	// include makes the axis linear, with these values in view.
	include    []float64
	isStepsize bool // so its axis is that of the grid
	quantities []quantity
}

// A quantity is a number that each variant has. The x of its datum does not matter.
type quantity struct {
	style chart.Series
	read  func(*view.Variant) datum
}

// against returns the quantity of each variant at that variant's place.
func (q quantity) against(place func(*view.Variant) float64, variants []*view.Variant) []datum {
	return lists.Map(variants, func(v *view.Variant) datum {
		d := q.read(v)
		d.X = place(v)
		return d
	})
}

// keyAxis returns the axis of a swept key, and each variant's place on it.
func keyAxis(s view.Sweep, key string) (chart.Axis, func(*view.Variant) float64) {
	values := s.Values(key)
	if _, allNumbers := lists.Last(values).(float64); allNumbers { // text sorts last
		place := func(v *view.Variant) float64 { return v.Swept[key].(float64) }
		return gridAxis(notation.Key(key), lists.Map(s.Variants, place)), place
	}
	names := lists.Map(values, func(value any) string { return notation.Value(key, view.SweptText(value)) })
	place := func(v *view.Variant) float64 { return float64(slices.Index(values, v.Swept[key])) }
	return chart.Axis{Label: notation.Key(key), Names: names}, place
}

const choiceCaption = "A value divided by α is taken at a stepsize that the variants share. " +
	"If they share none, each is taken at its smallest."

// keyFigure plots the variants' results against a swept key. With several settings of the
// other keys, a panel has its main quantity in each of them, in place of all its quantities.
func keyFigure(s view.Sweep, key string) chart.Figure {
	var measures []measure
	if s.FixedLength() {
		measures = errorMeasures(s, key)
	}
	s.Variants = s.Those(func(v *view.Variant) bool { return v.Swept[key] != nil })
	o := newOverlay(s, s.VariedKeys(key))
	x, place := keyAxis(s, key)
	caption := "The results against " + key + ". Exact quantities that do not change with it are left out."
	if !s.FixedLength() {
		measures = orderMeasures(s)
		caption += " An exact order is drawn only if it gave a verdict. It may be fitted on smaller stepsizes " +
			"than the simulated one. " + choiceCaption
		if len(o.settings) > 1 {
			caption += " Orders and weak errors are the SDE's. Floors and limits are the algorithm's."
		}
	}
	var panels []chart.Panel
	for _, m := range measures {
		p := o.newPanel(m.title, x)
		if s.FixedLength() { // each seed has the same row of the ranking
			p.pool = func(_ float64, seeds []datum) datum { return seeds[0] }
		}
		if len(o.settings) == 1 {
			for _, q := range m.quantities {
				p.add(q.style, q.against(place, s.Variants))
			}
		} else {
			for i, setting := range o.settings {
				p.add(o.style(i, view.TD), m.quantities[0].against(place, setting))
			}
		}
		p.Y = valueAxis(m.label, p.Series)
		if m.isStepsize {
			p.Y = gridAxis(m.label, s.Stepsizes())
		}
		if m.include != nil {
			p.Y.Log, p.Y.Include = false, m.include
		}
		if m.include != nil || slices.ContainsFunc(p.Series, varies) {
			panels = append(panels, p.Panel)
		}
	}
	return o.figure("sweep-"+key, caption, panels)
}

// varies reports whether a series has a measurement, or exact values that differ.
// A panel without such a series says nothing about the swept key.
func varies(s chart.Series) bool {
	known := lists.Filter(s.Points, isKnown)
	return slices.ContainsFunc(known, func(p chart.Point) bool { return isSimulated(s) || !same(p.Y, known[0].Y) })
}

// sweepFloorFigure plots the floor against the two quantities that bound it in Theorem 3.4,
// as far as the sweep changes them.
func sweepFloorFigure(s view.Sweep) chart.Figure {
	isOther := func(v *view.Variant) bool { return v.AlgorithmName() != s.Variants[0].AlgorithmName() }
	if s.Any(isOther) { // the points have no labels, and so must be of one algorithm
		return chart.Figure{}
	}
	o := newOverlay(s, s.VariedKeys("")).byMedians()
	o.leftOut = nil // it has a point for every variant
	mixing, mixingVaries := o.floorPanel(s, correlationTimeLabel, correlationTime)
	dimension, dimensionVaries := o.floorPanel(s, "effective dimension d_{eff}", effectiveDimension)
	var panels []chart.Panel
	if mixingVaries {
		panels = append(panels, mixing)
	}
	if dimensionVaries {
		panels = append(panels, dimension)
	}
	caption := "Each variant's floor. " + choiceCaption +
		" Theorem 3.4 bounds the floor by a multiple of α·τ_corr·d_eff. Here d_eff is taken at θ*. " +
		"Points are joined only where the sweep moves one way along the axis."
	return o.figure("sweep-floor", caption, panels)
}

const correlationTimeLabel = "correlation time τ_{corr}"

func correlationTime(v *view.Variant) *float64    { return v.TauCorr }
func effectiveDimension(v *view.Variant) *float64 { return v.DEff }

func (o overlay) floorPanel(s view.Sweep, label string, x func(*view.Variant) *float64) (_ chart.Panel, varies bool) {
	variants := s.Those(func(v *view.Variant) bool { return len(v.Floors) > 0 && !v.Unstable && x(v) != nil })
	if len(variants) == 0 {
		return chart.Panel{}, false
	}
	place := func(v *view.Variant) float64 { return *x(v) }
	places := lists.Distinct(lists.Map(variants, place))
	if same(slices.Max(places), slices.Min(places)) {
		return chart.Panel{}, false
	}
	descending := func(a, b float64) int { return cmp.Compare(b, a) }
	isMonotone := slices.IsSorted(places) || slices.IsSortedFunc(places, descending)
	oneSettingPerPlace := len(places)*o.seeds == len(variants)

	m := floorMeasure(s)
	p := o.newPanel(m.title, gridAxis(label, places))
	p.scattered = len(o.keys) != 1 || !oneSettingPerPlace || !isMonotone
	if !oneSettingPerPlace {
		p.pool = nil
	}
	for _, q := range m.quantities {
		p.add(q.style, q.against(place, variants))
	}
	p.Y = valueAxis(m.label, p.Series)
	if p.X.Log { // so that proportion shows as a straight line
		p.Y = logAxis(m.label, p.Series)
	}
	return p.Panel, true
}
