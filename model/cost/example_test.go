package cost_test

import (
	"fmt"

	"github.com/tdsde/tdsde/model/cost"
)

func ExampleRoughly() {
	for _, n := range []float64{2e3, 1e4, 1e5} {
		fmt.Printf("a product of two matrices of order %g: %s\n", n, cost.Roughly(n*n*n*cost.Stream))
	}
	// Output:
	// a product of two matrices of order 2000: 2.9 s
	// a product of two matrices of order 10000: 6 min
	// a product of two matrices of order 100000: 4 days
}
