package exact

import "math"

// A jump applies one step of TD to the moments m(s) = E[monomials of e; S = s]:
//
//	m′(s′) = Σₑ pₑ E[monomials of e + αδₑφ(s); S = s].
//
// An update has rank one, so its Taylor series Σⱼ (αδ)ʲ(φ·∇)ʲ/j! takes only
// contractions with δ and derivatives along φ; no operator is stored.
type jump struct {
	*frame
	*monomials
	alpha  float64
	ladder [][]float64
	// reward[j][i] = C(j, i)·E zⁱ, for the standardised reward noise z.
	reward [][]float64
	// ramps[s] is what runs of targets add to the moments of s and all later states.
	ramps [][]float64
}

func newJump(f *frame, m *monomials, alpha float64) *jump {
	f.slopes()
	j := &jump{frame: f, monomials: m, alpha: alpha, ladder: m.ladder(), reward: table(m.degree+1, m.degree+1)}
	for n, row := range j.reward {
		for i := range n + 1 {
			row[i] = countMonomials(n-i, i) * f.system.Problem.Noise.Moment(i)
		}
	}
	if f.tally.outcomes > f.tally.deposits {
		j.ramps = table(len(f.states)+1, m.count())
	}
	return j
}

// branch sends the moments of a state along one of its branches, with constant
// in place of the residual. Without carry only the update's effect is sent.
func (j *jump) branch(dst [][]float64, moments []float64, features sparse, b *branch, constant float64, carry bool) {
	change := j.series(moments, features, b, constant)
	if !carry {
		moments = nil
	}
	deposit := func(to []float64, p float64) {
		addScaled(to, p, moments)
		j.raise(to, change, p*j.alpha, features)
	}
	for _, t := range b.targets {
		if t.count == 1 {
			deposit(dst[t.first], t.probability)
			continue
		}
		deposit(j.ramps[t.first], t.probability)
		deposit(j.ramps[t.first+t.count], -t.probability)
	}
}

// series sums the Taylor series by Horner's rule, up to its last derivative.
func (j *jump) series(moments []float64, features sparse, b *branch, constant float64) []float64 {
	rows := j.ladder
	rows[0] = moments
	for n := 1; n < len(rows); n++ { // E[δⁿ·monomials], without reward noise
		j.contract(rows[n], rows[n-1], constant, b.slope)
	}
	for n := j.degree; n > 0; n-- {
		for i, spread := 2, b.std*b.std; i <= n && spread > 0; i, spread = i+2, spread*b.std*b.std {
			addScaled(rows[n], j.reward[n][i]*spread, rows[n-i][:len(rows[n])])
		}
		if n < j.degree {
			j.raise(rows[n], rows[n+1], j.alpha/float64(n+1), features)
		}
	}
	return rows[1]
}

// finish completes a step once every branch has been sent.
func (j *jump) finish(dst [][]float64) {
	if j.ramps == nil {
		return
	}
	for s, ramp := range j.ramps[:len(dst)] {
		addScaled(dst[s], 1, ramp)
		addScaled(j.ramps[s+1], 1, ramp)
		clear(ramp)
	}
	clear(j.ramps[len(dst)])
}

// apply sets dst to the moments after a step or, without carry, to what the
// updates add to them.
func (j *jump) apply(dst, moments [][]float64, carry bool) {
	for _, row := range dst {
		clear(row)
	}
	for s, st := range j.states {
		for i := range st.branches {
			j.branch(dst, moments[s], st.features, &st.branches[i], st.branches[i].residual, carry)
		}
	}
	j.finish(dst)
}

// A recursion follows TD's moments from its start. They are those of u = e − ē
// about the running mean ē, so a variance is never a difference of large numbers.
type recursion struct {
	*jump
	steps         int
	mean, meanLow []float64 // ē, and what its rounding has lost
	moments, next [][]float64
	// Scratch: each branch's and each state's TD error at ē, and the mean's step.
	errors, stateErrors, drift []float64
	shift                      sparse
	central, raw               []float64
}

func newRecursion(f *frame, m *monomials, alpha float64) *recursion {
	n := len(f.states)
	r := &recursion{
		jump: newJump(f, m, alpha), moments: table(n, m.count()), next: table(n, m.count()),
		mean: append([]float64(nil), f.system.Initial...), meanLow: make([]float64, m.dim),
		errors: make([]float64, int(f.tally.branches)), stateErrors: make([]float64, n), drift: make([]float64, m.dim),
		shift: make(sparse, m.dim), central: make([]float64, m.count()), raw: make([]float64, m.count()),
	}
	for s, p := range f.system.Start {
		r.moments[s][0] = p
	}
	return r
}

// step moves each state's u by its mean update less that of ē, and then by what
// is left of each branch's update.
func (r *recursion) step() {
	r.findDrift()
	errors := r.errors
	for s := range r.states {
		st, moments := &r.states[s], r.moments[s]
		if moments[0] != 0 {
			shift := r.stateShift(st.features, r.stateErrors[s])
			r.translate(moments, shift, r.ladder)
			for i := range st.branches {
				b := &st.branches[i]
				constant := errors[i] - r.stateErrors[s]
				for _, e := range b.slope {
					constant -= e.weight * shift[e.index].weight
				}
				r.branch(r.next, moments, st.features, b, constant, true)
			}
		}
		clear(moments)
		errors = errors[len(st.branches):]
	}
	r.finish(r.next)
	r.moments, r.next = r.next, r.moments
	for i, change := range r.drift { // Kahan's sum
		change += r.meanLow[i]
		sum := r.mean[i] + change
		r.mean[i], r.meanLow[i] = sum, change-(sum-r.mean[i])
	}
	if r.steps++; r.steps%64 == 0 {
		flush(r.mean, math.Sqrt(negligible))
		for _, moments := range r.moments {
			flush(moments, negligible)
		}
	}
}

// findDrift finds the TD errors at ē and the step of the mean, α·E[δφ].
func (r *recursion) findDrift() {
	clear(r.drift)
	errors := r.errors
	for s := range r.states {
		st, moments := &r.states[s], r.moments[s]
		atMean, deviation := 0.0, 0.0
		for i := range st.branches {
			b := &st.branches[i]
			errors[i] = b.residual + b.slope.dot(r.mean)
			atMean += b.probability * errors[i]
			deviation += b.probability * b.slope.dot(moments[1:])
		}
		r.stateErrors[s] = atMean
		st.features.addTo(r.drift, r.alpha*(moments[0]*atMean+deviation))
		errors = errors[len(st.branches):]
	}
}

// stateShift returns, with every entry, a state's mean update at ē less the drift.
func (r *recursion) stateShift(features sparse, delta float64) sparse {
	for i, change := range r.drift {
		r.shift[i] = entry{i, -change}
	}
	for _, e := range features {
		r.shift[e.index].weight += r.alpha * delta * e.weight
	}
	return r.shift
}

// observe sums over the states, into the moments of u (central) and of e (raw).
func (r *recursion) observe() {
	copy(r.central, r.moments[0])
	for _, moments := range r.moments[1:] {
		addScaled(r.central, 1, moments)
	}
	scale := 1 / r.central[0] // rounding lets the total probability wander from 1
	for a := range r.central {
		r.central[a] *= scale
	}
	copy(r.raw, r.central)
	for i, x := range r.mean {
		r.shift[i] = entry{i, x}
	}
	r.translate(r.raw, r.shift, r.ladder)
}

// value returns the mean of a test at the last observed step.
func (r *recursion) value(t readout) float64 {
	if t.variance {
		return t.of(r.central)
	}
	return t.of(r.raw)
}
