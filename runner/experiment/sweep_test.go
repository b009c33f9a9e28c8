package experiment

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// spaced returns a YAML list of n numbers.
func spaced(n int, first, step float64) string {
	return strings.ReplaceAll(fmt.Sprint(evenly(n, first, step)), " ", ", ")
}

// BenchmarkSweep loads 2,000 variants with every default left to be chosen, and reports the memory that they hold.
func BenchmarkSweep(b *testing.B) {
	for name, text := range map[string]string{
		"seeds":     "problem: three-state\nsweep: {seed: " + spaced(2000, 1, 1) + "}",
		"discounts": "problem: three-state\nsweep: {problem.discount: " + spaced(2000, 0.1, 0.0004) + "}",
		"traces": "problem: three-state\nsweep: {algorithm.lambda: " + spaced(20, 0, 0.04) + ", seed: " + spaced(100,
			1, 1) + "}",
		"walks": "problem: random-walk-19\nsweep: {sampling.stay: " + spaced(20, 0, 0.04) + ", seed: " + spaced(100,
			1, 1) + "}",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				e, err := Parse([]byte(text))
				if err != nil {
					b.Fatal(err)
				}
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc)/float64(len(e.Variants)), "B/variant")
			}
		})
	}
}
