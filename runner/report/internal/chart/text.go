package chart

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot/vg"
)

// Fonts lack several superscripts and subscripts, so all are set as small ordinary characters.
var (
	superscripts = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ")
	raised       = []rune("0123456789−+T")
	subscripts   = []rune("₀₁₂₃₄₅₆₇₈₉ₜₖₙₘᵢⱼ")
	lowered      = []rune("0123456789tknmij")
)

// The size of a script, and the heights and depths of a line, in ems.
const (
	scriptScale     = 0.72
	superscriptRise = 0.38
	subscriptRise   = -0.2
	ascent          = 0.92
	descent         = 0.28
)

// Power writes baseᵏ.
func Power(base, k int) string {
	switch k {
	case 0:
		return "1"
	case 1:
		return strconv.Itoa(base)
	}
	return strconv.Itoa(base) + Superscript(strconv.Itoa(k))
}

// Superscript writes an integer above the line.
func Superscript(integer string) string { return script(integer, superscripts) }

// Subscript writes a natural number below the line.
func Subscript(natural string) string { return script(natural, subscripts) }

func script(integer string, digits []rune) string {
	return strings.Map(func(r rune) rune {
		if r == '-' {
			return '⁻'
		}
		return digits[r-'0']
	}, integer)
}

// A typeStyle is how a character is set.
type typeStyle struct {
	rise   vg.Length // in ems above the baseline
	italic bool
}

// A piece is a stretch of text with one typeStyle.
type piece struct {
	text []rune
	typeStyle
	start vg.Length // in ems from the start of the line
}

// pieces interprets the text's scripts and italics.
func pieces(text string) []piece {
	var all []piece
	var braced vg.Length // the rise within ^{…} or _{…}
	letters := []rune(text)
	for i := 0; i < len(letters); i++ {
		r, rest := letters[i], letters[i+1:]
		opens := len(rest) > 0 && rest[0] == '{' && slices.Contains(rest, '}')
		switch {
		case r == '^' && opens:
			braced = superscriptRise
			i++
			continue
		case r == '_' && opens:
			braced = subscriptRise
			i++
			continue
		case r == '}' && braced != 0:
			braced = 0
			continue
		}
		shown, rise := unscripted(r)
		isIndex := rise != 0 && unicode.IsLower(shown)
		set := typeStyle{rise: rise + braced, italic: isVariable(letters, i) || isIndex}
		if len(all) == 0 || all[len(all)-1].typeStyle != set {
			all = append(all, piece{typeStyle: set, start: startAfter(all, set)})
		}
		all[len(all)-1].text = append(all[len(all)-1].text, shown)
	}
	return all
}

// startAfter returns where the next piece starts: after the others, or above the subscript that it follows.
func startAfter(previous []piece, next typeStyle) vg.Length {
	if n := len(previous); n > 0 && previous[n-1].rise < 0 && next.rise > 0 {
		return previous[n-1].start
	}
	return end(previous)
}

// end returns the width of the pieces in ems.
func end(all []piece) (width vg.Length) {
	for _, r := range all[max(len(all)-2, 0):] { // only the last two can be stacked
		width = max(width, r.start+r.width(1))
	}
	return width
}

// unscripted returns the ordinary character behind r, and its rise.
func unscripted(r rune) (rune, vg.Length) {
	if i := slices.Index(superscripts, r); i >= 0 {
		return raised[i], superscriptRise
	}
	if i := slices.Index(subscripts, r); i >= 0 {
		return lowered[i], subscriptRise
	}
	if !unicode.IsGraphic(r) { // XML has no way to write these
		return ' ', 0
	}
	return r, 0
}

// isVariable reports whether letters[i] is a lower-case Greek letter, or a Latin one outside any word.
func isVariable(letters []rune, i int) bool {
	latin := func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) }
	joins := func(j int) bool {
		return j >= 0 && j < len(letters) && (latin(letters[j]) || strings.ContainsRune("'.0123456789", letters[j]))
	}
	r := letters[i]
	if latin(r) {
		return r != 'a' && !joins(i-1) && !joins(i+1)
	}
	return unicode.Is(unicode.Greek, r) && unicode.IsLower(r)
}

// size returns the piece's own size within a line of the given size.
func (r piece) size(line vg.Length) vg.Length {
	if r.rise != 0 {
		return line * scriptScale
	}
	return line
}

func (r piece) width(line vg.Length) (width vg.Length) {
	for _, c := range r.text {
		width += glyphOf(c, r.italic).advance * r.size(line)
	}
	return width
}

func textWidth(text string, size vg.Length) vg.Length { return end(pieces(text)) * size }

// clip shortens text to at most n characters.
func clip(text string, n int) string {
	if letters := []rune(text); len(letters) > n {
		return string(letters[:n-1]) + "…"
	}
	return text
}

// fit makes text no wider than room: by smaller type down to smallestText, and then by shortening it.
func fit(text string, size, room vg.Length) (string, vg.Length) {
	if width := textWidth(text, size); width > room {
		size = max(smallestText, size*room/(width+1))
	}
	for n := min(len([]rune(text)), int(room)); n > 1 && textWidth(text, size) > room; n-- {
		text = clip(text, n)
	}
	return text, size
}
