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

func BenchmarkReadMatrix(b *testing.B) {
	const states = 1000
	row := strings.Repeat("0,", states-2) + "0.25,0.75\n"
	data := []byte(strings.Repeat(row, states))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Read("matrix.csv", data, Transitions()); err != nil {
			b.Fatal(err)
		}
	}
}
