package tables

import (
	"fmt"
	"reflect"
	"strings"
)

// A Column tells a reader in another language what to make of a file that lacks it.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"` // string, int64, float64 or bool
	// Absent is the value that a Reader then gives every row.
	Absent any `json:"absent"`
}

// Columns returns the columns of each table, in order, by the table's name. It leaves out those of swept keys.
func Columns() (map[string][]Column, error) {
	columns := map[string][]Column{}
	for _, t := range new(Set).tables() {
		name := strings.TrimSuffix(t.fileName(), fileExtension)
		rows := reflect.MakeSlice(reflect.TypeOf(t.slice()), 1, 1)
		for i, field := range reflect.VisibleFields(rows.Type().Elem()) {
			if columnOf(field) == "-" {
				continue
			}
			if err := newColumn(rows, i).fillAbsent(); err != nil {
				return nil, fmt.Errorf("%s.%s: %w", name, columnOf(field), err)
			}
			kind := strings.TrimPrefix(field.Type.String(), "*")
			columns[name] = append(columns[name], Column{columnOf(field), kind, rows.Index(0).Field(i).Interface()})
		}
	}
	return columns, nil
}
