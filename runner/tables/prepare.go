package tables

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tdsde/tdsde/estimators"
)

// prepare keeps the order of rows with equal keys.
func (t rowsOf[T]) prepare() (ends []string, err error) {
	rows := *t.rows
	if len(rows) == 0 {
		return nil, nil
	}
	batches := slices.Collect(slices.Chunk(rows, rowsPerBatch))
	if err := inParallel(len(batches), func(i int) error { return cleanAll(batches[i]) }); err != nil {
		return nil, err
	}
	order := make([]int, len(rows))
	for i := range rows {
		order[i] = i
	}
	byKeys := func(i, j int) int { return t.compare(&rows[i], &rows[j]) }
	if !slices.IsSortedFunc(order, byKeys) {
		slices.SortStableFunc(order, byKeys)
		permute(rows, order)
	}
	return []string{variantOf(&rows[0]), variantOf(&rows[len(rows)-1])}, nil
}

// permute moves rows[order[i]] to rows[i], cycle by cycle, and spoils order.
// Rows are wide, so this is much cheaper than sorting them directly.
func permute[T any](rows []T, order []int) {
	for start := range rows {
		first, i := rows[start], start
		for order[i] != start {
			next := order[i]
			rows[i], order[i] = rows[next], i
			i = next
		}
		rows[i], order[i] = first, i
	}
}

func cleanAll[T any](rows []T) error {
	for i := range rows {
		if err := clean(reflect.ValueOf(&rows[i]).Elem()); err != nil {
			return err
		}
	}
	return nil
}

// clean mends the text of a row and refuses a number that is not finite, which
// would spoil the statistics that readers filter on.
func clean(row reflect.Value) error {
	for i := range row.NumField() {
		field := reflect.Indirect(row.Field(i))
		switch {
		case field.Kind() == reflect.String && !utf8.ValidString(field.String()):
			field.SetString(validText(field.String()))
		case field.Kind() == reflect.Float64 && !estimators.Finite(field.Float()):
			return fmt.Errorf("column %s holds %v in the row of %s; what is unknown must be null",
				columnOf(row.Type().Field(i)), field.Float(), describe(row.Interface()))
		}
	}
	return nil
}

// describe gives the leading columns of a row, which are its keys.
func describe(value any) string {
	row := reflect.ValueOf(value)
	var keys []string
	for i := 0; i < min(row.NumField(), 5) && row.Field(i).Kind() != reflect.Pointer; i++ {
		keys = append(keys, fmt.Sprintf("%#v", row.Field(i).Interface()))
	}
	return "(" + strings.Join(keys, ", ") + ")"
}

func validText(s string) string { return strings.ToValidUTF8(s, string(utf8.RuneError)) }
