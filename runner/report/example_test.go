package report_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// twoStepsizes stands for the tables that runner.Run or tables.Read returns.
func twoStepsizes() *tables.Set {
	return &tables.Set{
		Problems: []tables.Problem{{Algorithm: "td", Steps: new(int64(100))}},
		Moments: []tables.Moment{
			{Alpha: 0.1, Process: "td", Test: "sqerr", Step: 100, Exact: new(0.5)},
			{Alpha: 0.2, Process: "td", Test: "sqerr", Step: 100, Exact: new(0.25)},
		},
	}
}

func ExampleSummary() {
	if err := report.Summary(os.Stdout, report.Brief(twoStepsizes())); err != nil {
		log.Fatal(err)
	}
	// Output:
	// After 100 steps, the best by sqerr is α = 0.2, with 0.2500 exact. The others that were tried are
	// worse. The best is the largest stepsize that was tried, so a larger one may be better still.
	//
	// Names
	//   td     TD(0)
	//   sqerr  the squared error of the weights, ‖θ − θ*‖²
	//
	// Errors of TD(0) after 100 steps
	//   α    sqerr, exact
	//   0.2  0.2500
	//   0.1  0.5000
	//
	// Checks
	//   No self-check, since td was not simulated.
}

func ExampleWrite() {
	dir, err := os.MkdirTemp("", "report")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	set, err := report.Read(twoStepsizes()) // or of a folder, which tables.Open gives
	if err == nil {
		err = report.Write(dir, set)
	}
	_, missing := os.Stat(filepath.Join(dir, report.FiguresDir, "best-stepsize.pdf"))
	fmt.Println(err, missing)
	// Output: <nil> <nil>
}

func ExampleClaimsMarkdown() {
	set := &tables.Set{
		Claims: []tables.Claim{{Claim: "weak-order", Source: "Thm 3.3", Outcome: "holds", Evidence: "order 1.00"}},
	}
	if err := report.ClaimsMarkdown(os.Stdout, set); err != nil {
		log.Fatal(err)
	}
	// Output:
	// | claim | source | outcome | evidence |
	// |---|---|---|---|
	// | weak-order | Thm 3.3 | holds | order 1.00 |
}
