package load

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/gonum/mat"
)

// States are the states of a chain, to which other inputs are matched.
type States struct {
	N        int
	Labels   []string // nil when states go by number
	Terminal []bool

	index map[string]int // by label, and by folded label (−1 where several share it)
}

// NewStates returns n states, none of them terminal. Labels may be nil.
func NewStates(n int, labels []string) *States {
	s := &States{N: n, Labels: labels, Terminal: make([]bool, n), index: make(map[string]int, n)}
	for i := range n {
		key := fold(s.Label(i))
		if _, taken := s.index[key]; taken {
			s.index[key] = -1
		} else {
			s.index[key] = i
		}
	}
	for i := range n {
		s.index[s.Label(i)] = i
	}
	return s
}

func fold(label string) string { return norm.NFC.String(strings.ToLower(label)) }

// Label returns what the experiment calls state i.
func (s *States) Label(i int) string {
	if s.Labels == nil {
		return strconv.Itoa(i)
	}
	return s.Labels[i]
}

// Name returns state i as a message shows it.
func (s *States) Name(i int) string {
	if s.Labels == nil {
		return strconv.Itoa(i)
	}
	return Excerpt(s.Labels[i])
}

// Lookup finds the state with this label, in any case if no other comes close.
func (s *States) Lookup(label string) (state int, ok bool) {
	label = Label(label)
	if state, ok = s.index[label]; !ok {
		state, ok = s.index[fold(label)]
	}
	return state, ok && state >= 0
}

// Find is Lookup with an error that lists the states.
func (s *States) Find(label string) (int, error) {
	if state, ok := s.Lookup(label); ok {
		return state, nil
	}
	if s.Labels == nil {
		return 0, fmt.Errorf("there is no state %s; the states are numbered 0 to %d", Excerpt(label), s.N-1)
	}
	return 0, fmt.Errorf("there is no state %s; states go by their labels, which are %s", Excerpt(label), someOf(s.Labels))
}

func someOf(labels []string) string {
	const shown = 8
	var names []string
	for _, label := range labels[:min(shown, len(labels))] {
		names = append(names, Excerpt(label))
	}
	if len(labels) > shown {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

// Live returns the states that are not terminal, in order.
func (s *States) Live() []int {
	var live []int
	for i, terminal := range s.Terminal {
		if !terminal {
			live = append(live, i)
		}
	}
	return live
}

// InLine returns the live states, ordered by their labels if all those are numbers.
func (s *States) InLine() []int {
	live, numbers := s.Live(), make([]float64, s.N)
	for _, i := range live {
		var err error
		if numbers[i], err = strconv.ParseFloat(s.Label(i), 64); err != nil {
			return live
		}
	}
	slices.SortStableFunc(live, func(i, j int) int { return cmp.Compare(numbers[i], numbers[j]) })
	return live
}

func (s *States) covers(count int) bool { return count == s.N || count == len(s.Live()) }

// PerState expects a row for each state, of any width.
func (s *States) PerState() Expect {
	return Expect{fits: func(rows, _ int) bool { return s.covers(rows) }, states: s, limit: MaxEntries}
}

// PerStateOrTransition expects a number for each state, a square matrix, or a
// list of transitions that has the given column.
func (s *States) PerStateOrTransition(column string) Expect {
	fits := func(rows, cols int) bool {
		return min(rows, cols) == 1 && s.covers(rows*cols) || s.covers(rows) && cols == s.N
	}
	return Expect{fits: fits, states: s, column: column, vector: true, limit: MaxEntries}
}

// match returns the state of each of m's count rows or columns. Labels are
// matched by name. Position counts where there are none, or none in common.
func (s *States) match(m *Matrix, side string, labels []string, count int) ([]int, error) {
	known := 0
	for _, label := range labels {
		if _, ok := s.Lookup(label); ok {
			known++
		}
	}
	switch {
	case s.Labels == nil && known < len(labels) && !m.List:
		if order := fromOne(labels); len(order) == s.N {
			return order, nil
		}
	case known > 0 || m.List:
		return s.matchByName(m, side, labels)
	}
	if !s.covers(count) {
		return nil, m.wrongShape("there are %d states, so give %d %ss", s.N, s.N, side)
	}
	if labels != nil {
		m.warnf(0, "the %s labels (%s) are not those of the states, so they are matched by position", side, someOf(labels))
	} else if s.Labels != nil && !slices.IsSorted(s.InLine()) {
		m.warnf(0, "the %ss have no labels, so they follow the states as the transitions order them (%s), not by number", side, someOf(s.Labels))
	}
	if count < s.N {
		return s.Live(), nil
	}
	return sequence(count), nil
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
	order := make([]int, len(labels))
	for i, label := range labels {
		number, _ := strconv.Atoi(label)
		order[i] = number - 1
	}
	if !slices.Equal(slices.Sorted(slices.Values(order)), sequence(len(labels))) {
		return nil
	}
	return order
}

func (s *States) matchByName(m *Matrix, side string, labels []string) ([]int, error) {
	states, seen := make([]int, len(labels)), make([]bool, s.N)
	for i, label := range labels {
		line := m.headerLine
		if side == "row" {
			line = m.line(i)
		}
		state, err := s.Find(label)
		if err != nil {
			return nil, m.errorf(line, "%v", err)
		}
		if seen[state] {
			return nil, m.errorf(line, "state %s has two %ss; keep one", s.Name(state), side)
		}
		states[i], seen[state] = state, true
	}
	for _, state := range s.Live() {
		if !seen[state] && !m.List && side == "row" {
			return nil, m.errorf(0, "state %s is missing; add it", s.Name(state))
		}
	}
	return states, nil
}

// ByState returns m with its rows in the order of the states, and zeros for
// terminal ones. A single row stands for a column.
func (s *States) ByState(m *Matrix) (*mat.Dense, error) {
	source := m
	if m.Rows == 1 && !s.covers(1) {
		m = m.transpose()
		defer func() { source.Warnings = append(source.Warnings, m.Warnings...) }()
	}
	if m.RowLabels == nil && !s.covers(m.Rows) {
		hint := ""
		if s.covers(m.Cols) {
			hint = " (this looks transposed)"
		}
		return nil, source.wrongShape("there are %d states, and each needs a row, or a number in a flat list%s", s.N, hint)
	}
	if m.Cols > MaxFeatures {
		return nil, m.errorf(0, "there are %d columns and the limit is %d; use fewer features", m.Cols, MaxFeatures)
	}
	states, err := s.match(m, "row", m.RowLabels, m.Rows)
	if err != nil {
		return nil, err
	}
	dense := mat.NewDense(s.N, m.Cols, nil)
	for _, e := range m.Entries {
		if state := states[e.Row]; !s.Terminal[state] {
			if err := m.checkFinite(e); err != nil {
				return nil, err
			}
			dense.Set(state, int(e.Col), e.Value)
		}
	}
	return dense, nil
}
