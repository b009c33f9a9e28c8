package tables

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// decode works a column at a time: parquet-go's reading of rows is slower, and allocates for every value.
func (t rowsOf[T]) decode(in *input, chosen filter) error {
	if err := in.checkFooter(parquet.SchemaOf(new(T))); err != nil {
		return err
	}
	groups, err := in.soundGroups(chosen)
	if err != nil {
		return err
	}
	rows, passes := []T{}, testOf[T](chosen)
	if passes == nil {
		rows = make([]T, 0, in.file.NumRows())
	}
	decoded := make([][]T, runtime.GOMAXPROCS(0))
	for some := range slices.Chunk(groups, len(decoded)) {
		err := inParallel(len(some), func(i int) error {
			return withoutPanic(func() error {
				count := int(some[i].NumRows())
				decoded[i] = slices.Grow(decoded[i][:0], count)[:count]
				clear(decoded[i])
				return decodeGroup(reflect.ValueOf(decoded[i]), some[i])
			})
		})
		if err != nil {
			return err
		}
		for _, all := range decoded[:len(some)] {
			before := len(rows)
			rows = appendPassing(rows, all, passes)
			if len(rows)-before < len(all) {
				detach(reflect.ValueOf(rows[before:]))
			}
		}
	}
	*t.rows = rows
	return nil
}

func decodeGroup(rows reflect.Value, group parquet.RowGroup) error {
	for i, field := range reflect.VisibleFields(rows.Type().Elem()) {
		stored, present := group.Schema().Lookup(columnOf(field))
		var err error
		if present {
			err = newColumn(rows, i).decode(group.ColumnChunks()[stored.ColumnIndex])
		} else {
			err = newColumn(rows, i).fillAbsent()
		}
		if err != nil {
			return fmt.Errorf("its column %q: %w", columnOf(field), err)
		}
	}
	return nil
}

// A column is one field of a slice of rows.
type column struct {
	rows  reflect.Value
	field int
	// A nullable field points into targets, which saves an allocation for each value.
	targets reflect.Value
	text    string // the last one set, which the next row mostly shares
}

func newColumn(rows reflect.Value, field int) *column {
	c := &column{rows: rows, field: field}
	kind := rows.Type().Elem().Field(field).Type
	if kind.Kind() == reflect.Pointer {
		c.targets = reflect.MakeSlice(reflect.SliceOf(kind.Elem()), rows.Len(), rows.Len())
	}
	return c
}

// cell returns the place for a row's value, which is then not null.
func (c *column) cell(row int) reflect.Value {
	cell := c.rows.Index(row).Field(c.field)
	if !c.targets.IsValid() {
		return cell
	}
	target := c.targets.Index(row)
	cell.Set(target.Addr())
	return target
}

// fillAbsent gives every row the value of the field's `absent` tag, if it has one.
func (c *column) fillAbsent() error {
	text, tagged := c.rows.Type().Elem().Field(c.field).Tag.Lookup("absent")
	if !tagged {
		return nil
	}
	for row := range c.rows.Len() {
		if _, err := fmt.Sscan(text, c.cell(row).Addr().Interface()); err != nil {
			return err
		}
	}
	return nil
}

func (c *column) decode(chunk parquet.ColumnChunk) error {
	reader := parquet.NewColumnChunkValueReader(chunk)
	defer func() { _ = reader.Close() }()
	values := make([]parquet.Value, min(rowsPerBatch, c.rows.Len()))
	for row := 0; row < c.rows.Len(); {
		n, err := reader.ReadValues(values)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if n == 0 {
			return fmt.Errorf("it ends after %d of %d rows", row, c.rows.Len())
		}
		for _, value := range values[:n] {
			c.set(row, value)
			row++
		}
	}
	return nil
}

func (c *column) set(row int, value parquet.Value) {
	if value.IsNull() {
		return
	}
	cell := c.cell(row)
	switch cell.Kind() {
	case reflect.Float64:
		cell.SetFloat(value.Double())
	case reflect.Int64:
		cell.SetInt(value.Int64())
	case reflect.Bool:
		cell.SetBool(value.Boolean())
	default:
		if c.text != string(value.ByteArray()) {
			c.text = string(value.ByteArray())
		}
		cell.SetString(c.text)
	}
}

// detach copies the values that rows point to, or a few rows would keep their whole group's in memory.
func detach(rows reflect.Value) {
	for i := range rows.Type().Elem().NumField() {
		c := newColumn(rows, i)
		if !c.targets.IsValid() {
			continue
		}
		for row := range rows.Len() {
			shared := rows.Index(row).Field(i).Elem()
			if shared.IsValid() {
				c.cell(row).Set(shared)
			}
		}
	}
}
