package model

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/vec"
)

// Correction returns C = Σ πₑW(s′)Gₑ, the drift that the recursion gains, per unit of α,
// because its steps are correlated. It acts on x = (1, e).
func (s *System) Correction() *mat.Dense { return s.correction() }

// W is centred, so Hₑ may stand for Gₑ. The sum can then be taken coordinate by
// coordinate or state by state; the cheaper order is used.
func (s *System) findCorrection() *mat.Dense {
	c := mat.NewDense(s.D+1, s.D+1, nil)
	lower := c.Slice(1, s.D+1, 0, s.D+1).(*mat.Dense)
	n, d, maps := float64(s.N), float64(s.D), float64(len(s.mean.state))
	steps, rows := float64(len(s.transitions)*len(s.Update.Terms)), float64(s.Update.Rows.RawMatrix().Rows)
	switch {
	case s.trace != nil:
		lower.Copy(s.correctionWithTrace())
	case s.N == 1: // W = 0
	case d*d*(s.PoissonWork(s.D)+n*d+steps) <= maps*(n*rows+4*steps):
		lower.Copy(s.correctionByCoordinate())
	default:
		lower.Copy(s.correctionByState())
	}
	return c
}

// linearMap stores (c, v) of a term on transition e in dst, without the trace.
func (u *Update) linearMap(dst []float64, t Term, e int) []float64 {
	clear(dst)
	dst[0] = t.ConstantAt(e)
	u.AddParts(dst[1:], 1, t.Read, e, nil)
	return dst
}

// coordinate returns entry i of the sum of the parts on transition e, without the trace.
func (u *Update) coordinate(parts []Part, e, i int) (total float64) {
	block, place := i/u.Width(), i%u.Width()
	for _, p := range parts {
		if p.Block == block && p.Row != nil {
			total += p.Weight(e) * u.Rows.RawRowView(int(p.Row[e]))[place]
		}
	}
	return total
}

// correctionByCoordinate sums, over i, column i of W(s′) times row i of Hₑ. It solves
// for several i at once, since a narrow table takes as long as one that fills a tile.
func (s *System) correctionByCoordinate() *mat.Dense {
	c, together := mat.NewDense(s.D, s.D+1, nil), max(1, vec.Lanes/s.D)
	for first := 0; first < s.D; first += together {
		count := min(together, s.D-first)
		w := mat.NewDense(s.N, count*s.D, nil)
		for k, state := range s.mean.state {
			for j, slope := range s.mean.slopes.RawRowView(k)[first:][:count] {
				floats.AddScaled(w.RawRowView(state)[j*s.D:][:s.D], slope, s.mean.directions.RawRowView(k))
			}
		}
		s.SolvePoisson(w)
		for j, arrivals := range s.arrivals(first, count) {
			linalg.AddProduct(c, 1, w.Slice(0, s.N, j*s.D, (j+1)*s.D).T(), arrivals)
		}
	}
	return c
}

// arrivals returns, for some coordinates i from first on, the table of Σ πₑ·(row i of Hₑ) over the transitions into each state.
func (s *System) arrivals(first, count int) []*mat.Dense {
	u, row, tables := s.Update, make([]float64, s.D+1), make([]*mat.Dense, count)
	for j := range tables {
		tables[j] = mat.NewDense(s.N, s.D+1, nil)
	}
	for _, term := range u.Terms {
		for e, t := range s.transitions {
			var read []float64 // found only if it is needed, which with sparse features is seldom
			for j, table := range tables {
				weight := s.flow(e) * u.coordinate(term.Write, e, first+j)
				if weight == 0 {
					continue
				}
				if read == nil {
					read = u.linearMap(row, term, e)
				}
				floats.AddScaled(table.RawRowView(t.To), weight, read)
			}
		}
	}
	return tables
}

// correctionByState writes W(s′) as Σₖ Z(s′, stateₖ)·directionₖ·slopeₖᵀ, with Z the
// fundamental matrix, and sums over the mean maps k.
func (s *System) correctionByState() *mat.Dense {
	u, z, count := s.Update, s.Fundamental(), len(s.mean.state)
	rows, _ := u.Rows.Dims()
	// By block: how a step along each row moves slopeₖ·x, and the weight that each row gets.
	responses, onRows := make([]*mat.Dense, u.Blocks), make([]*mat.Dense, u.Blocks)
	for b := range u.Blocks {
		responses[b] = linalg.Product(s.mean.slopes.Slice(0, count, b*s.Width, (b+1)*s.Width), u.Rows.T())
		onRows[b] = mat.NewDense(count, rows, nil)
	}
	maps, visits, weights := mat.NewDense(count, s.D+1, nil), make([]float64, s.N), make([]float64, len(s.transitions))
	for k, state := range s.mean.state {
		mat.Col(visits, state, z)
		for _, term := range u.Terms {
			clear(weights)
			for _, p := range term.Write {
				response := responses[p.Block].RawRowView(k)
				for e, row := range p.Row {
					weights[e] += s.flow(e) * visits[s.transitions[e].To] * (p.Weight(e) * response[row])
				}
			}
			for e, weight := range weights {
				maps.RawRowView(k)[0] += weight * term.ConstantAt(e)
				for _, p := range term.Read {
					onRows[p.Block].RawRowView(k)[p.Row[e]] += weight * p.Weight(e)
				}
			}
		}
	}
	for b := range u.Blocks {
		linalg.AddProduct(maps.Slice(0, count, 1+b*s.Width, 1+(b+1)*s.Width).(*mat.Dense), 1, onRows[b], u.Rows)
	}
	return linalg.Product(s.mean.directions.T(), maps)
}

// correctionWithTrace sums, over i, E[column i of W(s′, Tₑy) times row i of Hₑ[y]]. An entry of
// that row is a multiple of 1 or of one coordinate of z, so each needs one product with m₂(s).
func (s *System) correctionWithTrace() *mat.Dense {
	u, l := s.Update, s.trace
	transposed, second := mat.NewDense(s.D+1, s.D, nil), l.second()
	y, row, effect, units := make([]float64, l.size), make([]float64, s.D+1), make([]float64, s.D), linalg.Identity(s.D+1)
	const one = -1
	// meanEffect returns p·E[W(s′, Tₑy)x·f; S = s], where f is 1 or a coordinate of z.
	meanEffect := func(w *TracePoisson, e, coordinate int) []float64 {
		t := s.transitions[e]
		m := func(place int) []float64 { return second.RawRowView(t.From)[place*l.size:][:l.size] }
		copy(y, m(constantAt))
		if coordinate != one {
			floats.AddScaled(y, l.Emphasis, m(followOnAt))
			floats.Scale(u.Rows.At(int(l.Row[e]), coordinate), y)
			if l.Decay != nil {
				floats.Add(y, m(carriedAt+coordinate))
			}
			floats.Scale(l.Ratio[e], y)
		}
		l.advance(y, e)
		clear(effect)
		w.addTo(effect, t.Probability, t.To, y)
		return effect
	}
	addOuter := func(weight float64, effect, row []float64) {
		for j, v := range row {
			if v != 0 {
				floats.AddScaled(transposed.RawRowView(j), weight*v, effect)
			}
		}
	}
	for i := range s.D {
		w := s.solveTracePoisson(units.RawRowView(1 + i))
		for e := range s.transitions {
			for _, term := range u.Terms {
				u.linearMap(row, term, e)
				for _, p := range term.Write {
					if p.Row == nil && p.Block == i/s.Width {
						addOuter(p.Weight(e), meanEffect(w, e, i%s.Width), row)
					}
				}
				weight := u.coordinate(term.Write, e, i)
				if weight == 0 {
					continue
				}
				addOuter(weight, meanEffect(w, e, one), row)
				for _, p := range term.Read {
					for j := 0; p.Row == nil && j < s.Width; j++ {
						floats.AddScaled(transposed.RawRowView(1+p.Block*s.Width+j), weight*p.Weight(e), meanEffect(w, e, j))
					}
				}
			}
		}
	}
	return mat.DenseCopyOf(transposed.T())
}
