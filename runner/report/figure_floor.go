package report

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/tables"
)

const (
	floorLabel      = "floor E‖θ − θ*‖² / α"
	floorPrediction = "predicted, tr Σ"
)

func floorReading(x float64, r tables.Floor) reading {
	r = perAlpha(r)
	return reading{estimated(x, r.MSE, r.Stderr, r.Low, r.High), r.Exact}
}

func (v *variant) floorFigure() figure {
	p := newPanel("", v.stepsizeAxis())
	for _, process := range processes {
		if processNamed(process).Random() {
			p.add(v.style(process), collect(v.floors(process), func(r tables.Floor) reading { return floorReading(r.Alpha, r) }))
		}
	}
	p.add(theoryStyle(floorPrediction), collect(v.floors(td), func(r tables.Floor) reading {
		return exactReading(r.Alpha, perAlpha(r).Predicted)
	}))
	p.Y = valueAxis(floorLabel, p.Series)
	return figure{"floor", "The stationary mean of ‖θ − θ*‖², divided by the stepsize. A process with the right noise " +
		"meets the prediction as α shrinks. A floor that does not exist is left out.", keyed(p.Panel)}
}

// floorQuantities returns the floors over α, each at the stepsize of the variant's leadFloor, and their prediction.
func (s sweep) floorQuantities() []quantity {
	floor := func(process string, style chart.Series) quantity {
		return quantity{style, func(v *variant, x float64) reading {
			lead, _ := v.leadFloor()
			return floorReading(x, cmp.Or(where(v.floors(process), func(r *tables.Floor) bool { return r.Alpha == lead.Alpha })...))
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
	caption := "Each variant's floor, at the smallest stepsize where it was measured. Theorem 3.4 bounds it by a multiple of " +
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
	p := newPanel("", gridAxis(label, xs))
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
	p.Y = valueAxis(floorLabel, p.Series)
	if p.X.Log { // so that proportion shows as a straight line
		p.Y = logAxis(floorLabel, p.Series)
	}
	return p.Panel, varies
}
