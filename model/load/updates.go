package load

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// A user's own update is θ ← θ + α(b − Aθ). Each of A and b is given by state, or by state and next state.

// A Coefficient is A or b, as a row of numbers for each state, or else for each transition that can happen.
type Coefficient struct {
	rows *mat.Dense
	// transitions gives the row of each, and is nil if the rows are by state.
	transitions map[transition]int
}

type transition struct{ from, to int }

func (c Coefficient) at(t transition) []float64 {
	if c.transitions == nil {
		return c.rows.RawRowView(t.from)
	}
	return c.rows.RawRowView(c.transitions[t])
}

// Forcing reads b, which is n×d or n×n×d.
func (env *Environment) Forcing(m *Matrix) (b Coefficient, err error) {
	if m.Layers == 0 {
		b.rows, err = env.ByState(m)
		return b, err
	}
	if !env.isByTransition(m) || m.Cols > MaxFeatures {
		return b, m.wrongShape("there are %d states, so give b as %[1]d×d by state, or %[1]d×%[1]d×d by state and "+
			"next state, with d at most %d", env.N, MaxFeatures)
	}
	return env.byTransition(m)
}

// Recursion returns the update. By state, A has a d×d layer for each, or a row with those d² numbers, or is one d×d
// matrix for all. By transition it is n×n×d×d or n×n×d². The outcomes are then told which update is theirs.
func (env *Environment) Recursion(m *Matrix, b Coefficient) (_ *model.Recursion, err error) {
	_, d := b.rows.Dims()
	var A Coefficient
	byTransition := env.isByTransition(m) && m.Cols == d*d && (m.Joined == 0 || m.Joined == d)
	var keys []transition
	var places map[transition]int
	if byTransition || b.transitions != nil {
		keys, places = env.transitions()
	} else {
		keys = make([]transition, env.N)
		for state := range keys {
			keys[state].from = state
		}
	}
	switch count := max(len(keys), env.N); {
	case count*d*d > MaxEntries:
		err = m.errorf(0, "%d matrices of %d×%[2]d have more than %d entries, which is the limit; "+
			"use fewer states or coordinates", count, d, MaxEntries)
	case byTransition:
		A, err = env.byTransition(m)
	case m.Joined > 0:
		err = env.misshapen(m, d)
	default:
		A.rows, err = env.flatMatrices(m, d)
	}
	if err != nil {
		return nil, err
	}
	r := &model.Recursion{B: mat.NewDense(len(keys), d, nil), ByOutcome: places != nil}
	for i, t := range keys {
		r.A = append(r.A, mat.NewDense(d, d, A.at(t)))
		r.B.SetRow(i, b.at(t))
	}
	for i, o := range env.Outcomes {
		env.Outcomes[i].Update = places[transition{o.From, o.To}]
	}
	return r, nil
}

func (s *States) misshapen(A *Matrix, d int) error {
	return A.wrongShape("there are %d states and b has %d entries, so give A as %[1]d×%[2]d×%[2]d by state, "+
		"or %[1]d×%[1]d×%[2]d×%[2]d by state and next state", s.N, d)
}

// isByTransition reports whether m has a layer for each state, and a row for each next one. That may be terminal.
func (env *Environment) isByTransition(m *Matrix) bool {
	return env.covers(m.Layers) && m.Rows == env.N
}

// transitions lists those that can happen, and gives the place of each in the list.
func (env *Environment) transitions() (all []transition, places map[transition]int) {
	places = map[transition]int{}
	for _, o := range env.Outcomes {
		t := transition{o.From, o.To}
		if _, seen := places[t]; !seen && !env.Terminal[o.From] {
			all, places[t] = append(all, t), len(all)
		}
	}
	return all, places
}

func (env *Environment) byTransition(m *Matrix) (c Coefficient, err error) {
	from, err := env.matchAll(m, m.layers())
	if err != nil {
		return c, err
	}
	to, err := env.match(m, m.rows(), sequence(env.N))
	if err != nil {
		return c, err
	}
	m.roles.row.noun = "next state"
	_, c.transitions = env.transitions()
	if len(c.transitions)*m.Cols > MaxEntries {
		return c, m.errorf(0, "%d transitions with %d numbers each have more than %d, which is the limit; "+
			"use fewer states or coordinates", len(c.transitions), m.Cols, MaxEntries)
	}
	c.rows = mat.NewDense(len(c.transitions), m.Cols, nil)
	for i, e := range m.Entries {
		if row, happens := c.transitions[transition{from[m.layerOf(i)], to[e.Row]}]; happens {
			if err := m.checkFinite(i); err != nil {
				return c, err
			}
			c.rows.Set(row, int(e.Col), e.Value)
		}
	}
	return c, nil
}

// flatMatrices returns each state's d×d matrix as a row.
func (s *States) flatMatrices(m *Matrix, d int) (*mat.Dense, error) {
	isSquare := m.Rows == d && m.Cols == d
	holdsRows := m.Cols == d*d || d == 1 && m.Rows == 1
	if m.Layers == 0 && !isSquare && holdsRows {
		return s.ByState(m)
	}
	if !isSquare || m.Layers > 0 && !s.covers(m.Layers) {
		return nil, s.misshapen(m, d)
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
