package discrete

// An Operator applies one step of the recursion to tables by site. The row of a site has the
// monomials of e, and for each of those some columns that are worked on together.
//
// A table may hold only the last monomials, such as those of the top degree. The others are
// then 0 in a source, and left out of a result. A result may overwrite its source.
type Operator struct {
	workers         []*worker
	moments, result [][]float64 // by state, as the workers keep them
	sourceLength    int         // of the last call
}

// NewOperator returns the step at a stepsize, for so many columns.
func (q *Equations) NewOperator(cut Truncation, columns int, alpha float64) *Operator {
	workers := q.newWorkers(cut, columns, alpha)
	return &Operator{workers: workers, moments: workers[0].newMoments(), result: workers[0].newMoments()}
}

// Step sets dst to L·src, the moments after a step.
func (o *Operator) Step(dst, src []float64) { o.apply(dst, src, true) }

// Change sets dst to D·src, what the updates add to them.
func (o *Operator) Change(dst, src []float64) { o.apply(dst, src, false) }

func (o *Operator) apply(dst, src []float64, whole bool) {
	first := o.workers[0]
	if len(src) < o.sourceLength {
		clearRows(o.moments)
	}
	o.sourceLength = len(src)
	first.load(o.moments, src)
	clearRows(o.result)
	together(o.workers, func(w *worker) {
		for s, g := range w.AllGroups {
			if whole {
				w.addUnchanged(o.result, o.moments[s], g)
			}
			for i := range g.Maps {
				if h := &g.Maps[i]; w.reaches(h.Targets) {
					w.addChange(o.result, o.moments[s], g, h, whole)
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

// load copies a table by site into moments by state, and store does the reverse.
func (w *worker) load(byState [][]float64, bySite []float64) {
	w.pair(byState, bySite, func(ofState, ofSite []float64) { copy(ofState, ofSite) })
}

func (w *worker) store(bySite []float64, byState [][]float64) {
	w.pair(byState, bySite, func(ofState, ofSite []float64) { copy(ofSite, ofState) })
}

// pair calls visit with each piece of a table by site, and the same piece of the moments by state.
// The first goes by the monomials of y and then by those of e, and the second the other way round.
func (w *worker) pair(byState [][]float64, bySite []float64, visit func(ofState, ofSite []float64)) {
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
