package vec_test

import (
	"fmt"

	"github.com/tdsde/tdsde/model/vec"
)

// Every path of a tile is multiplied by the same matrix.
func ExampleKernel_Mul() {
	kernel, x, y := vec.Available()[0], make([]vec.Row, 2), make([]vec.Row, 1)
	x[0].Fill(1)
	x[1][5] = 10
	kernel.Mul(y, []float64{2, 3}, x)
	fmt.Println(y[0][0], y[0][5])
	// Output: 2 32
}
