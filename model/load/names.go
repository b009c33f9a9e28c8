package load

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// Names are the states of a chain, or its actions, as the user calls them.
type Names struct {
	N      int
	Labels []string // nil when they go by number

	noun      string         // "state" or "action"
	unordered bool           // the user may have another order in mind
	index     map[string]int // by label, and by folded label (−1 where several share it)
}

func newNames(noun string, n int, labels []string) *Names {
	names := &Names{N: n, Labels: labels, noun: noun, index: make(map[string]int, n)}
	for i := range n {
		key := fold(names.Label(i))
		if _, taken := names.index[key]; taken {
			names.index[key] = -1
		} else {
			names.index[key] = i
		}
	}
	for i := range n {
		names.index[names.Label(i)] = i
	}
	return names
}

// fold returns a label in one case, and with each accent composed.
func fold(label string) string { return norm.NFC.String(strings.ToLower(label)) }

// Label returns what the experiment calls the i-th.
func (n *Names) Label(i int) string {
	if n.Labels == nil {
		return strconv.Itoa(i)
	}
	return n.Labels[i]
}

// Name returns the i-th as a message shows it.
func (n *Names) Name(i int) string {
	if n.Labels == nil {
		return strconv.Itoa(i)
	}
	return Excerpt(n.Labels[i])
}

// Lookup finds the one with this label, in any case if no other comes close.
func (n *Names) Lookup(label string) (i int, ok bool) {
	label = cell.Label(label)
	i, ok = n.index[label]
	if !ok {
		i, ok = n.index[fold(label)]
	}
	return i, ok && i >= 0
}

func (n *Names) has(label string) bool {
	_, ok := n.Lookup(label)
	return ok
}

// HasAll reports whether there are labels, and each is one of these names.
func (n *Names) HasAll(labels []string) bool {
	return len(labels) > 0 && each.All(labels, n.has)
}

// Find is Lookup with an error that lists the choices.
func (n *Names) Find(label string) (int, error) {
	if i, ok := n.Lookup(label); ok {
		return i, nil
	}
	return 0, fmt.Errorf("there is no %s %s; %s", n.noun, Excerpt(label), n.choices())
}

func (n *Names) choices() string {
	if n.Labels == nil {
		return fmt.Sprintf("the %ss are numbered 0 to %d", n.noun, n.N-1)
	}
	return fmt.Sprintf("%ss go by their labels, which are %s", n.noun, cell.SomeOf(n.Labels))
}

// byNumber returns some of the names, ordered by their labels if all those are numbers.
func (n *Names) byNumber(some []int) []int {
	numbers := make([]float64, n.N)
	for _, i := range some {
		number, err := strconv.ParseFloat(n.Label(i), 64)
		if err != nil {
			return some
		}
		numbers[i] = number
	}
	compare := func(i, j int) int { return cmp.Compare(numbers[i], numbers[j]) }
	return slices.SortedStableFunc(slices.Values(some), compare)
}

// sequence returns 0 … n−1.
func sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// marks returns whether each of 0 … n−1 is among some.
func marks(some []int, n int) []bool {
	marked := make([]bool, n)
	for _, i := range some {
		marked[i] = true
	}
	return marked
}
