package load

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file's content without its byte-order mark, as UTF-8 if there
// was one, and with lines that end in \n or \r\n.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // the decoders replace what they cannot read
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}

// How much of a file is examined to find its delimiter and its header.
const (
	headLines = 60
	headBytes = 2000 // of a line
)

// A table is delimited text.
type table struct {
	m         *Matrix
	text      []byte
	head      []string // the beginnings of the first lines
	delimiter rune
	expect    Expect
	// order, if not nil, picks the cells of each line that has width of them.
	order []int
	width int
}

func (m *Matrix) readText(data []byte, expect Expect) error {
	t := &table{m: m, text: Text(data), expect: expect}
	if bytes.IndexByte(t.text[:min(len(t.text), headBytes)], 0) >= 0 {
		return m.errorf(0, "this is not text, .npy or Parquet; save a workbook as CSV, an array with numpy.save, and unpack an archive")
	}
	for line := range bytes.Lines(t.text) {
		if t.head = append(t.head, strings.TrimRight(string(line[:min(len(line), headBytes)]), "\r\n")); len(t.head) == headLines {
			break
		}
	}
	for _, t.delimiter = range delimiters {
		for i, line := range t.head {
			if header := t.split(strings.TrimLeft(line, "#")); isListHeader(header, expect) {
				return t.readList(header, i+1)
			}
		}
	}
	t.chooseDelimiter()
	return t.readMatrix()
}

// quotesLabel reports whether a line quotes its first cell and not its last, as R does.
func (t *table) quotesLabel(line int) bool {
	return line <= len(t.head) && strings.HasPrefix(t.head[line-1], `"`) && !strings.HasSuffix(strings.TrimRight(t.head[line-1], " \t,;"), `"`)
}

// delimiters are tried in this order.
var delimiters = []rune{'\t', ';', '|', ',', ' '}

// chooseDelimiter takes the delimiter that leaves most numbers whole.
func (t *table) chooseDelimiter() {
	best, bestScore := delimiters[0], math.MinInt
	for _, t.delimiter = range delimiters {
		score := 0
		for _, line := range t.head {
			if cells := t.split(line); len(cells) > 0 && !isComment(cells, t.delimiter) {
				score += rate(cells)
			}
		}
		if score > bestScore {
			best, bestScore = t.delimiter, score
		}
	}
	if t.delimiter = best; best == ',' && t.expect.vector && isDecimalColumn(t.head) {
		t.delimiter = ';'
	}
}

// rate scores a line by its numbers, less the cells that hold pieces of numbers.
// A title, which is mostly words, earns nothing.
func rate(cells []string) int {
	values, words, broken := 0, 0, 0
	for _, cell := range cells {
		switch {
		case cell == "":
		case isValue(cell):
			values++
		case strings.ContainsAny(cell, "0123456789"):
			broken++
		default:
			words++
		}
	}
	if words > values+1 {
		values = 0
	}
	return 2*values - broken
}

var commaDecimal = regexp.MustCompile(`^\s*([-+]?\d+)(,\d+)?%?\s*$`)

// isDecimalColumn reports whether lines like 0,5 can only be one column with
// decimal commas: what comes before the commas cannot be labels.
func isDecimalColumn(head []string) bool {
	seen, count, unlikeLabels := map[string]bool{}, 0, false
	for _, line := range head {
		if match := commaDecimal.FindStringSubmatch(line); match != nil {
			unlikeLabels = unlikeLabels || seen[match[1]] || match[2] == "" || match[1][0] == '-'
			seen[match[1]] = true
			count++
		} else if strings.Contains(line, ",") {
			return false
		}
	}
	return count > 2 && unlikeLabels
}

func isValue(cell string) bool {
	_, isWord := cellWords[strings.ToLower(cell)]
	return isWord || isNumber(cell)
}

func isComment(cells []string, delimiter rune) bool {
	if cells[0] == "#" && delimiter != ' ' && len(cells) > 1 && cells[1] != "" {
		return false // the corner of a header
	}
	return strings.HasPrefix(cells[0], "#") && !isValue(cells[0]) || strings.HasPrefix(cells[0], "%") || strings.HasPrefix(cells[0], "//")
}

func (t *table) reader(text []byte) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.ReuseRecord, r.TrimLeadingSpace = t.delimiter, -1, true, true, t.delimiter != '\t'
	return r
}

// trim strips the cells of spaces, and a line delimited by spaces of its last ones.
func (t *table) trim(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	if n := len(cells); t.delimiter == ' ' && n > 1 && cells[n-1] == "" {
		return cells[:n-1]
	}
	return cells
}

func (t *table) split(line string) []string {
	cells, _ := t.reader([]byte(line)).Read() // an empty line has no cells
	return t.trim(cells)
}

// each visits the lines that are not comments. The cells are valid during the call.
func (t *table) each(visit func(line int, cells []string) error) error {
	picked := make([]string, len(t.order))
	for r := t.reader(t.text); ; {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return t.m.errorf(0, "%v; check its quotes", err)
		}
		line, _ := r.FieldPos(0)
		if cells = t.trim(cells); isComment(cells, t.delimiter) {
			continue
		}
		if t.order != nil && len(cells) == t.width {
			for i, j := range t.order {
				picked[i] = cells[j]
			}
			cells = picked
		}
		if err := visit(line, cells); err != nil {
			return err
		}
	}
}

// decimalMark settles a number like 1,234 by the others in the file.
func (t *table) decimalMark() decimalMark {
	evidence := sync.OnceValues(func() (points, commas bool) {
		if t.delimiter != ';' && !bytes.ContainsRune(t.text, ',') || t.delimiter == ',' && !bytes.ContainsRune(t.text, '"') {
			return true, false
		}
		_ = t.each(func(_ int, cells []string) error { // a fault is reported where the cells are read
			for _, cell := range cells {
				if strings.ContainsAny(cell, ".,") {
					byPoint, byComma := readings(cell)
					points = points || !math.IsNaN(byPoint) && math.IsNaN(byComma)
					commas = commas || math.IsNaN(byPoint) && !math.IsNaN(byComma)
				}
			}
			return nil
		})
		return points, commas
	})
	return func(text string) byte {
		switch points, commas := evidence(); {
		case commas && !points:
			return ','
		case !commas && (points || t.delimiter != ';' && strings.Contains(text, ".")):
			return '.'
		}
		return 0
	}
}

func countCells(cells []string) (filled int) {
	for _, cell := range cells {
		if cell != "" {
			filled++
		}
	}
	return filled
}

// extent returns the number of cells up to the last that is not blank.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

func (t *table) readList(header []string, headerLine int) error {
	l, err := newList(t.m, header, headerLine, t.expect, t.decimalMark())
	if err != nil {
		return err
	}
	if lines := bytes.Count(t.text, []byte("\n")); lines > 2*l.limit {
		return t.m.tooManyEntries(l.limit)
	}
	shift := -1 // 1 where R has put row names under no heading
	err = t.each(func(line int, cells []string) error {
		if line <= headerLine || countCells(cells) == 0 || slices.Equal(cells, header) {
			return nil
		}
		if shift < 0 {
			if shift = 0; extent(cells) == len(header)+1 && cells[0] == "1" && bytes.ContainsRune(t.text, '"') {
				shift = 1
			}
		}
		if len(cells) < l.width()+shift || extent(cells) > len(header)+shift {
			return t.m.errorf(line, "this line has %d cells and the header has %d; give each column one, and quote a cell that holds the delimiter", len(cells), len(header))
		}
		return l.add(line, cells[shift:])
	})
	if err != nil {
		return err
	}
	return l.finish()
}
