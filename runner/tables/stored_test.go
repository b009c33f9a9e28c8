package tables

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A stored set is never rewritten: results on users' disks are not either.
// Every value in it, which the JSON file beside it lists, must still be read.
func TestStoredFormatsOpenWhole(t *testing.T) {
	listings, err := filepath.Glob("testdata/format-*.json")
	if err != nil || len(listings) == 0 {
		t.Fatal("no stored sets", err)
	}
	for _, listing := range listings {
		got, err := Read(strings.TrimSuffix(listing, ".json"))
		must(t, err)
		stored, err := os.ReadFile(listing)
		must(t, err)
		// What the listing leaves out is null or zero, except for what format 1 took for granted.
		want := &Set{Problems: make([]Problem, len(got.Problems)), Outcomes: make([]Outcome, len(got.Outcomes))}
		for i := range want.Problems {
			want.Problems[i] = Problem{Algorithm: "td", Lambda: new(0.0), Sampling: "markov", Iterate: "last"}
		}
		want.Stationary = slices.Repeat([]Stationary{{Iterate: "last"}}, len(got.Stationary))
		for i := range want.Outcomes {
			want.Outcomes[i].Ratio = 1
		}
		decoder := json.NewDecoder(strings.NewReader(string(stored)))
		decoder.DisallowUnknownFields()
		must(t, decoder.Decode(want))
		if !reflect.DeepEqual(got, want) {
			read, _ := json.Marshal(got)
			t.Errorf("%s: read %s", listing, read)
		}
	}
}

// These are the encodings that pyarrow, fastparquet, polars and DuckDB all read.
func TestOnlyCommonEncodingsAreUsed(t *testing.T) {
	for name, content := range contents(t, written(t, sample())) {
		file, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
		must(t, err)
		for _, column := range file.Metadata().RowGroups[0].Columns {
			for _, encoding := range column.MetaData.Encoding {
				if encoding != format.Plain && encoding != format.RLE && encoding != format.RLEDictionary {
					t.Errorf("%s: %v has encoding %v", name, column.MetaData.PathInSchema, encoding)
				}
			}
		}
	}
}
