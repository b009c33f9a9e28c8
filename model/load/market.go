package load

import (
	"bufio"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

var (
	marketBanner = regexp.MustCompile(`(?im)^\s*%+\s*MatrixMarket`)
	marketKind   = regexp.MustCompile(`(?m)^\s*%+\s*matrixmarket\s+matrix\s+(coordinate|array)\s+` +
		`(real|double|integer|unsigned-integer|pattern)\s+(general|symmetric|skew-symmetric)\s`)
)

// A market reads Matrix Market's format (Boisvert, Pozo and Remington, 1996): a banner, a line of sizes,
// and then a line for each entry, which either gives its place from 1 or follows the last down the columns.
type market struct {
	m               *Matrix
	sparse, pattern bool
	mirror          float64 // the entry across the diagonal over the one given: 0, 1 or −1
	left            int     // entries still to come
	row, col        int     // of the next entry of an array
}

func (m *Matrix) readMarket(text content, expect Expect) error {
	kind := marketKind.FindStringSubmatch(strings.ToLower(string(text.head())))
	if kind == nil {
		return m.errorf(1, "this Matrix Market file does not hold a real matrix; save one with scipy.io.mmwrite")
	}
	r := market{m: m, sparse: kind[1] == "coordinate", pattern: kind[2] == "pattern"}
	r.mirror = map[string]float64{"symmetric": 1, "skew-symmetric": -1}[kind[3]]
	lines := bufio.NewScanner(text())
	for line := 1; lines.Scan(); line++ {
		var err error
		switch fields := strings.Fields(lines.Text()); {
		case len(fields) == 0 || fields[0][0] == '%':
		case m.Rows == 0:
			err = r.readSizes(line, fields)
		case len(m.Entries) > expect.table.MaxEntries || r.sparse && r.left > expect.table.MaxEntries:
			err = m.tooManyEntries(expect.table.MaxEntries)
		default:
			err = r.readEntry(line, fields)
		}
		if err != nil {
			return err
		}
	}
	if lines.Err() != nil || m.Rows == 0 || r.left != 0 {
		return table.Damaged("Matrix Market", "it does not have the number of entries that it announces")
	}
	m.sumRepeats()
	return nil
}

// integers parses fields, with −1 for any that is no integer.
func integers(fields []string) []int {
	numbers := make([]int, len(fields))
	for i, field := range fields {
		number, err := strconv.Atoi(field)
		if err != nil {
			number = -1
		}
		numbers[i] = number
	}
	return numbers
}

func (r *market) readSizes(line int, fields []string) error {
	sizes := integers(fields)
	if r.sparse && len(sizes) != 3 || !r.sparse && len(sizes) != 2 || r.mirror != 0 && sizes[0] != sizes[1] {
		return r.m.errorf(line, "these sizes do not fit the Matrix Market banner; "+
			"give rows, columns and, for coordinates, entries")
	}
	rows, cols := sizes[0], sizes[1]
	switch {
	case r.sparse:
		r.left = sizes[2]
	case r.mirror == 0:
		r.left = rows * cols
	default:
		r.left = rows * (rows + int(r.mirror)) / 2
	}
	r.row = r.topOfColumn()
	return r.m.setShape(sizes[:2])
}

// topOfColumn returns the first row that an array gives in the current column.
func (r *market) topOfColumn() int {
	switch r.mirror {
	case 1:
		return r.col
	case -1:
		return r.col + 1
	}
	return 0
}

func (r *market) readEntry(line int, fields []string) error {
	m, row, col := r.m, r.row, r.col
	if r.pattern {
		fields = append(fields, "1")
	}
	if r.sparse && len(fields) != 3 || !r.sparse && len(fields) != 1 || r.left <= 0 {
		return m.errorf(line, "this line is not one of the entries that the Matrix Market file announces; "+
			"save the file again")
	}
	if r.sparse {
		place := integers(fields[:2])
		row, col = place[0]-1, place[1]-1
	}
	if !m.holds(row, col) {
		return m.errorf(line, "this entry lies outside the %d×%d matrix; Matrix Market counts rows and columns from 1",
			m.Rows, m.Cols)
	}
	value, err := cell.Parse(fields[len(fields)-1], cell.Point).Value(false)
	if err != nil {
		return m.errorf(line, "%v", err)
	}
	m.Add(row, col, value)
	if r.mirror != 0 && row != col {
		m.Add(col, row, r.mirror*value)
	}
	r.left--
	r.row++
	if r.row == m.Rows {
		r.col++
		r.row = r.topOfColumn()
	}
	return nil
}
