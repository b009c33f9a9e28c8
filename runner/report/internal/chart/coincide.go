package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// Two lines can both be seen where they are apart by this share of a panel's height. They coincide unless they are so
// at more than a fewPoints share of their points.
const leastGap, fewPoints = 0.008, 0.15

// coincidences returns a sentence for each set of named curves of which only one can be seen.
func (f Figure) coincidences() (notes []string) {
	const mostNamed = 2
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
		if count := len(panelsOf[set]); where != "" && count > mostNamed {
			where = fmt.Sprintf(" in %d of the panels", count)
		}
		notes = append(notes, "Curves coincide"+where+": "+set+".")
	}
	return notes
}

// briefName tells the panel from the figure's others: by one of its headings, or else by two.
func (p Panel) briefName(f Figure) string {
	for _, name := range []func(Panel) string{
		func(p Panel) string { return p.Y.Label },
		func(p Panel) string { return p.Title },
		func(p Panel) string { return p.X.Label },
	} {
		namesakes := slices.DeleteFunc(slices.Clone(f.Panels), func(other Panel) bool { return name(other) != name(p) })
		if len(namesakes) == 1 && name(p) != "" {
			return name(p)
		}
	}
	return words.Join(", ", p.Y.Label, p.Title)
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
	if p.X.Names != nil { // they are set side by side
		return nil
	}
	x, y := p.extents()
	var firsts []Series
	for _, s := range p.Series {
		if s.Label == "" || s.Line == NoLine || s.Line.isBroken() {
			continue
		}
		i := slices.IndexFunc(firsts, func(first Series) bool {
			return p.coincide(first, s, y) || p.shadows(first, s, x, y)
		})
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
	var near, far, ofB float64
	for _, point := range b.Points {
		if !p.places(point) {
			continue
		}
		ofB++
		switch other, isShared := heights[point.X]; {
		case !isShared:
		case math.Abs(other-height(point)) > leastGap:
			far++
		case 0 < other && other < 1:
			near++
		}
	}
	return far <= fewPoints*(near+far) && 2*near > min(float64(len(heights)), ofB)
}

// shadows compares two lines point by point, as suits those that are no functions of x, such as ellipses.
func (p Panel) shadows(a, b Series, x, y extent) bool {
	return len(a.Points) > 1 && slices.EqualFunc(a.Points, b.Points, func(m, n Point) bool {
		across, up := p.X.scale(m.X)-p.X.scale(n.X), p.Y.scale(m.Y)-p.Y.scale(n.Y)
		return math.Hypot(across/x.width(), up/y.width()) <= leastGap
	})
}
