package estimators_test

import (
	"fmt"

	"github.com/tdsde/tdsde/estimators"
)

func ExampleFit_Judge() {
	fit, _ := estimators.FitOrder([]estimators.Point{
		{Alpha: 0.08, Error: 0.245, Stderr: 0.001},
		{Alpha: 0.04, Error: 0.121, Stderr: 0.001},
		{Alpha: 0.02, Error: 0.059, Stderr: 0.001},
		{Alpha: 0.01, Error: 0.030, Stderr: 0.001},
	})
	first, _ := fit.Judge(1, 0.01)
	second, _ := fit.Judge(2, 0.01)
	tooCoarse, _ := fit.Judge(2, 0.001)
	fmt.Printf("%.2f ± %.2f: %s, %s, %s\n", fit.Order, fit.High-fit.Order, first, second, tooCoarse)
	// Output: 1.01 ± 0.03: consistent, inconsistent, unresolved
}

func ExampleCurve_Peak() {
	peak := estimators.Curve{
		Points:  []estimators.Estimate{{Mean: 0.2, Stderr: 0.01}, {Mean: -0.5, Stderr: 0.02}},
		Samples: 10_000,
	}.Peak()
	fmt.Printf("%.2f, from %.2f to %.2f: %t\n", peak.Value, peak.Low, peak.High, peak.Resolved())
	// Output: 0.50, from 0.46 to 0.54: true
}

func ExampleProportion() {
	none := estimators.Proportion(0, 1000)
	fmt.Printf("%g, and at most %.4f\n", none.Mean, none.High)
	// Output: 0, and at most 0.0048
}
