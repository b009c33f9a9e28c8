package exact

// A jump applies one step of the recursion to the moments m(s) = E[monomials of e; S = s]:
//
//	m′(s′) = Σₑ pₑ E[monomials of e + αΣⱼδⱼuⱼ; S = s],  δⱼ = cⱼ + σⱼz + vⱼ·e.
//
// A term has rank one, so its Taylor series Σₙ (αδ)ⁿ(u·∇)ⁿ/n! takes only contractions with δ
// and derivatives along u; no operator is stored. Every contraction comes before every
// derivative, since all the terms read e as it was.
type jump struct {
	*frame
	*monomials
	trace *traceMoments // nil without one
	// The stepsize, and that of an average's sum.
	alpha, sumAlpha float64
	// noiseMoments[n][i] = C(n, i)·E zⁱ, for the standardised reward noise z.
	noiseMoments [][]float64
	// runEdges[s] is what runs of targets add to the moments of s and all later states.
	runEdges [][]float64
	// parts has a jump for each share of the step, with scratch of its own. The first is this one.
	parts []*jump
	share

	// Scratch: by degree, for series; and for the moments weighted by a trace.
	ladders, pending             [][][]float64
	weighted, part, moved, ready []float64
}

// newJump returns the step for so many columns of moments at once.
func newJump(f *frame, cut truncation, columns int, alpha float64) *jump {
	f.findTerms()
	var parts []*jump
	for _, s := range f.shares(f.jumpCost(cut, float64(columns))) {
		parts = append(parts, newPartOfJump(f, cut, columns, alpha, s))
	}
	j := parts[0]
	j.parts = parts
	if f.tally.hasRuns {
		edges := table(len(f.states)+1, j.length(j.degree))
		for _, part := range parts {
			part.runEdges = edges
		}
	}
	return j
}

func newPartOfJump(f *frame, cut truncation, columns int, alpha float64, s share) *jump {
	j := &jump{frame: f, share: s, alpha: alpha, sumAlpha: alpha, noiseMoments: table(cut.degree+1, cut.degree+1)}
	j.monomials = newMonomials(f.dim, cut.degree).inLanes(columns)
	if f.traceDim > 0 {
		j.trace = newTraceMoments(f, cut.traceDegree, j.count(), columns)
		j.monomials = j.inLanes(columns * j.trace.count())
		scratch := table(4, j.length(j.degree))
		j.weighted, j.part, j.moved, j.ready = scratch[0], scratch[1], scratch[2], scratch[3]
	}
	for n, row := range j.noiseMoments {
		for i := range n + 1 {
			row[i] = countMonomials(n-i, i) * f.system.Update.RewardNoise.Moment(i)
		}
	}
	for degree := range j.degree + 1 {
		j.ladders = append(j.ladders, j.ladder(degree))
		j.pending = append(j.pending, table(int(f.tally.terms)+1, j.length(max(0, degree-1))))
	}
	return j
}

// newMoments returns zero moments for each state.
func (j *jump) newMoments() [][]float64 { return table(len(j.states), j.length(j.degree)) }

func (j *jump) stepsize(w *write) float64 {
	if w.sum {
		return j.sumAlpha
	}
	return j.alpha
}

// apply sets dst to the moments after a step or, without carry, to what the
// updates add to them.
func (j *jump) apply(dst, moments [][]float64, carry bool) {
	for _, row := range dst {
		clear(row)
	}
	together(j.parts, func(part *jump) {
		for s, g := range part.allGroups {
			if carry {
				part.carry(dst, moments[s], g)
			}
			for i := range g.branches {
				if b := &g.branches[i]; part.reaches(b.targets) {
					part.update(dst, moments[s], g, b, b.reads, carry)
				}
			}
		}
	})
	j.finish(dst)
}

// carry moves the moments of a state along a group's transitions, with e left as it is.
// With a trace, whose step is the costly part, update does that along with its own work.
func (j *jump) carry(dst [][]float64, moments []float64, g *group) {
	if j.trace == nil {
		j.deposit(dst, g.targets, func(to []float64, p float64) { addScaled(to, p, moments) })
	}
}

// update adds what a branch changes in the moments of its state, with the given reads in place of its own.
func (j *jump) update(dst [][]float64, moments []float64, g *group, b *branch, reads []read, carry bool) {
	pending := j.series(moments, j.degree, reads, g.writes)
	if j.trace == nil {
		j.deposit(dst, b.targets, func(to []float64, p float64) { j.complete(to, pending, p, g.writes) })
		return
	}
	clear(j.moved)
	if carry {
		copy(j.moved, moments)
	}
	j.complete(j.moved, pending, 1, g.writes)
	j.trace.advance(j.ready, j.moved, g) // last, since the terms use the trace as it was
	j.deposit(dst, b.targets, func(to []float64, p float64) { addScaled(to, p, j.ready) })
}

// deposit calls add on the moments of each target in the share with its probability or, for a run, on its two edges.
func (j *jump) deposit(dst [][]float64, targets []target, add func(to []float64, probability float64)) {
	for _, t := range targets {
		if t.count == 1 && j.has(t.first) {
			add(dst[t.first], t.probability)
		}
		if t.count > 1 && j.has(t.first) {
			add(j.runEdges[t.first], t.probability)
		}
		if t.count > 1 && j.has(t.first+t.count) {
			add(j.runEdges[t.first+t.count], -t.probability)
		}
	}
}

// series sums the Taylor series of some terms on the moments up to a degree, all but its last
// derivative. Row k of the result has the part in which term k is the first to act.
func (j *jump) series(moments []float64, degree int, reads []read, writes []write) [][]float64 {
	rows, pending := j.ladders[degree], j.pending[degree][:len(reads)]
	for k := range reads {
		r, w := &reads[k], &writes[k]
		rows[0], rows[1] = moments, pending[k]
		for n := 1; n <= degree; n++ { // E[δⁿ·monomials], without reward noise
			j.contract(rows[n], rows[n-1], r.constant, r.slope)
			if r.traced != nil {
				j.contractTraced(rows[n], rows[n-1], r.traced)
			}
		}
		for n := degree; n > 0; n-- { // Horner's rule
			for i, spread := 2, r.std*r.std; i <= n && spread > 0; i, spread = i+2, spread*r.std*r.std {
				addScaled(rows[n], j.noiseMoments[n][i]*spread, rows[n-i][:len(rows[n])])
			}
			if n == degree {
				continue
			}
			if k+1 < len(reads) {
				j.complete(rows[n], j.series(rows[n], degree-n, reads[k+1:], writes[k+1:]), 1, writes[k+1:])
			}
			j.differentiate(rows[n], rows[n+1], j.stepsize(w)/float64(n+1), w)
		}
	}
	return pending
}

// complete takes the last derivatives of a series, and adds the result to dst with a weight.
func (j *jump) complete(dst []float64, pending [][]float64, weight float64, writes []write) {
	for k, row := range pending {
		j.differentiate(dst, row, weight*j.stepsize(&writes[k]), &writes[k])
	}
}

// differentiate is raise along a vector that may depend on the trace.
func (j *jump) differentiate(dst, moments []float64, scale float64, w *write) {
	j.raise(dst, moments, scale, w.vector)
	for l, vector := range w.traced {
		j.trace.multiply(j.weighted[:len(moments)], moments, l)
		j.raise(dst, j.weighted[:len(moments)], scale, vector)
	}
}

// contractTraced adds to dst the part of a contraction that depends on the trace.
func (j *jump) contractTraced(dst, moments []float64, traced []affineRow) {
	for l, row := range traced {
		j.contract(j.part[:len(dst)], moments, row.constant, row.slope)
		j.trace.multiply(j.weighted[:len(dst)], j.part, l)
		addScaled(dst, 1, j.weighted[:len(dst)])
	}
}

// finish completes a step once every branch has been sent.
func (j *jump) finish(dst [][]float64) {
	if j.runEdges == nil {
		return
	}
	for s, edge := range j.runEdges[:len(dst)] {
		moments, later := dst[s][:len(edge)], j.runEdges[s+1][:len(edge)]
		for a, v := range edge {
			moments[a], later[a], edge[a] = moments[a]+v, later[a]+v, 0
		}
	}
	clear(j.runEdges[len(dst)])
}
