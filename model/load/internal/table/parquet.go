package table

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
)

// mostChunkBytes is how much any file's column may unpack to. The library holds it whole.
const mostChunkBytes = 64 << 20

// pandasNotes is what pandas records of a frame in its Parquet file.
type pandasNotes struct {
	// Each level of the index is the name of a field, or a range that no field holds.
	Index   []json.RawMessage    `json:"index_columns"`
	Levels  []struct{ Name any } `json:"column_indexes"`
	Columns []struct {
		Name  any    `json:"name"`
		Field string `json:"field_name"`
		Type  string `json:"numpy_type"`
	} `json:"columns"`
}

type indexRange struct {
	Name              any
	Start, Stop, Step float64
}

func (r indexRange) length() int64 { return int64(math.Ceil((r.Stop - r.Start) / r.Step)) }

type parquetTable struct {
	Table
	file    *parquet.File
	counter *indexRange // or nil
	fields  []parquetField
}

type parquetField struct {
	place int // in a row of the table
	read  valueReader
}

// A valueReader makes cells of a column's values. It is nil if they are read as text.
type valueReader func(parquet.Value) cell.Cell

// Parquet returns the table of a Parquet file.
func Parquet(data []byte) (*Table, error) {
	size := int64(len(data))
	file, err := parquet.OpenFile(bytes.NewReader(data), size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fault.Damaged("Parquet", err)
	}
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if chunk.MetaData.TotalUncompressedSize > max(mostChunkBytes, limit.Packing*size) {
				return nil, fault.At(0, "a column unpacks to over %d times the file's size, which is the limit; "+
					"save it without compression", limit.Packing)
			}
		}
	}
	var notes pandasNotes
	if text, ok := file.Lookup("pandas"); ok {
		if err := json.Unmarshal([]byte(text), &notes); err != nil {
			return nil, fault.Damaged("Parquet", err)
		}
	}
	f := &parquetTable{file: file}
	f.Declared = true
	f.Rows = withDecimalMark(f.rows)
	f.TallerThan = func(rows int) bool { return file.NumRows() > int64(rows) }
	f.arrange(notes)
	return &f.Table, nil
}

// arrange names the columns, and puts the index first.
func (f *parquetTable) arrange(notes pandasNotes) {
	index := f.readIndex(notes)
	if len(notes.Levels) == 1 {
		f.ColumnsName, _ = notes.Levels[0].Name.(string)
	}
	names, isTime := map[string]string{}, map[string]bool{}
	for _, column := range notes.Columns {
		if name, ok := column.Name.(string); ok {
			names[column.Field] = name
		}
		isTime[column.Field] = strings.HasPrefix(column.Type, "timedelta") || strings.HasPrefix(column.Type, "period")
	}
	for _, path := range f.file.Schema().Columns() {
		field := strings.Join(path, "/")
		name, named := names[field]
		if !named {
			name = field
		}
		if strings.HasPrefix(name, "__index_level_") {
			name = ""
		}
		place, title := slices.Index(index, field), "the index"
		if place >= 0 {
			f.Header[place] = name
		} else {
			if len(notes.Levels) > 1 {
				name = strings.ReplaceAll(name, "'", "") // ('0', '1') is spelled as the rows' (0, 1)
			}
			place, title = len(f.Header), "the column "+cell.Excerpt(name)
			f.Header = append(f.Header, name)
		}
		leaf, _ := f.file.Schema().Lookup(path...)
		f.fields = append(f.fields, parquetField{place, f.readerOf(leaf, title, isTime[field])})
	}
}

// readIndex returns the field of each level of the index, or "" for a range. Like pandas, it passes over what
// the notes say of fields or rows that have since been removed.
func (f *parquetTable) readIndex(notes pandasNotes) (fields []string) {
	for _, level := range notes.Index {
		var field string
		var counter indexRange
		if json.Unmarshal(level, &field) == nil {
			if _, present := f.file.Schema().Lookup(field); present {
				fields, f.Header = append(fields, field), append(f.Header, "")
			}
		} else if json.Unmarshal(level, &counter) == nil && counter.length() == f.file.NumRows() {
			name, _ := counter.Name.(string)
			fields, f.Header = append(fields, ""), append(f.Header, name)
			f.counter = &counter
		}
	}
	f.Index = len(fields)
	return fields
}

func (f *parquetTable) rows(mark cell.Mark, visit Visit) error {
	reader := parquet.NewReader(f.file)
	defer func() { _ = reader.Close() }()
	rows, cells := make([]parquet.Row, 64), make([]cell.Cell, len(f.Header))
	for count := 0.0; ; {
		n, err := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			clear(cells)
			if f.counter != nil {
				cells[0] = cell.Of(f.counter.Start + count*f.counter.Step)
			}
			for _, value := range row {
				switch field := f.fields[value.Column()]; {
				case value.IsNull():
				case field.read == nil: // as text, a long integer keeps every digit of its label
					cells[field.place] = cell.Parse(value.String(), mark)
				default:
					cells[field.place] = field.read(value)
				}
			}
			count++
			if err := visit(0, cells); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || n == 0 {
			return fault.Damaged("Parquet", err)
		}
	}
}

// readerOf returns the reader of a column, which messages call by its title.
func (f *parquetTable) readerOf(leaf parquet.LeafColumn, title string, isTime bool) valueReader {
	refuse := func(content string) valueReader {
		c := cell.Unusable(fmt.Errorf("%s holds %s; turn them into text if they are labels, or else drop it",
			title, content))
		return func(parquet.Value) cell.Cell { return c }
	}
	var logical any
	if given := leaf.Node.Type().LogicalType(); given != nil {
		logical = given.Value
	}
	switch logical.(type) {
	case *format.TimestampType, *format.DateType, *format.TimeType:
		isTime = true
	}
	switch {
	case leaf.MaxRepetitionLevel > 0:
		return refuse("lists")
	case isTime || leaf.Node.Type().Kind() == parquet.Int96:
		return refuse("dates or times")
	}
	switch kind := logical.(type) {
	case *format.DecimalType:
		return func(value parquet.Value) cell.Cell {
			number, _ := strconv.ParseFloat(unscaled(value)+"e"+strconv.Itoa(-int(kind.Scale)), 64)
			return cell.Of(number)
		}
	case *format.Float16Type:
		f.Rounding = cell.HalfRounding
		return func(value parquet.Value) cell.Cell {
			return cell.Of(cell.FromHalf(binary.LittleEndian.Uint16(value.ByteArray())))
		}
	case *format.IntType:
		if !kind.IsSigned {
			return unsignedCell
		}
	}
	switch leaf.Node.Type().Kind() {
	case parquet.Double:
		return func(value parquet.Value) cell.Cell { return cell.Of(value.Double()) }
	case parquet.Float:
		return func(value parquet.Value) cell.Cell { return cell.Of(float64(value.Float())) }
	case parquet.Boolean:
		return func(value parquet.Value) cell.Cell { return cell.Truth(value.Boolean()) }
	}
	return nil
}

func unsignedCell(value parquet.Value) cell.Cell {
	number := value.Uint64()
	if value.Kind() == parquet.Int32 {
		number = uint64(value.Uint32())
	}
	return cell.Parse(strconv.FormatUint(number, 10), cell.Point)
}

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
