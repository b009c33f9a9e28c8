package load

import (
	"bytes"
	"errors"
	"io"
	"math/big"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func (m *Matrix) readParquet(data []byte, expect Expect) error {
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return m.damaged("Parquet", err)
	}
	var header []string
	var scales []int // of decimal columns; −1 for the others
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		header, scales = append(header, strings.Join(path, "/")), append(scales, decimalScale(leaf.Node))
	}
	l, err := newList(m, header, 0, expect, func(string) byte { return '.' })
	if err != nil {
		return err
	}
	if file.NumRows() > int64(l.limit) {
		return m.tooManyEntries(l.limit)
	}
	for _, group := range file.RowGroups() {
		if err := l.addGroup(group, scales); err != nil {
			return err
		}
	}
	return l.finish()
}

func decimalScale(node parquet.Node) int {
	if logical := node.Type().LogicalType(); logical != nil {
		if decimal, ok := logical.Value.(*format.DecimalType); ok {
			return int(decimal.Scale)
		}
	}
	return -1
}

func (l *list) addGroup(group parquet.RowGroup, scales []int) error {
	reader := group.Rows()
	defer func() { _ = reader.Close() }()
	rows, cells := make([]parquet.Row, 256), make([]string, len(scales))
	for {
		n, err := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			for _, value := range row {
				if c := value.Column(); c == l.from || c == l.to || c == l.value || c == l.reward {
					cells[c] = cellText(value, scales[c])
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

// cellText spells a value as a text file would, with all its digits.
func cellText(value parquet.Value, scale int) string {
	switch kind := value.Kind(); {
	case value.IsNull():
		return ""
	case scale >= 0 && (kind == parquet.ByteArray || kind == parquet.FixedLenByteArray):
		digits := value.ByteArray() // big-endian two's complement
		unscaled := new(big.Int).SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
		return unscaled.String() + ".0e-" + strconv.Itoa(scale)
	case scale >= 0:
		return value.String() + ".0e-" + strconv.Itoa(scale)
	case kind == parquet.Double:
		return strconv.FormatFloat(value.Double(), 'f', -1, 64)
	case kind == parquet.Float:
		return strconv.FormatFloat(float64(value.Float()), 'f', -1, 64)
	}
	return strings.TrimSpace(value.String())
}
