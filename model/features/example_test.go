package features_test

import (
	"fmt"

	"github.com/tdsde/tdsde/model/features"
)

func ExamplePolynomial() {
	phi := features.Polynomial(3, 2)
	fmt.Println(phi.RawRowView(0), phi.RawRowView(1), phi.RawRowView(2))
	// Output: [1 0 0] [1 0.5 0.25] [1 1 1]
}
