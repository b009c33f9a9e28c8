package noise

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/update"
	"github.com/tdsde/tdsde/model/vec"
)

// Correction returns C = Σ πₑW(s′)Gₑ, the drift that the recursion gains, per unit of α,
// because its steps are correlated. It acts on x = (1, e).
func (f *Fluctuations) Correction() *mat.Dense { return f.correction() }

// findCorrection uses Hₑ for Gₑ, as it may since W is centred. The top row of Hₑ is 0, so only the last D columns
// of W count. The top row of C is 0 too, and each way of summing returns the others.
func (f *Fluctuations) findCorrection() *mat.Dense {
	C := mat.NewDense(f.d+1, f.d+1, nil)
	lower := C.Slice(1, f.d+1, 0, f.d+1).(*mat.Dense)
	switch {
	case f.trace != nil:
		lower.Copy(f.correctionWithTrace())
	case f.n == 1: // W = 0
	case f.cheaperByCoordinate():
		lower.Copy(f.correctionByCoordinate())
	default:
		lower.Copy(f.correctionByState())
	}
	return C
}

// cheaperByCoordinate compares the multiply-adds of the two orders of summing.
func (f *Fluctuations) cheaperByCoordinate() bool {
	u := f.update
	n, d := float64(f.n), float64(f.d)
	terms := float64(len(u.Transitions) * len(u.Terms))
	maps := float64(len(f.mean.States))
	byCoordinate := d * d * (f.chain.PoissonWork(f.d) + n*d + terms)
	byState := maps * (n*float64(u.Rows.RawMatrix().Rows) + 4*terms)
	return byCoordinate <= byState
}

// correctionByCoordinate sums, over the coordinates i, column i of W(s′) times row i of Hₑ. It solves
// for several i at once, since a narrow table takes as long as one that fills a tile.
func (f *Fluctuations) correctionByCoordinate() *mat.Dense {
	mean, d := f.mean, f.d
	C := mat.NewDense(d, d+1, nil)
	together := max(1, vec.Lanes/d)
	for first := 0; first < d; first += together {
		count := min(together, d-first)
		columns := mat.NewDense(f.n, count*d, nil) // those of E[Hₑ | s], side by side, and then those of W(s)
		for k, state := range mean.States {
			for j, slope := range mean.Slopes.RawRowView(k)[first:][:count] {
				floats.AddScaled(columns.RawRowView(state)[j*d:][:d], slope, mean.Directions.RawRowView(k))
			}
		}
		f.chain.SolvePoisson(columns)
		for j, rows := range f.arrivingRows(first, count) {
			linalg.AddProduct(C, 1, columns.Slice(0, f.n, j*d, (j+1)*d).T(), rows)
		}
	}
	return C
}

// arrivingRows returns a table for each of count coordinates i, from first on. It holds Σ πₑ·(row i of Hₑ)
// over the transitions into each state.
func (f *Fluctuations) arrivingRows(first, count int) []*mat.Dense {
	u := f.update
	tables := make([]*mat.Dense, count)
	for j := range tables {
		tables[j] = mat.NewDense(f.n, f.d+1, nil)
	}
	form := make([]float64, f.d+1)
	for _, term := range u.Terms {
		for e, t := range u.Transitions {
			stored := false // with sparse features the form is seldom needed
			for j, table := range tables {
				weight := f.chain.Frequency(e) * update.Coordinate(u, term.Write, e, first+j)
				if weight == 0 {
					continue
				}
				if !stored {
					update.StoreForm(form, u, term, e)
					stored = true
				}
				floats.AddScaled(table.RawRowView(t.To), weight, form)
			}
		}
	}
	return tables
}

// correctionByState sums over the mean maps k. With Z the fundamental matrix,
// W(s′) = Σₖ Z(s′, stateₖ)·directionₖ·slopeₖᵀ, and a term of Hₑ is u·(c, v)ᵀ. So
//
//	C = Σₖ directionₖ·formₖᵀ,  formₖ = Σₑ πₑ·Z(s′, stateₖ)·(slopeₖ·u)·(c, v).
//
// u and v are made of the update's rows, so each product with a row is taken once.
func (f *Fluctuations) correctionByState() *mat.Dense {
	u, mean := f.update, f.mean
	maps := len(mean.States)
	rows, width := u.Rows.Dims()
	slopeDots := make([]*mat.Dense, u.Blocks)  // by block: slopeₖ·row
	rowWeights := make([]*mat.Dense, u.Blocks) // by block: the weight of each row in formₖ
	for b := range u.Blocks {
		slopeDots[b] = linalg.Product(mean.Slopes.Slice(0, maps, b*width, (b+1)*width), u.Rows.T())
		rowWeights[b] = mat.NewDense(maps, rows, nil)
	}

	forms := mat.NewDense(maps, f.d+1, nil)
	z := make([]float64, f.n)                      // Z(·, stateₖ)
	weights := make([]float64, len(u.Transitions)) // of each transition's (c, v) in formₖ
	for k, state := range mean.States {
		mat.Col(z, state, f.chain.Fundamental())
		for _, term := range u.Terms {
			clear(weights)
			for _, p := range term.Write {
				slopeDot := slopeDots[p.Block].RawRowView(k)
				for e, row := range p.Row {
					weights[e] += f.chain.Frequency(e) * z[u.Transitions[e].To] * (p.Weight(e) * slopeDot[row])
				}
			}
			for e, weight := range weights {
				forms.RawRowView(k)[0] += weight * term.ConstantAt(e)
				for _, p := range term.Read {
					rowWeights[p.Block].RawRowView(k)[p.Row[e]] += weight * p.Weight(e)
				}
			}
		}
	}
	for b := range u.Blocks {
		block := forms.Slice(0, maps, 1+b*width, 1+(b+1)*width).(*mat.Dense)
		linalg.AddProduct(block, 1, rowWeights[b], u.Rows)
	}
	return linalg.Product(mean.Directions.T(), forms)
}
