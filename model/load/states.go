package load

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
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

// Recursion returns the update θ ← θ + α(b(s) − A(s)θ). B has a row for each state, as ByState returns it. A has a d×d
// layer for each, or a row with those d² numbers, or is one d×d matrix for all.
func (s *States) Recursion(A *Matrix, B *mat.Dense) (*model.Recursion, error) {
	_, d := B.Dims()
	if s.N*d*d > MaxEntries {
		return nil, A.errorf(0, "%d matrices of %d×%[2]d have more than %d entries, which is the limit; "+
			"use fewer states or coordinates", s.N, d, MaxEntries)
	}
	rows, err := s.flatMatrices(A, d)
	if err != nil {
		return nil, err
	}
	r := &model.Recursion{B: B}
	for state := range s.N {
		r.A = append(r.A, mat.NewDense(d, d, rows.RawRowView(state)))
	}
	return r, nil
}

// flatMatrices returns each state's d×d matrix as a row.
func (s *States) flatMatrices(m *Matrix, d int) (*mat.Dense, error) {
	isSquare := m.Rows == d && m.Cols == d
	holdsRows := m.Cols == d*d || d == 1 && m.Rows == 1
	if m.Layers == 0 && !isSquare && holdsRows {
		return s.ByState(m)
	}
	if !isSquare || m.Layers > 0 && !s.covers(m.Layers) {
		return nil, m.wrongShape("there are %d states and b(s) has %d entries, so give a %[1]d×%[2]d×%[2]d array",
			s.N, d)
	}
	statesOf := [][]int{s.Live()} // each layer; a plain matrix is that of all
	if m.Layers > 0 {
		states, err := s.matchAll(m, m.layers())
		if err != nil {
			return nil, err
		}
		statesOf = slices.Collect(slices.Chunk(states, 1))
	}
	rows := mat.NewDense(s.N, d*d, nil)
	for i, e := range m.Entries {
		for _, state := range statesOf[m.layerOf(i)] {
			if s.Terminal[state] {
				continue
			}
			if err := m.checkFinite(i); err != nil {
				return nil, err
			}
			rows.Set(state, int(e.Row)*d+int(e.Col), e.Value)
		}
	}
	return rows, nil
}
