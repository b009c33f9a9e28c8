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

func TestASweptParameterIsForTheAlgorithmsThatHaveIt(t *testing.T) {
	for sweep, want := range map[string]string{
		"algorithm: [td, tdc], algorithm.eta: [0.5, 2]": "algorithm=td algorithm=tdc,algorithm.eta=0.5 " +
			"algorithm=tdc,algorithm.eta=2",
		"algorithm.kind: [gtd2, td], algorithm.eta: [1, 2], algorithm.lambda: [0.5]": "" +
			"algorithm.eta=1,algorithm.kind=gtd2 algorithm.kind=td,algorithm.lambda=0.5 " +
			"algorithm.eta=2,algorithm.kind=gtd2",
	} {
		e := mustParse(t, "problem: three-state\nsweep: {"+sweep+"}"+brief)
		var names []string
		for _, v := range e.Variants {
			names = append(names, v.Name)
			if _, has := v.Swept["algorithm.eta"]; has != strings.Contains(v.Name, "eta") {
				t.Errorf("%s has the values %v", v.Name, v.Swept)
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s gives %s", sweep, got)
		}
		checkRerun(t, e)
	}
	_, err := Parse([]byte("problem: three-state\nsweep: {algorithm: [td, etd], algorithm.eta: [0.5, 2]}"))
	wantRefusal(t, "no algorithm has it", err, "td has no eta")
}
