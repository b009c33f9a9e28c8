package load

import "github.com/tdsde/tdsde/model/load/internal/sheet"

// Expect says what a file is for, which settles whether a row or column of
// numbers holds labels, and what a blank means.
type Expect struct {
	want   sheet.Want
	column string // the values' column in a list; "" if no list will do
	// actions, if not nil, admits a list of states and actions, with no next state. A policy may only name them.
	actions  *Names
	isPolicy bool
	isLaw    bool // so that states may be left out
	// fourAxes admits an array of matrices by state and next state.
	fourAxes bool
}

func expecting(fits func(rows, cols int) bool) Expect {
	noState := func(string) bool { return false }
	return Expect{want: sheet.Want{
		Fits: fits, IsState: noState,
		MaxEntries: MaxEntries, MaxRows: MaxStates, MaxRecords: MaxTransitions,
	}}
}

// Transitions expects a transition matrix.
func Transitions() Expect {
	e := expecting(func(rows, cols int) bool { return rows == cols })
	e.column = "probability"
	e.want.MaxEntries = MaxTransitions
	e.want.Square, e.want.BlankIsZero = true, true
	return e
}

// Vector expects one row or column of n numbers.
func Vector(n int) Expect {
	e := expecting(func(rows, cols int) bool { return min(rows, cols) == 1 && rows*cols == n })
	e.want.Vector = true
	return e
}

func (s *States) expecting(fits func(rows, cols int) bool) Expect {
	e := expecting(fits)
	e.want.IsState, e.want.Labelled = s.has, s.Labels != nil
	e.want.MaxRows = max(s.N, MaxFeatures)
	return e
}

func (s *States) isVector(rows, cols int) bool { return min(rows, cols) == 1 && s.covers(rows*cols) }

func (env *Environment) fitsOutcomes(rows, cols int) bool {
	isByTransition := env.covers(rows) && cols == env.N
	return isByTransition || env.fitsPolicy(rows, cols)
}

func (env *Environment) fitsPolicy(rows, cols int) bool {
	isByAction := env.Actions != nil && env.covers(rows) && cols == env.Actions.N
	return isByAction || env.isVector(rows, cols)
}

// PerState expects a row for each state, of any width.
func (s *States) PerState() Expect {
	return s.expecting(func(rows, _ int) bool { return s.covers(rows) })
}

// Matrices expects a square matrix for each state, or for each state and next state.
func (s *States) Matrices() Expect {
	e := s.PerState()
	e.fourAxes = true
	return e
}

// Distribution expects a probability for each state.
func (s *States) Distribution() Expect {
	e := s.expecting(s.isVector)
	e.isLaw = true
	e.want.Vector, e.want.BlankIsZero = true, true
	return e
}

// PerOutcome expects what ByOutcome takes. A list has the values in the given column.
func (env *Environment) PerOutcome(column string) Expect {
	e := env.expecting(env.fitsOutcomes)
	e.column, e.actions = column, env.Actions
	e.want.Vector = true
	return e
}

// PerAction expects what Policy takes.
func (env *Environment) PerAction() Expect {
	e := env.expecting(env.fitsPolicy)
	e.column, e.actions = "probability", env.Actions
	e.isPolicy = true
	return e
}
