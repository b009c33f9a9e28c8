package array

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/stream"
)

var (
	// BracketsBegin matches the start of an array in brackets, after any comments and "P = np.array(".
	// R's print, which begins with [,1] or [1,], is a table with labels.
	BracketsBegin = regexp.MustCompile(`^(?:\s*(?:#|>>>).*\n)*\s*(?:\w+\s*=\s*)?(?:[\w.]+\()?` +
		`(\[)\s*(?:[^,\s\d]|\d+(?:[^,\d]|,[^\]]))`)
	bracketsEnd = regexp.MustCompile(`^(?:(?:,[^\[\]]*)?\))?;?(?:\s*#.*)*\s*$`) // as in ", dtype=float32)"
	numPyScalar = regexp.MustCompile(`(?:np|numpy)\.\w+\(([^()]*)\)`)
	comment     = regexp.MustCompile(`#.*`)
	splitNumber = regexp.MustCompile(`^0\d+$`) // what is left of 0,05 or 1,000
)

// A bracketReader reads an array as JSON, Python's print and repr, and MATLAB's literals write it.
type bracketReader struct {
	text     []byte
	at       int
	line     int
	most     int // numbers
	mostAxes int
	shape    []int // the length of each axis, once one list at that depth has closed
	values   []float64
	lines    []int // of the innermost lists
}

// ReadBrackets reads a text whose head BracketsBegin matches.
func (a *Array) ReadBrackets(text []byte) error {
	const numbersPerEntry = 5 // zeros are held too, until the shape is known
	r := &bracketReader{text: text, most: min(limit.ArrayCells, numbersPerEntry*a.MaxEntries), mostAxes: a.mostAxes()}
	r.at = BracketsBegin.FindSubmatchIndex(text[:min(len(text), stream.HeadBytes)])[2]
	r.line = fault.LineOf(text, r.at)
	if err := r.list(0); err != nil {
		return err
	}
	if !bracketsEnd.Match(text[r.at:]) {
		return fault.At(r.line, "something follows the closing bracket; "+
			"keep one array in a file, with brackets around all its rows")
	}
	if err := a.setShape(r.shape); err != nil {
		return err
	}
	if len(r.shape) == 2 {
		a.Lines = r.lines
	}
	for i, value := range r.values {
		a.addByRows(i, value)
	}
	if len(a.Entries) > a.MaxEntries {
		return limit.TooManyEntries(a.MaxEntries)
	}
	return nil
}

// untilBracket moves to the next bracket, and returns what it passed, less comments.
func (r *bracketReader) untilBracket() (string, error) {
	length := bytes.IndexAny(r.text[r.at:], "[]")
	if length < 0 {
		return "", fault.At(r.line, "a bracket is never closed; give the whole array")
	}
	passed := string(r.text[r.at:][:length])
	r.at += length
	r.line += strings.Count(passed, "\n")
	if strings.Contains(passed, "...") {
		return "", fault.At(r.line, "print has left out part of the array (...); save it with numpy.save")
	}
	if strings.Contains(passed, "#") {
		passed = comment.ReplaceAllString(passed, "")
	}
	return passed, nil
}

// list reads from an opening bracket to just past its closing one.
func (r *bracketReader) list(depth int) error {
	if depth == r.mostAxes {
		return fault.At(r.line, "the array has too many axes; give one with at most %d axes", r.mostAxes)
	}
	r.at++
	line := r.line
	for inner := 0; ; inner++ { // the lists within it
		between, err := r.untilBracket()
		if err != nil {
			return err
		}
		closes := r.text[r.at] == ']'
		switch {
		case closes && inner == 0:
			r.at++
			return r.innermost(depth, line, between)
		case strings.Trim(between, ",; \t\r\n") != "":
			return fault.At(r.line, "%s stands outside a row; put brackets around each row",
				cell.Excerpt(strings.TrimSpace(between)))
		case closes:
			r.at++
			return r.setLength(depth, inner, line, false)
		}
		if err := r.list(depth + 1); err != nil {
			return err
		}
	}
}

// innermost reads a list of numbers, or rows of them that semicolons part.
func (r *bracketReader) innermost(depth, line int, text string) error {
	rows := strings.Split(strings.TrimRight(text, "; \t\r\n"), ";")
	if len(rows) == 1 {
		return r.row(depth, line, rows[0])
	}
	for _, row := range rows {
		if err := r.row(depth+1, line, row); err != nil {
			return err
		}
	}
	return r.setLength(depth, len(rows), line, false)
}

func (r *bracketReader) row(depth, line int, text string) error {
	if strings.Contains(text, "(") {
		text = numPyScalar.ReplaceAllString(text, "$1")
	}
	cells := strings.FieldsSeq(text)
	if strings.Contains(text, ",") {
		cells = strings.SplitSeq(strings.TrimRight(text, ", \t\r\n"), ",")
	}
	count := 0
	for content := range cells {
		if splitNumber.MatchString(content) {
			return fault.At(line, "a comma parts a number from %s; "+
				"write numbers with a decimal point and no thousands separator", cell.Excerpt(content))
		}
		value, err := cell.Parse(strings.Trim(content, "\"' \t\r\n"), cell.Point).Value(false)
		if err != nil {
			return fault.At(line, "%v", err)
		}
		if count == limit.States {
			return limit.TooLarge
		}
		if strings.TrimSpace(content) == "" {
			return fault.At(line, "two commas have no number between them; put one there")
		}
		if len(r.values) == r.most {
			return fault.At(line, "there are more than %d numbers, which is the limit in brackets; "+
				"save the array with numpy.save", r.most)
		}
		r.values = append(r.values, value)
		count++
	}
	r.lines = append(r.lines, line)
	return r.setLength(depth, count, line, true)
}

// setLength checks that a list is like the others at its depth. The first list of numbers sets the number of axes.
func (r *bracketReader) setLength(depth, length, line int, ofNumbers bool) error {
	if r.shape == nil {
		r.shape = make([]int, depth+1)
	}
	lastAxis := len(r.shape) - 1
	if depth > lastAxis || ofNumbers != (depth == lastAxis) {
		return fault.At(line, "the brackets here nest differently from the first; make each row a list of numbers")
	}
	if length == 0 || length != cmp.Or(r.shape[depth], length) {
		return fault.At(line, "this list has %d entries and an earlier one has %d; "+
			"give all the same number, at least one", length, r.shape[depth])
	}
	r.shape[depth] = length
	return nil
}
