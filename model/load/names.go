package load

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// Names are the states of a process, or its actions, as the user calls them.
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
	return len(labels) > 0 && !slices.ContainsFunc(labels, func(label string) bool { return !n.has(label) })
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
	return fmt.Sprintf("%ss go by their labels, which are %s", n.noun, someOf(n.Labels))
}

// numbers returns the labels of some as numbers, or nil unless all are.
func (n *Names) numbers(some []int) []float64 {
	numbers := make([]float64, n.N)
	for _, i := range some {
		number, err := strconv.ParseFloat(n.Label(i), 64)
		if err != nil {
			return nil
		}
		numbers[i] = number
	}
	return numbers
}

// An axis is the rows, the columns or the layers of a matrix.
type axis struct {
	side   string
	count  int
	labels []string
	from   string // where those stand
	role   *role
}

func (m *Matrix) rows() axis { return axis{"row", m.Rows, m.RowLabels, m.RowLabelsFrom, &m.roles.row} }

func (m *Matrix) columns() axis {
	return axis{"column", m.Cols, m.ColLabels, m.ColLabelsFrom, &m.roles.column}
}

func (m *Matrix) layers() axis { return axis{"layer", m.Layers, m.LayerLabels, "name", &m.roles.layer} }

// name names one place along the axis in a message.
func (a axis) name(i int) string {
	if a.labels == nil {
		return fmt.Sprintf("%s %d (from 0)", a.side, i)
	}
	return a.side + " " + Excerpt(a.labels[i])
}

// match returns the name that each place along an axis of m stands for. Labels are matched by name. Position
// counts where there are none, or they only count the places; the axis then has all the names, or just those needed.
func (n *Names) match(m *Matrix, a axis, needed []int) ([]int, error) {
	*a.role = role{noun: n.noun}
	if order := fromOne(a.labels); n.Labels == nil && !m.isList() && len(order) == n.N {
		return order, nil
	}
	countsInOrder := a.count == n.N && cell.IsRun(a.labels) && cell.IsRun(n.Labels) && !n.HasAll(a.labels)
	switch {
	case a.labels == nil || countsInOrder && !m.isList():
	case m.isList() || slices.ContainsFunc(a.labels, n.has) || m.Sparse && a.count != n.N:
		return n.matchByName(m, a)
	case !isCounter(a.labels):
		return nil, m.errorf(0, "the %s labels (%s) are not the %ss'; "+
			"%s, so use those or, if the order is theirs, none",
			a.side, someOf(a.labels), n.noun, n.choices())
	}
	if a.count != n.N && a.count != len(needed) {
		return nil, m.wrongShape("there are %d %ss, so give %[1]d %[3]ss", n.N, n.noun, a.side)
	}
	places := needed
	if a.count == n.N {
		places = sequence(n.N)
	}
	a.role.byPosition = true
	switch {
	case a.labels != nil:
		m.warnf(0, "the %s labels (%s) are not those of the %ss, so they are matched by position",
			a.side, someOf(a.labels), n.noun)
	case n.unordered:
		m.warnf(0, "the %ss have no labels, so they follow the keys of the transitions' map as it was saved (%s)",
			a.side, someOf(n.Labels))
	case n.isOutOfOrder(needed) || n.isOutOfOrder(places):
		m.warnf(0, "the %ss have no labels, so they follow the %ss as the transitions order them (%s), not by number",
			a.side, n.noun, someOf(n.Labels))
	}
	return places, nil
}

func (n *Names) matchByName(m *Matrix, a axis) ([]int, error) {
	places, seen := make([]int, a.count), make([]bool, n.N)
	for i, label := range a.labels {
		line := m.HeaderLine
		if a.side == "row" {
			line = m.Line(i)
		}
		place, err := n.Find(label)
		if err != nil {
			return nil, m.errorf(line, "%v", err)
		}
		if seen[place] && !m.isList() {
			return nil, m.errorf(line, "%s %s has two %ss; keep one", n.noun, n.Name(place), a.side)
		}
		places[i], seen[place] = place, true
	}
	return places, nil
}

// inLine returns some of the names, ordered by their labels if all those are numbers.
func (n *Names) inLine(some []int) []int {
	some = slices.Clone(some)
	if numbers := n.numbers(some); numbers != nil {
		slices.SortStableFunc(some, func(i, j int) int { return cmp.Compare(numbers[i], numbers[j]) })
	}
	return some
}

var numberedLabel = regexp.MustCompile(`^(\D*)0*(\d+)(\D*)$`)

// serialNumbers returns the numbers of labels that differ in nothing else, as V1 … Vn do; or else nil.
func serialNumbers(labels []string) (numbers []string) {
	var first []string
	for i, label := range labels {
		parts := numberedLabel.FindStringSubmatch(label)
		if i == 0 {
			first = parts
		}
		if parts == nil || parts[1] != first[1] || parts[3] != first[3] {
			return nil
		}
		numbers = append(numbers, parts[2])
	}
	return numbers
}

// isCounter reports whether labels only count their places, as 1 … n and V1 … Vn do.
func isCounter(labels []string) bool { return cell.IsRun(serialNumbers(labels)) }

// isOutOfOrder reports whether some of the names, which are in order, have numbers that are not.
func (n *Names) isOutOfOrder(some []int) bool {
	if n.Labels == nil {
		return false
	}
	labels := make([]string, len(some))
	for i, name := range some {
		labels[i] = n.Label(name)
	}
	return !slices.IsSorted(n.inLine(some)) || !slices.IsSorted(integers(serialNumbers(labels)))
}

func sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// fromOne returns each label less one, if the labels are 1 … n in some order.
func fromOne(labels []string) []int {
	order := integers(labels)
	for i := range order {
		order[i]--
	}
	if !slices.Equal(slices.Sorted(slices.Values(order)), sequence(len(labels))) {
		return nil
	}
	return order
}
