package load

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

func (m *Matrix) readParquet(data []byte, expect Expect) error {
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return m.damaged("Parquet", err)
	}
	var header []string
	var spellings []spelling
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		header, spellings = append(header, strings.Join(path, "/")), append(spellings, m.spellingOf(leaf.Node))
	}
	l, err := newList(m, header, 0, expect, cell.Point)
	if err != nil {
		return err
	}
	if file.NumRows() > int64(l.limit) {
		return m.tooManyEntries(l.limit)
	}
	for _, group := range file.RowGroups() {
		if err := l.addGroup(group, spellings); err != nil {
			return err
		}
	}
	return l.finish()
}

func (l *list) addGroup(group parquet.RowGroup, spellings []spelling) error {
	reader := group.Rows()
	defer func() { _ = reader.Close() }()
	rows, cells := make([]parquet.Row, 256), make([]string, len(spellings))
	for {
		n, err := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			for _, value := range row {
				c := value.Column()
				cells[c] = ""
				if l.reads(c) && !value.IsNull() {
					cells[c] = spellings[c](value)
				}
				if !utf8.ValidString(cells[c]) {
					return l.m.errorf(0, "transition %d holds bytes that are not UTF-8; save its labels as text", len(l.m.Entries)+1)
				}
			}
			if err := l.add(0, cells); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || n == 0 {
			return l.m.damaged("Parquet", err)
		}
	}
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
