package tables

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"
)

// The stored set is never rewritten: results on users' disks are not either.
// Every value in it, which format-1.json lists, must still be read.
func TestStoredFormat1OpensWhole(t *testing.T) {
	set, err := Read("testdata/format-1")
	must(t, err)
	read, err := json.Marshal(set)
	must(t, err)
	stored, err := os.ReadFile("testdata/format-1.json")
	must(t, err)
	var got, want any
	must(t, json.Unmarshal(read, &got))
	must(t, json.Unmarshal(stored, &want))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("read %s", read)
	}
}
