package load

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// A frame is the table in a Parquet file.
type frame struct {
	m         *Matrix
	file      *parquet.File
	header    []string
	spellings []spelling
}

// readParquet reads a list of transitions, or a data frame that holds a matrix.
func (m *Matrix) readParquet(data []byte, expect Expect) error {
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return m.damaged("Parquet", err)
	}
	f := &frame{m: m, file: file}
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		f.header, f.spellings = append(f.header, strings.Join(path, "/")), append(f.spellings, m.spellingOf(leaf.Node))
	}
	if !expect.isListHeader(f.header) {
		return f.readTable(expect)
	}
	l, err := newList(m, f.header, 0, expect, cell.Point)
	if err != nil {
		return err
	}
	if file.NumRows() > int64(l.limit) {
		return m.tooManyEntries(l.limit)
	}
	if err := f.each(l.reads, func(cells []string) error { return l.add(0, cells) }); err != nil {
		return err
	}
	return l.finish()
}

// pandasIndex is what pandas calls the last column, if that holds a frame's unnamed index.
const pandasIndex = "__index_level_0__"

// readTable spells the frame as to_csv would, so that its labels are found like any others.
func (f *frame) readTable(expect Expect) error {
	if len(f.header) == 0 || f.file.NumRows() > MaxStates+1 || len(f.header) > MaxStates+2 {
		return f.m.errorf(0, "this is neither a matrix within the limits nor a list of transitions; "+
			"a list needs the columns from, to and probability, and these are %s", someOf(f.header))
	}
	first := len(f.header) // the column that goes to the front
	if f.header[first-1] == pandasIndex {
		first--
		f.header[first] = ""
	}
	var text []byte
	add := func(cells []string) error {
		text = appendLine(text, slices.Concat(cells[first:], cells[:first]))
		return nil
	}
	if err := errors.Join(add(f.header), f.each(func(int) bool { return true }, add)); err != nil {
		return err
	}
	return f.m.readDelimited(text, expect)
}

// each visits the rows, with the wanted columns spelled and the others blank.
func (f *frame) each(wanted func(column int) bool, visit func(cells []string) error) error {
	reader := parquet.NewReader(f.file)
	defer func() { _ = reader.Close() }()
	rows, cells := make([]parquet.Row, 256), make([]string, len(f.header))
	for {
		n, err := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			if err := f.spell(row, wanted, cells); err != nil {
				return err
			}
			if err := visit(cells); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || n == 0 {
			return f.m.damaged("Parquet", err)
		}
	}
}

func (f *frame) spell(row parquet.Row, wanted func(column int) bool, cells []string) error {
	clear(cells)
	for _, value := range row {
		c := value.Column()
		if !wanted(c) || value.IsNull() {
			continue
		}
		cells[c] = f.spellings[c](value)
		if !utf8.ValidString(cells[c]) || value.RepetitionLevel() > 0 {
			return f.m.errorf(0, "the column %s holds lists, or bytes that are not UTF-8; give each cell one number or label", Excerpt(f.header[c]))
		}
	}
	return nil
}

// A spelling writes a column's value as a text file would, with all its digits.
type spelling func(parquet.Value) string

func (m *Matrix) spellingOf(column parquet.Node) spelling {
	if logical := column.Type().LogicalType(); logical != nil {
		switch kind := logical.Value.(type) {
		case *format.DecimalType:
			return func(value parquet.Value) string { return unscaled(value) + ".0e-" + strconv.Itoa(int(kind.Scale)) }
		case *format.Float16Type:
			m.rounding = halfRounding
			return func(value parquet.Value) string {
				return allDigits(fromHalf(binary.LittleEndian.Uint16(value.ByteArray())))
			}
		}
	}
	switch column.Type().Kind() {
	case parquet.Double:
		return func(value parquet.Value) string { return allDigits(value.Double()) }
	case parquet.Float:
		return func(value parquet.Value) string { return allDigits(float64(value.Float())) }
	default:
		return func(value parquet.Value) string { return strings.TrimSpace(value.String()) }
	}
}

func allDigits(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// unscaled returns the digits of a decimal, without its point.
func unscaled(value parquet.Value) string {
	if kind := value.Kind(); kind != parquet.ByteArray && kind != parquet.FixedLenByteArray {
		return value.String()
	}
	digits := value.ByteArray() // big-endian two's complement
	number := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return number.String()
}
