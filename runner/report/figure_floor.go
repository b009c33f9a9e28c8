package report

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/tables"
)

const floorPrediction = "predicted, tr Σ"

func floorLabel(variants ...*variant) string {
	if ofLastIterate(variants...) != "" {
		return "last iterate's floor / α"
	}
	return "floor E‖θ − θ*‖² / α"
}

// floorTitle says whose floors a panel has, and at which stepsizes.
func (s sweep) floorTitle() string {
	return joined(chooseFloors(s.variants...).title(), s.ownership("sqerr"))
}

func floorReading(x float64, r tables.Floor) reading {
	r = perAlpha(r)
	return reading{estimated(x, r.MSE, r.Stderr, r.Low, r.High), r.Exact}
}

func (v *variant) floorFigure() figure {
	p := newPanel("", v.stepsizeAxis())
	for _, process := range processes {
		if processNamed(process).Random() {
			floors := collect(v.floors(process), func(r tables.Floor) reading { return floorReading(r.Alpha, r) })
			p.add(v.lastIterateStyle(process), floors)
		}
	}
	p.add(theoryStyle(floorPrediction), collect(v.floors(td), func(r tables.Floor) reading {
		return exactReading(r.Alpha, perAlpha(r).Predicted)
	}))
	p.Y = valueAxis(floorLabel(v), p.Series)
	return figure{"floor", "The stationary mean of ‖θ − θ*‖²" + ofLastIterate(v) +
		", divided by the stepsize. A process " +
		"with the right noise meets the prediction as α shrinks. A floor that is not known is left out.",
		keyed(p.Panel)}
}

// floorQuantities returns the floors over α, at the stepsizes that floorTitle gives, and their prediction.
func (s sweep) floorQuantities() []quantity {
	chosen := chooseFloors(s.variants...)
	floor := func(process string, style chart.Series) quantity {
		return quantity{style, func(v *variant, x float64) reading {
			return floorReading(x, v.floor(process, chosen[v]))
		}}
	}
	return []quantity{
		floor(td, s.recursionStyle()), floor(sde, processStyle(sde)), floor(iid, processStyle(iid)),
		scalar(theoryStyle(floorPrediction), func(p tables.Problem) *float64 { return p.FloorPerAlpha }),
	}
}

// floorFigure plots the floor against the two quantities that bound it in Theorem 3.4, if the sweep changes either.
func (s sweep) floorFigure() figure {
	mixing, mixingVaries := s.floorPanel("correlation time τ_{corr}", func(v *variant) *float64 { return v.problem.TauCorr })
	dimension, dimensionVaries := s.floorPanel("effective dimension d_{eff}", func(v *variant) *float64 { return v.problem.DEff })
	if !mixingVaries && !dimensionVaries {
		return figure{}
	}
	caption := "Each variant's floor. " + choiceCaption + " Theorem 3.4 bounds the floor by a multiple of " +
		"α·τ_corr·d_eff; here d_eff is taken at θ*. Points are joined only where the sweep moves one way along the axis."
	return s.figure("sweep-floor", caption, s.seeds(), []chart.Panel{mixing, dimension})
}

func (s sweep) floorPanel(label string, against func(*variant) *float64) (_ chart.Panel, varies bool) {
	variants := s.those(func(v *variant) bool { return len(v.Floors) > 0 && !v.problem.Unstable && against(v) != nil })
	if len(variants) == 0 {
		return chart.Panel{}, false
	}
	xs := collect(variants, func(v *variant) float64 { return *against(v) })
	varies = !same(slices.Max(xs), slices.Min(xs))
	if !varies { // what differences there are come from rounding
		xs = slices.Repeat(xs[:1], len(xs))
	}
	p := newPanel(s.floorTitle(), gridAxis(label, xs))
	places := distinct(xs)
	isMonotone := slices.IsSorted(places) || slices.IsSortedFunc(places, func(a, b float64) int { return cmp.Compare(b, a) })
	onePerPlace := len(places)*s.seeds() == len(xs)
	p.scattered = len(s.variedKeys()) != 1 || !onePerPlace || !isMonotone
	draw := (*panel).add
	if onePerPlace {
		draw = s.drawer()
	}
	for _, q := range s.floorQuantities() {
		readings := make([]reading, len(variants))
		for i, v := range variants {
			readings[i] = q.read(v, xs[i])
		}
		draw(p, q.style, readings)
	}
	p.Y = valueAxis(floorLabel(s.variants...), p.Series)
	if p.X.Log { // so that proportion shows as a straight line
		p.Y = logAxis(p.Y.Label, p.Series)
	}
	return p.Panel, varies
}
