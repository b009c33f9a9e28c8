package array

import (
	"bufio"
	"regexp"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/stream"
)

var (
	// MarketBanner matches the head of any Matrix Market file.
	MarketBanner = regexp.MustCompile(`(?im)^\s*%+\s*MatrixMarket`)
	marketKind   = regexp.MustCompile(`(?m)^\s*%+\s*matrixmarket\s+matrix\s+(coordinate|array)\s+` +
		`(real|double|integer|unsigned-integer|pattern)\s+(general|symmetric|skew-symmetric)\s`)
)

// A marketReader reads Matrix Market's format (Boisvert, Pozo and Remington, 1996): a banner, a line of sizes,
// and then a line for each entry, which either gives its place from 1 or follows the last down the columns.
type marketReader struct {
	*Array
	placed   bool // each entry gives its place
	pattern  bool // and no value, which is 1
	mirror   int  // the entry across the diagonal over the one given: 0, 1 or −1
	left     int  // entries still to come
	row, col int  // of the next entry
}

// ReadMarket reads a Matrix Market file.
func (a *Array) ReadMarket(text stream.Opener) error {
	kind := marketKind.FindStringSubmatch(strings.ToLower(text.Head()))
	if kind == nil {
		return fault.At(1, "this Matrix Market file does not hold a real matrix; save one with scipy.io.mmwrite")
	}
	r := marketReader{Array: a, placed: kind[1] == "coordinate", pattern: kind[2] == "pattern"}
	r.mirror = map[string]int{"symmetric": 1, "skew-symmetric": -1}[kind[3]]
	lines := bufio.NewScanner(text())
	for line := 1; lines.Scan(); line++ {
		var err error
		switch fields := strings.Fields(lines.Text()); {
		case len(fields) == 0 || fields[0][0] == '%':
		case a.Rows == 0:
			err = r.readSizes(line, cell.Integers(fields))
		case len(a.Entries) > a.MaxEntries, r.placed && r.left > a.MaxEntries:
			err = limit.TooManyEntries(a.MaxEntries)
		default:
			err = r.readEntry(line, fields)
		}
		if err != nil {
			return err
		}
	}
	if lines.Err() != nil || a.Rows == 0 || r.left != 0 {
		return fault.Damaged("Matrix Market", "it does not have the number of entries that it announces")
	}
	a.sumRepeats()
	return nil
}

func (r *marketReader) readSizes(line int, sizes []int) error {
	wanted := 2
	if r.placed {
		wanted = 3
	}
	if len(sizes) != wanted || r.mirror != 0 && sizes[0] != sizes[1] {
		return fault.At(line, "these sizes do not fit the Matrix Market banner; "+
			"give rows, columns and, for coordinates, entries")
	}
	rows, cols := sizes[0], sizes[1]
	switch {
	case r.placed:
		r.left = sizes[2]
	case r.mirror == 0:
		r.left = rows * cols
	default: // the lower triangle, with the diagonal unless that must be zero
		r.left = rows * (rows + r.mirror) / 2
	}
	r.row = r.topOfColumn()
	return r.setShape(sizes[:2])
}

// topOfColumn returns the first row that an array gives in the current column.
func (r *marketReader) topOfColumn() int {
	switch r.mirror {
	case 1:
		return r.col
	case -1:
		return r.col + 1
	}
	return 0
}

func (r *marketReader) readEntry(line int, fields []string) error {
	if r.pattern {
		fields = append(fields, "1")
	}
	wanted := 1
	if r.placed {
		wanted = 3
	}
	if len(fields) != wanted || r.left <= 0 {
		return fault.At(line, "this line is not one of the entries that the Matrix Market file announces; "+
			"save the file again")
	}
	if r.placed {
		place := cell.Integers(fields[:2])
		r.row, r.col = place[0]-1, place[1]-1
	}
	if !r.holds(r.row, r.col) {
		return fault.At(line, "this entry lies outside the %d×%d matrix; Matrix Market counts rows and columns from 1",
			r.Rows, r.Cols)
	}
	value, err := cell.Parse(fields[wanted-1], cell.Point).Value(false)
	if err != nil {
		return fault.At(line, "%v", err)
	}
	r.add(0, r.row, r.col, value)
	if r.mirror != 0 && r.row != r.col {
		r.add(0, r.col, r.row, float64(r.mirror)*value)
	}
	r.left--
	r.row++
	if r.row == r.Rows {
		r.col++
		r.row = r.topOfColumn()
	}
	return nil
}
