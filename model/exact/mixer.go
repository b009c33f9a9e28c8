package exact

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A mixer is L₀, the part of a step that leaves e as it is and only moves the state and the trace.
// It acts on tables with one row for each site: a state, with a monomial of the trace if there is one.
type mixer struct {
	source   *frame
	perState int             // sites; the first of a state has the monomial 1, and holds its probability
	moves    []linalg.Sparse // by site, the column of L₀ − I
	law      []float64       // the fixed point of L₀ with probability 1
	relaxer  *mat.Dense      // the matrix of relax, or nil if the system solves for it
}

// mixer returns the frame's L₀ for a degree of the trace.
func (f *frame) mixer(traceDegree int) *mixer {
	if f.mixers[traceDegree] != nil {
		return f.mixers[traceDegree]
	}
	m := &mixer{source: f, perState: int(f.traceSites(traceDegree))}
	m.law = make([]float64, len(f.states)*m.perState)
	for s, st := range f.states {
		m.law[s*m.perState] = st.weight
	}
	if f.traceDim > 0 {
		m.findMoves(traceDegree)
		m.solveWithTrace()
	}
	f.mixers[traceDegree] = m
	return m
}

// oneSite returns the mixer of a model, which has no states.
func oneSite() *mixer {
	return &mixer{perState: 1, law: []float64{1}, relaxer: mat.NewDense(1, 1, nil)}
}

func (m *mixer) sites() int { return len(m.law) }

// allMoves returns the columns of L₀ − I.
func (m *mixer) allMoves() []linalg.Sparse {
	if m.moves == nil {
		m.findMoves(0)
	}
	return m.moves
}

func (m *mixer) findMoves(traceDegree int) {
	steps := func(*group) []linalg.Sparse { return []linalg.Sparse{unitVector(0)} }
	if m.source.traceDim > 0 {
		m.source.findTerms()
		trace := newTraceMoments(m.source, traceDegree, 1, 1)
		steps = func(g *group) []linalg.Sparse { return trace.steps[g] }
	}
	columns := table(m.perState, m.sites())
	for s, st := range m.source.states {
		for i := range st.groups {
			step := steps(&st.groups[i])
			for to, p := range successors(st.groups[i].targets) {
				for monomial, terms := range step {
					for _, term := range terms {
						columns[term.Index][to*m.perState+monomial] += p * term.Value
					}
				}
			}
		}
		for monomial, column := range columns {
			column[s*m.perState+monomial]--
			if monomial == 0 { // P(s, s) − 1 would lose a small chance of leaving
				column[s*m.perState] = 0
				column[s*m.perState] = -m.probability(column)
			}
			m.moves = append(m.moves, linalg.SparseOf(column))
			clear(column)
		}
	}
}

// probability returns the total of a vector over the sites that hold one.
func (m *mixer) probability(x []float64) (total float64) {
	for site := 0; site < len(x); site += m.perState {
		total += x[site]
	}
	return total
}

// solveWithTrace finds the law and the relaxer from (I − L₀ + μ1ᵀ)⁻¹, where 1ᵀ takes the probability.
func (m *mixer) solveWithTrace() {
	n := m.sites()
	system, weights := mat.NewDense(n, n, nil), m.law
	for site, column := range m.moves {
		if site%m.perState == 0 {
			system.SetCol(site, weights)
		}
		for _, e := range column {
			system.RawRowView(e.Index)[site] -= e.Value
		}
	}
	m.relaxer = linalg.Identity(n)
	inverse(system)(m.relaxer)
	m.law = linalg.Apply(m.relaxer, weights)
	for row := range n { // a source along the law has no effect
		relaxed := m.relaxer.RawRowView(row)
		along := floats.Dot(relaxed, m.law)
		for site := 0; site < n; site += m.perState {
			relaxed[site] -= along
		}
	}
}

// relax sets dst to the X of total probability 0 with X = L₀X + Y, less the part of Y that lies along the law.
func (m *mixer) relax(dst, y []float64) {
	width := len(y) / m.sites()
	if m.relaxer == nil {
		copy(dst, y)
		m.source.onAllStates(mat.NewDense(m.sites(), width, dst), m.source.system.SolvePoissonTransposed)
		return
	}
	linalg.SetProduct(mat.NewDense(m.sites(), width, dst), m.relaxer, mat.NewDense(m.sites(), width, y))
}

// addTotal adds to dst a multiple of the sum of a table's rows over the sites that hold a probability.
func (m *mixer) addTotal(dst []float64, scale float64, rows []float64) {
	for at := 0; at < len(rows); at += m.perState * len(dst) {
		addScaled(dst, scale, rows[at:at+len(dst)])
	}
}

// spread adds a multiple of a row to those of a table, in proportion to the law.
func (m *mixer) spread(rows []float64, scale float64, row []float64) {
	for site, weight := range m.law {
		addScaled(rows[site*len(row):], scale*weight, row)
	}
}

// pieces calls visit with the parts of a jump's moments that hold the monomials from first on,
// each beside its place in a table by site.
func (j *jump) pieces(moments [][]float64, bySite []float64, first int, visit func(ofJump, ofTable []float64)) {
	if j.trace == nil {
		for s, row := range moments {
			part := row[first*j.lanes:]
			visit(part, bySite[s*len(part):][:len(part)])
		}
		return
	}
	columns := j.trace.columns
	for _, row := range moments {
		for monomial := range j.trace.count() {
			for a := first; a < j.count(); a++ {
				visit(row[a*j.lanes+monomial*columns:][:columns], bySite[:columns])
				bySite = bySite[columns:]
			}
		}
	}
}

// load sets the moments from monomial first on to those in a table by site, and store does the reverse.
func (j *jump) load(moments [][]float64, bySite []float64, first int) {
	j.pieces(moments, bySite, first, func(ofJump, ofTable []float64) { copy(ofJump, ofTable) })
}

func (j *jump) store(bySite []float64, moments [][]float64, first int) {
	j.pieces(moments, bySite, first, func(ofJump, ofTable []float64) { copy(ofTable, ofJump) })
}
