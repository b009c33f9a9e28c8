package chart

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// CSV returns the figure's numbers: a row for each point, with the ends of its error bar.
func (f Figure) CSV() ([]byte, error) {
	rows := [][]string{{"panel", "series", "x", "y", "low", "high"}}
	for i, name := range f.panelNames() {
		p := f.Panels[i]
		for _, s := range p.Series {
			if s.Repeats {
				continue
			}
			points := s.Points
			if s.AllPoints != nil {
				points = s.AllPoints
			}
			for _, point := range points {
				if p.places(point) {
					rows = append(rows, p.row(name, s, point))
				}
			}
		}
	}
	var b bytes.Buffer
	err := csv.NewWriter(&b).WriteAll(rows)
	return b.Bytes(), err
}

func (p Panel) row(name string, s Series, point Point) []string {
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
	x, low, high := number(point.X), "", ""
	if p.X.Names != nil {
		x = asText(p.X.Names[int(math.Round(point.X))])
	}
	if point.HasBar() && !math.IsInf(point.High-point.Low, 0) {
		low, high = number(point.Low), number(point.High)
	}
	series := cmp.Or(words.Join(", ", s.Label, s.Part), p.Y.Label)
	return []string{asText(name), asText(series), x, number(point.Y), low, high}
}

// panelNames returns a name of its own for each panel: what its vertical axis shows, and its title.
func (f Figure) panelNames() []string {
	names, uses := make([]string, len(f.Panels)), map[string]int{}
	for i, p := range f.Panels {
		names[i] = words.Join(", ", p.Y.Label, p.Title)
		uses[names[i]]++
	}
	for i, p := range f.Panels {
		if uses[names[i]] > 1 {
			names[i] += fmt.Sprintf(", against %s (panel %d)", p.X.Label, i+1)
		}
	}
	return names
}

// asText keeps a spreadsheet from taking a label for a formula, as an apostrophe does when it is typed.
func asText(label string) string {
	if strings.IndexAny(strings.TrimSpace(label), "=+-@") == 0 {
		return "'" + label
	}
	return label
}
