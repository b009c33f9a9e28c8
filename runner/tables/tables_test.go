package tables

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// sample fills every column of every table: row 0 with zeros that are not null,
// row 1 with nulls, and row 2 with a value of its own in each column.
func sample() *Set {
	set := &Set{Metadata: Metadata{Program: "v1.0.0", Experiment: "problem: {preset: boyan}\n", Partial: true}}
	fields := reflect.ValueOf(set).Elem()
	for i := range fields.NumField() {
		if fields.Field(i).Kind() != reflect.Slice {
			continue
		}
		rows := reflect.MakeSlice(fields.Field(i).Type(), 3, 3)
		for column := range rows.Index(0).NumField() {
			zero, own := rows.Index(0).Field(column), rows.Index(2).Field(column)
			if zero.Kind() == reflect.Pointer {
				zero.Set(reflect.New(zero.Type().Elem()))
				own.Set(reflect.New(own.Type().Elem()))
			}
			fill(reflect.Indirect(own), rows.Type().Elem().Field(column).Tag.Get("parquet"))
		}
		rows.Index(1).Field(0).SetString("nulls")
		fields.Field(i).Set(rows)
	}
	for i, features := range []any{"tabular", 2.0, "ä"} {
		set.Problems[i].Swept = map[string]any{
			"problem.discount": float64(i) / 4,
			"problem.features": features,
			"horizon":          8.0,
		}
	}
	return set
}

// fill derives a value from a column's name, so that swapped columns show.
func fill(field reflect.Value, tag string) {
	name, _, _ := strings.Cut(tag, ",")
	var number int64
	for _, c := range name {
		number = (number*31 + int64(c)) % 100003
	}
	switch field.Kind() {
	case reflect.String:
		field.SetString("θ " + name)
	case reflect.Float64:
		field.SetFloat(float64(number) / 7)
	case reflect.Int64:
		field.SetInt(number)
	case reflect.Bool:
		field.SetBool(true)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func written(t *testing.T, set *Set) string {
	t.Helper()
	dir := t.TempDir()
	must(t, Write(dir, set))
	return dir
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(data)
	}
	return files
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestRoundTripKeepsZerosNullsAndSweptValues(t *testing.T) {
	dir := written(t, sample())
	got, err := Read(dir)
	must(t, err)
	if !reflect.DeepEqual(got, sample()) {
		t.Errorf("read %+v", got)
	}
	if metadata, err := ReadMetadata(dir); err != nil || metadata != sample().Metadata {
		t.Errorf("ReadMetadata = %+v, %v", metadata, err)
	}
	if got, want := len(contents(t, dir)), len(FileNames()); got != want {
		t.Errorf("%d files, want %d", got, want)
	}
}

func TestSweptKeysBecomeColumns(t *testing.T) {
	type row struct {
		Discount *float64 `parquet:"problem.discount"`
		Features *string  `parquet:"problem.features"`
	}
	rows, err := parquet.ReadFile[row](filepath.Join(written(t, sample()), "problems.parquet"))
	must(t, err)
	want := []row{{new(0.0), new("tabular")}, {new(0.25), new("2")}, {new(0.5), new("ä")}}
	if !reflect.DeepEqual(rows, want) {
		t.Errorf("got %+v", rows)
	}
}

func TestBytesDoNotDependOnRowOrder(t *testing.T) {
	build := func(seed uint64) *Set {
		set := new(Set)
		for k := range int64(3000) {
			set.Trajectories = append(set.Trajectories, Trajectory{
				Alpha:   1 / float64(1+k%3),
				Process: []string{"td", "sde"}[k%2],
				Path:    k % 5,
				Step:    k % 7,
				I:       k,
				Value:   new(float64(k)),
			})
		}
		rows := set.Trajectories
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		return set
	}
	set := build(1)
	if !reflect.DeepEqual(contents(t, written(t, set)), contents(t, written(t, build(2)))) {
		t.Error("the same rows gave other bytes")
	}
	if first := set.Trajectories[0]; first.Alpha != 1.0/3 || first.Process != "sde" || first.Path != 0 ||
		first.I != 35 {
		t.Errorf("the first row is %+v", first)
	}
}

func TestNilTableHasNoFileAndEmptyTableHasOne(t *testing.T) {
	dir := written(t, sample())
	want := &Set{Problems: []Problem{}, Rates: []Rate{}}
	must(t, Write(dir, want))
	got, err := Read(dir)
	must(t, err)
	if !reflect.DeepEqual(got, want) || len(contents(t, dir)) != 2 {
		t.Errorf("read %+v from %d files", got, len(contents(t, dir)))
	}
}

func TestRefusedWriteKeepsTheOldSet(t *testing.T) {
	dir := written(t, sample())
	before := contents(t, dir)
	for want, spoil := range map[string]func(*Set){
		"column gap holds NaN":    func(s *Set) { s.Gaps[1].Gap = new(math.NaN()) },
		"column alpha holds +Inf": func(s *Set) { s.Floors[0].Alpha = math.Inf(1) },
		"swept value":             func(s *Set) { s.Problems[0].Swept["problem.discount"] = math.NaN() },
	} {
		set := sample()
		set.Metadata.Partial = false
		spoil(set)
		wantError(t, Write(dir, set), want)
	}
	if !reflect.DeepEqual(contents(t, dir), before) {
		t.Error("the folder changed")
	}
}

func TestInvalidTextIsMended(t *testing.T) {
	got, err := Read(written(t, &Set{Metadata: Metadata{Experiment: "\xff"}, Features: []Feature{{Label: "caf\xe9"}}}))
	must(t, err)
	if got.Features[0].Label != "caf\uFFFD" || got.Metadata.Experiment != "\uFFFD" {
		t.Errorf("read %+v", got)
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	other := sample()
	other.Gaps[0].Gap = new(1.0)
	otherRates := contents(t, written(t, other))["rates.parquet"]
	type short struct {
		Variant string `parquet:"variant"`
	}
	rewritten := func(version string) string {
		var b bytes.Buffer
		must(t, parquet.Write(&b, []short{{}}, parquet.KeyValueMetadata(keyFormat, version)))
		return b.String()
	}
	for want, content := range map[string]string{
		"different runs":       otherRates,
		"is damaged":           otherRates[:len(otherRates)/2],
		"has table format 5":   rewritten("5"),
		"not written by tdsde": rewritten(""),
	} {
		dir := written(t, sample())
		must(t, os.WriteFile(filepath.Join(dir, "rates.parquet"), []byte(content), 0o666))
		_, err := Read(dir)
		wantError(t, err, want, "rates.parquet")
		_, err = ReadMetadata(dir)
		if refused := strings.Contains(want, "format") || strings.Contains(want, "tdsde"); refused != (err != nil) {
			t.Errorf("%s: ReadMetadata gave %v", want, err)
		}
	}
	dir := written(t, sample())
	must(t, os.Remove(filepath.Join(dir, "rates.parquet")))
	_, err := Read(dir)
	wantError(t, err, "rates.parquet is missing")
}

func TestNoTables(t *testing.T) {
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent")} {
		_, readErr := Read(dir)
		_, metadataErr := ReadMetadata(dir)
		if !errors.Is(readErr, ErrNoTables) || !errors.Is(metadataErr, ErrNoTables) {
			t.Errorf("got %v and %v", readErr, metadataErr)
		}
	}
}

func TestUsersParquetFileIsNeverReplaced(t *testing.T) {
	dir := t.TempDir()
	must(t, parquet.WriteFile(filepath.Join(dir, "features.parquet"), []Feature{{Value: 1}}))
	before := contents(t, dir)
	wantError(t, Write(dir, sample()), "features.parquet was not written by tdsde")
	wantError(t, Write(dir, new(Set)), "features.parquet was not written by tdsde")
	if !reflect.DeepEqual(contents(t, dir), before) {
		t.Error("the folder changed")
	}
}

func TestDamageGivesAnErrorOrTheSameRows(t *testing.T) {
	t.Parallel()
	want := sample().Floors
	dir := written(t, &Set{Floors: want})
	sound := contents(t, dir)["floor.parquet"]
	step := 3
	if testing.Short() {
		step = 41
	}
	for i := 0; i < len(sound); i += step {
		data := []byte(sound)
		data[i] ^= 1 << (i % 8)
		must(t, os.WriteFile(filepath.Join(dir, "floor.parquet"), data, 0o666))
		r := new(Reader)
		if r.open(dir) == nil { // Open would wait for a writer
			got, err := r.Select(Selection{})
			if err == nil && !reflect.DeepEqual(got.Floors, want) {
				t.Errorf("a flipped bit in byte %d gave other rows: %+v", i, got.Floors)
			}
		}
		r.Close()
	}
}
