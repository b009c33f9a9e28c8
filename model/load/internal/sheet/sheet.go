// Package sheet finds the table in delimited text, among titles, margins and notes. All the
// guessing about users' files is here, and nothing here knows what a Markov chain is.
//
// It goes in four steps: the delimiter; the columns of words, which are labels or remarks; the
// outline, which says where the rows of numbers (the body) begin and end; and the layout, which says
// whether the first row and column are labels. The shape that the caller wants settles a tie.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// The head is the part of a file that is examined to find its delimiter and its header.
const (
	headLines = 60
	headBytes = 2000 // of a line
)

// Want describes the table that the caller needs.
type Want struct {
	Fits        func(rows, cols int) bool
	Square      bool // rows and columns name the same states
	Vector      bool // a single row or column will do
	BlankIsZero bool // and not a missing value
	// IsState reports whether a label names a state that is known already. Labelled says that those go by label.
	IsState  func(label string) bool
	Labelled bool

	MaxEntries, MaxSide int
}

// The errors of a table that is past Want's limits.
var (
	ErrTooManyEntries = errors.New("too many entries")
	ErrTooLarge       = errors.New("too many rows or columns")
)

// A Fault is an error or a warning about one line, or about the whole file if Line is 0.
type Fault struct {
	Line    int
	Message string
}

func (f *Fault) Error() string { return f.Message }

func faultf(line int, format string, args ...any) *Fault {
	return &Fault{Line: line, Message: fmt.Sprintf(format, args...)}
}

// A Sheet is delimited text.
type Sheet struct {
	Warnings []*Fault

	text      []byte
	head      []string
	want      Want
	delimiter rune
	// order, if not nil, picks the cells of each line that has width of them.
	order []int
	width int
}

// New returns the sheet of a text in UTF-8.
func New(text []byte, want Want) *Sheet {
	s := &Sheet{text: text, want: want}
	for line := range bytes.Lines(text) {
		if len(s.head) == headLines {
			break
		}
		s.head = append(s.head, strings.TrimRight(string(line[:min(len(line), headBytes)]), "\r\n"))
	}
	return s
}

// FindHeader returns the first line of the head that is accepts under some delimiter, or nil.
func (s *Sheet) FindHeader(is func(header []string) bool) (header []string, line int) {
	for _, s.delimiter = range delimiters {
		for i, text := range s.head {
			if header := s.split(strings.TrimLeft(text, "#")); is(header) {
				return header, i + 1
			}
		}
	}
	return nil, 0
}

// Records visits the lines below the header that FindHeader returned. Each has at least width cells.
func (s *Sheet) Records(header []string, headerLine, width int, visit func(line int, cells []string) error) error {
	first, rowNames := true, 0 // R puts a column of row names under no heading
	return s.each(func(line int, cells []string) error {
		if line <= headerLine || countFilled(cells) == 0 || slices.Equal(cells, header) {
			return nil
		}
		if first && extent(cells) == len(header)+1 && cells[0] == "1" && bytes.ContainsRune(s.text, '"') {
			rowNames = 1
		}
		first = false
		if len(cells) < width+rowNames || extent(cells) > len(header)+rowNames {
			return faultf(line, "this line has %d cells and the header has %d; give each column one, and quote a cell that holds the delimiter",
				len(cells), len(header))
		}
		return visit(line, cells[rowNames:])
	})
}

func (s *Sheet) reader(text []byte) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.TrimLeadingSpace = s.delimiter, s.delimiter != '\t'
	r.FieldsPerRecord, r.LazyQuotes, r.ReuseRecord = -1, true, true
	return r
}

// trim strips the cells of spaces, and a line delimited by spaces of its last ones.
func (s *Sheet) trim(cells []string) []string {
	for i, text := range cells {
		cells[i] = strings.TrimSpace(text)
	}
	if n := len(cells); s.delimiter == ' ' && n > 1 && cells[n-1] == "" {
		return cells[:n-1]
	}
	return cells
}

func (s *Sheet) split(line string) []string {
	cells, _ := s.reader([]byte(line)).Read() // an empty line has no cells
	return s.trim(cells)
}

// each visits the lines that are not comments. The cells are valid during the call.
func (s *Sheet) each(visit func(line int, cells []string) error) error {
	picked, r := make([]string, len(s.order)), s.reader(s.text)
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return faultf(0, "%v; check its quotes", err)
		}
		line, _ := r.FieldPos(0)
		cells = s.trim(cells)
		if s.isComment(cells) {
			continue
		}
		if s.order != nil && len(cells) == s.width {
			for i, j := range s.order {
				picked[i] = cells[j]
			}
			cells = picked
		}
		if err := visit(line, cells); err != nil {
			return err
		}
	}
}

func (s *Sheet) isComment(cells []string) bool {
	first := cells[0]
	if first == "#" && s.delimiter != ' ' && len(cells) > 1 && cells[1] != "" {
		return false // the corner of a header
	}
	if s.delimiter == '|' && strings.Trim(strings.Join(cells, ""), ":-") == "" && countFilled(cells) > 0 {
		return true // the rule under a header in Markdown
	}
	return strings.HasPrefix(first, "#") && !cell.IsValue(first) || strings.HasPrefix(first, "%") || strings.HasPrefix(first, "//")
}

func isFilled(text string) bool { return text != "" }

func countFilled(cells []string) (filled int) {
	for _, text := range cells {
		if isFilled(text) {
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
