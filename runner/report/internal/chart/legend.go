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
		last := len(rows) - 1
		keyStartsRow := i == len(named) && last >= 0 && rows[last].width()+entries(f.Key).width() > width
		if last >= 0 && !keyStartsRow && rows[last].width()+(entries{entry}).width() <= width {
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
				i, all = len(all), append(all, Series{Label: s.Label, Color: s.Color})
			}
			all[i].Line, all[i].Marker, all[i].Band = max(all[i].Line, s.Line), max(all[i].Marker, s.Marker), all[i].Band || s.Band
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
			swatch := vg.Rectangle{Min: vg.Point{X: x, Y: y - legendRow/3}, Max: vg.Point{X: x + legendSwatch, Y: y + legendRow/3}}
			c.SetColor(tint(entry.Color))
			c.Fill(swatch.Path())
		}
		if entry.Line != NoLine {
			c.StrokeLine2(entry.lineStyle(), x, y, x+legendSwatch, y)
		}
		if entry.Marker != NoMarker {
			entry.drawMarker(c, vg.Point{X: x + legendSwatch/2, Y: y}, len(entry.Points) > 0 && entry.Points[0].Hollow)
		}
		labels = append(labels, newLabel(entry.Label, textSize, vg.Point{X: x + legendSwatch + margin/2, Y: y}, flushLeft, centre))
		x += entries{entry}.width()
	}
	return labels
}
