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
	isOpen := false // the last row may take more, which that of a wrapped label may not
	for i, entry := range all {
		together := entries{entry}
		if i == len(named) { // the key starts a row of its own, unless all of it fits
			together = f.Key
		}
		if last := len(rows) - 1; isOpen && rows[last].width()+together.width() <= width {
			rows[last] = append(rows[last], entry)
		} else {
			own := entry.wrapped(width)
			rows, isOpen = append(rows, own...), len(own) == 1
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
		}
	}
	return all
}

// longestEntry bounds, in characters, what one of a user's names can add to a figure.
const longestEntry = 300

// wrapped returns the rows of one entry, whose label continues on further rows if it must.
func (s Series) wrapped(width vg.Length) (rows []entries) {
	for _, line := range wrap(s.Label, textSize, width-entries{{}}.width()) {
		s.Label = line
		rows, s = append(rows, entries{s}), Series{}
	}
	return rows
}

// noteLines returns the lines of text under the legend.
func (f Figure) noteLines() (lines []string) {
	for _, note := range slices.Concat(f.Notes, f.coincidences()) {
		lines = append(lines, wrap(note, tickSize, vg.Length(f.Width())-2*margin)...)
	}
	return lines
}

// wrap breaks a text into lines that fit a width.
func wrap(text string, size, width vg.Length) (lines []string) {
	for rest := []rune(clip(text, longestEntry)); len(rest) > 0; {
		n := len(rest)
		for n > 1 && textWidth(string(rest[:n]), size) > width {
			n = lastBreak(rest[:n])
		}
		lines, rest = append(lines, string(rest[:n])), rest[n:]
	}
	return lines
}

// lastBreak returns the length of line without its last word, or without its last letter if it is one word.
func lastBreak(line []rune) int {
	for n := len(line) - 1; n > 0; n-- {
		if isInEquation := line[n] == '=' || n > 1 && line[n-2] == '='; line[n-1] == ' ' && !isInEquation {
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
