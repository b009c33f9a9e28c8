package gist

import (
	"strings"
	"testing"
)

func TestEachKindOnceWithACount(t *testing.T) {
	var tally Tally
	tally.Add("a", []string{"the limit of TD(0) is 0.5; above it, at α = 1, 2 and 4", "A1 fails", "it is periodic"})
	tally.Add("b", []string{"the limit of TDRC(0.8) is 1.5e-05; above it, at α = 8", "A2 fails", "it is periodic"})
	tally.Add("c", []string{"it is periodic"})
	const want = `2 of 3 variants, such as a: the limit of TD(0) is 0.5; above it, at α = 1, 2 and 4
a: A1 fails
Every variant: it is periodic
b: A2 fails`
	if got := strings.Join(tally.Lines(3), "\n"); got != want {
		t.Error(got)
	}
}
