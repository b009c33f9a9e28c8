package load

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/load/internal/each"
)

// States are the states of a chain, to which other inputs are matched.
type States struct {
	*Names
	Terminal []bool
}

// NewStates returns n states, none of them terminal. Labels may be nil.
func NewStates(n int, labels []string) *States {
	return &States{Names: newNames("state", n, labels), Terminal: make([]bool, n)}
}

// Live returns the states that are not terminal, in order.
func (s *States) Live() []int {
	return each.Where(sequence(s.N), func(state int) bool { return !s.Terminal[state] })
}

// InLine returns the live states, ordered by their labels if all those are numbers.
func (s *States) InLine() []int { return s.byNumber(s.Live()) }

// covers reports whether so many rows give one to each state, or to each live one.
func (s *States) covers(count int) bool { return count == s.N || count == len(s.Live()) }

// matchAll is match for an axis that must have every live state, as only a list or a map need not.
func (s *States) matchAll(m *Matrix, a axis) ([]int, error) {
	states, err := s.match(m, a, s.Live())
	if err != nil || m.isPartial() {
		return states, err
	}
	present := marks(states, s.N)
	for _, state := range s.Live() {
		if !present[state] {
			return nil, m.errorf(0, "state %s is missing; add it", s.Name(state))
		}
	}
	return states, nil
}

// isFlat reports whether m is a single row that stands for a column.
func (s *States) isFlat(m *Matrix) bool {
	isRowOfState := (m.Sparse || m.Cols == 1) && s.HasAll(m.RowLabels)
	return m.Rows == 1 && !s.covers(1) && !isRowOfState
}

// ByState returns m with its rows in the order of the states, and zeros for
// terminal ones. A single row stands for a column.
func (s *States) ByState(m *Matrix) (*mat.Dense, error) {
	byState, width := m.rows(), m.Cols
	flat := s.isFlat(m)
	if flat {
		byState, width = m.columns(), 1
	}
	canMatch := byState.labels != nil || s.covers(byState.count)
	if m.Layers > 0 || !canMatch {
		hint := ""
		if m.Layers == 0 && s.covers(width) {
			hint = " (this looks transposed)"
		}
		return nil, m.wrongShape("there are %d states, and each needs a row, or a number in a flat list%s", s.N, hint)
	}
	if width > MaxFeatures {
		return nil, m.errorf(0, "there are %d columns and the limit is %d; use fewer features", width, MaxFeatures)
	}
	states, err := s.matchAll(m, byState)
	if err != nil {
		return nil, err
	}
	dense := mat.NewDense(s.N, width, nil)
	for i, e := range m.Entries {
		if flat {
			e.Row, e.Col = e.Col, 0
		}
		if state := states[e.Row]; !s.Terminal[state] {
			if err := m.checkFinite(i); err != nil {
				return nil, err
			}
			dense.Set(state, int(e.Col), e.Value)
		}
	}
	return dense, nil
}
