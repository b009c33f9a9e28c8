package chart

import (
	"math"
	"slices"
	"strings"
)

// apart is the share of a panel's height by which two lines must differ somewhere, for both to be seen.
const apart = 0.008

// coincidences returns a sentence for each set of named curves of which only one can be seen.
func (f Figure) coincidences() (notes []string) {
	var sets []string
	panelsOf := map[string][]string{}
	for _, p := range f.Panels {
		for _, labels := range p.coinciding() {
			set := listed(labels)
			if panelsOf[set] == nil {
				sets = append(sets, set)
			}
			panelsOf[set] = append(panelsOf[set], p.briefName(f))
		}
	}
	for _, set := range sets {
		where := ""
		if len(panelsOf[set]) < len(f.Panels) {
			where = " for " + listed(panelsOf[set])
		}
		notes = append(notes, "Curves coincide"+where+": "+set+".")
	}
	return notes
}

// briefName is the panel's title, unless another of the figure has that too.
func (p Panel) briefName(f Figure) string {
	isNamesake := func(other Panel) bool { return other.Title == p.Title && other.Y.Label != p.Y.Label }
	isAlike := func(other Panel) bool { return other.Title != p.Title && other.Y.Label == p.Y.Label }
	switch {
	case p.Title != "" && !slices.ContainsFunc(f.Panels, isNamesake):
		return p.Title
	case !slices.ContainsFunc(f.Panels, isAlike):
		return p.Y.Label
	}
	return joined(p.Y.Label, p.Title)
}

// listed writes "a, b and c". Items that have commas are parted by semicolons.
func listed(items []string) string {
	last := len(items) - 1
	switch {
	case last == 0:
		return items[0]
	case strings.Contains(strings.Join(items, ""), ","):
		return strings.Join(items, "; ")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// coinciding returns the labels of each set of unbroken lines that lie on one another. A broken line is always seen.
func (p Panel) coinciding() (sets [][]string) {
	_, y := p.extents()
	var firsts []Series
	for _, s := range p.Series {
		if s.Label == "" || s.Line == NoLine || s.Line.isBroken() {
			continue
		}
		i := slices.IndexFunc(firsts, func(first Series) bool { return p.coincide(first, s, y) })
		if i < 0 {
			firsts, sets = append(firsts, s), append(sets, []string{s.Label})
		} else if !slices.Contains(sets[i], s.Label) {
			sets[i] = append(sets[i], s.Label)
		}
	}
	return slices.DeleteFunc(sets, func(labels []string) bool { return len(labels) < 2 })
}

// coincide compares two lines wherever both have a point and one is in view. That must be most of the shorter one.
func (p Panel) coincide(a, b Series, y extent) bool {
	heights := map[float64]float64{}
	height := func(point Point) float64 { return min(max(float64(y.share(p.Y.scale(point.Y))), 0), 1) }
	for _, point := range a.Points {
		if p.places(point) {
			heights[point.X] = height(point)
		}
	}
	shared, ofB := 0, 0
	for _, point := range b.Points {
		if !p.places(point) {
			continue
		}
		ofB++
		other, isShared := heights[point.X]
		if isShared && math.Abs(other-height(point)) > apart {
			return false
		}
		if isShared && 0 < other && other < 1 {
			shared++
		}
	}
	return 2*shared > min(len(heights), ofB)
}
