package discrete

// An Operator applies one step of the recursion to tables by site. It can work on several tables at once, as the
// columns of a matrix: the row of a site then has, for each monomial of e, an entry for each column.
//
// A table's rows may hold only the last monomials, such as those of the top degree. The others are then 0 in a source,
// and left out of a result. A result may overwrite its source.
type Operator struct {
	workers         []*worker
	moments, result [][]float64 // by state, as the workers keep them
	sourceLength    int         // of the last call
}

// NewOperator returns the step at a stepsize, for so many columns.
func (q *Equations) NewOperator(trunc Truncation, columns int, alpha float64) *Operator {
	workers := q.newWorkers(trunc, columns, alpha)
	return &Operator{workers: workers, moments: workers[0].newMoments(), result: workers[0].newMoments()}
}

// Step sets dst to L·src, the moments after a step.
func (o *Operator) Step(dst, src []float64) { o.apply(dst, src, true) }

// Change sets dst to D·src, what the updates add to them.
func (o *Operator) Change(dst, src []float64) { o.apply(dst, src, false) }

// apply sets dst to D·src, and adds L₀·src if withTransition is set.
func (o *Operator) apply(dst, src []float64, withTransition bool) {
	first := o.workers[0]
	if len(src) < o.sourceLength { // load would leave the lower degrees of the last source
		clearRows(o.moments)
	}
	o.sourceLength = len(src)
	first.load(o.moments, src)
	clearRows(o.result)
	together(o.workers, func(w *worker) {
		for s, g := range w.AllGroups {
			if withTransition {
				w.addUnchanged(o.result, o.moments[s], g)
			}
			for i := range g.Maps {
				if h := &g.Maps[i]; w.reaches(h.Targets) {
					w.addChange(o.result, o.moments[s], g, h, withTransition)
				}
			}
		}
	})
	first.addRanges(o.result)
	first.store(dst, o.result)
}

func clearRows(rows [][]float64) {
	for _, row := range rows {
		clear(row)
	}
}

// load copies a table by site into moments by state, which is how a worker keeps them. store does the reverse.
func (w *worker) load(byState [][]float64, bySite []float64) {
	w.matchPieces(byState, bySite, func(ofState, ofSite []float64) { copy(ofState, ofSite) })
}

func (w *worker) store(bySite []float64, byState [][]float64) {
	w.matchPieces(byState, bySite, func(ofState, ofSite []float64) { copy(ofSite, ofState) })
}

// matchPieces calls visit with each piece of the moments by state, and the same piece of a table by site. Within a
// state the two differ in order:
//
//	by state:  monomial of e, monomial of y, column;
//	by site:   monomial of y, monomial of e, column.
func (w *worker) matchPieces(byState [][]float64, bySite []float64, visit func(ofState, ofSite []float64)) {
	length := len(bySite) / len(byState)
	for s, row := range byState {
		ofState, ofSites := row[len(row)-length:], bySite[s*length:][:length]
		if w.trace == nil {
			visit(ofState, ofSites)
			continue
		}
		columns, lanes := w.trace.columns, w.monomials.Lanes
		for lane := 0; lane < lanes; lane += columns {
			for at := lane; at < length; at += lanes {
				visit(ofState[at:][:columns], ofSites[:columns])
				ofSites = ofSites[columns:]
			}
		}
	}
}
