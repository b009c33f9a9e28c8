package tables_test

import (
	"fmt"
	"os"

	"github.com/tdsde/tdsde/runner/tables"
)

func ExampleRead() {
	set, err := tables.Read("testdata/format-1")
	check(err)
	fmt.Println(len(set.Rates), "rates of", set.Problems[0].Algorithm)
	// Output: 3 rates of td
}

// A sweep is written one variant at a time, and one table of one variant is read back.
func ExampleWriter() {
	dir, err := os.MkdirTemp("", "tables")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	w, err := tables.NewWriter(dir)
	check(err)
	defer w.Discard()
	for _, variant := range []string{"seed=1", "seed=2"} {
		check(w.Add(&tables.Set{Rates: []tables.Rate{{Variant: variant, Model: "sde", Verdict: "consistent"}}}))
	}
	check(w.Commit(tables.Metadata{Program: "example"}))

	r, err := tables.Open(dir)
	check(err)
	defer r.Close()
	set, err := r.Select(tables.Selection{Tables: []string{"rates"}, Variants: []string{"seed=2"}})
	check(err)
	for _, rate := range set.Rates {
		fmt.Println(rate.Variant, rate.Model, rate.Verdict)
	}
	// Output: seed=2 sde consistent
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
