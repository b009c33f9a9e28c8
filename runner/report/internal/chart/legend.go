package chart

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// entries is a row of the legend. An entry is a series without its points, or with one if its marker is hollow.
type entries []Series

// legend lays out the series that are drawn, and then the key, in rows that fit the figure.
func (f Figure) legend() []entries {
	width := vg.Length(f.Width())
	named := f.namedSeries()
	all := slices.Concat(named, f.Key)
	var rows []entries
	for i, entry := range all {
		together := entries{entry}
		if i == len(named) { // the key starts a row of its own, unless all of it fits
			together = f.Key
		}
		if last := len(rows) - 1; last >= 0 && rows[last].width()+together.width() <= width {
			rows[last] = append(rows[last], entry)
		} else {
			rows = append(rows, entry.wrapped(width)...)
		}
	}
	return rows
}

// namedSeries returns an entry for each label that is drawn, with the line and the marker of all its series.
func (f Figure) namedSeries() entries {
	var all entries
	for _, p := range f.Panels {
		for _, s := range p.Series {
			if s.Label == "" || !p.shows(s) {
				continue
			}
			i := slices.IndexFunc(all, func(e Series) bool { return e.Label == s.Label })
			if i < 0 {
				i = len(all)
				all = append(all, Series{Label: s.Label, Color: s.Color})
			}
			entry := &all[i]
			entry.Line = max(entry.Line, s.Line)
			entry.Marker = max(entry.Marker, s.Marker)
			entry.Band = entry.Band || s.Band
		}
	}
	return all
}

// longestEntry bounds, in characters, what one of a user's names can add to a figure.
const longestEntry = 300

// wrapped returns the rows of one entry, whose label continues on further rows if it must.
func (s Series) wrapped(width vg.Length) []entries {
	var rows []entries
	for rest := []rune(clip(s.Label, longestEntry)); len(rest) > 0; s = (Series{}) {
		n := len(rest)
		for n > 1 && (entries{{Label: string(rest[:n])}}).width() > width {
			n = lastBreak(rest[:n])
		}
		s.Label, rest = string(rest[:n]), rest[n:]
		rows = append(rows, entries{s})
	}
	return rows
}

// lastBreak returns the length of line without its last word, or without its last letter if it is one word.
func lastBreak(line []rune) int {
	for n := len(line) - 1; n > 0; n-- {
		if line[n-1] == ' ' {
			return n
		}
	}
	return len(line) - 1
}

func (row entries) width() (width vg.Length) {
	for _, entry := range row {
		width += legendSwatch + textWidth(entry.Label, textSize) + 2.5*margin
	}
	return width
}

// draw draws the row's swatches, and returns its text.
func (row entries) draw(c draw.Canvas, y vg.Length) (labels []label) {
	x := c.Center().X - row.width()/2 + margin
	for _, entry := range row {
		if entry.Band {
			low, high := vg.Point{X: x, Y: y - legendRow/3}, vg.Point{X: x + legendSwatch, Y: y + legendRow/3}
			c.SetColor(tint(entry.Color))
			c.Fill(vg.Rectangle{Min: low, Max: high}.Path())
		}
		if entry.Line != NoLine {
			c.StrokeLine2(entry.lineStyle(), x, y, x+legendSwatch, y)
		}
		if entry.Marker != NoMarker {
			hollow := len(entry.Points) > 0 && entry.Points[0].Hollow
			entry.drawMarker(c, vg.Point{X: x + legendSwatch/2, Y: y}, hollow)
		}
		start := vg.Point{X: x + legendSwatch + margin/2, Y: y}
		labels = append(labels, newLabel(entry.Label, textSize, start, flushLeft, centre))
		x += entries{entry}.width()
	}
	return labels
}
