package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/stream"
)

// A text is delimited text in UTF-8.
type text struct {
	open      stream.Opener
	delimiter rune
	// cornerless is the line of a header that has no cell above the rows' names, or 0.
	cornerless int
}

// Text returns the table of delimited text, which open reads from its start.
func Text(open stream.Opener) *Table {
	head := headLines(open())
	t := text{open: open, delimiter: chooseDelimiter(head)}
	t.cornerless = t.findCornerless(head)
	table := t.table()
	if t.delimiter == ',' {
		table.Undivided = text{open: open, delimiter: ';'}.table()
		table.Commas = commasOf(head)
	}
	return table
}

func (t text) table() *Table {
	mark := decimalMark(t.delimiter != ';', func(visit func(string)) {
		_ = t.lines(func(_ int, fields []string) error { // a fault is reported where the rows are read
			for _, field := range fields {
				visit(field)
			}
			return nil
		})
	})
	rows := func(visit Visit) error {
		var cells []cell.Cell
		return t.lines(func(line int, fields []string) error {
			cells = slices.Grow(cells[:0], len(fields)+1)
			if line == t.cornerless {
				cells = append(cells, cell.Cell{})
			}
			for _, field := range fields {
				cells = append(cells, cell.Parse(field, mark))
			}
			return visit(line, cells)
		})
	}
	return &Table{Rows: rows, TallerThan: t.tallerThan}
}

// lines visits the fields of each line.
func (t text) lines(visit func(line int, fields []string) error) error {
	source := &stream.Limited{Reader: t.open(), Err: errLongLine}
	records := t.reader(source)
	for line := 0; ; {
		source.Left = limit.LineBytes
		fields, err := records.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errLongLine):
			return fault.At(line+1, "this line is longer than the limit of %d MiB; "+
				"give one row a line, and close each quote", limit.LineBytes>>20)
		case err != nil:
			return fault.Damaged("text", err)
		}
		line, _ = records.FieldPos(0)
		if err := visit(line, t.trimmed(fields)); err != nil {
			return err
		}
	}
}

// headLines returns the beginnings of the first lines, with "" for remarks.
func headLines(r io.Reader) (head []string) {
	const longest, mostLines = 2000, 10_000
	lines := bufio.NewScanner(&stream.Limited{Reader: r, Left: 8 * limit.LineBytes, Err: io.EOF})
	lines.Buffer(nil, limit.LineBytes) // a fault is reported where the rows are read
	for rows := 0; rows < HeadRows && len(head) < mostLines && lines.Scan(); {
		whole := lines.Bytes()
		line := string(whole[:min(len(whole), longest)])
		if remarkLine.MatchString(line) {
			line = ""
		} else if line != "" {
			rows++
		}
		head = append(head, line)
	}
	return head
}

// tallerThan counts the lines that have a digit. Many MiB of other lines are as bad.
func (t text) tallerThan(rows int) bool {
	idleBytes := 8 * limit.LineBytes
	lines := bufio.NewScanner(t.open())
	lines.Buffer(nil, limit.LineBytes)
	for rows >= 0 && idleBytes >= 0 && lines.Scan() {
		if line := lines.Bytes(); bytes.ContainsAny(line, "0123456789") && !bytes.HasPrefix(line, []byte("# ")) {
			rows--
		} else {
			idleBytes -= len(line) + 1
		}
	}
	return rows < 0 || idleBytes < 0
}

func (t text) reader(r io.Reader) *csv.Reader {
	fields := csv.NewReader(r)
	fields.Comma = t.delimiter
	fields.TrimLeadingSpace = t.delimiter != '\t'
	fields.FieldsPerRecord = -1 // any number
	fields.LazyQuotes = true
	fields.ReuseRecord = true
	return fields
}

// trimmed mends a line that spaces delimit: those at its end part no cells, nor does the one after a #.
func (t text) trimmed(fields []string) []string {
	if t.delimiter != ' ' || len(fields) < 2 {
		return fields
	}
	if fields[0] == "#" {
		fields = append([]string{"# " + fields[1]}, fields[2:]...)
	}
	if last := len(fields) - 1; fields[last] == "" {
		return fields[:last]
	}
	return fields
}

func (t text) split(line string) []string {
	fields, _ := t.reader(strings.NewReader(line)).Read() // an empty line has no fields
	return t.trimmed(fields)
}

// findCornerless finds a header as R's write.table has it: one cell short, above rows whose names are in quotes.
// It returns its line, or 0.
func (t text) findCornerless(head []string) int {
	i := slices.IndexFunc(head, func(line string) bool { return strings.HasPrefix(line, `"`) })
	if i < 0 || i+1 == len(head) || !strings.HasPrefix(head[i+1], `"`) {
		return 0
	}
	header, row := t.split(head[i]), t.split(head[i+1])
	quotesNumbers := strings.Count(head[i+1], `"`) >= 2*len(row)
	if len(row) != len(header)+1 || quotesNumbers {
		return 0
	}
	return i + 1
}
