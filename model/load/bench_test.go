package load

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func BenchmarkReadList(b *testing.B) {
	var text strings.Builder
	text.WriteString("from,to,probability,reward\n")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 200_000 {
		fmt.Fprintf(&text, "%d,%d,%v,%v\n", i/100, random.IntN(2000), random.Float64(), random.NormFloat64())
	}
	data := []byte(text.String())
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Read("list.csv", data, Transitions()); err != nil {
			b.Fatal(err)
		}
	}
}
