package discrete

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A TransitionOperator is L₀, the part of a step that leaves e as it is and only moves the state and the trace. Without
// a trace it is Pᵀ, for the chain's transition matrix P. It acts on tables by site, of any width.
//
// Let Σ sum a table over the states, taking the site of each that has the monomial 1. L₀ keeps that sum: ΣL₀ = Σ.
type TransitionOperator struct {
	// PerState counts a state's sites. The first has the monomial 1, and so holds the state's probability.
	PerState int
	// Law is the stationary law of the state and the trace, as E[b(y); S = s] by site. So L₀·Law = Law and Σ·Law = 1.
	Law []float64

	equations   *Equations
	columns     []linalg.Sparse // of L₀ − I, once they are asked for
	fundamental *mat.Dense      // the Z of SolvePoisson; nil without a trace, when the system's own solver serves
}

// Transition returns L₀, with the monomials of y up to a degree.
func (q *Equations) Transition(traceDegree int) *TransitionOperator {
	if t := q.transitions[traceDegree]; t != nil {
		return t
	}
	t := &TransitionOperator{equations: q, PerState: int(q.sitesPerState(traceDegree))}
	t.Law = make([]float64, len(q.States)*t.PerState)
	for s, state := range q.States {
		t.Law[s*t.PerState] = state.Weight
	}
	if q.TraceDim > 0 {
		t.findColumns(traceDegree)
		t.findFundamental()
	}
	q.transitions[traceDegree] = t
	return t
}

// HasTransition reports whether Transition has already built it, so that it costs nothing more.
func (q *Equations) HasTransition(traceDegree int) bool { return q.transitions[traceDegree] != nil }

// TransitionCost is the cost of Transition and its Columns. With a trace most of it is the inversion of a dense matrix.
func (q *Equations) TransitionCost(traceDegree int) float64 {
	sites := q.Sites(traceDegree)
	if q.TraceDim == 0 {
		return q.Counts.Successors + sites*sites
	}
	return quota.IfFits(3*sites*sites, 2*linalg.ProductCost(sites, sites, sites)+30*sites*sites)
}

// OneState returns the L₀ of a process that no chain drives.
func OneState() *TransitionOperator {
	return &TransitionOperator{PerState: 1, Law: []float64{1}, fundamental: mat.NewDense(1, 1, nil)}
}

// Sites returns how many rows a table has.
func (t *TransitionOperator) Sites() int { return len(t.Law) }

// Columns returns the columns of L₀ − I.
func (t *TransitionOperator) Columns() []linalg.Sparse {
	if t.columns == nil {
		t.findColumns(0)
	}
	return t.columns
}

func (t *TransitionOperator) findColumns(traceDegree int) {
	q := t.equations
	if q.TraceDim > 0 {
		q.FindTerms()
	}
	ofTrace := poly.New(q.TraceDim, traceDegree)
	traceStep := []linalg.Sparse{linalg.Unit(0)}   // each monomial of y after a step, in those before it
	columns := linalg.Table(t.PerState, t.Sites()) // those of one state
	for s, state := range q.States {
		for i := range state.Groups {
			g := &state.Groups[i]
			if q.TraceDim > 0 {
				traceStep = ofTrace.Expand(g.NextTrace)
			}
			for to, p := range rankone.Successors(g.Targets) {
				for after, terms := range traceStep {
					for _, before := range terms {
						columns[before.Index][to*t.PerState+after] += p * before.Value
					}
				}
			}
		}
		for monomial, column := range columns {
			diagonal := s*t.PerState + monomial
			column[diagonal]--
			if monomial == 0 { // P(s, s) − 1 would round away a small chance of leaving, so sum those chances
				column[diagonal] = 0
				var leaving [1]float64
				t.AddSum(leaving[:], 1, column)
				column[diagonal] = -leaving[0]
			}
			t.columns = append(t.columns, linalg.SparseOf(column))
			clear(column)
		}
	}
}

// findFundamental finds Law and the Z of SolvePoisson, with a trace. Let μ hold each state's stationary probability in
// its first site, as Law does on entry. Then
//
//	N = (I − L₀ + μΣ)⁻¹,  Law = Nμ,  Z = N − N·Law·Σ.
func (t *TransitionOperator) findFundamental() {
	n, mu := t.Sites(), t.Law
	matrix := mat.NewDense(n, n, nil)
	for site, column := range t.columns {
		if site%t.PerState == 0 {
			matrix.SetCol(site, mu)
		}
		for _, e := range column {
			matrix.RawRowView(e.Index)[site] -= e.Value
		}
	}
	factors, _ := linalg.Factorise(matrix)
	t.fundamental = linalg.Identity(n)
	factors.Solve(t.fundamental)
	t.Law = linalg.Apply(t.fundamental, mu)
	for i := range n {
		row := t.fundamental.RawRowView(i)
		ofLaw := floats.Dot(row, t.Law)
		for site := 0; site < n; site += t.PerState {
			row[site] -= ofLaw
		}
	}
}

// SolvePoisson sets dst to ZY, which is the solution X of the Poisson equation
//
//	X − L₀X = Y − Law ⊗ ΣY,  ΣX = 0.
func (t *TransitionOperator) SolvePoisson(dst, y []float64) {
	width := len(y) / t.Sites()
	x := mat.NewDense(t.Sites(), width, dst)
	if t.fundamental != nil {
		linalg.SetProduct(x, t.fundamental, mat.NewDense(t.Sites(), width, y))
		return
	}
	copy(dst, y)
	t.equations.OnAllStates(x, t.equations.System.SolvePoissonTransposed)
}

// PoissonCost is the cost of SolvePoisson, on a table of a width.
func (q *Equations) PoissonCost(traceDegree int, width float64) float64 {
	sites := q.Sites(traceDegree)
	if q.TraceDim > 0 {
		return linalg.ProductCost(sites, sites, width)
	}
	perColumn := q.System.PoissonWork(int(min(width, 1<<30))) + 8*sites // the cap keeps the width an int
	return cost.Stream * perColumn * width
}

// AddSum adds scale·Σ·table to dst, which is as long as a row.
func (t *TransitionOperator) AddSum(dst []float64, scale float64, table []float64) {
	for at := 0; at < len(table); at += t.PerState * len(dst) {
		linalg.AddScaled(dst, scale, table[at:at+len(dst)])
	}
}

// AddAlongLaw adds a multiple of Law ⊗ row to a table.
func (t *TransitionOperator) AddAlongLaw(table []float64, scale float64, row []float64) {
	for site, weight := range t.Law {
		linalg.AddScaled(table[site*len(row):], scale*weight, row)
	}
}

// RemoveSum subtracts Law ⊗ Σ·table from a table, so that its sum over the states becomes 0. It returns the sum it had.
func (t *TransitionOperator) RemoveSum(table []float64) []float64 {
	sum := make([]float64, len(table)/t.Sites())
	t.AddSum(sum, 1, table)
	t.AddAlongLaw(table, -1, sum)
	return sum
}
