package tables

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// problemTable is the one table whose columns depend on the experiment: each
// swept key adds one.
type problemTable struct{ rowsOf[Problem] }

// SweptKeys returns the keys that the run swept, sorted.
func (s *Set) SweptKeys() []string {
	keys := map[string]any{}
	for _, p := range s.Problems {
		maps.Copy(keys, p.Swept)
	}
	return slices.Sorted(maps.Keys(keys))
}

// SweptName writes a swept value as a variant's name has it: a number in its shortest form that reads back exactly.
func SweptName(value any) string {
	x, isNumber := value.(float64)
	if !isNumber {
		return fmt.Sprint(value)
	}
	size := math.Abs(x)
	if isTiny := 0 < size && size < 1e-12; isTiny || size >= 1e18 {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// sweptNumbers reports whether every value of a swept key is a number.
func (s *Set) sweptNumbers(key string) bool {
	return !slices.ContainsFunc(s.Problems, func(p Problem) bool {
		_, isText := p.Swept[key].(string)
		return isText
	})
}

// problemEncoder holds its rows, one for each variant, until the last has shown the type of each swept column.
type problemEncoder struct {
	out *output
	set Set
}

func (problemTable) newEncoder(out *output) encoder { return &problemEncoder{out: out} }

func (e *problemEncoder) add(rows any) error {
	e.set.Problems = append(e.set.Problems, rows.([]Problem)...)
	return nil
}

func (e *problemEncoder) finish() (footer, error) {
	// A swept key such as horizon or algorithm already has its column.
	fixed := parquet.SchemaOf(Problem{})
	keys := slices.DeleteFunc(e.set.SweptKeys(), func(key string) bool {
		_, taken := fixed.Lookup(key)
		return taken
	})
	row := reflect.New(problemType(&e.set, keys))
	schema := parquet.NewSchema("Problem", parquet.SchemaOf(row.Interface()))
	writer := parquet.NewWriter(e.out, append(writerOptions(), schema)...)
	swept := []map[string]any{}
	for _, p := range e.set.Problems {
		fillProblem(row.Elem(), p, keys)
		if err := writer.Write(row.Interface()); err != nil {
			return nil, err
		}
		swept = append(swept, p.Swept)
	}
	text, err := json.Marshal(swept)
	if err != nil {
		return nil, fmt.Errorf("a swept value: %w", err)
	}
	writer.SetKeyValueMetadata(keySwept, string(text))
	return writer, e.out.endGroup(writer.Flush)
}

// problemType is Problem with one more field for each key.
func problemType(set *Set, keys []string) reflect.Type {
	fields := reflect.VisibleFields(reflect.TypeFor[Problem]())
	for i, key := range keys {
		kind := reflect.TypeFor[*string]()
		if set.sweptNumbers(key) {
			kind = reflect.TypeFor[*float64]()
		}
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("Key", i), Type: kind, Tag: reflect.StructTag(fmt.Sprintf("parquet:%q", validText(key))),
		})
	}
	return reflect.StructOf(fields)
}

func fillProblem(row reflect.Value, p Problem, keys []string) {
	row.SetZero()
	fixed := reflect.ValueOf(p)
	for i := range fixed.NumField() {
		row.Field(i).Set(fixed.Field(i))
	}
	for i, key := range keys {
		value, ok := p.Swept[key]
		if !ok {
			continue
		}
		field := row.Field(fixed.NumField() + i)
		if field.Type().Elem().Kind() == reflect.String {
			value = validText(fmt.Sprint(value))
		}
		field.Set(reflect.New(field.Type().Elem()))
		field.Elem().Set(reflect.ValueOf(value))
	}
}

func (t problemTable) decode(in *input, chosen filter) error {
	if err := t.rowsOf.decode(in, filter{}); err != nil {
		return err
	}
	var swept []map[string]any
	err := json.Unmarshal([]byte(in.value(keySwept)), &swept)
	if err != nil || len(swept) != len(*t.rows) {
		return fmt.Errorf("its %s does not match its rows", keySwept)
	}
	for i := range swept {
		(*t.rows)[i].Swept = swept[i]
	}
	*t.rows = slices.DeleteFunc(*t.rows, func(p Problem) bool { return !chosen.has(p.Variant) })
	return nil
}
